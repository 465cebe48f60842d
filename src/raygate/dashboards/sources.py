"""Whether a data source reference leads to the one Prometheus that we have."""

from dataclasses import dataclass

from raygate.dashboards.interpolation import Scope, references
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.model import Panel, SourceReference, Target

MIXED = "-- Mixed --"
OTHER_PANEL = "-- Dashboard --"
_EXPRESSION = ("__expr__", "-100")
_BUILT_IN = ("grafana", "-- Grafana --")


def source_of(panel: Panel, target: Target) -> SourceReference:
    """A panel's own source wins over its queries', unless it is mixed or has none."""
    is_expression = target.datasource.uid in _EXPRESSION or target.datasource.type in _EXPRESSION
    names_its_own = panel.datasource.uid != MIXED and (panel.datasource.uid or panel.datasource.type)
    return panel.datasource if names_its_own and not is_expression else target.datasource


@dataclass(frozen=True)
class Sources:
    inputs: dict[str, str]
    uid: str | None = None
    """The uid of Grafana's only Prometheus source. Without it, any Prometheus source counts as ours."""

    def require_ours(self, source: SourceReference, scope: Scope) -> None:
        if source.uid in _EXPRESSION or source.type in _EXPRESSION:
            raise NotEvaluated("it uses a server-side expression")
        plugin, named = source.type, source.uid
        for name in references(source.uid):
            if selection := scope.selections.get(name):
                plugin = selection.source_type or plugin
                named = "" if selection.source_type else scope.text(named)
            elif name in self.inputs:
                plugin, named = self.inputs[name], ""
        if source.uid in _BUILT_IN or (plugin and "prometheus" not in plugin):
            kind = source.uid if source.uid in _BUILT_IN else plugin
            raise NotEvaluated(f"its data source is {kind}, not Prometheus")
        if self.uid and named not in ("", "default", self.uid):
            raise PanelError(f"the data source {named!r} is not found; Grafana's is {self.uid!r}")
