"""The parts of JavaScript's behaviour that decide what a panel shows: blanks, coercion, order, regexes."""

import enum
import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import cmp_to_key, lru_cache
from typing import Any

import regex

from raygate.dashboards.limits import REGEX_SECONDS, NotEvaluated, PanelError
from raygate.verdicts.errors import BadInput


class _Undefined(enum.Enum):
    UNDEFINED = enum.auto()


UNDEFINED = _Undefined.UNDEFINED
"""Looks like None (null) on screen, but in arithmetic it is NaN where null is 0."""

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*([eE][+-]?\d+)?|\.\d+([eE][+-]?\d+)?|Infinity)", re.ASCII)
_PUNCTUATION_ORDER = "\t\n _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_BEFORE_DIGITS = {ord(mark): rank for rank, mark in enumerate(_PUNCTUATION_ORDER)}


def is_blank(value: Any) -> bool:
    return value is None or value is UNDEFINED


def is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def number(value: Any) -> float:
    if isinstance(value, int | float):
        return float(value)
    if value is UNDEFINED:
        return math.nan
    digits = "" if value is None else text(value).strip()
    return float(digits) if _DECIMAL.fullmatch(digits) else math.nan if digits else 0.0


def leading_number(value: Any) -> float:
    found = _DECIMAL.match(text(value).strip())
    return float(found[0]) if found else math.nan


def text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if is_blank(value):
        return "null" if value is None else "undefined"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ",".join("" if is_blank(item) else text(item) for item in value)
    if not math.isfinite(value):
        return "NaN" if is_nan(value) else "Infinity" if value > 0 else "-Infinity"
    if value == 0 or 1e-6 <= abs(value) < 1e21:
        return f"{Decimal(repr(value + 0.0)).normalize():f}"
    return re.sub(r"e([+-])0", r"e\1", repr(float(value)))


def divide(top: float, bottom: float) -> float:
    return top / bottom if bottom else top * math.copysign(math.inf, bottom)


def numeric_order(values: Sequence[Any], *, descending: bool = False) -> list[int]:
    """The positions as a sort by subtraction leaves them. What is no number ties with everything."""
    numbers = [-number(value) if descending else number(value) for value in values]
    if not any(map(math.isnan, numbers)):
        return sorted(range(len(numbers)), key=numbers.__getitem__)

    def compare(a: int, b: int) -> int:
        return -(numbers[a] < numbers[b])

    return sorted(range(len(numbers)), key=cmp_to_key(compare))


def sorted_as_numbers(values: Sequence[Any]) -> list[Any]:
    defined = [value for value in values if value is not UNDEFINED]
    return [defined[i] for i in numeric_order(defined)] + [UNDEFINED] * (len(values) - len(defined))


def property_rank(key: Any) -> float:
    """A sort key for an object's properties: whole numbers ascending, then the rest as they came."""
    return int(key) if re.fullmatch(r"0|[1-9][0-9]{0,8}", text(key)) else math.inf


def in_json(value: Any) -> Any:
    """The value as it comes back from JSON, which has no NaN, infinity or undefined."""
    if isinstance(value, list):
        return [in_json(item) for item in value]
    if is_number(value):
        return float(value) if math.isfinite(value) else None
    return None if value is UNDEFINED else value


def alphabetical(value: str) -> str:
    """A sort key that ignores case and accents, and ranks punctuation as a browser does."""
    if not value.isascii():
        value = "".join(c for c in unicodedata.normalize("NFD", value) if not unicodedata.combining(c))
    return value.casefold().translate(_BEFORE_DIGITS)


def natural(value: str) -> str:
    """As `alphabetical`, with runs of digits in numeric order."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(24), alphabetical(value))


class Regex:
    """A pattern in JavaScript's syntax. One that backtracks without end is refused."""

    def __init__(self, source: str, flags: str = "") -> None:
        self.source = source
        self.everywhere = "g" in flags
        modes = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL}
        translated = re.sub(r"\\k<(\w+)>", r"(?P=\1)", source).replace("[^]", r"[\s\S]")
        if re.search(r"\{\d{5}", source):
            raise NotEvaluated(f"the regex /{source}/ has a repeat count too large to compile")
        try:
            self._compiled = regex.compile(translated, regex.ASCII | sum(modes.get(f, 0) for f in set(flags)))
        except (regex.error, RecursionError) as error:
            raise PanelError(f"/{source}/ is no valid regex: {error}") from None

    def matches(self, subject: str) -> list[regex.Match[str]]:
        """The first match, or with the flag g all of them."""
        try:
            if self.everywhere:
                return list(self._compiled.finditer(subject, timeout=REGEX_SECONDS))
            found = self._compiled.search(subject, timeout=REGEX_SECONDS)
        except TimeoutError:
            raise BadInput(
                f"the regex /{self.source}/ runs past the limit of {REGEX_SECONDS:g} s on {subject!r}"
            ) from None
        return [found] if found else []

    def replace(self, subject: str, template: str) -> str:
        for found in reversed(self.matches(subject)):
            subject = subject[: found.start()] + _expand(template, found) + subject[found.end() :]
        return subject


def _expand(template: str, found: regex.Match[str]) -> str:
    def group(reference: re.Match[str]) -> str:
        name = reference[1]
        if name in "$&":
            return "$" if name == "$" else found[0]
        if name.startswith("<"):
            return found.groupdict().get(name[1:-1]) or ""
        for digits in (name, name[:1]):
            if 0 < int(digits) <= len(found.groups()):
                return (found[int(digits)] or "") + name[len(digits) :]
        return reference[0]

    return re.sub(r"\$([$&]|[0-9][0-9]?|<\w+>)", group, template)


@lru_cache(maxsize=512)
def option_regex(option: str) -> Regex:
    """Grafana's convention: `/…/flags` may match anywhere, and a bare pattern is anchored at both ends."""
    if not option.startswith("/"):
        return Regex(f"^{option}$")
    parts = re.fullmatch(r"/(.*)/([gimys]*)", option, re.DOTALL)
    if not parts:
        raise PanelError(f"{option} is no valid regex: it lacks its closing slash")
    return Regex(parts[1], parts[2])
