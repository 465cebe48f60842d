"""Transformations that reduce many rows to few."""

import math
from dataclasses import replace
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import TIME, VALUE, Field, Frame, Names
from raygate.dashboards.limits import check_table_size
from raygate.dashboards.matchers import by_names, by_type, field_matcher
from raygate.dashboards.reducers import distinct, reduce_field, reducer_title
from raygate.dashboards.transformations.step import Step

_PICKS = ("first", "firstNotNull", "last", "lastNotNull")
_LISTS = ("allValues", "uniqueValues")


def _bare_name(field: Field) -> str:
    """Grafana's groupBy asks without the frame, so a legend or labels count only if already remembered."""
    return Names([]).of(field, None)


def group_by(frames: list[Frame], step: Step) -> list[Frame]:
    rules = step.options.get("fields") or {}
    wanted = {name for name, rule in rules.items() if rule.get("operation") == "groupby"}
    if not wanted:
        return frames
    names, grouped = Names(frames), []
    for frame in frames:
        if step.grafana >= (12, 1):
            keys = [field for field in frame.fields if by_names(wanted)(field, frame, names)]
        else:
            keys = [field for field in frame.fields if _bare_name(field) in wanted]
        if keys:
            grouped.append(_grouped(frame, keys, rules, step))
    return grouped


def _grouped(frame: Frame, keys: list[Field], rules: dict[str, Any], step: Step) -> Frame:
    groups: dict[str, list[int]] = {}
    for position, cells in enumerate(Frame(keys).rows()):
        groups.setdefault(js.text(list(cells)), []).append(position)
    namesakes: dict[str, list[Field]] = {}
    for field in frame.fields:
        namesakes.setdefault(_bare_name(field), []).append(field)

    def parts(field: Field) -> list[Field]:
        """The field's values in each group. Fields of one name are pooled."""
        pooled = namesakes[_bare_name(field)]
        return [
            Field("", pooled[0].type, [f.values[at] for at in rows for f in pooled])
            for rows in groups.values()
        ]

    fields = [Field(key.name, key.type, [p.values[0] for p in parts(key)], config=key.config) for key in keys]
    for field in frame.fields:
        name = _bare_name(field)
        rule = rules.get(name) or (step.grafana >= (13, 2) and rules.get(field.name)) or {}
        reducers = rule.get("aggregations") or []
        counts_key = rule.get("operation") == "groupby" and reducers == ["count"] and step.grafana >= (12, 2)
        for reducer in reducers if rule.get("operation") == "aggregate" or counts_key else []:
            values = [reduce_field(part, reducer, step.grafana) for part in parts(field)]
            fields.append(Field(f"{name} ({reducer})", _type_in_group(field, reducer, values, step), values))
    keeps_frame = (11, 6) <= step.grafana < (12, 1)
    return Frame(
        fields, frame.ref_id if step.grafana >= (11, 6) else None, frame.name if keeps_frame else None
    )


def _type_in_group(field: Field, reducer: str, values: list[Any], step: Step) -> str:
    if reducer in ("allIsNull", "allIsZero"):
        return "boolean"
    if step.grafana < (11, 6):
        return field.type if reducer in _PICKS else _guessed_type(values, "string")
    counts = ["count", *(["countAll", "distinctCount", "changeCount"] if step.grafana >= (12, 0) else [])]
    return "number" if reducer in counts else field.type


def _guessed_type(values: list[Any], of_blanks: str = "other") -> str:
    first = next((value for value in values if not js.is_blank(value)), None)
    if first is None or isinstance(first, list):
        return of_blanks if first is None else "other"
    if isinstance(first, bool) or first in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return "boolean"
    is_numeric = not isinstance(first, str) or (first.strip() and not js.is_nan(js.number(first)))
    return "number" if is_numeric else "string"


