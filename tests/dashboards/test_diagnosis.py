from datetime import UTC, datetime

import pytest

from .builders import graph, step, table


@pytest.mark.parametrize(
    ("expr", "reason"),
    [
        ("sum(rate(requests[1m]))", "metric never seen: requests (Prometheus has requests_total)"),
        ("cluster_info * on () group_left unheard_of", "metric never seen: unheard_of"),
        ('cluster_info{uid="x"}', "label absent: cluster_info has no label 'uid' (it has name, namespace)"),
        (
            'cluster_info{name="a", namespace="n3"}',
            'no such value: no cluster_info has namespace="n3" (it has n1, n2)',
        ),
        ('cluster_info{namespace="(n1|n2)"}', "a multi-value or All variable needs =~"),
        ('odd{host=~"c\\\\.d"}', 'no odd has host=~"c\\\\.d"'),
        ('moved{namespace="n1"}', "honor_labels is off"),
        ('cluster_info{name="old", namespace="n2"}', "no series matches all of"),
        ("sum(cluster_seconds > 100)", "no series passes the comparison"),
        ("cluster_info / requests_total", "no labels match across `/`"),
        ("cluster_info unless cluster_info", "taken away by `unless"),
        ("rate(requests_total[10s])", "too few samples: rate() needs two within 10s"),
        ('unheard_of or cluster_info{uid="x"}', "metric never seen: unheard_of; label absent"),
    ],
)
def test_an_empty_query_is_explained(show, expr, reason):
    for panel in (show(table(expr)), show(graph(expr))):
        assert panel.status == "empty"
        assert reason in panel.reason


def test_a_series_that_has_gone_is_dated(show, now):
    last = f"{datetime.fromtimestamp(now - 480, UTC):%H:%M:%S} UTC"
    reason = show(table('cluster_seconds{name="old"}')).reason
    assert reason.startswith("series gone")
    assert reason.endswith(last)


def test_the_transformation_that_lost_the_last_row_is_named(show):
    nothing = step("filterByValue", filters=[{"fieldName": "name", "config": {"id": "isNull"}}])
    panel = show(table("cluster_info", transformations=[step("organize"), nothing]))
    assert panel.reason == "transformation 2 (filterByValue) left none of 3 rows"


def test_a_graph_of_nothing_but_nan_is_empty(show):
    assert show(graph("0 / (cluster_info - 1)")).reason == "every value is NaN or blank"


def test_a_panel_with_data_still_explains_its_empty_query(show):
    assert show(table("cluster_info", "unheard_of")).notes == ["query B: metric never seen: unheard_of"]
