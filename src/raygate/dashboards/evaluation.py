"""Evaluating a dashboard against a Prometheus, as Grafana and the browser would between them."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from raygate.dashboards.diagnosis import Diagnoser
from raygate.dashboards.interpolation import Scope
from raygate.dashboards.model import Dashboard, Panel
from raygate.dashboards.panels import PanelEvaluator
from raygate.dashboards.prometheus import CONNECTIONS, Prometheus
from raygate.dashboards.queries import Fetcher
from raygate.dashboards.repeats import expand
from raygate.dashboards.results import Evaluation
from raygate.dashboards.sources import Sources
from raygate.dashboards.timing import Resolution, TimeRange, parse_time
from raygate.dashboards.variables import VariableResolver
from raygate.dashboards.versions import NEWEST, Grafana
from raygate.verdicts.errors import BadInput


@dataclass(frozen=True)
class Viewing:
    """Who looks at the dashboard, when, and with what chosen."""

    variables: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values chosen for some variables; `variables.ALL` chooses All."""
    grafana: Grafana = NEWEST
    time_from: str | None = None
    time_to: str | None = None
    now: float | None = None
    scrape_interval: float = 15
    """The data source's setting, in seconds."""
    datasource_uid: str | None = None
    explain: bool = True
    """Whether to spend further queries on why a panel is empty or a row is dropped."""


def evaluate(
    dashboard: Dashboard,
    prometheus: Prometheus,
    viewing: Viewing | None = None,
    wanted: Callable[[Panel], bool] = lambda _: True,
) -> Evaluation:
    """Raises `BadInput` past a limit or for a wrong choice, and `Broken` if Prometheus cannot be reached.

    evaluate(load_dashboard(path), Prometheus(url), Viewing({"namespace": ["ray"]})).panels[0].view.rows
    """
    viewing = viewing or Viewing()
    now = round(time.time() if viewing.now is None else viewing.now, 3)
    time_range = _time_range(
        viewing.time_from or dashboard.time_from, viewing.time_to or dashboard.time_to, now
    )
    sources = Sources(dashboard.inputs, viewing.datasource_uid)
    macros = Resolution(time_range, viewing.scrape_interval).macros()
    macros |= {"__dashboard": dashboard.title, "__dashboard.uid": dashboard.uid}
    # Panels wait for their queries, so the two cannot share a pool.
    with _pool() as panel_pool, _pool() as query_pool:
        resolver = VariableResolver(prometheus, sources, time_range, viewing.variables)
        scope = resolver.resolve(dashboard.variables, Scope(macros=macros), query_pool)
        evaluator = PanelEvaluator(
            dashboard=dashboard,
            scope=scope,
            sources=sources,
            fetcher=Fetcher(prometheus, query_pool),
            diagnoser=Diagnoser(prometheus) if viewing.explain else None,
            grafana=viewing.grafana,
            resolution=Resolution(time_range, viewing.scrape_interval),
            now=now,
        )
        panels = list(panel_pool.map(evaluator.evaluate, expand(dashboard, scope, wanted)))
    return Evaluation(dashboard.title, viewing.grafana, time_range, dict(scope.selections), panels)


def _time_range(start: str, end: str, now: float) -> TimeRange:
    try:
        time_range = TimeRange(parse_time(start, now), parse_time(end, now, round_up=True))
    except ValueError as error:
        raise BadInput(str(error)) from None
    if time_range.seconds <= 0:
        raise BadInput(f"the time range ends ({end}) before it begins ({start})")
    return time_range


@contextmanager
def _pool() -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue when something fails, so that a refusal or Ctrl-C takes effect at once."""
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
