"""Transformations that choose and order rows, or whole frames."""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import Frame, Names, name_in_frame
from raygate.dashboards.limits import NotEvaluated
from raygate.dashboards.matchers import by_ref_id
from raygate.dashboards.transformations.step import Step
from raygate.dashboards.versions import Grafana

_ORDERINGS = {
    "greater": operator.gt,
    "greaterOrEqual": operator.ge,
    "lower": operator.lt,
    "lowerOrEqual": operator.le,
}


def sort_by(frames: list[Frame], step: Step) -> list[Frame]:
    if not step.options.get("sort"):
        return frames
    rule = step.options["sort"][0]

    def in_order(frame: Frame) -> Frame:
        key = next((f for f in frame.fields if name_in_frame(f, frame) == rule.get("field")), None)
        if not key:
            return frame
        return frame.sorted_by(
            key, descending=bool(rule.get("desc")), case_breaks_ties=step.grafana < (11, 6)
        )

    return [in_order(frame) for frame in frames]


def limit(frames: list[Frame], step: Step) -> list[Frame]:
    count = int(js.leading_number(step.options.get("limitField", 10)))
    if count < 0 and step.grafana < (11, 5):
        raise NotEvaluated("a negative limit has no settled meaning before Grafana 11.5")
    if step.grafana < (10, 2):
        count = count or 10
    kept = slice(count) if count >= 0 else slice(count, None)
    return [frame.taking(range(frame.length)[kept]) for frame in frames]


def filter_by_ref_id(frames: list[Frame], step: Step) -> list[Frame]:
    if include := step.options.get("include"):
        frames = list(filter(by_ref_id(include, step.grafana), frames))
    if exclude := step.options.get("exclude"):
        frames = [frame for frame in frames if not by_ref_id(exclude, step.grafana)(frame)]
    return frames


def filter_by_value(frames: list[Frame], step: Step) -> list[Frame]:
    filters = step.options.get("filters")
    if not filters:
        return frames
    if len(frames) > 1 and step.grafana < (11, 2):
        raise NotEvaluated("before Grafana 11.2 it applies one frame's matches to the others")
    tests = [(one.get("fieldName"), _value_test(one["config"], step.grafana)) for one in filters]
    combine = all if step.options.get("match") == "all" else any
    include = step.options.get("type", "include") == "include"
    if not include and len({frame.length for frame in frames}) > 1:
        step.trace.malformed_by = step.id
    names, filtered = Names(frames), []
    for frame in frames:
        columns = {names.of(field, frame): field.values for field in frame.fields}
        kept = frame.taking(
            [
                row
                for row in range(frame.length)
                if combine(name in columns and test(columns[name][row]) for name, test in tests) == include
            ]
        )
        filtered.append(kept.having(replace(field, remembered={}) for field in kept.fields))
    return filtered


def _value_test(config: dict[str, Any], grafana: Grafana) -> Callable[[Any], bool]:
    options = config.get("options") or {}
    wanted = options.get("value", js.UNDEFINED)
    match config["id"]:
        case "isNull":
            return js.is_blank
        case "isNotNull":
            return lambda value: not js.is_blank(value)
        case "equal":
            return lambda value: _loosely_equal(value, wanted)
        case "notEqual":
            return lambda value: not _loosely_equal(value, wanted)
        case kind if kind in _ORDERINGS:
            return lambda value: _in_order(_ORDERINGS[kind], value, wanted)
        case "between":
            low, high = (_bound(options.get(end), grafana) for end in ("from", "to"))
            return lambda value: low < js.number(value) < high
        case "regex":
            pattern, skips_blanks = js.Regex(js.text(wanted)), grafana >= (13, 2)
            return lambda v: not (skips_blanks and js.is_blank(v)) and bool(pattern.matches(js.text(v)))
        case "substring" if grafana >= (11, 1):
            return lambda value: not wanted or (isinstance(value, str) and wanted.lower() in value.lower())
        case "notSubstring" if grafana >= (11, 1):
            return lambda value: (
                isinstance(value, str) and value != "" and wanted.lower() not in value.lower()
            )
    raise NotEvaluated(f"the test {config['id']!r} is not known in Grafana {grafana}")


def _loosely_equal(value: Any, wanted: Any) -> bool:
    if js.is_blank(value) or js.is_blank(wanted):
        return js.is_blank(value) and js.is_blank(wanted)
    if isinstance(value, str | list) and isinstance(wanted, str):
        return js.text(value) == wanted
    return js.number(value) == js.number(wanted)


def _in_order(compare: Callable[[Any, Any], bool], value: Any, wanted: Any) -> bool:
    if isinstance(value, str) and isinstance(wanted, str):
        return not math.isnan(js.number(value)) and compare(value, wanted)
    return compare(js.number(value), js.number(wanted))


def _bound(bound: Any, grafana: Grafana) -> float:
    if isinstance(bound, str) and grafana >= (12, 1):
        return math.modf(js.leading_number(bound))[1]
    return js.number(bound)
