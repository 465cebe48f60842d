"""`calculateField`: a new column worked out from the others."""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import Field, Frame, Names
from raygate.dashboards.limits import NotEvaluated, PanelError, check_table_size
from raygate.dashboards.matchers import by_names, by_type
from raygate.dashboards.reducers import reduce_field, reducer_title
from raygate.dashboards.transformations.joins import join_by_field
from raygate.dashboards.transformations.step import Step

_Column = tuple[str, list[Any] | None]
"""The default name, and the values; None where an operand is missing from the frame."""

_BINARY: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": js.divide,
}
_UNARY: dict[str, Callable[[float], float]] = {
    "abs": abs,
    "exp": lambda x: math.inf if x > 709.78 else math.exp(x),
    "ln": lambda x: math.log(x) if x > 0 else -math.inf if x == 0 else math.nan,
    "floor": lambda x: float(math.floor(x)) if math.isfinite(x) else x,
    "ceil": lambda x: float(math.ceil(x)) if math.isfinite(x) else x,
    "round": lambda x: float(math.floor(x + 0.5)) if math.isfinite(x) else x,
}


def calculate_field(frames: list[Frame], step: Step) -> list[Frame]:
    mode = step.options.get("mode") or "reduceRow"
    if mode not in _MODES or (step.grafana < (10, 2) and mode not in ("reduceRow", "binary", "index")):
        raise NotEvaluated(f"the mode {mode!r} is not known in Grafana {step.grafana}")
    keeps_time = step.options.get("timeSeries") is not False
    time_names = {time.name if (time := frame.first("time")) else None for frame in frames}
    if keeps_time and len(time_names) == 1 and None not in time_names and not _by_constant(mode, step):
        frames = join_by_field(frames, replace(step, options={"byField": time_names.pop()}))
    left = (step.options.get("binary") or {}).get("left")
    if mode == "binary" and isinstance(left, dict) and (left.get("matcher") or {}).get("id") == "byType":
        return _on_every_field(frames, step, left["matcher"]["options"])

    names, results = Names(frames), []
    alias, replaces = step.options.get("alias"), step.options.get("replaceFields")
    for frame in frames:
        name, values = _MODES[mode](frame, names, step)
        if values is None:
            results += [] if replaces and step.grafana >= (11, 5) else [frame]
            continue
        field = Field(alias or name, "number", values)
        if alias and mode != "index" and step.grafana >= (12, 1):
            field.config["displayName"] = alias
        time = frame.first("time") if keeps_time and mode != "index" else None
        results.append(frame.having([*(filter(None, [time]) if replaces else frame.fields), field]))
    return results


def _by_constant(mode: str, step: Step) -> bool:
    """From 11.5, frames are not joined when the right operand is a number."""
    right = (step.options.get("binary") or {}).get("right", js.UNDEFINED)
    if mode != "binary" or step.grafana < (11, 5) or (isinstance(right, str) and step.grafana < (11, 6)):
        return False
    return not js.is_nan(js.number(right.get("fixed", js.UNDEFINED) if isinstance(right, dict) else right))


def _operand(saved: Any, frame: Frame, names: Names, step: Step) -> _Column:
    if isinstance(saved, dict) and step.grafana < (11, 3):
        raise NotEvaluated("its operands are saved in a form that Grafana reads only from 11.3")
    is_constant = isinstance(saved, dict) and not saved.get("matcher")
    if isinstance(saved, dict):
        saved = saved.get("fixed", "") if is_constant else saved["matcher"].get("options", "")
    for field in [] if is_constant else frame.fields:
        if names.of(field, frame) == saved:
            return saved, field.values
    constant = js.leading_number(saved)
    return js.text(saved), None if math.isnan(constant) else [constant] * frame.length


def _apply(sign: str, left: list[Any], right: list[Any]) -> list[Any]:
    def one(a: Any, b: Any) -> Any:
        if sign == "+" and (isinstance(a, str | list) or isinstance(b, str | list)):
            return js.text(a) + js.text(b)
        return _BINARY[sign](js.number(a), js.number(b))

    return [one(a, b) for a, b in zip(left, right, strict=True)]


def _binary(frame: Frame, names: Names, step: Step) -> _Column:
    options = step.options.get("binary") or {}
    sign = options.get("operator") or "+"
    (a, left), (b, right) = (
        _operand(options.get(side, ""), frame, names, step) for side in ("left", "right")
    )
    return f"{a} {sign} {b}", None if left is None or right is None else _apply(sign, left, right)


