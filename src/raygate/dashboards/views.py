"""What each type of panel draws from its frames."""

from collections.abc import Iterator
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import Field, Frame, Names
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.matchers import by_pattern, by_type
from raygate.dashboards.model import Panel
from raygate.dashboards.overrides import is_hidden, words_for
from raygate.dashboards.reducers import reduce_field
from raygate.dashboards.results import Line, View
from raygate.dashboards.versions import Grafana

SINGLE_VALUE_TYPES = {
    *("stat", "gauge", "bargauge", "piechart"),
    *("singlestat", "grafana-singlestat-panel", "grafana-piechart-panel"),
}
TIME_SERIES_TYPES = {"timeseries", "graph", "heatmap", "state-timeline", "status-history"}
_CHART_TYPES = {"barchart", "histogram", "trend", "xychart", "candlestick"}


def draw(panel: Panel, frames: list[Frame], grafana: Grafana) -> View:
    if panel.type in SINGLE_VALUE_TYPES:
        return _single_values(panel, frames, grafana)
    if panel.type == "table":
        return _table(panel, frames, grafana)
    filled = [frame for frame in frames if frame.length]
    are_series = all(frame.first("time") and not frame.first("string") for frame in filled)
    if panel.type in ("timeseries", "graph") and filled and not any(frame.first("time") for frame in filled):
        raise PanelError("its data has no time field")
    if panel.type in TIME_SERIES_TYPES | _CHART_TYPES:
        as_series = are_series or panel.type in ("timeseries", "graph")
        return _time_series(frames, grafana) if as_series else _table(panel, frames, grafana)
    if filled:
        raise NotEvaluated(
            f"its queries return data, but what a {panel.type!r} panel draws is not implemented"
        )
    return View()


def _cell(value: Any) -> Any:
    return None if value is js.UNDEFINED else value


def _unit(field: Field) -> str:
    return str(field.config.get("unit") or "") if field.type == "number" else ""


def _table(panel: Panel, frames: list[Frame], grafana: Grafana) -> View:
    if not frames:
        return View()
    index = panel.options.get("frameIndex")
    index = index if isinstance(index, int) and 0 < index < len(frames) else 0
    frame, names = frames[index], Names(frames)
    columns = [names.of(field, frame) for field in frame.fields]
    for rule in reversed(panel.options.get("sortBy") or []):
        if rule.get("displayName") in columns:
            key = frame.fields[columns.index(rule["displayName"])]
            frame = frame.sorted_by(key, descending=bool(rule.get("desc")))
    shown = {
        field: name
        for field, name in zip(frame.fields, columns, strict=True)
        if not is_hidden(field, in_table=True, grafana=grafana)
    }
    view = View(list(shown.values()), [field.type for field in shown], [_unit(field) for field in shown])
    view.rows = [[_cell(value) for value in row] for row in Frame(list(shown)).rows()]
    for column, field in enumerate(shown):
        if field.config.get("mappings") or field.config.get("noValue"):
            mapped = ((row, words_for(value, field.config)) for row, value in enumerate(field.values))
            view.words |= {(row, column): words for row, words in mapped if words}
    if others := sum(one.length for one in frames) - frame.length:
        view.notes.append(
            f"the table shows frame {index + 1} of {len(frames)}; the others hold {others} more rows"
        )
    return view


def _single_values(panel: Panel, frames: list[Frame], grafana: Grafana) -> View:
    view = View(["Name", "Value"], ["string", "number"])
    for name, value, field in _values(panel.options.get("reduceOptions") or {}, frames, grafana):
        if panel.type == "piechart" and is_hidden(field, in_table=False, grafana=grafana):
            continue
        if words := words_for(value, field.config):
            view.words[len(view.rows), 1] = words
        view.rows.append([name, _cell(value)])
        view.lines.append(Line(name, field.labels or {}, _unit(field), [(0, _cell(value))]))
    view.units = ["", _common_unit(view.lines)]
    return view


def _values(
    options: dict[str, Any], frames: list[Frame], grafana: Grafana
) -> Iterator[tuple[str, Any, Field]]:
    chosen = by_pattern(options["fields"]) if options.get("fields") else by_type("number")
    names, room = Names(frames), int(options.get("limit") or 25)
    for frame in frames:
        for field in frame.fields:
            if not chosen(field, frame, names):
                continue
            if options.get("values"):
                for row, value in enumerate(field.values[:room]):
                    yield _row_name(field, frame, row), value, field
                room = max(0, room - frame.length)
            else:
                for reducer in options.get("calcs", ["lastNotNull"]) or ["last"]:
                    yield names.of(field, frame), reduce_field(field, reducer, grafana), field


def _row_name(field: Field, frame: Frame, row: int) -> str:
    if field.config.get("displayName"):
        return str(field.config["displayName"])
    others = [other for other in frame.fields if other is not field]
    cells = [(other.values[row], other.config) for other in others if other.type == "string"]
    parts = [words_for(cell, config) or js.text(cell) for cell, config in cells if _cell(cell)]
    if not parts or any(other.type == "number" for other in others):
        parts.append(Names([frame]).of(field, frame))
    return " ".join(parts)


def _time_series(frames: list[Frame], grafana: Grafana) -> View:
    """A graph is summed up, one row for each series."""
    view = View(["Series", "Last", "Min", "Max", "Points"], ["string", *["number"] * 4])
    names = Names(frames)
    for frame in frames:
        if not (time := frame.first("time")):
            continue
        seconds = [js.number(at) / 1000 for at in time.values]
        for field in frame.fields:
            if (
                field.type != "number"
                or not field.values
                or is_hidden(field, in_table=False, grafana=grafana)
            ):
                continue
            name = names.of(field, frame)
            drawn = [value for value in field.values if isinstance(value, float | int) and value == value]
            summary = [drawn[-1], min(drawn), max(drawn)] if drawn else [None] * 3
            view.rows.append([name, *summary, len(drawn)])
            view.lines.append(
                Line(name, field.labels or {}, _unit(field), list(zip(seconds, field.values, strict=True)))
            )
    view.units = ["", *[_common_unit(view.lines)] * 3, ""]
    return view


def _common_unit(lines: list[Line]) -> str:
    return " | ".join(dict.fromkeys(line.unit for line in lines if line.unit))
