"""Grafana takes each dashboard, and asks Prometheus what the other requirements assume that it asks."""

from raygate.dashboards.evaluation import Viewing
from raygate.dashboards.files import read_dashboard
from raygate.dashboards.files.documents import find_dashboards, parse
from raygate.plugin import requirement
from raygate.stack.grafana_replay import replay
from raygate.verdicts.errors import Violation, control, require_equal
from raygate.verdicts.journal import note


def queries(model):
    return {(panel.id, panel.title, target.expr) for panel in model.panels for target in panel.targets}


def viewing(variable, namespace, now):
    # A long range has a step that is longer than this Prometheus has been up.
    return Viewing({variable.name: [namespace]} if variable else {}, time_from="now-2m", now=now)


@requirement("GRAF-001")
def test_grafana_imports_the_dashboard(grafana, dashboard):
    """Grafana imports the dashboard, and keeps every panel's queries."""
    [(_, saved)] = find_dashboards(parse(dashboard.path.read_bytes()))
    served = read_dashboard(grafana.import_dashboard(saved))

    lost = queries(dashboard.model) - queries(served)
    require_equal(lost, set(), "queries-lost", "the imported dashboard lacks some of the file's queries")


@requirement("GRAF-002")
def test_grafana_runs_what_the_evaluator_runs(ray, operator, monitoring, grafana, dashboard):
    """For every panel, Grafana runs the expression and step of raygate's evaluator, with the same series."""
    ray.create_cluster("seen").wait_until_provisioned()
    now = monitoring.wait_for_scrape()
    # No scrape that began before `now` is still under way after this.
    monitoring.wait_for_scrape()

    of_objects, of_operator = dashboard.namespace_variable, dashboard.operator_variable("namespace")
    viewings = {
        "as saved": Viewing(now=now),
        "on the cluster's namespace": viewing(of_objects, ray.namespace, now),
        "on the operator's namespace": viewing(of_operator, operator.namespace, now),
    }
    compared = 0
    for name, how in viewings.items():
        replays = replay(dashboard.model, monitoring.prometheus, grafana, how)
        for one in replays:
            one.require_agreement()
        series = sum(len(answer.series) for one in replays for answer in one.answers)
        note(f"{name}, both agree on {len(replays)} panels with {series} series")
        compared += series
    with control():
        if not compared:
            raise Violation("no-data", "no panel has a series, so there was nothing to compare")