def _on_every_field(frames: list[Frame], step: Step, of_type: str) -> list[Frame]:
    if step.grafana < (11, 6):
        raise NotEvaluated("a calculation on all number fields is implemented from Grafana 11.6")
    options, replaces = step.options["binary"], step.options.get("replaceFields")
    sign, names, results = options.get("operator") or "+", Names(frames), []
    for frame in frames:
        time = frame.first("time") if step.options.get("timeSeries") is not False else None
        fields = [time] if time else []
        name, right = _operand(options.get("right", ""), frame, names, step)
        for field in frame.fields:
            if not replaces and field is not time:
                fields.append(field)
            if field.type == of_type and right is not None:
                values = _apply(sign, field.values, right)
                fields.append(
                    replace(field, name=f"{field.name} {sign} {name}", values=values, remembered={})
                )
        if not replaces or len(fields) > bool(time):
            results.append(frame.having(fields))
    return results


def _reduce_row(frame: Frame, names: Names, step: Step) -> _Column:
    options = step.options.get("reduce") or {}
    reducer = options.get("reducer") or "sum"
    chosen = by_names(set(options["include"])) if options.get("include") else by_type("number")
    columns = [field.values for field in frame.fields if chosen(field, frame, names)]
    if not columns and frame.length:
        raise NotEvaluated("none of the fields that it reduces is there")
    rows = [Field("", "number", list(row)) for row in zip(*columns, strict=True)]
    values = [reduce_field(row, reducer, step.grafana, count_blanks=True) for row in rows]
    return reducer_title(reducer, step.grafana), values


def _index(frame: Frame, _: Names, step: Step) -> _Column:
    as_share = (step.options.get("index") or {}).get("asPercentile") and step.grafana >= (10, 2)
    return "Row", [row / frame.length if as_share else row for row in range(frame.length)]


def _unary(frame: Frame, names: Names, step: Step) -> _Column:
    options = step.options.get("unary") or {}
    function, name = options.get("operator") or "abs", options.get("fieldName")
    found = [field for field in frame.fields if names.of(field, frame) == name and field.type == "number"]
    if function not in _UNARY or (function == "round" and step.grafana < (11, 6)):
        raise NotEvaluated(f"the function {function!r} is not implemented for Grafana {step.grafana}")
    values = [_UNARY[function](js.number(value)) for value in found[-1].values] if found else []
    return f"{function}({name})", values or None


def _source(frame: Frame, names: Names, options: dict[str, Any]) -> _Column:
    chosen = by_names({options["field"]}) if options.get("field") else by_type("number")
    values = next((field.values for field in frame.fields if chosen(field, frame, names)), None)
    if values and any(isinstance(value, str | list) for value in values):
        raise NotEvaluated("it does arithmetic on text")
    return f"({options['field']})" if options.get("field") else "", values


def _cumulative(frame: Frame, names: Names, step: Step) -> _Column:
    options = step.options.get("cumulative") or {}
    reducer, (suffix, values) = options.get("reducer") or "sum", _source(frame, names, options)
    if reducer not in ("sum", "mean"):
        raise PanelError(f"a cumulative calculation cannot be {reducer!r}")
    if values is not None:
        totals = accumulate(0.0 if js.is_blank(value) else js.number(value) for value in values)
        values = [total / count if reducer == "mean" else total for count, total in enumerate(totals, 1)]
    return f"cumulative {reducer}{suffix}", values


def _window(frame: Frame, names: Names, step: Step) -> _Column:
    options = {"reducer": "mean", "windowAlignment": "trailing", "windowSize": 0.1} | step.options.get(
        "window", {}
    )
    reducer, (suffix, values) = options["reducer"], _source(frame, names, options)
    size = math.ceil(
        options["windowSize"] * (1 if options.get("windowSizeMode") == "fixed" else frame.length)
    )
    if reducer not in ("mean", "stdDev", "variance") or options["windowSize"] <= 0:
        raise PanelError(f"a window of {options['windowSize']} cannot be reduced by {reducer!r}")
    if values is not None:
        if not all(js.is_number(value) and math.isfinite(value) for value in values):
            raise NotEvaluated("a moving window over gaps or NaN is not implemented")
        check_table_size(frame.length, min(size, frame.length))
        before = size // 2 if options["windowAlignment"] == "centered" else size - 1
        windows = [values[max(0, row - before) : row - before + size] for row in range(frame.length)]
        values = [reduce_field(Field("", "number", window), reducer, step.grafana) for window in windows]
    return f"{options['windowAlignment']} moving {reducer}{suffix}", values


_MODES: dict[str, Callable[[Frame, Names, Step], _Column]] = {
    "reduceRow": _reduce_row,
    "binary": _binary,
    "index": _index,
    "unary": _unary,
    "cumulativeFunctions": _cumulative,
    "windowFunctions": _window,
}
