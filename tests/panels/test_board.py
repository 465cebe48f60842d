import json
from dataclasses import replace

import pytest
import yaml

from raygate.dashboards.model import Panel
from raygate.locations import FIXTURES
from raygate.panels.board import boards
from raygate.panels.purposes import Purpose, purpose_of
from raygate.settings import Settings
from raygate.supply import dashboards, kuberay
from raygate.supply.cache import file_digest
from raygate.verdicts.errors import BadInput, Lacking, Violation

REFERENCE = dashboards.REFERENCE_FILE.read_text()


@pytest.fixture
def board_of(tmp_path):
    def make(text=REFERENCE, panel_map=None, operator="v1.8.0"):
        (tmp_path / "fork.json").write_text(text)
        (tmp_path / "map.yaml").write_text(panel_map or "")
        settings = Settings(
            dashboard=(tmp_path / "fork.json",), panel_map=panel_map and tmp_path / "map.yaml"
        )
        return boards(settings, kuberay.resolve(operator))[0]

    return make


@pytest.mark.parametrize(
    ("expr", "purpose"),
    [
        ("count(kuberay_cluster_info) by (namespace)", Purpose.CLUSTER_COUNT),
        ("count(max by (namespace, name) (kuberay_cluster_info)) or vector(0)", Purpose.CLUSTER_COUNT),
        ("kuberay_cluster_info", None),
        ("max without (pod) (kuberay_cluster_provisioned_duration_seconds)", Purpose.PROVISIONED_DURATION),
        ("avg(kuberay_cluster_provisioned_duration_seconds)", None),
        ("sum by (deployment_status) (kuberay_job_deployment_status)", Purpose.JOBS_BY_STATUS),
        ('kuberay_job_deployment_status{note="sum("}', Purpose.TROUBLED_JOBS),
        ("kuberay_cluster_info unless kube_pod_status_ready", Purpose.UNREADY_HEADS),
    ],
)
def test_a_panels_purpose_follows_from_its_queries(expr, purpose):
    assert purpose_of(Panel.model_validate({"targets": [{"expr": expr}]})) is purpose


def test_a_fork_with_other_titles_ids_and_variables_is_understood(board_of):
    fork = json.loads(REFERENCE.replace("$namespace", "${ns}").replace('"name": "namespace"', '"name": "ns"'))
    fork["panels"] = [panel | {"id": panel["id"] + 100, "title": "Tafel"} for panel in fork["panels"]]
    total = {"id": 1, "type": "timeseries", "targets": [{"expr": "count(kuberay_cluster_info)"}]}
    board = board_of(json.dumps(fork | {"panels": [total, *fork["panels"]]}))
    assert len({board.panel(purpose).id for purpose in Purpose} - {1}) == len(Purpose)
    assert (board.namespace_variable.name, board.operator_variable("pod").name) == ("ns", "ControllerPod")


def test_a_missing_panel_is_a_failure_unless_the_map_names_or_waives_it(board_of):
    renamed = REFERENCE.replace("kuberay_service_info", "recorded:services")
    with pytest.raises(Violation, match="no panel that shows how many RayServices exist"):
        board_of(renamed).panel(Purpose.SERVICE_COUNT)
    board = board_of(
        renamed, "\ufeffservice-count: RayServices by namespace\r\njob-count: {waived: no jobs}\r\n"
    )
    assert board.panel(Purpose.SERVICE_COUNT).id == 21
    with pytest.raises(Lacking, match="no jobs"):
        board.panel(Purpose.JOB_COUNT)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("jobs: 3", "no purpose"),
        ("job-count: 999", "has 0"),
        ("job-count: [1]", "id or title"),
        ("[", "cannot read"),
    ],
)
def test_a_wrong_panel_map_is_refused(board_of, text, cause):
    with pytest.raises(BadInput, match=cause):
        board_of(panel_map=text)


@pytest.mark.parametrize(
    ("uid", "operator", "descent"),
    [
        ("kuberay_operator", "v1.4.0", ("kuberay", "v1.4.0")),
        ("kuberay_operator", "v1.8.0", ("kuberay", "v1.5.0")),
        ("raygate-kuberay-operator", "v1.8.0", ("reference", None)),
        ("mine", "v1.8.0", (None, None)),
    ],
)
def test_a_file_descends_from_the_dashboard_with_its_uid(board_of, uid, operator, descent):
    subject = board_of(json.dumps(json.loads(REFERENCE) | {"uid": uid}), operator=operator).subject
    assert (subject.ancestor, subject.baseline, subject.pinned) == (*descent, False)


def test_a_checkouts_own_dashboard_is_the_subject(tmp_path):
    (tmp_path / "helm-chart").mkdir()
    own = tmp_path / "config" / "grafana" / "KubeRay-Operator.json"
    own.parent.mkdir(parents=True)
    own.write_text(json.dumps({"uid": "kuberay_operator", "panels": []}))
    theirs, ours = dashboards.resolve((), replace(kuberay.resolve(None), checkout=tmp_path / "ray-operator"))
    assert (theirs.path, theirs.subject.pinned, ours.subject.name) == (own, False, "reference")


@pytest.mark.parametrize("content", [REFERENCE, "changed", None], ids=["intact", "changed", "absent"])
def test_a_pinned_revision_is_used_only_if_its_checksum_matches(tmp_path, monkeypatch, content):
    monkeypatch.setenv("RAYGATE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv(dashboards.SOURCE_VARIABLE, str(tmp_path))
    monkeypatch.setattr(dashboards, "pinned", lambda _: {"v1.5.0": file_digest(dashboards.REFERENCE_FILE)})
    if content:
        (tmp_path / "v1.5.0").mkdir()
        (tmp_path / "v1.5.0" / "KubeRay-Operator.json").write_text(content)
    source = dashboards.DashboardSource(replace(kuberay.resolve(None).subject, version="v1.5.0"))
    if content == REFERENCE:
        assert len(source.model.panels) == len(Purpose)
    else:
        with pytest.raises(Lacking, match="checksum" if content else dashboards.SOURCE_VARIABLE):
            _ = source.model


def test_each_mutant_changes_one_place_in_the_reference():
    mutants = yaml.safe_load((FIXTURES.parent / "tests" / "mutants" / "dashboard.yaml").read_text())
    assert [mutant["name"] for mutant in mutants if REFERENCE.count(mutant["find"]) != 1] == []
