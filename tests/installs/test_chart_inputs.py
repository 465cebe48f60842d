from pathlib import Path

import pytest

from raygate.settings import Settings
from raygate.supply import charts, kuberay
from raygate.supply.charts import Chart
from raygate.verdicts.errors import BadInput

CHART = Path(__file__).parent / "chart"


@pytest.mark.parametrize(
    ("version", "keys"),
    [
        ("1.4.0", ["selector"]),
        ("1.6.2", ["selector"]),
        ("1.7.0-rc.0", ["additionalLabels"]),
        ("1.1.0", ["selector", "additionalLabels"]),
        ("nightly", ["selector", "additionalLabels"]),
    ],
)
def test_the_monitor_is_labelled_as_users_of_that_version_would(tmp_path, version, keys):
    (tmp_path / "Chart.yaml").write_text(f"version: {version}")
    assert Chart(tmp_path, ()).label_keys == keys


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: [", "cannot read"),
        ("- a", "one YAML mapping"),
        ("watchNamespace: [a]", "leave watchNamespace out"),
    ],
)
def test_bad_values_are_the_users_mistake(tmp_path, text, words):
    (tmp_path / "values.yaml").write_text(text)
    with pytest.raises(BadInput, match=words):
        Chart(CHART, (tmp_path / "values.yaml",)).check()


def test_a_folder_without_a_chart_is_refused(tmp_path):
    with pytest.raises(BadInput, match="is no chart"):
        Chart(tmp_path, ()).check()


def test_values_need_a_chart(tmp_path):
    with pytest.raises(BadInput, match="needs a chart"):
        charts.chosen(Settings(helm_values=(tmp_path,)), kuberay.resolve(None))


def test_the_repository_brings_its_chart_and_the_operators_folder_does_not(tmp_path):
    for folder in (
        "helm-chart/kuberay-operator",
        "ray-operator/config/crd/bases",
        "ray-operator/config/rbac",
    ):
        (tmp_path / folder).mkdir(parents=True)
    for file in ("go.mod", "main.go"):
        (tmp_path / "ray-operator" / file).touch()
    chart = charts.chosen(Settings(), kuberay.resolve(str(tmp_path)))
    assert chart.folder == tmp_path / "helm-chart/kuberay-operator"
    assert charts.chosen(Settings(), kuberay.resolve(str(tmp_path / "ray-operator"))) is None
