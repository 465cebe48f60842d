"""The options that each type of variable offers."""

import re
from collections.abc import Callable
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.interpolation import Option, Scope
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.model import Variable
from raygate.dashboards.prometheus import Prometheus, QueryError, quoted
from raygate.dashboards.timing import TimeRange, largest_unit, parse_duration, round_interval


def _first_digits(text: str) -> float:
    digits = re.search(r"[0-9]+", text)
    return float(digits[0]) if digits else -1


_SORT_KEYS: list[Callable[[str], Any]] = [str, _first_digits, str.lower, js.natural]


def listed_options(query: str) -> list[Option]:
    """A custom variable's `a, b\\,c, shown : value`."""
    if query.lstrip().startswith("[{"):
        raise NotEvaluated("options given as JSON objects are not implemented")
    options = []
    for item in re.findall(r"(?:\\,|[^,])+", query):
        item = item.replace("\\,", ",").strip()
        text, _, value = item.rpartition(" : ")
        options.append(Option((text or value).strip(), value.strip()))
    return options


def interval_options(variable: Variable, time_range: TimeRange) -> list[Option]:
    options = listed_options(variable.query.replace('"', "").replace("'", ""))
    if not variable.auto:
        return options
    try:
        minimum = parse_duration(variable.auto_min)
    except ValueError as error:
        raise PanelError(str(error)) from None
    automatic = max(round_interval(time_range.seconds / max(variable.auto_count, 1)), minimum)
    return [Option("auto", largest_unit(automatic)), *options]


def queried_options(
    variable: Variable, scope: Scope, prometheus: Prometheus, during: TimeRange
) -> list[Option]:
    try:
        found = _ask(scope.promql(variable.query).strip(), prometheus, during)
    except QueryError as error:
        raise PanelError(str(error)) from None
    options = [Option(text, text) for text in found]
    if variable.regex:
        pattern = js.option_regex(scope.text(variable.regex, "regex"))
        options = [_captured(match, text) for text in found for match in pattern.matches(text)]
    by_value: dict[str, Option] = {}
    for option in options:
        by_value.setdefault(option.value, option)
    if not 1 <= variable.sort <= 2 * len(_SORT_KEYS):
        return list(by_value.values())
    ordered = sorted(by_value.values(), key=lambda option: _SORT_KEYS[(variable.sort - 1) // 2](option.text))
    return ordered if variable.sort % 2 else ordered[::-1]


def _captured(match: Any, whole: str) -> Option:
    text, value = (match.groupdict().get(name) for name in ("text", "value"))
    if text or value:
        return Option(text or value, value or text)
    kept = (match[1] or "") if match.groups() else whole
    return Option(kept, kept)


def _ask(query: str, prometheus: Prometheus, during: TimeRange) -> list[str]:
    if not query:
        return []
    call = re.fullmatch(r"(label_values|label_names|metrics|query_result)\((.*)\)", query, re.DOTALL)
    argument = call[2].strip() if call else ""
    match call and call[1]:
        case "label_values":
            selector, _, label = (part.strip() for part in argument.rpartition(","))
            matching = None if selector in ("", "{}") else selector
            return prometheus.label_values(label, matching, during.start, during.end)
        case "label_names":
            matching = f"{{__name__=~{quoted(f'.*{argument}.*')}}}" if argument else None
            return prometheus.label_names(matching, during.start, during.end)
        case "metrics":
            names = prometheus.label_values("__name__", None, during.start, during.end)
            pattern = js.Regex(argument)
            return [name for name in names if pattern.matches(name)]
        case "query_result":
            samples = prometheus.query(argument, during.end)
            if len(samples) == 1 and not samples[0].labels and _is_scalar(argument, prometheus, during):
                return [js.text(samples[0].value)]
            return [
                f"{_series_text(s.labels)} {js.text(s.value)} {round(during.end * 1000)}" for s in samples
            ]
    return [_series_text(labels) for labels in prometheus.series(query, during.start, during.end)]


def _is_scalar(expr: str, prometheus: Prometheus, during: TimeRange) -> bool:
    """The client cannot tell a scalar from one series without labels, but `vector()` takes only the first."""
    try:
        prometheus.query(f"vector({expr}\n)", during.end)
    except QueryError:
        return False
    return True


def _series_text(labels: dict[str, str]) -> str:
    pairs = ",".join(f'{name}="{value}"' for name, value in labels.items() if name != "__name__")
    return f"{labels.get('__name__', '')}{{{pairs}}}"
