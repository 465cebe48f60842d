"""Transformations that put several frames into one without a join key."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import TIME, VALUE, Field, Frame, format_labels, name_in_frame
from raygate.dashboards.limits import NotEvaluated, check_table_size
from raygate.dashboards.transformations.step import Step

_Row = dict[str, Any]


def merge(frames: list[Frame], step: Step) -> list[Frame]:
    """Rows combine when they agree in every column that all frames share, and clash in no other."""
    filled = [frame for frame in frames if frame.fields]
    if len(frames) < 2 or not filled:
        return frames[:1]
    shared = set.intersection(*({field.name for field in frame.fields} for frame in filled))
    if not shared:
        return frames
    key_names = [field.name for field in filled[-1].fields if field.name in shared]
    rows: list[_Row] = []
    for frame in filled:
        names = [field.name for field in frame.fields]
        index = _Index(names, key_names, rows)
        for cells in frame.rows():
            row = dict(zip(names, cells, strict=True))
            partners = index.take_fitting(row)
            for partner in partners:
                partner.update(row)
            if not partners:
                rows.append(row)
            index.add(partners or [row])
    columns: dict[str, Field] = {}
    for frame in filled:
        for field in frame.fields:
            if columns.setdefault(field.name, field).type != field.type:
                raise NotEvaluated(f"the field {field.name!r} has different types in different frames")
    check_table_size(len(rows), len(columns))
    fields = [
        Field(
            name,
            like.type,
            [row.get(name, js.UNDEFINED) for row in rows],
            config=_unnamed(like, "displayName"),
        )
        for name, like in columns.items()
    ]
    return [Frame(fields, step.ref_id_for("merge", filled))]


class _Index:
    """Finds the rows that a new one fits, where each cell is equal or blank, without trying them all."""

    def __init__(self, names: list[str], key_names: list[str], rows: list[_Row]) -> None:
        self._names, self._key_names = names, key_names
        self._by_filled_columns: dict[tuple[str, ...], dict[tuple[Any, ...], list[_Row]]] = {}
        self.add(rows)

    def _cells(self, row: _Row, filled: tuple[str, ...]) -> tuple[Any, ...]:
        # NaN equals nothing, and a list only itself.
        cells = [
            object() if js.is_nan(row[name]) or isinstance(row[name], list) else row[name] for name in filled
        ]
        return (*cells, *((name, row[name]) for name in self._key_names if js.is_blank(row[name])))

    def add(self, rows: list[_Row]) -> None:
        for row in rows:
            filled = tuple(name for name in self._names if not js.is_blank(row.get(name)))
            self._by_filled_columns.setdefault(filled, {}).setdefault(self._cells(row, filled), []).append(
                row
            )

    def take_fitting(self, row: _Row) -> list[_Row]:
        groups = self._by_filled_columns.items()
        return [other for filled, alike in groups for other in alike.pop(self._cells(row, filled), [])]


def _unnamed(field: Field, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in field.config.items() if key not in keys}


def series_to_rows(frames: list[Frame], step: Step) -> list[Frame]:
    if len(frames) < (1 if step.grafana >= (10, 1) else 2):
        return frames
    if step.grafana >= (10, 1):
        frames = [frame for frame in frames if frame.length]
    if not all(_is_time_series(frame, step) for frame in frames):
        return frames
    if any(len(frame.fields) < 2 for frame in frames):
        raise NotEvaluated("a frame has a time and no value")
    if not frames:
        return [Frame([], step.ref_id_for("seriesToRows", frames))]
    times, metrics, values = (
        Field(TIME, "time", []),
        Field("Metric", "string", []),
        Field(VALUE, "number", []),
    )
    for frame in frames:
        time = [field for field in frame.fields if field.type == "time"][-1]
        times.values += time.values
        metrics.values += [_frame_name(frame, step)] * frame.length
        values.values += frame.fields[1 if time is frame.fields[0] else 0].values
    like = next(field for field in frames[0].fields if field.type != "time")
    if any(isinstance(value, str) for value in values.values) and like.type != "string":
        raise NotEvaluated("it would put text and numbers into one column")
    values.type, values.config = like.type, _unnamed(like, "displayName", "displayNameFromDS")
    fields = [times, metrics, values] if frames[0].fields[0].type == "time" else [values, times, metrics]
    return [Frame(fields, step.ref_id_for("seriesToRows", frames)).sorted_by(fields[0], descending=True)]


def _is_time_series(frame: Frame, step: Step) -> bool:
    if step.grafana < (10, 2):
        return len(frame.fields) <= 2 and frame.first("time") is not None
    return frame.first("number") is not None and any(
        field.type == "time" and all(js.number(a) < js.number(b) for a, b in pairwise(field.values[:100]))
        for field in frame.fields
    )


def _frame_name(frame: Frame, step: Step) -> str:
    labelled = [field.labels for field in frame.fields if field.labels]
    if not frame.name and len(labelled) == 1 and step.grafana < (10, 1):
        return format_labels(labelled[0])
    return frame.name or ", ".join(name_in_frame(f, frame) for f in frame.fields if f.type != "time")


def concatenate(frames: list[Frame], step: Step) -> list[Frame]:
    if len(frames) < 2:
        return frames
    length = max(frame.length for frame in frames)
    check_table_size(length, sum(len(frame.fields) for frame in frames))
    if step.grafana < (12, 3) and any(frame.fields and frame.length < length for frame in frames):
        step.trace.malformed_by = step.id
    mode, fields = step.options.get("frameNameMode"), []
    for frame in frames:
        for field in frame.fields:
            copy = replace(
                field, values=field.values + [js.UNDEFINED] * (length - frame.length), remembered={}
            )
            if frame.name and mode == "label":
                copy.labels = (field.labels or {}) | {step.options.get("frameNameLabel", "frame"): frame.name}
            elif frame.name and mode != "drop":
                copy.name = frame.name if field.name in ("", VALUE) else f"{frame.name} · {field.name}"
            fields.append(copy)
    return [Frame(fields)]
