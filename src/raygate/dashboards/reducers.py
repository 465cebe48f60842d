"""The calculations that turn a field into one value."""

import math
import re
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import Field
from raygate.dashboards.limits import NotEvaluated
from raygate.dashboards.versions import Grafana


class _Column:
    """A field's values, sifted in the ways that the calculations need."""

    def __init__(self, field: Field, grafana: Grafana, count_blanks: bool) -> None:
        self.values = field.values
        self.is_numeric = field.type in ("number", "time")
        self.grafana = grafana
        self.count_blanks = count_blanks

    @cached_property
    def filled(self) -> list[Any]:
        return [value for value in self.values if value is not None and value is not js.UNDEFINED]

    @cached_property
    def usable(self) -> list[Any]:
        """Up to 10.1, NaN counts as a value."""
        return self.filled if self.grafana < (10, 2) else [value for value in self.filled if value == value]

    @cached_property
    def numbers(self) -> list[Any]:
        if self.is_numeric and not any(isinstance(value, str | list) for value in self.usable):
            return self.usable
        if self.is_numeric or self.grafana < (10, 2):
            raise NotEvaluated("it does arithmetic on text")
        return []

    @cached_property
    def comparable(self) -> list[Any]:
        """Without the gaps that a join leaves, but with explicit nulls only where Grafana keeps them."""
        keeps_null = self.count_blanks or self.grafana < (10, 2)
        return self.values if keeps_null else [value for value in self.values if value is not None]

    def total(self) -> float:
        # Not sum(), which compensates for rounding in newer Pythons and so differs from a browser.
        total = 0.0
        for value in self.numbers:
            total += value
        return total

    def extreme(self, pick: Callable[..., Any]) -> Any:
        unreachable = math.inf if pick is min else -math.inf
        return pick(
            (value for value in self.numbers if value == value and value != unreachable), default=None
        )

    def range(self) -> Any:
        low, high = self.extreme(min), self.extreme(max)
        return None if low is None or high is None else high - low

    def count(self) -> int:
        return len(self.values if self.count_blanks and self.grafana >= (10, 2) else self.filled)

    def difference(self) -> Any:
        ends = self.usable[:1] + self.usable[-1:]
        return ends[1] - ends[0] if ends and all(map(js.is_number, ends)) else None

    def difference_percent(self) -> float:
        if (difference := self.difference()) is None:
            return 0
        return js.divide(difference, self.usable[0]) * (100 if self.grafana >= (11, 3) else 1)

    def delta(self) -> float:
        """The sum of the rises. Before 12.0, the value after a counter's reset is added whole."""
        total, was_rising = 0.0, True
        for before, after in pairwise(self.numbers):
            rising = not before > after
            if rising and was_rising:
                total += after - before
            elif rising and self.grafana < (12, 0):
                total += after
            was_rising = rising
        ends_in_reset = not was_rising and self.values[-1] == self.numbers[-1]
        return total + self.numbers[-1] if ends_in_reset and self.grafana < (12, 0) else total

    def step(self) -> Any:
        return min((b - a for a, b in pairwise(self.numbers) if b - a < math.inf), default=None)

    def variance(self) -> float:
        values = [js.number(value) for value in self.filled] if self.is_numeric else []
        if not values:
            return 0
        mean = sum(values) / len(values)
        return sum((value - mean) * (value - mean) for value in values) / len(values)

    def median(self) -> Any:
        ordered = js.sorted_as_numbers(self.values if self.count_blanks else self.filled)
        middle = len(ordered) // 2
        if len(ordered) % 2:
            return ordered[middle]
        if any(isinstance(value, str | list) for value in ordered):
            raise NotEvaluated("it does arithmetic on text")
        return (js.number(ordered[middle - 1]) + js.number(ordered[middle])) / 2 if ordered else math.nan

    def percentile(self, percent: int) -> Any:
        ordered = js.sorted_as_numbers(self.comparable)
        return ordered[math.floor((len(ordered) - 1) * (percent / 100) + 0.5)] if ordered else js.UNDEFINED


def distinct(values: list[Any]) -> list[Any]:
    return list(
        {"NaN" if js.is_nan(v) else id(v) if isinstance(v, list) else (v,): v for v in values}.values()
    )


_REDUCERS: dict[str, tuple[str, Callable[[_Column], Any]]] = {
    "lastNotNull": ("Last *", lambda c: c.usable[-1] if c.usable else None),
    "last": ("Last", lambda c: c.values[-1]),
    "firstNotNull": ("First *", lambda c: c.usable[0] if c.usable else None),
    "first": ("First", lambda c: c.values[0]),
    "min": ("Min", lambda c: c.extreme(min)),
    "max": ("Max", lambda c: c.extreme(max)),
    "mean": ("Mean", lambda c: c.total() / len(c.numbers) if c.numbers else None),
    "median": ("Median", _Column.median),
    "variance": ("Variance", _Column.variance),
    "stdDev": ("StdDev", lambda c: math.sqrt(c.variance())),
    "sum": ("Total", _Column.total),
    "count": ("Count", _Column.count),
    "countAll": ("Count all", lambda c: len(c.values)),
    "range": ("Range", _Column.range),
    "delta": ("Delta", _Column.delta),
    "step": ("Step", _Column.step),
    "diff": ("Difference", _Column.difference),
    "diffperc": ("Difference percent", _Column.difference_percent),
    "logmin": (
        "Min (above zero)",
        lambda c: min((v for v in c.numbers if 0 < v < math.inf), default=math.nextafter(math.inf, 0)),
    ),
    "allIsZero": ("All Zeros", lambda c: bool(c.numbers) and not any(c.numbers)),
    "allIsNull": ("All Nulls", lambda c: not c.numbers),
    "changeCount": ("Change Count", lambda c: sum(a != b for a, b in pairwise(c.comparable))),
    "distinctCount": ("Distinct Count", lambda c: len(distinct(c.comparable))),
    "allValues": ("All values", lambda c: list(c.values)),
    "uniqueValues": ("All unique values", lambda c: distinct(c.values)),
}
_OLD_IDS = {"current": "lastNotNull", "avg": "mean", "total": "sum"}
_OF_NOTHING = {"sum": 0, "count": 0, "countAll": 0, "allIsZero": False, "allIsNull": True}


def _look_up(reducer: str, grafana: Grafana) -> tuple[str, Callable[[_Column], Any]]:
    percentile = re.fullmatch(r"p([1-9][0-9]?)", reducer)
    since = (11, 1) if percentile else {"median": (11, 6), "countAll": (12, 2)}.get(reducer, (0, 0))
    if grafana < since or not (percentile or _OLD_IDS.get(reducer, reducer) in _REDUCERS):
        raise NotEvaluated(f"the calculation {reducer!r} is not known in Grafana {grafana}")
    if not percentile:
        return _REDUCERS[_OLD_IDS.get(reducer, reducer)]
    percent = int(percentile[1])
    ordinal = "th" if 3 < percent < 21 else {1: "st", 2: "nd", 3: "rd"}.get(percent % 10, "th")
    return f"{percent}{ordinal} %", lambda column: column.percentile(percent)


def reducer_title(reducer: str, grafana: Grafana) -> str:
    return _look_up(reducer, grafana)[0]


def reduce_field(field: Field, reducer: str, grafana: Grafana, *, count_blanks: bool = False) -> Any:
    calculate = _look_up(reducer, grafana)[1]
    if not field.values:
        return _OF_NOTHING.get(reducer, js.UNDEFINED)
    return calculate(_Column(field, grafana, count_blanks))
