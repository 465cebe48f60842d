"""The Grafana client and the replay, against a double in front of a real Prometheus."""

import json
import threading

import pytest

from raygate.dashboards.evaluation import Viewing
from raygate.dashboards.files import read_dashboard
from raygate.locations import FIXTURES
from raygate.stack.grafana_api import GrafanaApi
from raygate.stack.grafana_replay import replay
from raygate.verdicts.errors import Broken, Lacking, Violation

from .builders import dashboard, graph, table, variable
from .grafana_double import Double

RATE = "sum by (code) (rate(requests_total[$__rate_interval]))"


@pytest.fixture
def double():
    with Double(("127.0.0.1", 0), "password") as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


@pytest.fixture
def grafana(double, url):
    api = GrafanaApi(double.url, "password")
    api.connect(url)
    return api


@pytest.fixture
def agreed(grafana, prometheus, now):
    def compare(saved, time_from=None):
        replays = replay(
            read_dashboard(saved), prometheus, grafana, Viewing(now=now + 0.25, time_from=time_from)
        )
        for one in replays:
            one.require_agreement()
        return [answer for one in replays for answer in one.answers]

    return compare


def test_connecting_again_is_no_error_but_a_wrong_password_is(grafana, double, url):
    grafana.connect(url)
    with pytest.raises(Broken, match="401"):
        GrafanaApi(double.url, "wrong").connect(url)


def test_a_data_source_that_does_not_work_is_our_fault(double, url):
    double.ask = lambda *_, **__: {"error": "plugin not registered"}
    with pytest.raises(Broken, match="plugin not registered"):
        GrafanaApi(double.url, "password").connect(url)


def test_an_export_is_imported_with_our_data_source_and_can_be_imported_again(grafana):
    inputs = [{"name": "DS", "type": "datasource", "pluginId": "prometheus"}]
    export = dashboard(table("up", datasource={"uid": "${DS}"}), id=7, uid="mine", __inputs=inputs)
    for _ in range(2):
        assert grafana.import_dashboard(export)["panels"][0]["datasource"] == {"uid": "prometheus"}


def test_a_refused_import_is_the_dashboards_fault(grafana):
    with pytest.raises(Violation, match="uid too long"):
        grafana.import_dashboard(dashboard(uid="x" * 41))
    with pytest.raises(Lacking, match="classic"):
        grafana.import_dashboard({"elements": {}, "layout": {}})


@pytest.mark.parametrize(
    ("panel", "expr", "step", "series"),
    [
        (graph(RATE, target={"interval": "15s"}), RATE.replace("$__rate_interval", "1m0s"), 15, 2),
        (graph("max_over_time(odd[$__interval])", interval="30s"), "max_over_time(odd[30s])", 30, 2),
        (graph("odd", maxDataPoints=30, target={"intervalFactor": 2}), "odd", 20, 2),
        (table('cluster_info{namespace=~"$ns"}'), 'cluster_info{namespace=~"(n1|n2)"}', 1, 3),
        (table("sum(\n  odd\n) / 0"), "sum(\n  odd\n) / 0", 1, 1),
        (graph("never_seen"), "never_seen", 1, 0),
    ],
)
def test_grafana_and_the_evaluator_agree(agreed, panel, expr, step, series):
    namespaces = variable("ns", "label_values(cluster_info, namespace)", includeAll=True)
    [answer] = agreed(dashboard(panel, variables=[namespaces]))
    assert (answer.expr, answer.step, len(answer.series)) == (expr, step, series)


def test_they_agree_under_ad_hoc_filters_and_on_a_query_that_fails(agreed):
    filters = variable("f", "", type="adhoc", filters=[{"key": "name", "operator": "=", "value": "old"}])
    assert len(agreed(dashboard(table("cluster_info"), variables=[filters]))[0].series) == 1
    assert "parse error" in agreed(dashboard(table("odd", "sum(")))[1].error


@pytest.mark.parametrize("time_from", [None, "now-6h"])
def test_they_agree_on_every_query_of_the_reference_dashboard(agreed, time_from):
    saved = json.loads((FIXTURES / "dashboards/kuberay-operator.json").read_bytes())
    targets = [target for panel in read_dashboard(saved).panels for target in panel.targets]
    assert [answer.error for answer in agreed(saved, time_from)] == [""] * len(targets)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("[1m0s]", "[2m0s]", "expression-differs"),
        ("Step: 15s", "Step: 30s", "step-differs"),
        ('"503"', '"504"', "series-differ"),
        ("0.5,", "0.6,", "values-differ"),
        ("000,", "001,", "values-differ"),
        ('"status": 200', '"error": "timeout"', "error-differs"),
    ],
)
def test_each_disagreement_is_caught(agreed, double, old, new, code):
    run = double.run
    double.run = lambda *query: json.loads(json.dumps(run(*query)).replace(old, new))
    with pytest.raises(Violation) as caught:
        agreed(dashboard(graph(f"round({RATE}, 0.5)", target={"interval": "15s"})))
    assert caught.value.code == code


def test_an_answer_of_another_shape_is_no_verdict(agreed, double):
    double.run = lambda *_: {"frames": [{"schema": {}}]}
    with pytest.raises(Broken, match="unknown shape"):
        agreed(dashboard(table("odd")))
