"""From a panel's targets to the requests that Grafana's server would send, each sent only once."""

import math
import threading
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field

from raygate.dashboards.interpolation import Scope
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.model import Panel, Target, Variable
from raygate.dashboards.prometheus import NotNumbers, Prometheus, QueryError, Series, quoted
from raygate.dashboards.promql import Query
from raygate.dashboards.timing import DEFAULT_DATA_POINTS, Resolution, TimeRange, parse_duration

_ON_SERVER = ("__interval", "__rate_interval", "__range")


@dataclass(frozen=True)
class Request:
    expr: str
    start: float
    end: float
    step: float | None = None
    """None for an instant query, which is asked at `end`."""


@dataclass(frozen=True)
class PanelQuery:
    ref_id: str
    request: Request
    format: str
    legend: str
    for_server: dict[str, object] = field(default_factory=dict)
    """The query as the browser posts it to Grafana's `/api/ds/query`, with the macros still in it."""
    time_range: TimeRange | None = None


def resolution_of(panel: Panel, scope: Scope, usual: Resolution, now: float) -> Resolution:
    try:
        own_range = usual.time_range.for_panel(scope.text(panel.time_from), scope.text(panel.time_shift), now)
    except ValueError as error:
        raise PanelError(f"the panel's own time range is invalid: {error}") from None
    return Resolution(
        own_range, usual.scrape_interval, panel.max_data_points, _minimum(panel.interval, scope)
    )


def _minimum(interval: str, scope: Scope) -> float:
    """A target or panel that names a macro here leaves the interval to Grafana."""
    text = "" if "__interval" in interval or "__rate_interval" in interval else scope.text(interval).strip()
    try:
        return parse_duration(text) if text else 0
    except ValueError as error:
        raise PanelError(f"the minimum interval is invalid: {error}") from None


def plan(target: Target, scope: Scope, resolution: Resolution, filters: list[str]) -> list[PanelQuery]:
    minimum = _minimum(target.interval, scope)
    in_browser = Scope(
        scope.selections, {k: v for k, v in scope.macros.items() if not k.startswith(_ON_SERVER)}
    )
    for_server = {
        "expr": in_browser.promql(target.expr),
        "interval": in_browser.text(target.interval),
        "intervalFactor": int(target.interval_factor),
        "intervalMs": round(resolution.interval * 1000),
        "maxDataPoints": int(resolution.data_points or DEFAULT_DATA_POINTS),
    }
    scope = scope.having(macros=resolution.macros(minimum, target.interval_factor))
    step = resolution.step(minimum, target.interval_factor)
    if "__rate_interval" in target.interval:
        step = int(scope.macros["__rate_interval_ms"]) / 1000
    expr = scope.promql(target.expr)
    if filters:
        try:
            expr = Query(expr).with_matchers(filters)
        except ValueError as error:
            raise NotEvaluated(
                f"the ad hoc filters cannot be added to query {target.ref_id}: {error}"
            ) from None

    start, end = resolution.time_range.start, resolution.time_range.end
    requests = {}
    if target.range or not target.instant:
        requests[target.ref_id] = Request(
            expr, math.floor(start / step) * step, math.floor(end / step) * step, step
        )
    if target.instant:
        requests[target.ref_id + "-Instant" * target.range] = Request(expr, end, end)
    legend = scope.text(target.legend_format)
    return [
        PanelQuery(
            ref_id,
            request,
            target.format,
            legend,
            for_server
            | {"refId": ref_id, "instant": request.step is None, "range": request.step is not None},
            resolution.time_range,
        )
        for ref_id, request in requests.items()
    ]


def ad_hoc_matchers(variables: list[Variable]) -> list[str]:
    """What the dashboard's saved ad hoc filters add to every selector."""
    matchers = []
    for variable in variables:
        if variable.type == "groupby" and variable.current.get("value"):
            raise NotEvaluated(f"the group-by variable ${variable.name} rewrites every query")
        if variable.type != "adhoc" or "prometheus" not in (variable.datasource.type or "prometheus"):
            continue
        for one in variable.filters:
            operator = {"=|": "=~", "!=|": "!~"}.get(str(one.get("operator")), one.get("operator"))
            if operator not in ("=", "!=", "=~", "!~"):
                raise NotEvaluated(f"the ad hoc filter operator {operator!r} is not implemented")
            is_list = operator != one["operator"] and isinstance(one.get("values"), list)
            value = "|".join(map(str, one["values"])) if is_list else str(one.get("value", ""))
            key = str(one.get("key"))
            matchers.append(f"{key if key.isidentifier() else quoted(key)}{operator}{quoted(value)}")
    return matchers


class Fetcher:
    def __init__(self, prometheus: Prometheus, pool: Executor) -> None:
        self._prometheus = prometheus
        self._pool = pool
        self._asked: dict[Request, Future[list[Series]]] = {}
        self._lock = threading.Lock()

    def fetch(self, queries: list[PanelQuery]) -> list[list[Series]]:
        """The queries' results, asked for side by side."""
        with self._lock:
            for query in queries:
                if query.request not in self._asked:
                    self._asked[query.request] = self._pool.submit(self._send, query.request)
        return [self._result(query) for query in queries]

    def _send(self, request: Request) -> list[Series]:
        if request.step is None:
            return self._prometheus.query_points(request.expr, request.end)
        return self._prometheus.query_range(request.expr, request.start, request.end, request.step)

    def _result(self, query: PanelQuery) -> list[Series]:
        try:
            return self._asked[query.request].result()
        except NotNumbers as error:
            raise NotEvaluated(f"query {query.ref_id}: {error}") from None
        except QueryError as error:
            raise PanelError(f"query {query.ref_id}: {error}") from None
