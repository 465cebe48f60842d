"""Reading a panel as a person would, whatever its columns are called and however they are ordered."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from raygate.dashboards import javascript as js
from raygate.dashboards.results import View

_NAMESPACE_HEADING = re.compile(r"namespace|^ns$", re.IGNORECASE)
_MEASURE_HEADING = re.compile(r"second|duration|time|after|took|count|total|^ray|^value", re.IGNORECASE)

# How much one of each unit is, in seconds, in a second, or as a plain number.
SECONDS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
SECONDS |= {"dtdurations": 1, "dthms": 1, "dtdhms": 1, "clocks": 1, "dtdurationms": 1e-3, "clockms": 1e-3}
PLAIN = dict.fromkeys(["", "none", "short", "locale", "sishort"], 1.0)
PER_SECOND = PLAIN | dict.fromkeys(["cps", "ops", "reqps", "eps", "hertz"], 1.0)
PER_SECOND |= dict.fromkeys(["cpm", "opm", "reqpm", "epm"], 1 / 60)
_UNIT_WORDS = {"ms": r"millisecond|\bms\b", "s": r"second|\bsecs?\b|\(s\)", "m": r"minute", "h": r"hour"}


@dataclass(frozen=True)
class Entry:
    """One row of a table, or one value of a stat or pie."""

    namespace: str | None
    texts: tuple[tuple[str, str], ...]
    """Its other text cells, each with its heading."""
    number: float | None
    number_heading: str
    unit: str

    def __str__(self) -> str:
        number = [] if self.number is None else [js.text(round(self.number, 2))]
        return " ".join([self.namespace or "", *(text for _, text in self.texts if text), *number]).strip()


def entries(view: View, namespaces: set[str]) -> Iterator[Entry]:
    """`namespaces` tells the namespace column by its content, where no heading does."""
    if view.lines:
        for index, line in enumerate(view.lines):
            # A series without labels is named after its query, which mentions the chosen namespaces.
            words = [] if "(" in line.name and not line.labels else re.findall(r"[\w-]+", line.name)
            namespace = next((word for word in words if word in namespaces), None)
            number = _number(line.points[-1][1], view.words.get((index, 1)))
            yield Entry(namespace, (("", line.name),), number, "", line.unit)
        return
    texts = [at for at, kind in enumerate(view.types) if kind == "string"]
    headed = [at for at in texts if _NAMESPACE_HEADING.search(view.columns[at])]
    filled = [at for at in texts if any(row[at] in namespaces for row in view.rows)]
    where = next(iter([at for at in headed if at in filled] or headed or filled), None)
    numbers = [at for at, kind in enumerate(view.types) if kind == "number"]
    measure = max(
        reversed(numbers),
        key=lambda at: (view.units[at] in SECONDS, bool(_MEASURE_HEADING.search(view.columns[at]))),
        default=None,
    )
    for index, row in enumerate(view.rows):
        shown = [view.words.get((index, at)) or cell for at, cell in enumerate(row)]
        yield Entry(
            None if where is None else str(shown[where] or ""),
            tuple((view.columns[at], str(shown[at] or "")) for at in texts if at != where),
            None if measure is None else _number(row[measure], view.words.get((index, measure))),
            "" if measure is None else view.columns[measure],
            "" if measure is None else view.units[measure],
        )


def _number(cell: object, words: str | None) -> float | None:
    """Words in place of a cell count as a number if they read as one, such as a `noValue` of 0."""
    number = js.leading_number(words) if words else js.number(js.UNDEFINED if cell is None else cell)
    return None if js.is_nan(number) else number


def seconds_in(unit: str, *wording: str) -> float | None:
    """What 1 means, by the unit or else the first wording that names one. None if it is no time."""
    if unit in PLAIN:
        named = (
            name for text in wording for name, words in _UNIT_WORDS.items() if re.search(words, text, re.I)
        )
        unit = next(named, "")
    return SECONDS.get(unit)
