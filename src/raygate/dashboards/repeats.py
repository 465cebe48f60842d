"""The copies of panels that repeated rows and panels make."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from raygate.dashboards import limits
from raygate.dashboards.interpolation import Scope, Selection
from raygate.dashboards.model import Dashboard, Panel
from raygate.verdicts.errors import BadInput


@dataclass(frozen=True)
class Placed:
    """A panel in its row, with each variable that it repeats over bound to one value."""

    panel: Panel
    row: str
    bound: tuple[Selection, ...]


def expand(dashboard: Dashboard, scope: Scope, wanted: Callable[[Panel], bool]) -> list[Placed]:
    def choices(names: list[str]) -> list[list[Selection]]:
        found = [scope.selections[name] for name in dict.fromkeys(names) if name in scope.selections]
        return [[one.narrowed_to(option) for option in one.chosen] or [one] for one in found]

    sections = [(section, list(filter(wanted, section.panels))) for section in dashboard.sections]
    sizes = {name: max(1, len(one.chosen)) for name, one in scope.selections.items()}
    counts = [
        (math.prod(sizes.get(name, 1) for name in {*section.repeats, panel.repeat}), len(panel.targets))
        for section, panels in sections
        for panel in panels
    ]
    for what, count, limit in [
        ("panels", sum(times for times, _ in counts), limits.PANELS),
        ("queries", sum(times * queries for times, queries in counts), limits.QUERIES),
    ]:
        if count > limit:
            raise BadInput(
                f"with its repeats the dashboard has {count:,} {what}, and the limit is {limit:,}; "
                "choose fewer values with --var, or fewer panels with --panel"
            )

    def copies() -> Iterator[Placed]:
        for section, panels in sections:
            for outer in product(*choices(section.repeats)) if panels else ():
                for panel in panels:
                    for inner in product(
                        *choices([panel.repeat] if panel.repeat not in section.repeats else [])
                    ):
                        yield Placed(panel, section.title, (*outer, *inner))

    return list(copies())
