import pytest

from raygate.dashboards.model import Panel
from raygate.dashboards.results import Line, PanelResult, Status, View
from raygate.dashboards.versions import NEWEST
from raygate.panels.purposes import Purpose
from raygate.panels.shown import Shown
from raygate.verdicts.errors import Lacking, Violation


def cluster(namespace, name, seconds=None):
    provisioned = {
        "type": "RayClusterProvisioned",
        "status": "True",
        "lastTransitionTime": f"2027-01-01T00:00:{seconds}Z",
    }
    metadata = {"namespace": namespace, "name": name, "creationTimestamp": "2027-01-01T00:00:00Z"}
    return {
        "kind": "RayCluster",
        "metadata": metadata,
        "spec": {},
        "status": {"conditions": [provisioned] if seconds else []},
    }


CLUSTERS = [cluster("n1", "a", 10), cluster("n2", "a", 30), cluster("n2", "pending")]


def shown(purpose, view, status=Status.OK):
    result = PanelResult(Panel(), "", "", {}, status, view=view)
    return Shown(purpose, Panel(), [result], NEWEST, ("n1", "n2"), CLUSTERS, [], shows_strangers=False)


def durations(rows, columns=("namespace", "name", "took"), unit="s", words=None):
    view = View(list(columns), ["string", "string", "number"], ["", "", unit], rows, words or {})
    return shown(Purpose.PROVISIONED_DURATION, view)


RIGHT = [["n1", "a", 10.4], ["n2", "a", 30]]


@pytest.mark.parametrize(
    "table",
    [
        durations(RIGHT),
        durations([*RIGHT, ["n2", "pending", None], ["elsewhere", "b", 1]], words={(2, 2): "unknown"}),
        durations([[name, where, took] for where, name, took in RIGHT], ("Name", "Projekt", "Dauer")),
        durations([["n1", "a", 10_400], ["n2", "a", 30_000]], ("ns", "name", "milliseconds"), unit=""),
    ],
)
def test_a_right_table_passes_however_it_is_worded(table):
    table.require_rows()
    assert len(table.rows) >= len(RIGHT)


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (durations(RIGHT[:1]), "row-missing"),
        (durations(RIGHT, ("name", "namespace", "took")), "row-missing"),
        (durations([*RIGHT, ["n1", "deleted", 5]]), "row-unexpected"),
        (durations([*RIGHT, ["n1", "a", 30]]), "value-wrong"),
        (durations([*RIGHT, ["n2", "pending", None]], words={(2, 2): "0"}), "value-wrong"),
        (durations([RIGHT[0], ["n2", "a", None]]), "value-missing"),
        (durations(RIGHT, unit="ms"), "value-wrong"),
        (durations(RIGHT, unit="bytes"), "unit-wrong"),
        (durations(RIGHT, ("namespace", "RayJob", "took")), "heading-wrong"),
    ],
)
def test_a_wrong_table_fails_with_the_code_of_its_fault(table, code):
    with pytest.raises(Violation) as violation:
        table.require_rows()
    assert violation.value.code == code


@pytest.mark.parametrize(
    ("right", "wrong"),
    [({"n1": 1, "n2": 2}, {"n1": 2, "n2": 1}), ({'count(info{namespace=~"(n1|n2)"})': 3}, {"Total": 6})],
)
def test_a_stat_may_count_by_namespace_or_in_all(right, wrong):
    def stat(values):
        return shown(
            Purpose.CLUSTER_COUNT, View(lines=[Line(name, {}, "", [(0, n)]) for name, n in values.items()])
        )

    stat(right).require_counts()
    with pytest.raises(Violation, match="miscounts"):
        stat(wrong).require_counts()


def test_a_panel_that_cannot_be_evaluated_is_not_judged():
    with pytest.raises(Lacking):
        shown(Purpose.CLUSTER_COUNT, View(), Status.NOT_EVALUATED).require_counts()
