"""Which rows a join puts side by side. This is where Grafana versions differ most."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import Field, Frame
from raygate.dashboards.limits import NotEvaluated, check_table_size
from raygate.dashboards.versions import Grafana

Pairing = tuple[int | None, ...]
"""One row of the result: for each side, the position of the row that it contributes, if any."""


@dataclass
class Side:
    frame: Frame
    key: Field
    others: list[Field]

    @cached_property
    def positions(self) -> dict[Any, list[int]]:
        found: dict[Any, list[int]] = {}
        for position, key in enumerate(self.key.values):
            found.setdefault(key, []).append(position)
        return found

    def cells(self, position: int | None) -> list[Any]:
        return [None if position is None else field.values[position] for field in self.others]


def pair_rows(sides: list[Side], mode: str, grafana: Grafana) -> list[Pairing]:
    if any(js.is_nan(key) or isinstance(key, list) for side in sides for key in side.key.values):
        raise NotEvaluated("its key holds NaN or lists")
    if mode in ("inner", "outerTabular") and grafana >= (12, 1):
        return _like_sql(sides, outer=mode != "inner")
    if mode == "inner" and grafana >= (11, 1):
        return _on_any_cell(sides)
    if mode == "outerTabular" and grafana >= (10, 1):
        return _with_first_match(sides)
    keys = sides[0].key.values
    if mode != "inner" and grafana >= (13, 0) and all(side.key.values == keys for side in sides):
        order = range(len(keys)) if _seems_ascending(keys) else js.numeric_order(keys)
        return [(position,) * len(sides) for position in order]
    return _one_row_per_key(sides, inner=mode == "inner")


def key_of(pairing: Pairing, sides: list[Side]) -> Any:
    return next(side.key.values[at] for side, at in zip(sides, pairing, strict=False) if at is not None)


def _width(sides: list[Side]) -> int:
    return 1 + sum(len(side.others) for side in sides)


def _seems_ascending(keys: Sequence[Any]) -> bool:
    sample = [key for key in keys if not js.is_blank(key)][:: max(1, len(keys) // 50)]
    return not any(
        b <= a for a, b in pairwise(sample) if type(a) is type(b) or js.is_number(a) == js.is_number(b)
    )


def _one_row_per_key(sides: list[Side], *, inner: bool) -> list[Pairing]:
    """Made for time series: where a key repeats, its last row wins."""
    if inner:
        shortest = min(sides, key=lambda side: len(side.key.values))
        keys = [key for key in shortest.positions if all(key in side.positions for side in sides)]
    else:
        keys = list(dict.fromkeys(key for side in sides for key in side.positions))
    check_table_size(len(keys), _width(sides))
    keys = js.sorted_as_numbers(keys)
    return [
        tuple(side.positions[key][-1] if key in side.positions else None for side in sides) for key in keys
    ]


def _like_sql(sides: list[Side], *, outer: bool) -> list[Pairing]:
    """Every pairing; then, if outer, the left's unmatched rows and the right's."""
    rows: list[Pairing] = [(position,) for position in range(len(sides[0].key.values))]
    for taken, side in enumerate(sides[1:], 1):
        keys = [key_of(row, sides) for row in rows]
        matches = [[] if js.is_blank(key) else side.positions.get(key, []) for key in keys]
        check_table_size(sum(map(len, matches)), _width(sides))
        joined = [(*row, match) for row, found in zip(rows, matches, strict=True) for match in found]
        if outer:
            if side.key.type != "string":
                raise NotEvaluated("an outerTabular join on a key that is not text repeats rows in Grafana")
            joined += [(*row, None) for row, found in zip(rows, matches, strict=True) if not found]
            matched = {key for key in keys if not js.is_blank(key)}
            unmatched = sorted((key for key in side.positions if key not in matched), key=js.property_rank)
            joined += [(*[None] * taken, match) for key in unmatched for match in side.positions[key]]
        rows = joined
    return rows


def _on_any_cell(sides: list[Side]) -> list[Pairing]:
    """From 11.1 to 12.0, a row is joined if its key equals any cell of the row so far, not just the key."""
    rows: list[Pairing] = [(position,) for position in range(len(sides[0].key.values))]
    for side in sides[1:]:
        matches, count = [], 0
        for row in rows:
            cells = [cell for left, at in zip(sides, row, strict=False) for cell in left.cells(at)]
            wanted = {key_of(row, sides), *(cell for cell in cells if not isinstance(cell, list))}
            matches.append(sorted(at for key in wanted for at in side.positions.get(key, ())))
            count += len(matches[-1])
            check_table_size(count, _width(sides))
        rows = [(*row, match) for row, found in zip(rows, matches, strict=True) for match in found]
    return rows


def _with_first_match(sides: list[Side]) -> list[Pairing]:
    """From 10.1 to 12.0, each row meets only its first match on each other side, and equal rows collapse."""
    check_table_size((len(sides) - 1) * sum(len(side.key.values) for side in sides), _width(sides))
    rows: dict[str, Pairing] = {}
    for own, other in permutations(range(len(sides)), 2):
        for position, key in enumerate(sides[own].key.values):
            taken = {own: position, other: sides[other].positions.get(key, [None])[0]}
            row = tuple(taken.get(index) for index in range(len(sides)))
            cells = [key, *(cell for side, at in zip(sides, row, strict=True) for cell in side.cells(at))]
            rows[json.dumps([js.in_json(cell) for cell in cells])] = row
    return list(rows.values())
