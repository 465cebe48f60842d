"""Comparing an answer with an expectation, by value."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from raygate.kube.quantities import quantity
from raygate.verdicts.errors import Violation

EXCLUDED = "{{EXCLUDE}}"
"""Karmada's mark for a field that is not compared."""
QUANTITY_FIELDS = ("desiredCPU", "desiredMemory", "desiredGPU", "desiredTPU")
_QUANTITY_MAPS = ("resourceRequest", "requests", "limits")
_UNORDERED_LISTS = ("components", "dependencies", "conditions")

Where = tuple[str, ...]


@dataclass(frozen=True)
class Difference:
    where: Where
    expected: str
    found: str
    code: str = ""


def require_match(found: Any, expected: Any, code: str, what: str, *, exact: bool = False) -> None:
    """Raises a violation that lists each wrong field by path.

    Unless `exact`, only the fields that `expected` names count, `{"oneOf": [...]}` and `{"not": ...}` leave a
    choice, and a list of conditions may be expected as a mapping by type.
    """
    __tracebackhide__ = True
    wrong = list(_differences(found, expected, (), exact))
    if not wrong:
        return
    first, *others = wrong
    raise Violation(
        first.code or code,
        f"{what}: {'.'.join(first.where) or 'it'} is {first.found}, expected {first.expected}",
        first.expected,
        first.found,
        "\n".join(f"also {'.'.join(one.where)} is {one.found}, expected {one.expected}" for one in others),
    )


def _differences(found: Any, expected: Any, where: Where, exact: bool) -> Iterator[Difference]:
    def matches(choice: Any) -> bool:
        return not any(_differences(found, choice, where, exact))

    if expected == EXCLUDED:
        return
    if not exact and isinstance(expected, dict) and list(expected) == ["oneOf"]:
        if not any(map(matches, expected["oneOf"])):
            yield Difference(where, " or ".join(map(shown, expected["oneOf"])), shown(found))
    elif not exact and isinstance(expected, dict) and list(expected) == ["not"]:
        if matches(expected["not"]):
            yield Difference(where, f"anything but {shown(expected['not'])}", shown(found))
    elif isinstance(expected, dict) and where[-1:] == ("conditions",) and is_list_of_mappings(found):
        duplicates = list(duplicate_conditions(found, where))
        yield from duplicates or _differences({one.get("type"): one for one in found}, expected, where, exact)
    elif isinstance(expected, dict) and isinstance(found, dict | None):
        found = found or {}
        for key in {**expected, **found} if exact else expected:
            yield from _differences(found.get(key), expected.get(key), (*where, str(key)), exact)
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        if where and where[-1] in _UNORDERED_LISTS:
            found, expected = sorted(found, key=_identity), sorted(expected, key=_identity)
        for index, (one, other) in enumerate(zip(found, expected, strict=True)):
            yield from _differences(one, other, (*where, str(index)), exact)
    elif not _same(found, expected, where):
        yield Difference(where, shown(expected), shown(found))


def is_list_of_mappings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def duplicate_conditions(conditions: list[dict[str, Any]], where: Where = ()) -> Iterator[Difference]:
    for name, times in Counter(str(one.get("type")) for one in conditions).items():
        if times > 1:
            yield Difference((*where, name), "one entry", f"listed {times} times", "condition-duplicated")


def _identity(item: Any) -> list[str]:
    keys = ("type", "apiVersion", "kind", "namespace", "name")
    return [str(item.get(key)) for key in keys] if isinstance(item, dict) else []


def _same(found: Any, expected: Any, where: Where) -> bool:
    if where and (where[-1] in QUANTITY_FIELDS or (len(where) > 1 and where[-2] in _QUANTITY_MAPS)):
        try:
            # The API server takes a fraction in a status only as text.
            refused = isinstance(found, float) and where[-1] in QUANTITY_FIELDS
            return not refused and quantity(found or 0) == quantity(expected or 0)
        except ValueError:
            return False
    if found is None or expected is None:
        # Kubernetes leaves out what is zero or empty.
        return not found and not expected
    return isinstance(found, bool) == isinstance(expected, bool) and bool(found == expected)


def shown(value: Any) -> str:
    return "absent" if value is None else json.dumps(value, ensure_ascii=False)


def spelt(amount: Fraction) -> str:
    """The shortest exact spelling of a quantity."""
    counts = {unit: amount / quantity(f"1{unit}") for unit in ("", "m", "n", "M", "G", "Mi", "Gi")}
    return min(
        (f"{count}{unit}" for unit, count in counts.items() if count.denominator == 1),
        key=len,
        default=str(float(amount)),
    )
