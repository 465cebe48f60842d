"""An evaluation as plain text for a terminal or a failure's detail."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.interpolation import Selection
from raygate.dashboards.results import Evaluation, PanelResult, Status, View

ROWS_SHOWN = 20
_VALUES_SHOWN = 8


def evaluation_lines(
    evaluation: Evaluation, most_rows: int = ROWS_SHOWN, *, queries: bool = False
) -> Iterator[str]:
    during = evaluation.time_range
    yield printable(evaluation.title or "(untitled dashboard)")
    yield f"{_moment(during.start)} to {_moment(during.end)} UTC, as Grafana {evaluation.grafana} shows it"
    if evaluation.variables:
        yield ""
    for name, selection in evaluation.variables.items():
        yield printable(f"${name} = {_chosen(selection)}")
    row = ""
    for panel in evaluation.panels:
        if panel.row and panel.row != row:
            yield from ("", printable(f"== {panel.row} =="))
        row = panel.row
        yield ""
        yield from panel_lines(panel, most_rows, queries=queries)
    counts = Counter(panel.status for panel in evaluation.panels)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    total = f"{counts.total()} panel{'s' * (counts.total() != 1)}"
    yield from ("", "; ".join([f"{total}: {tally or 'none'}", *evaluation.faults]))


def _chosen(selection: Selection) -> str:
    if selection.failure:
        return f"unknown: {selection.failure}"
    values = selection.values
    listed = ", ".join(values[:_VALUES_SHOWN]) + (
        f" and {len(values) - _VALUES_SHOWN} more" if values[_VALUES_SHOWN:] else ""
    )
    if selection.is_all:
        return f"All ({selection.all_value or listed or 'no options'})"
    offered = [option.value for option in selection.options]
    if not listed:
        return "(empty)" if offered else "(empty: no options)"
    remark = "not among its options" if set(values) - set(offered) else f"of {len(offered)} options"
    return listed if offered == values else f"{listed} ({remark})"


def panel_lines(panel: PanelResult, most_rows: int = ROWS_SHOWN, *, queries: bool = False) -> Iterator[str]:
    """`most_rows` cuts the table short, but never the rows that a join dropped. 0 shows all."""
    repeat = "".join(f" [{name}={value}]" for name, value in panel.repeat.items())
    body = [panel.reason] if panel.reason else list(_table(panel.view, most_rows))
    for row in panel.dropped:
        cells = ", ".join(f"{name}={_cell(value)}" for name, value in row.row.items() if value != "")
        body += [f"DROPPED by {row.transformation}, from query {row.query}: {cells}", f"  {row.reason}"]
    body += [f"note: {note}" for note in panel.notes]
    if queries or panel.dropped or panel.status is Status.ERROR:
        for query in panel.queries:
            answer = "" if query.answer is None else f"  ({len(query.answer)} series)"
            body.append(f"{query.asked.ref_id}: {' '.join(query.asked.request.expr.split())}{answer}")
    yield printable(
        f"[{panel.status}] {panel.title or '(untitled)'}{repeat}  (panel {panel.id}, {panel.type})"
    )
    yield from (f"  {printable(line)}" for line in body)


def _table(view: View, most_rows: int) -> Iterator[str]:
    units = [unit if unit not in ("none", "short") else "" for unit in view.units]
    lines = [[f"{name} ({unit})" if unit else name for name, unit in zip(view.columns, units, strict=True)]]
    for at, row in enumerate(view.rows[: most_rows or None]):
        lines.append([view.words.get((at, i)) or _cell(value, view.types[i]) for i, value in enumerate(row)])
    lines = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, view.types, strict=True)
        yield "  ".join(c.rjust(w) if kind == "number" else c.ljust(w) for c, w, kind in cells).rstrip()
    if (hidden := len(view.rows) - len(lines) + 1) > 0:
        yield f"and {hidden:,} more rows"


def _cell(value: Any, kind: str = "") -> str:
    if js.is_blank(value):
        return "-"
    if kind == "time" and js.is_number(value) and 0 <= value < 1e14:
        return _moment(value / 1000)
    return js.text(float(f"{value:.6g}") if isinstance(value, float) and abs(value) < 1e6 else value)


def _moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"


def printable(text: str) -> str:
    """Titles and labels are other people's text: they must not move the cursor or start a line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
