"""Transformations that choose, order, name and retype columns."""

import json
import math
from dataclasses import replace
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import Field, Frame, Names, name_in_frame
from raygate.dashboards.limits import NotEvaluated
from raygate.dashboards.matchers import FieldMatcher, by_names, by_pattern, field_matcher
from raygate.dashboards.transformations.step import Step


def filter_fields_by_name(frames: list[Frame], step: Step) -> list[Frame]:
    include, exclude = (_choice(step.options.get(side) or {}, step) for side in ("include", "exclude"))
    return _filtered(frames, include, exclude)


def _choice(choice: dict[str, Any], step: Step) -> FieldMatcher | None:
    if step.options.get("byVariable") and (listed := choice.get("variable")) and step.grafana >= (10, 2):
        return by_names(listed.removeprefix("{").removesuffix("}").split(","))
    if choice.get("names") and choice.get("pattern"):
        return field_matcher({"id": "byRegexpOrNames", "options": choice}, step.grafana)
    if choice.get("pattern"):
        return by_pattern(choice["pattern"])
    return by_names(set(choice["names"])) if choice.get("names") else None


def _filtered(frames: list[Frame], include: FieldMatcher | None, exclude: FieldMatcher | None) -> list[Frame]:
    if not include and not exclude:
        return frames
    names = Names(frames)

    def stays(field: Field, frame: Frame) -> bool:
        return not (exclude and exclude(field, frame, names)) and (
            not include or include(field, frame, names)
        )

    kept = (frame.having(field for field in frame.fields if stays(field, frame)) for frame in frames)
    return [frame for frame in kept if frame.fields]


def organize(frames: list[Frame], step: Step) -> list[Frame]:
    def ticked(option: str) -> FieldMatcher | None:
        names = {name for name, on in (step.options.get(option) or {}).items() if on}
        return by_names(names) if names else None

    include = ticked("includeByName") if step.grafana >= (10, 2) else None
    frames = _filtered(frames, include, ticked("excludeByName"))
    names = Names(frames)
    frames = [frame.having(_ordered(frame, names, step)) for frame in frames]
    if not (new_names := step.options.get("renameByName")):
        return frames

    def renamed(field: Field, frame: Frame) -> Field:
        name = new_names.get(name_in_frame(field, frame))
        return field.renamed(name) if name and isinstance(name, str) else field

    return [frame.having(renamed(field, frame) for field in frame.fields) for frame in frames]


def _ordered(frame: Frame, names: Names, step: Step) -> list[Field]:
    places = step.options.get("indexByName") or {}
    if step.grafana < (12, 1) and (not places or len(frame.fields) < 2):
        return frame.fields
    shown = {field: names.of(field, frame) for field in frame.fields}
    if step.options.get("orderByMode") != "auto" or step.grafana < (12, 1):
        numbered = {name: place for name, place in places.items() if js.is_number(place)}
        return sorted(shown, key=lambda field: numbered.get(shown[field], math.inf))
    fields = frame.fields
    for rule in reversed(step.options.get("orderBy") or []):
        label = {field: (field.labels or {}).get(rule.get("name"), "") for field in fields}
        rank = {f: js.natural(word) for f, word in (shown if rule.get("type") == "name" else label).items()}
        fields = sorted(fields, key=rank.__getitem__, reverse=bool(rule.get("desc")))
    time = frame.first("time")
    return sorted(fields, key=lambda field: field is not time)


def rename_by_regex(frames: list[Frame], step: Step) -> list[Frame]:
    pattern = js.option_regex(step.options.get("regex", "(.*)"))
    template = step.options.get("renamePattern", "$1")

    def renamed(field: Field, frame: Frame) -> Field:
        name = name_in_frame(field, frame)
        return field.renamed(pattern.replace(name, template)) if pattern.matches(name) else field

    return [frame.having(renamed(field, frame) for field in frame.fields) for frame in frames]


def labels_to_fields(frames: list[Frame], step: Step) -> list[Frame]:
    keep = step.options.get("keepLabels")
    if step.options.get("mode") == "rows":
        return _labels_to_rows(frames, keep)
    return [_labels_to_columns(frame, keep, step.options.get("valueLabel")) for frame in frames]


def _labels_to_columns(frame: Frame, keep: list[str] | None, value_label: str | None) -> Frame:
    fields: list[Field] = []
    seen: dict[str, dict[str, None]] = {}
    for field in frame.fields:
        if field.labels is None:
            fields.append(field)
            continue
        labels = {name: value for name, value in field.labels.items() if not keep or name in keep}
        config = {key: value for key, value in field.config.items() if not key.startswith("displayName")}
        fields.append(
            replace(field, name=labels.pop(value_label or "", field.name), labels=None, config=config)
        )
        for name, value in labels.items():
            seen.setdefault(name, {})[value] = None
    constants = [Field(name, "string", [value] * frame.length) for name in seen for value in seen[name]]
    return frame.having(fields + constants)


def _labels_to_rows(frames: list[Frame], keep: list[str] | None) -> list[Frame]:
    names, tables = Names(frames), []
    for frame in frames:
        for field in frame.fields:
            if field.labels is not None and (keys := list(field.labels if keep is None else keep)):
                values = [field.labels.get(key, js.UNDEFINED) for key in keys]
                columns = [Field("label", "string", keys), Field("value", "string", values)]
                tables.append(Frame(columns, frame.ref_id, names.of(field, frame)))
    return tables


def convert_field_type(frames: list[Frame], step: Step) -> list[Frame]:
    for conversion in step.options.get("conversions") or []:
        if target := conversion.get("targetField"):
            chosen, names = by_names({target}), Names(frames)
            frames = [
                frame.having(
                    _converted(field, conversion, step) if chosen(field, frame, names) else field
                    for field in frame.fields
                )
                for frame in frames
            ]
    return frames


def _converted(field: Field, conversion: dict[str, Any], step: Step) -> Field:
    def to_number(value: Any) -> float | None:
        if step.grafana >= (13, 1) and (js.is_blank(value) or value == ""):
            return None
        number = js.number(value.replace(",", "") if isinstance(value, str) else value)
        return number if math.isfinite(number) else None

    wanted = conversion.get("destinationType")
    values: list[Any]
    if wanted == "number":
        values = [to_number(value) for value in field.values]
    elif wanted == "boolean":
        values = [not (js.is_blank(value) or js.is_nan(value) or value in ("", 0)) for value in field.values]
    elif wanted == "string" and field.type == "string" and step.grafana >= (12, 1):
        values = [v if v is js.UNDEFINED else json.dumps(v, ensure_ascii=False) for v in field.values]
    elif wanted == "string" and field.type in ("string", "number", "boolean"):
        values = [js.text(value) for value in field.values]
    elif (
        wanted == "time" and all(map(js.is_number, field.values[:1])) and conversion.get("dateFormat") != "X"
    ):
        values = field.values
    elif wanted is None:
        return field
    else:
        raise NotEvaluated(f"converting a {field.type} field to {wanted} is not implemented")
    return replace(field, type=wanted, values=values)
