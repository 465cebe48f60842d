"""One dashboard under test: which panel serves each purpose, and which variable makes each choice."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import yaml

from raygate.dashboards.interpolation import references
from raygate.dashboards.model import Dashboard, Panel, Variable
from raygate.panels.purposes import OF_OBJECTS, OF_OPERATOR, Purpose, purpose_of, queries_of
from raygate.settings import Settings
from raygate.supply import dashboards
from raygate.supply.dashboards import DashboardSource
from raygate.supply.kuberay import OperatorSource
from raygate.verdicts.errors import BadInput, Lacking, Violation
from raygate.verdicts.subjects import Subject

PanelMap = dict[Purpose, int | str | dict[str, str]]
"""A panel's id or title, or `{"waived": reason}`."""


@dataclass(frozen=True, eq=False)
class Board:
    source: DashboardSource
    panel_map: PanelMap

    @property
    def subject(self) -> Subject:
        return self.source.subject

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def model(self) -> Dashboard:
        return self.source.model

    @cached_property
    def panels(self) -> dict[Purpose, Panel]:
        """Those that it has. Raises `BadInput` if the panel map names one that it lacks."""
        found = {
            purpose: self._named(purpose, name)
            for purpose, name in self.panel_map.items()
            if not isinstance(name, dict)
        }
        for purpose in Purpose:
            fitting = [panel for panel in self.model.panels if purpose_of(panel) is purpose]
            if fitting and purpose not in self.panel_map:
                found[purpose] = max(fitting, key=lambda panel: _likeness(panel, purpose))
        return found

    def _named(self, purpose: Purpose, name: int | str) -> Panel:
        found = [panel for panel in self.model.panels if name in (panel.id, panel.title.strip())]
        if len(found) != 1:
            advice = "; name it by its id" if found else ""
            raise BadInput(
                f"--panel-map: {purpose} is {name!r}, but {self.subject} has {len(found)} of those{advice}"
            )
        return found[0]

    def panel(self, purpose: Purpose) -> Panel:
        __tracebackhide__ = True
        if isinstance(waiver := self.panel_map.get(purpose), dict):
            raise Lacking(f"the panel map waives {purpose}: {waiver['waived']}")
        if purpose not in self.panels:
            raise Violation(
                "panel-missing",
                f"{self.subject} has no panel that shows {purpose.signs.shows}",
                expected=f"a panel that reads {purpose.signs.reads.replace('|', ' or ')}",
                detail=f"A --panel-map file can name it (`{purpose}: ID`) or waive it (`{{waived: WHY}}`).",
            )
        return self.panels[purpose]

    @cached_property
    def reads_object_times(self) -> bool:
        """Whether it takes durations from kube-state-metrics, as ours does, and so must know the old ones."""
        is_ours = self.subject.ancestor == dashboards.REFERENCE
        return is_ours or any(
            "kube_raycluster_created" in queries_of(panel) for panel in self.panels.values()
        )

    @cached_property
    def namespace_variable(self) -> Variable | None:
        return self._variable_for("namespace", OF_OBJECTS)

    def operator_variable(self, label: str) -> Variable | None:
        """The one that chooses the operator's `namespace`, `pod` or `controller`."""
        return self._variable_for(label, OF_OPERATOR)

    def _variable_for(self, label: str, purposes: list[Purpose]) -> Variable | None:
        """The variable that these panels most often match the label against."""
        queries = "\n".join(
            queries_of(self.panels[purpose]) for purpose in purposes if purpose in self.panels
        )
        patterns = re.findall(rf"""\b(?:exported_)?{label}\s*=~?\s*["']([^"']*)""", queries)
        uses = Counter(name for pattern in patterns for name in references(pattern))
        used = [variable for variable in self.model.variables if variable.name in uses]
        return max(used, key=lambda variable: uses[variable.name], default=None)


def _likeness(panel: Panel, purpose: Purpose) -> tuple[bool, bool]:
    """A fork may add a graph or a total of the same metric beside the panel that we mean."""
    is_graph = panel.type in ("timeseries", "graph")
    return is_graph == (purpose in OF_OPERATOR), bool(
        re.search(purpose.signs.title, panel.title, re.IGNORECASE)
    )


@cache
def boards(settings: Settings, operator: OperatorSource) -> list[Board]:
    """Raises `BadInput` for a wrong `--dashboard` or `--panel-map`. It downloads nothing."""
    panel_map = _read_panel_map(settings.panel_map) if settings.panel_map else {}
    sources = dashboards.resolve(settings.dashboard, operator)
    # Ours needs no map, and one written for a fork would name the wrong panels in it.
    found = [Board(one, {} if one.subject.name == dashboards.REFERENCE else panel_map) for one in sources]
    for board in found:
        if board.panel_map and board.source.file:
            _ = board.panels
    return found


def _read_panel_map(path: Path) -> PanelMap:
    try:
        saved = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except (OSError, yaml.YAMLError) as error:
        raise BadInput(f"cannot read the panel map {path}: {error}") from error
    if not isinstance(saved, dict):
        raise BadInput(f"{path} is no panel map: it should have lines such as `{Purpose.CLUSTER_COUNT}: 46`")
    for purpose, name in saved.items():
        if purpose not in list(Purpose):
            raise BadInput(f"{path}: {purpose!r} is no purpose; they are {', '.join(Purpose)}")
        is_waiver = isinstance(name, dict) and list(name) == ["waived"] and isinstance(name["waived"], str)
        if not is_waiver and type(name) not in (int, str):
            raise BadInput(f"{path}: {purpose} takes a panel's id or title, or {{waived: WHY}}")
    return {Purpose(purpose): name for purpose, name in saved.items()}
