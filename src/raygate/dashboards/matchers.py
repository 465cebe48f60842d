"""Which fields or frames an option speaks of."""

import operator
from collections.abc import Callable, Collection
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import VALUE, Field, Frame, Names
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.reducers import reduce_field
from raygate.dashboards.versions import Grafana

FieldMatcher = Callable[[Field, Frame, Names], bool]

_COMPARISONS = {
    "eq": operator.eq,
    "neq": operator.ne,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}


def by_names(wanted: Collection[str]) -> FieldMatcher:
    """By raw or display name. `Value` also finds a value field that is named after its metric."""

    def matches(field: Field, frame: Frame, names: Names) -> bool:
        if field.name in wanted or names.of(field, frame) in wanted:
            return True
        return VALUE in wanted and (field.labels or {}).get("__name__") == field.name

    return matches


def by_pattern(pattern: str) -> FieldMatcher:
    try:
        compiled = js.option_regex(pattern)
    except PanelError:
        # Here Grafana only logs a bad pattern.
        return lambda *_: False
    return lambda field, frame, names: bool(compiled.matches(names.of(field, frame)))


def by_type(*types: str) -> FieldMatcher:
    return lambda field, *_: field.type in types


def field_matcher(config: dict[str, Any], grafana: Grafana) -> FieldMatcher:
    """The matcher that an override or a transformation saved as `{id, options}`."""
    options: Any = config.get("options")
    match config.get("id"):
        case "byName":
            return by_names({options})
        case "byNames":
            named, wanted = by_names(set(options.get("names") or ())), options.get("mode") != "exclude"
            return lambda *field: named(*field) == wanted
        case "byRegexp":
            return by_pattern(options or "")
        case "byRegexpOrNames":
            named, patterned = (
                by_names(set(options.get("names") or ())),
                by_pattern(options.get("pattern", "")),
            )
            return lambda *field: named(*field) or patterned(*field)
        case "byType":
            return by_type(options)
        case "numeric":
            return by_type("number")
        case "time":
            return by_type("time")
        case "byFrameRefID":
            return lambda _, frame, __: frame.ref_id == options
        case "byValue":
            return lambda field, *_: _has_value(field, options, grafana)
    raise NotEvaluated(f"the field matcher {config.get('id')!r} is not implemented")


def _has_value(field: Field, options: dict[str, Any], grafana: Grafana) -> bool:
    if not options.get("reducer") or (field.type == "string" and grafana < (10, 2)):
        return False
    value = reduce_field(field, options["reducer"], grafana)
    if isinstance(value, bool):
        return value
    compare = _COMPARISONS[options.get("op") or "eq"]
    return not js.is_blank(value) and compare(js.number(value), js.number(options.get("value")))


def by_ref_id(pattern: str, grafana: Grafana) -> Callable[[Frame], bool]:
    if pattern.startswith("/") or grafana < (11, 5):
        return lambda frame: bool(js.option_regex(pattern).matches(frame.ref_id or ""))
    return lambda frame: frame.ref_id in pattern.split("|")


def frame_matcher(config: dict[str, Any], grafana: Grafana) -> Callable[[Frame], bool]:
    match config.get("id"):
        case "byRefId":
            return by_ref_id(config["options"], grafana)
        case "byName":
            return lambda frame: bool(js.option_regex(config["options"]).matches(frame.name or ""))
    raise NotEvaluated(f"the frame matcher {config.get('id')!r} is not implemented")