def reduce(frames: list[Frame], step: Step) -> list[Frame]:
    reducers = step.options.get("reducers", ["max"])
    if not reducers or not frames:
        return frames
    in_place = step.options.get("mode") == "reduceFields"
    with_time = in_place and step.options.get("includeTimeField")
    chosen = by_type("number", "string", "boolean", "other", *(["time"] if with_time else []))
    if step.options.get("fields"):
        chosen = field_matcher(step.options["fields"], step.grafana)
    names = Names(frames)
    sources = [
        frame.having(field for field in frame.fields if chosen(field, frame, names)) for frame in frames
    ]
    if in_place:
        return [
            frame.having(
                _reduced(field, reducer, reducers, step) for field in frame.fields for reducer in reducers
            )
            for frame in sources
            if frame.fields
        ]

    rows = [(field, frame) for frame, source in zip(frames, sources, strict=True) for field in source.fields]
    if step.options.get("labelsToFields"):
        labels = dict.fromkeys(
            key for frame in frames for field in frame.fields for key in field.labels or ()
        )
        fields = [Field("Field", "string", [field.name for field, _ in rows])]
        fields += [
            Field(k, "string", [(f.labels or {}).get(k, js.UNDEFINED) for f, _ in rows]) for k in labels
        ]
        if step.grafana < (12, 3) and any(js.UNDEFINED in field.values for field in fields):
            step.trace.malformed_by = step.id
    else:
        fields = [Field("Field", "string", [names.of(*row) for row in rows])]
    fields += [_reducer_column(sources, reducer, len(rows), step) for reducer in reducers]
    return [Frame(fields, step.ref_id_for("reduce", frames) or frames[0].ref_id)]


def _reducer_column(sources: list[Frame], reducer: str, length: int, step: Step) -> Field:
    """Grafana appends only the results that have the type of the first frame's, so the rest shift or go."""
    parts = [[reduce_field(field, reducer, step.grafana) for field in frame.fields] for frame in sources]
    if step.grafana >= (11, 2):
        parts = [[math.nan if value is None else value for value in part] for part in parts]
    kind = _guessed_type(parts[0])
    values = [value for part in parts if _guessed_type(part) == kind for value in part]
    title = reducer_title(reducer, step.grafana)
    if len(values) < length:
        step.trace.malformed_by = step.id
        step.trace.notes.append(
            f"reduce loses {length - len(values)} values of {title!r}: their type is not the first's"
        )
    return Field(title, kind, values + [js.UNDEFINED] * (length - len(values)))


def _reduced(field: Field, reducer: str, reducers: list[str], step: Step) -> Field:
    labels = dict(field.labels or {}) if step.grafana >= (12, 1) else field.labels
    if len(reducers) > 1:
        # Before 12.1 the copies of a labelled field share one set of labels, so all carry the last title.
        titled = reducers[-1] if field.labels is not None and step.grafana < (12, 1) else reducer
        labels = (labels or {}) | {"reducer": reducer_title(titled, step.grafana)}
    if field.type == "string" and reducer not in _PICKS:
        step.trace.malformed_by = step.id
    keeps_type = reducer in _PICKS or step.grafana < (10, 4)
    kind = field.type if keeps_type else "other" if reducer in _LISTS else "number"
    return replace(
        field, type=kind, values=[reduce_field(field, reducer, step.grafana)], labels=labels, remembered={}
    )


def grouping_to_matrix(frames: list[Frame], step: Step) -> list[Frame]:
    if len(frames) != 1:
        return frames
    frame, names = frames[0], Names(frames)
    defaults = {"rowField": TIME, "columnField": TIME, "valueField": VALUE}
    wanted = [step.options.get(option) or default for option, default in defaults.items()]
    down, across, value = (
        next((f for f in frame.fields if by_names({n})(f, frame, names)), None) for n in wanted
    )
    if not down or not across or not value:
        return frames
    rows, columns = distinct(down.values), distinct(across.values)
    check_table_size(len(rows), len(columns))
    cells = {
        (js.text(row), js.text(column)): cell for row, column, cell in Frame([down, across, value]).rows()
    }
    fillers = {"null": None, "true": True, "false": False} | ({"zero": 0} if step.grafana >= (11, 5) else {})
    filler = fillers.get(step.options.get("emptyValue", ""), "")
    config = dict(value.config)
    if step.grafana >= (12, 1):
        config.pop("displayName", None)
    if any(map(js.is_number, columns)):
        config.pop("displayNameFromDS", None)

    first = Field(f"{wanted[0]}\\{wanted[1]}", down.type if step.grafana >= (11, 6) else "string", rows)
    first.config = down.config if step.grafana >= (12, 2) else {}
    fields = [first]
    for column in columns:
        found = [cells.get((js.text(row), js.text(column))) for row in rows]
        name = "" if js.is_blank(column) else js.text(column)
        name = name or (f"Field {len(fields) + 1}" if step.grafana < (10, 1) else "")
        fields.append(
            Field(name, value.type, [filler if js.is_blank(c) else c for c in found], config=config)
        )
    return [Frame(fields)]
