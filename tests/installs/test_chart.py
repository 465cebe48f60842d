"""Charts, sound and broken, installed in turn into an environment that began with the plain defaults."""

import shutil
from pathlib import Path

import pytest

from tests.support import User

CHART = Path(__file__).parent / "chart"


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("charts"))
    started = user("up")
    assert started.returncode == 0, started.stderr
    yield user
    user("down")


def run(user, selection, *options):
    ran = user("run", "metrics", "--reuse", "-n", "0", "-k", selection, *options)
    assert ran.returncode in (0, 1), ran.stdout + ran.stderr
    return ran.returncode, user.report()


def edited(folder, file, old, new):
    chart = Path(shutil.copytree(CHART, folder / "chart"))
    text = (chart / file).read_text()
    assert old in text
    (chart / file).write_text(text.replace(old, new))
    return chart


def test_a_sound_chart_passes_on_the_service_monitor_route(user):
    status, report = run(user, "MON-00", "--chart", CHART)
    assert (status, user.outcomes()) == (0, {f"MON-00{number}": "passed" for number in (1, 2, 3, 4)})
    assert {"helm", "kuberay-chart", "prometheus-operator"} <= {one["name"] for one in report["instruments"]}


@pytest.mark.parametrize(
    ("file", "old", "new", "code", "words"),
    [
        (
            "templates/monitor.yaml",
            "honorLabels: {{ .honorLabels }}",
            "",
            "exported-namespace",
            "honorLabels",
        ),
        (
            "templates/monitor.yaml",
            ".additionalLabels",
            ".labels",
            "target-not-discovered",
            "release=prometheus",
        ),
        ("templates/rbac.yaml", "[ray.io]", "[ray.example]", "forbidden", 'in API group "ray.io"'),
        ("templates/operator.yaml", "Name: operator", "Name: nobody", "never-ready", '"nobody" not found'),
        ("templates/operator.yaml", ".image.tag", ".picture.tag", "chart-invalid", "operator.yaml"),
    ],
    ids=["honorLabels", "renamed key", "RBAC", "service account", "template"],
)
def test_a_broken_chart_fails_and_says_why(user, tmp_path, file, old, new, code, words):
    status, report = run(user, "MON-002", "--chart", edited(tmp_path, file, old, new))
    (result,) = report["results"]
    assert (status, result["outcome"], result["code"]) == (1, "failed", code), result
    assert words in result["message"] + result["found"] + result["detail"]


@pytest.mark.parametrize(
    ("requirement", "added", "code"),
    [
        ("MON-001", "    - {port: http, honorLabels: true}", "target-repeated"),
        ("MON-003", "      metricRelabelings: [{action: labeldrop, regex: pod}]", "target-label-missing"),
    ],
)
def test_a_wrong_endpoint_fails_the_requirement_about_it(user, tmp_path, requirement, added, code):
    last = "honorLabels: {{ .honorLabels }}"
    chart = edited(tmp_path, "templates/monitor.yaml", last, f"{last}\n{added}")
    status, report = run(user, requirement, "--chart", chart)
    assert (status, report["results"][0]["code"]) == (1, code)


def test_the_users_values_reach_the_chart_and_choose_prometheuss_selector(user, tmp_path):
    values = tmp_path / 'my "values", old.yaml'
    # Under the key that charts read before v1.7.0.
    values.write_text("metrics: {serviceMonitor: {selector: {release: ours}}}", encoding="utf-16")
    status, report = run(user, "MON-001", "--chart", CHART, "--helm-values", values)
    assert (status, report["results"][0]["code"]) == (1, "target-not-discovered")
    assert "release=ours" in report["results"][0]["detail"]


def test_the_plain_route_comes_back(user):
    run(user, "MON-001", "--chart", CHART)
    status, report = run(user, "MET-001 or MON-001")
    assert (status, user.outcomes()) == (0, {"MET-001": "passed", "MON-001": "not-run"})
    assert "prometheus-operator" not in {one["name"] for one in report["instruments"]}
