"""What an evaluation found, and its JSON form."""

import math
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.interpolation import Selection
from raygate.dashboards.model import Panel
from raygate.dashboards.prometheus import Series
from raygate.dashboards.queries import PanelQuery
from raygate.dashboards.timing import TimeRange
from raygate.dashboards.transformations.step import DroppedRow
from raygate.dashboards.versions import Grafana


class Status(StrEnum):
    OK = "ok"
    EMPTY = "empty"
    ERROR = "error"
    NOT_EVALUATED = "not-evaluated"


@dataclass
class Line:
    """One series of a graph, or one value of a stat, gauge or pie."""

    name: str
    labels: dict[str, str]
    unit: str
    points: list[tuple[float, Any]]
    """Seconds since the epoch, and the value. A reduced value has one point, at time 0."""


@dataclass
class View:
    """What a panel draws, as a table. A blank cell is None, and a time is in epoch milliseconds."""

    columns: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    words: dict[tuple[int, int], str] = field(default_factory=dict)
    """By row and column, the text that a mapping or `noValue` shows in place of the cell."""
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class QueryResult:
    asked: PanelQuery
    answer: list[Series] | None = None
    """None if one of the panel's queries failed."""

    def as_json(self) -> dict[str, Any]:
        request, series = self.asked.request, None if self.answer is None else len(self.answer)
        return {"ref_id": self.asked.ref_id, "expr": request.expr, "step": request.step, "series": series}


@dataclass
class PanelResult:
    source: Panel
    title: str
    row: str
    repeat: dict[str, str]
    status: Status = Status.NOT_EVALUATED
    reason: str = ""
    view: View = field(default_factory=View)
    queries: list[QueryResult] = field(default_factory=list)
    dropped: list[DroppedRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def id(self) -> int | str | None:
        return self.source.id

    @property
    def type(self) -> str:
        return self.source.type

    def as_json(self, *, with_series: bool = False) -> dict[str, Any]:
        view = self.view
        shown = {
            "id": self.id,
            "title": self.title,
            "type": self.type,
            "row": self.row,
            "repeat": self.repeat,
            "status": str(self.status),
            "reason": self.reason,
            "columns": view.columns,
            "units": view.units,
            "rows": _plain(view.rows),
            "mapped": [{"row": r, "column": c, "text": text} for (r, c), text in view.words.items()],
            "dropped": [_plain(asdict(row)) for row in self.dropped],
            "notes": self.notes,
            "queries": [query.as_json() for query in self.queries],
        }
        if with_series and (lines := [line for line in view.lines if len(line.points) > 1]):
            shown["unit"] = lines[0].unit
            shown["series"] = [
                {"name": one.name, "points": js.in_json(list(map(list, one.points)))} for one in lines
            ]
        return shown


@dataclass
class Evaluation:
    title: str
    grafana: Grafana
    time_range: TimeRange
    variables: dict[str, Selection]
    panels: list[PanelResult]

    @property
    def faults(self) -> list[str]:
        """Why the command exits 1, if it does."""
        errors = sum(panel.status is Status.ERROR for panel in self.panels)
        dropped = sum(len(panel.dropped) for panel in self.panels)
        found = {
            f"{errors} {'panel has' if errors == 1 else 'panels have'} an error": errors,
            f"joins dropped {dropped} row{'s' * (dropped != 1)}": dropped,
            "no panel has data": not any(panel.status is Status.OK for panel in self.panels),
        }
        return [fault for fault, present in found.items() if present]

    def as_json(self, *, with_series: bool = False) -> dict[str, Any]:
        return {
            "title": self.title,
            "grafana": str(self.grafana),
            "from": self.time_range.start,
            "to": self.time_range.end,
            "variables": {
                name: {
                    "values": one.values,
                    "all": one.is_all,
                    "options": [option.value for option in one.options],
                    "error": str(one.failure or ""),
                }
                for name, one in self.variables.items()
            },
            "panels": [panel.as_json(with_series=with_series) for panel in self.panels],
            "faults": self.faults,
        }


def _plain(value: Any) -> Any:
    """For JSON, which has no NaN or infinity: they are spelt as Prometheus spells them."""
    if isinstance(value, float):
        if math.isfinite(value):
            return int(value) if value.is_integer() and abs(value) < 2**53 else value
        return "NaN" if math.isnan(value) else "+Inf" if value > 0 else "-Inf"
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return None if value is js.UNDEFINED else value
