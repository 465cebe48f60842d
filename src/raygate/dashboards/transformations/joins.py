"""`joinByField`, with an account of every series that it loses."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import VALUE, Field, Frame, Names
from raygate.dashboards.limits import NotEvaluated
from raygate.dashboards.matchers import by_names, by_type
from raygate.dashboards.transformations.pairing import Pairing, Side, key_of, pair_rows
from raygate.dashboards.transformations.step import DroppedRow, Step


def join_by_field(frames: list[Frame], step: Step) -> list[Frame]:
    if len(frames) < 2:
        return frames
    by, mode = step.options.get("byField"), step.options.get("mode") or "outer"
    if not by and not frames[0].first("time") and any(frame.length for frame in frames):
        raise NotEvaluated("it names no field to join on, and the first frame has no time")
    is_key, names = by_names({by}) if by else by_type("time"), Names(frames)
    sides, keyless = [], []
    for frame in frames:
        if key := next((field for field in frame.fields if is_key(field, frame, names)), None):
            sides.append(Side(frame, key, [_carried(f, frame, step) for f in frame.fields if f is not key]))
        else:
            keyless.append(frame)

    if not sides or (keyless and mode == "inner" and step.grafana >= (13, 2)):
        pairings = []
    else:
        pairings = pair_rows(sides, mode, step.grafana)
    _account(step, by or "Time", sides, keyless, pairings)

    # The two kinds of blank differ in later arithmetic.
    blank = None if mode == "outerTabular" and step.grafana >= (12, 1) else js.UNDEFINED
    fields = [replace(side.key, values=[key_of(row, sides) for row in pairings]) for side in sides[:1]]
    for index, side in enumerate(sides):
        positions = [row[index] for row in pairings]
        fields += [
            replace(f, values=[blank if at is None else f.values[at] for at in positions])
            for f in side.others
        ]
    return [Frame(fields, step.ref_id_for("joinByField", frames))]


def _carried(field: Field, frame: Frame, step: Step) -> Field:
    """The field as it appears in the joined frame, which has no name of its own to pass on."""
    name, labels = field.name, field.labels or {}
    if frame.name and name == VALUE and step.grafana >= (10, 1):
        name = frame.name
    elif frame.name and ("name" not in labels or step.grafana < (11, 2)):
        labels = labels | {"name": frame.name}
    return replace(field, name=name, labels=labels, remembered={})


def _account(step: Step, by: str, sides: list[Side], keyless: list[Frame], pairings: list[Pairing]) -> None:
    for frame in keyless:
        reason = f"query {frame.ref_id} has no field {by!r} to join on"
        for positions in _series_in(frame):
            row = _described(frame, positions[-1])
            step.trace.dropped.append(DroppedRow(step.id, "no-key", frame.ref_id, {}, row, [], reason))
    if pairings and step.options.get("mode") == "inner":
        step.trace.notes += [
            f"query {frame.ref_id} is empty, so the inner join ignores it; Grafana 13.2 would show no row"
            for frame in keyless
            if not frame.length
        ]
    for index, side in enumerate(sides):
        used = {row[index] for row in pairings}
        if len(used - {None}) < side.frame.length:
            step.trace.dropped += _lost(step, by, side, used, sides, keyless)
    if len(pairings) > sum(side.frame.length for side in sides) or _crosses(sides, pairings):
        key, count = Counter(key_of(row, sides) for row in pairings).most_common(1)[0]
        step.trace.notes.append(
            f"the join's key repeats on both sides, so rows multiply: {count} have {by}={js.text(key)}"
        )


def _crosses(sides: list[Side], pairings: list[Pairing]) -> bool:
    def repeats(index: int) -> bool:
        used = [row[index] for row in pairings if row[index] is not None]
        return len(set(used)) < len(used)

    return len(sides) == 2 and repeats(0) and repeats(1)


def _lost(
    step: Step, by: str, side: Side, used: set[int | None], sides: list[Side], keyless: list[Frame]
) -> Iterator[DroppedRow]:
    """Other samples of a series that is still shown do not count: no object is missing."""
    for positions in _series_in(side.frame):
        if not used.isdisjoint(positions):
            continue
        key = side.key.values[positions[-1]]
        if used.isdisjoint(side.positions[key]):
            lacking = [other.frame for other in sides if key not in other.positions] + keyless
            cause, missing_from = "unmatched", list(dict.fromkeys(frame.ref_id or "?" for frame in lacking))
            reason = f"query {' and '.join(missing_from)} has no row with {by}={js.text(key)}"
        else:
            cause, missing_from = "overwritten", []
            reason = f"a later row has the same {by}, and Grafana {step.grafana} keeps only the last"
        row = _described(side.frame, positions[-1])
        yield DroppedRow(step.id, cause, side.frame.ref_id, {by: key}, row, missing_from, reason)


def _series_in(frame: Frame) -> list[list[int]]:
    """The positions of each series' rows. Series are told apart by their text cells."""
    text = [field.values for field in frame.fields if field.type == "string"]
    series: dict[tuple[str, ...], list[int]] = {}
    for position in range(frame.length):
        series.setdefault(tuple(js.text(column[position]) for column in text), []).append(position)
    return list(series.values())


def _described(frame: Frame, position: int) -> dict[str, Any]:
    labels = {name: value for field in frame.fields for name, value in (field.labels or {}).items()}
    return labels | {field.name: field.values[position] for field in frame.fields if field.type != "time"}
