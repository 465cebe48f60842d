from datetime import UTC, datetime

import pytest

from raygate.dashboards.timing import parse_time

from .builders import graph, variable

MACROS = "$__interval $__interval_ms $__rate_interval $__range $__range_s"


@pytest.mark.parametrize(
    ("since", "panel", "target", "step", "macros"),
    [
        ("now-5m", {}, {}, 15, "15s 15000 1m0s 300s 300"),
        ("now-24h", {}, {}, 120, "2m 120000 2m15s 86400s 86400"),
        ("now-1h", {"maxDataPoints": "10"}, {}, 300, "5m 300000 5m15s 3600s 3600"),
        ("now-5m", {"interval": ">1m"}, {}, 60, "1m 60000 1m15s 300s 300"),
        ("now-5m", {}, {"interval": "$every"}, 30, "30s 30000 2m0s 300s 300"),
        ("now-5m", {}, {"intervalFactor": 6}, 90, "1m 90000 1m0s 300s 300"),
        ("now-5m", {"timeFrom": "1h"}, {}, 15, "15s 15000 1m0s 3600s 3600"),
    ],
)
def test_steps_and_macros(show, since, panel, target, step, macros):
    every = variable("every", "30s", type="constant")
    request = (
        show(graph(f"1 # {MACROS}", target=target, **panel), [every], time_from=since)
        .queries[0]
        .asked.request
    )
    assert (request.step, request.expr) == (step, f"1 # {macros}")
    assert request.start % step == request.end % step == 0


def test_a_shifted_panel_sees_a_series_that_has_gone(show):
    panel = graph('cluster_seconds{name="old"}', "stat", {"instant": True})
    assert show(panel).status == "empty"
    assert show(panel | {"timeShift": "9m"}).view.rows[0][1] == 30


@pytest.mark.parametrize(
    ("text", "round_up", "moment"),
    [
        ("now-90m", False, "2027-03-31T10:30:00"),
        ("now-1M", False, "2027-02-28T12:00:00"),
        ("now-1d/d", False, "2027-03-30T00:00:00"),
        ("now/M", True, "2027-03-31T23:59:59.999"),
        ("now/w", False, "2027-03-28T00:00:00"),
        ("2027-01-02T11:00:00+01:00", False, "2027-01-02T10:00:00"),
        ("1798884000000", False, "2027-01-02T10:00:00"),
    ],
)
def test_times(text, round_up, moment):
    now = datetime(2027, 3, 31, 12, tzinfo=UTC).timestamp()
    assert parse_time(text, now, round_up=round_up) == datetime.fromisoformat(moment + "Z").timestamp()
