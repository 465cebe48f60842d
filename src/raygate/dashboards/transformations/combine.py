"""Transformations that put several frames into one without a join key."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import TIME, VALUE, Field, Frame, format_labels, name_in_frame
from raygate.dashboards.limits import check_table_size
from raygate.dashboards.transformations.step import Step


def merge(frames: list[Frame], step: Step) -> list[Frame]:
    """Rows combine when they agree in every column that all frames share, and clash in no other."""
    filled = [frame for frame in frames if frame.fields]
    if len(frames) < 2 or not filled:
        return frames[:1]
    shared = set.intersection(*({field.name for field in frame.fields} for frame in filled))
    if not shared:
        return frames
    key_names = [field.name for field in filled[-1].fields if field.name in shared]
    rows: list[dict[str, Any]] = []
    by_key: dict[str, list[dict[str, Any]]] = {}
    comparisons = 0
    for frame in filled:
        names = [field.name for field in frame.fields]
        for cells in frame.rows():
            row = dict(zip(names, cells, strict=True))
            alike = by_key.setdefault("".join([js.text(row[name]) for name in key_names]), [])
            comparisons += len(alike)
            check_table_size(len(rows), max(len(names), comparisons // max(len(rows), 1)))
            partners = [other for other in alike if _fits(row, other)]
            for partner in partners:
                partner.update(row)
            if not partners:
                alike.append(row)
                rows.append(row)
    columns: dict[str, Field] = {}
    for frame in filled:
        for field in frame.fields:
            columns.setdefault(field.name, field)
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


def _fits(row: dict[str, Any], other: dict[str, Any]) -> bool:
    return all(js.is_blank(other.get(name)) or other[name] == cell for name, cell in row.items())


def _unnamed(field: Field, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in field.config.items() if key not in keys}


def series_to_rows(frames: list[Frame], step: Step) -> list[Frame]:
    if not frames:
        return frames
    frames = [frame for frame in frames if frame.length]
    if not all(map(_is_time_series, frames)):
        return frames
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
    values.type, values.config = like.type, _unnamed(like, "displayName", "displayNameFromDS")
    fields = [times, metrics, values] if frames[0].fields[0].type == "time" else [values, times, metrics]
    return [Frame(fields, step.ref_id_for("seriesToRows", frames)).sorted_by(fields[0], descending=True)]


def _is_time_series(frame: Frame) -> bool:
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
