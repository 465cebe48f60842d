"""Sends a dashboard's queries through Grafana and through our evaluator, and compares the two."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from raygate.dashboards.evaluation import Viewing, evaluate
from raygate.dashboards.model import Dashboard
from raygate.dashboards.prometheus import Prometheus, Series, selector
from raygate.dashboards.queries import PanelQuery, Request
from raygate.dashboards.results import PanelResult, Status
from raygate.stack.grafana_api import SCRAPE_INTERVAL, Answer, GrafanaApi
from raygate.verdicts.errors import Violation, require_equal


@dataclass(frozen=True)
class Replay:
    panel: PanelResult
    answers: list[Answer]
    """Grafana's, one for each of the panel's queries."""

    def require_agreement(self) -> None:
        differ = f"panel {self.panel.id} ({self.panel.title}): Grafana and raygate's evaluator differ in"
        our_error = self.panel.reason if self.panel.queries[0].answer is None else ""
        error = next((answer.error for answer in self.answers if answer.error), "")
        if bool(our_error) != bool(error):
            raise Violation(
                "error-differs", f"{differ} whether it fails", our_error or "data", error or "data"
            )
        for query, answer in zip(self.panel.queries, self.answers, strict=True):
            if query.answer is not None:
                _require_same(
                    query.asked.request, query.answer, answer, f"{differ} query {query.asked.ref_id}"
                )


def replay(
    dashboard: Dashboard, prometheus: Prometheus, grafana: GrafanaApi, viewing: Viewing
) -> list[Replay]:
    """One for each panel that asks Prometheus. `viewing.now` must be past, so that both see the same."""
    viewing = replace(viewing, scrape_interval=SCRAPE_INTERVAL, explain=False)
    is_filtered = any(variable.filters for variable in dashboard.variables)

    def ask(query: PanelQuery) -> Answer:
        assert query.time_range
        # Ad hoc filters can be added only to an expression that parses, and so has no macros left.
        return grafana.query(
            query.for_server | ({"expr": query.request.expr} if is_filtered else {}), query.time_range
        )

    return [
        Replay(panel, [ask(query.asked) for query in panel.queries])
        for panel in evaluate(dashboard, prometheus, viewing).panels
        if panel.queries and (panel.queries[0].answer is not None or panel.status is Status.ERROR)
    ]


def _require_same(request: Request, series: list[Series], answer: Answer, differ: str) -> None:
    require_equal(answer.expr, request.expr, "expression-differs", f"{differ}'s expression")
    if request.step is not None:
        require_equal(answer.step, request.step, "step-differs", f"{differ}'s step, in seconds")
    expected, found = _by_name(series), _by_name(answer.series)
    require_equal(set(found), set(expected), "series-differ", f"{differ}'s series")
    for name, points in expected.items():
        if len(points) != len(found[name]) or not all(map(_same_point, points, found[name])):
            raise Violation("values-differ", f"{differ}'s points for {name}", points, found[name])


def _by_name(series: Iterable[Series]) -> dict[str, list[tuple[float, float]]]:
    return {selector("", **dict(sorted(one.labels.items()))) or "{}": one.points for one in series}


def _same_point(ours: tuple[float, float], theirs: tuple[float, float]) -> bool:
    # Prometheus adds in no fixed order, so the last digits of a sum vary.
    same_value = math.isclose(ours[1], theirs[1]) if math.isfinite(ours[1]) else math.isnan(theirs[1])
    return same_value and round(ours[0] * 1000) == round(theirs[0] * 1000)
