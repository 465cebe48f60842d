"""One panel's way from its queries to what it shows."""

from contextlib import suppress
from dataclasses import dataclass

from raygate.dashboards import javascript as js
from raygate.dashboards.diagnosis import Diagnoser
from raygate.dashboards.files.classic import map_strings
from raygate.dashboards.frames import Frame
from raygate.dashboards.interpolation import Scope
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.model import Dashboard, Panel
from raygate.dashboards.overrides import apply_overrides
from raygate.dashboards.queries import Fetcher, PanelQuery, ad_hoc_matchers, plan, resolution_of
from raygate.dashboards.repeats import Placed
from raygate.dashboards.results import PanelResult, QueryResult, Status, View
from raygate.dashboards.shaping import shape
from raygate.dashboards.sources import OTHER_PANEL, Sources, source_of
from raygate.dashboards.timing import Resolution
from raygate.dashboards.transformations import transform
from raygate.dashboards.transformations.step import DroppedRow
from raygate.dashboards.versions import Grafana
from raygate.dashboards.views import draw
from raygate.verdicts.errors import BadInput

_WITHOUT_DATA = ("text", "dashlist", "news", "alertlist", "annolist", "welcome")
_DROPPED_ROWS_EXPLAINED = 10


@dataclass(frozen=True)
class PanelEvaluator:
    dashboard: Dashboard
    scope: Scope
    sources: Sources
    fetcher: Fetcher
    diagnoser: Diagnoser | None
    grafana: Grafana
    resolution: Resolution
    now: float

    def evaluate(self, placed: Placed) -> PanelResult:
        panel, scope = placed.panel, self.scope.having(placed.bound)
        repeat = {one.name: one.text for one in placed.bound}
        result = PanelResult(panel, _titled(panel.title, scope), _titled(placed.row, scope), repeat)
        try:
            self._fill(result, panel, scope)
        except NotEvaluated as cause:
            result.status, result.reason = Status.NOT_EVALUATED, str(cause)
        except PanelError as cause:
            result.status, result.reason = Status.ERROR, str(cause)
        except BadInput as cause:
            raise BadInput(f"panel {panel.id} ({result.title!r}): {cause}") from None
        return result

    def _fill(self, result: PanelResult, panel: Panel, scope: Scope) -> None:
        source, earlier = self._source_panel(panel)
        queries = self._queries(source, scope)
        result.queries = [QueryResult(query) for query in queries]
        answers = self.fetcher.fetch(queries)
        for query, answer in zip(result.queries, answers, strict=True):
            query.answer = answer

        # A variable that failed matters only to a transformation that runs.
        steps = [
            s if s.get("disabled") else map_strings(s, scope.text) for s in earlier + panel.transformations
        ]
        frames, trace = transform(shape(queries, answers), steps, self.grafana)
        result.view = self._view(panel, frames, scope)
        result.dropped, result.notes = trace.dropped, trace.notes + result.view.notes
        for row in trace.dropped[:_DROPPED_ROWS_EXPLAINED]:
            self._explain_dropped(row, queries)

        unanswered = [query for query, answer in zip(queries, answers, strict=True) if not answer]
        if _has_data(result.view):
            result.status = Status.OK
            result.notes += self._why_empty(unanswered, named=True)
            return
        result.status = Status.EMPTY
        causes = self._why_empty(unanswered, named=len(queries) > 1)
        if len(unanswered) < len(queries):
            causes.insert(0, trace.emptied_by or _why_nothing_is_drawn(result.view, frames))
        result.reason = "; ".join(causes) or "its queries returned no series"
        result.view.rows, result.view.words = [], {}

    def _source_panel(self, panel: Panel) -> tuple[Panel, list[dict[str, object]]]:
        """The panel whose queries this one shows, and the transformations that come with them."""
        if not panel.targets or source_of(panel, panel.targets[0]).uid != OTHER_PANEL:
            return panel, []
        link = panel.targets[0]
        source = next((other for other in self.dashboard.panels if other.id == link.panel_id), None)
        if source is None:
            raise PanelError(f"it reuses the result of panel {link.panel_id}, which does not exist")
        return source, source.transformations if link.with_transforms else []

    def _queries(self, panel: Panel, scope: Scope) -> list[PanelQuery]:
        if panel.library_panel:
            name = panel.library_panel.get("name") or panel.library_panel.get("uid")
            raise NotEvaluated(
                f"the library panel {name!r} is not in the file; export the dashboard for sharing"
            )
        shown = [target for target in panel.targets if not target.hide and panel.type not in _WITHOUT_DATA]
        for target in shown:
            self.sources.require_ours(source_of(panel, target), scope)
        targets = [target for target in shown if target.expr.strip()]
        if not targets:
            raise NotEvaluated("it has no Prometheus query to run")
        resolution = resolution_of(panel, scope, self.resolution, self.now)
        filters = ad_hoc_matchers(self.dashboard.variables)
        return [query for target in targets for query in plan(target, scope, resolution, filters)]

    def _view(self, panel: Panel, frames: list[Frame], scope: Scope) -> View:
        try:
            return draw(panel, apply_overrides(frames, panel.field_config, scope, self.grafana), self.grafana)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise NotEvaluated(f"it has display options that Grafana does not save ({error!r})") from error

    def _why_empty(self, queries: list[PanelQuery], *, named: bool) -> list[str]:
        """Queries that are empty for one cause are named together."""
        causes: dict[str, list[str]] = {}
        for query in queries:
            cause = self.diagnoser.why_empty(query.request) if self.diagnoser else "no series"
            causes.setdefault(cause, []).append(query.ref_id)
        return [f"query {', '.join(ids)}: {cause}" if named else cause for cause, ids in causes.items()]

    def _explain_dropped(self, row: DroppedRow, queries: list[PanelQuery]) -> None:
        labels = {name: key for name, key in row.key.items() if isinstance(key, str) and name.isidentifier()}
        query = next((query for query in queries if query.ref_id in row.missing_from), None)
        if self.diagnoser and query and labels and (cause := self.diagnoser.why_empty(query.request, labels)):
            row.reason += f" ({cause})"


def _titled(title: str, scope: Scope) -> str:
    with suppress(NotEvaluated, PanelError):
        return scope.text(title, "text")
    return title


def _has_data(view: View) -> bool:
    if not view.lines:
        return bool(view.rows)
    return any(not js.is_blank(v) and not js.is_nan(v) for line in view.lines for _, v in line.points)


def _why_nothing_is_drawn(view: View, frames: list[Frame]) -> str:
    if view.lines:
        return "every value is NaN or blank"
    if view.notes:
        return view.notes[0]
    return (
        "the data has no field that this panel shows" if any(frame.length for frame in frames) else "no rows"
    )
