import pytest

from .builders import dashboard, graph, step, table, variable

RATE = "rate(requests_total[$__rate_interval])"


def override(name, **settings):
    properties = [{"id": key.replace("_", "."), "value": value} for key, value in settings.items()]
    return {"matcher": {"id": "byName", "options": name}, "properties": properties}


def test_a_table_has_a_column_for_each_label(show, now):
    shown = show(table('cluster_seconds{namespace="n2"}')).view
    assert shown.columns == ["Time", "__name__", "name", "namespace", "Value"]
    assert shown.rows == [[now * 1000, "cluster_seconds", "a", "n2", 99]]


def test_a_table_shows_one_frame_and_says_so(show):
    panel = show(table("sum(cluster_info)", "sum(cluster_seconds)", options={"frameIndex": 1}))
    assert (panel.view.columns[1], panel.view.rows[0][1]) == ("Value #B", 109)
    assert "frame 2 of 2" in panel.notes[0]


def test_overrides_hide_rename_and_map_and_the_table_sorts_afterwards(show):
    mappings = [{"type": "range", "options": {"from": 50, "to": None, "result": {"text": "slow"}}}]
    overrides = [
        override("Time", custom_hidden=True),
        override("Value", displayName="Took"),
        override("Took", unit="s", mappings=mappings),
    ]
    panel = table("sum by (namespace) (cluster_seconds)", fieldConfig={"overrides": overrides})
    shown = show(panel | {"options": {"sortBy": [{"displayName": "Took", "desc": True}]}}).view
    assert (shown.columns, shown.units) == (["namespace", "Took"], ["", "s"])
    assert (shown.rows, shown.words) == ([["n2", 99], ["n1", 10]], {(0, 1): "slow"})


@pytest.mark.parametrize(
    ("legend", "name"),
    [("HTTP {{ code }}{{absent}}", "HTTP 200"), ("", '{code="200"}'), ("__auto", "200")],
)
def test_a_graph_is_summed_up_under_its_legends(show, legend, name):
    assert show(graph(RATE, target={"legendFormat": legend})).view.rows[0] == pytest.approx(
        [name, 2, 2, 2, 21]
    )


@pytest.mark.parametrize(
    ("panel", "values"),
    [
        (graph("requests_total", "stat"), [1200, 300]),
        (graph("requests_total", "gauge", options={"reduceOptions": {"calcs": ["min"]}}), [600, 150]),
        (graph("requests_total", "singlestat"), [900, 225]),
        (graph("requests_total", "singlestat", valueName="current"), [1200, 300]),
        (table("requests_total", type="piechart", options={"reduceOptions": {"values": True}}), [1200, 300]),
        (table("requests_total", type="stat", options={"reduceOptions": {"fields": "/^code$/"}}), ["503"]),
    ],
)
def test_single_values_are_reduced_as_the_panel_says(show, panel, values):
    assert [value for _, value in show(panel).view.rows] == values


def test_a_heatmap_is_not_cumulative(show):
    panel = show(graph("wait_bucket", "heatmap", {"format": "heatmap", "legendFormat": "{{le}}"}))
    assert [row[:2] for row in panel.view.rows] == [["0.5", 1], ["10", 3], ["+Inf", 5]]


def test_the_old_table_merges_and_applies_its_styles(show):
    styles = [{"pattern": "Time", "type": "hidden"}, {"pattern": "/#B/", "alias": "Total"}]
    sums = ("count by (namespace) (cluster_info)", "sum by (namespace) (cluster_seconds)")
    shown = show(table(*sums, transform="table", styles=styles)).view
    assert (shown.columns, sorted(shown.rows)) == (
        ["namespace", "Value #A", "Total"],
        [["n1", 2, 10], ["n2", 1, 99]],
    )


def test_a_panel_can_reuse_the_result_of_another(view):
    reusing = {"id": 2, "type": "stat", "datasource": {"uid": "-- Dashboard --"}, "targets": [{"panelId": 1}]}
    assert view(dashboard(graph("sum(cluster_info)"), reusing)).panels[1].view.rows[0][1] == 3


@pytest.mark.parametrize(
    ("panel", "reason"),
    [
        (
            table("cluster_info", transformations=[step("partitionByValues")]),
            "'partitionByValues' is not implemented",
        ),
        (
            table("cluster_info", transformations=[step("sortBy", sort="name")]),
            "options that Grafana does not save",
        ),
        (table("cluster_info", datasource={"type": "loki", "uid": "x"}), "loki, not Prometheus"),
        (table("cluster_info", datasource="$logs"), "loki, not Prometheus"),
        (table(targets=[{"expr": "up"}, {"datasource": {"uid": "__expr__"}}]), "server-side expression"),
        (table(targets=[{"expr": "cluster_info", "hide": True}]), "no Prometheus query"),
        (table('"text"'), "not plain numbers"),
        (graph("cluster_info", "geomap"), "'geomap' panel"),
        ({"libraryPanel": {"uid": "x", "name": "Shared"}}, "'Shared' is not in the file"),
    ],
)
def test_what_cannot_be_evaluated_says_why(show, panel, reason):
    shown = show(panel, [variable("logs", "loki", type="datasource")])
    assert (shown.status, shown.view.rows) == ("not-evaluated", [])
    assert reason in shown.reason


def test_a_disabled_transformation_is_skipped(show):
    assert show(table("cluster_info", transformations=[{"id": "unheard", "disabled": True}])).status == "ok"


@pytest.mark.parametrize(("uid", "status"), [("${source}", "ok"), ("mine", "ok"), ("prometheus", "error")])
def test_a_fixed_data_source_fails_where_grafanas_has_another_uid(show, uid, status):
    panel = table("cluster_info", datasource={"type": "prometheus", "uid": uid})
    having = [variable("source", "prometheus", type="datasource")]
    assert show(panel, having).status == "ok"
    assert show(panel, having, datasource_uid="mine").status == status
