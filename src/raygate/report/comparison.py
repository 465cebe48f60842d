"""What changed between two runs."""

import json
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from operator import itemgetter
from typing import Any

from raygate.report import overview
from raygate.report.model import Report, Result
from raygate.verdicts.outcomes import Outcome

SubjectKey = tuple[str, str]
"""Its kind and name."""
ResultKey = tuple[SubjectKey, str, str]

_WRONG = (Outcome.FAILED, Outcome.KNOWN_DEFECT)
_ABSENT: Any = object()


class Shift(StrEnum):
    REGRESSION = "regressions"
    FIX = "fixes"
    OTHER_FAULT = "wrong in another way"
    NO_LONGER_RUN = "no longer run"
    NEWLY_RUN = "newly run"


@dataclass(frozen=True)
class Change:
    old: Result | None
    new: Result | None

    @property
    def latest(self) -> Result:
        result = self.new or self.old
        assert result
        return result


@dataclass(frozen=True)
class ContractChange:
    subject: str
    key: str
    change: str


@dataclass(frozen=True)
class Comparison:
    subjects: list[tuple[str, str]]
    """Old and new, as they were paired. One that has no partner is paired with nothing."""
    changes: dict[Shift, list[Change]]
    contract: list[ContractChange]
    unchanged: int


def compare(old: Report, new: Report) -> Comparison:
    successors = _successors(old, new)
    before, after = _indexed(old, successors), _indexed(new, {})
    changes: dict[Shift, list[Change]] = {shift: [] for shift in Shift}
    unchanged = 0
    for key in sorted(before.keys() | after.keys(), key=lambda key: (key[1], key)):
        if shift := _shift(before.get(key), after.get(key)):
            changes[shift].append(Change(before.get(key), after.get(key)))
        else:
            unchanged += 1
    return Comparison(_paired(old, new, successors), changes, list(_contract(before, after)), unchanged)


def _subjects(report: Report) -> dict[SubjectKey, str]:
    named = {(r.subject_kind, r.subject): f"{r.subject_kind} {r.subject}" for r in report.results}
    return named | {(subject.kind, subject.name): str(subject) for subject in report.subjects}


def _successors(old: Report, new: Report) -> dict[SubjectKey, SubjectKey]:
    """Pairs subjects by name, then by a common ancestor, then as the only two of their kind left."""
    before, after = _subjects(old), _subjects(new)
    pairs = {key: key for key in before if key in after}
    ancestors = {(s.kind, s.name): s.ancestor for s in [*old.subjects, *new.subjects]}
    kinships: list[Callable[[SubjectKey], Hashable]] = [
        lambda key: (key[0], ancestors.get(key) or key[1]),
        itemgetter(0),
    ]
    for kinship in kinships:
        olds = overview.grouped(before.keys() - pairs, kinship)
        news = overview.grouped(after.keys() - pairs.values(), kinship)
        pairs |= {olds[k][0]: news[k][0] for k in olds.keys() & news if len(olds[k]) == len(news[k]) == 1}
    return pairs


def _paired(old: Report, new: Report, successors: dict[SubjectKey, SubjectKey]) -> list[tuple[str, str]]:
    before, after = _subjects(old), _subjects(new)
    added = [("", name) for key, name in after.items() if key not in successors.values()]
    return [
        (name, after[successors[key]] if key in successors else "") for key, name in before.items()
    ] + added


def _indexed(report: Report, renamed: dict[SubjectKey, SubjectKey]) -> dict[ResultKey, Result]:
    """Of results that cannot be told apart, the worst counts."""
    worst_last = sorted(report.results, key=lambda result: -overview.WORST_FIRST.index(result.outcome))
    return {
        (renamed.get(subject := (r.subject_kind, r.subject), subject), r.requirement, r.case): r
        for r in worst_last
    }


def _judged(result: Result | None) -> Result | None:
    return result if result and result.outcome in (Outcome.PASSED, *_WRONG) else None


def _shift(old: Result | None, new: Result | None) -> Shift | None:
    old, new = _judged(old), _judged(new)
    if new is None:
        return Shift.NO_LONGER_RUN if old else None
    if old is None:
        # Nothing shows that the old subject had this fault, and a gate must not wave it through.
        return Shift.REGRESSION if new.outcome is Outcome.FAILED else Shift.NEWLY_RUN
    if (old.outcome in _WRONG) != (new.outcome in _WRONG):
        return Shift.FIX if old.outcome in _WRONG else Shift.REGRESSION
    newly_red = (old.outcome, new.outcome) == (Outcome.KNOWN_DEFECT, Outcome.FAILED)
    if newly_red and (not new.code or new.in_control or new.code != old.code):
        return Shift.REGRESSION
    return Shift.OTHER_FAULT if new.outcome in _WRONG and new.code != old.code else None


def _contract(before: dict[ResultKey, Result], after: dict[ResultKey, Result]) -> Iterator[ContractChange]:
    in_both = {key for key in before if _judged(before[key]) and _judged(after.get(key))}
    old, new = _observed(before, in_both), _observed(after, in_both)
    for subject, name in sorted(old.keys() | new.keys()):
        (old_value, old_source), (new_value, new_source) = (
            side.get((subject, name), (_ABSENT, None)) for side in (old, new)
        )
        # A thing that one run never looked for has neither come nor gone.
        if (old_source and new_source) or (old_source or new_source) in in_both:
            for change in _differences(old_value, new_value):
                yield ContractChange(" ".join(subject), name, change)


def _observed(
    results: dict[ResultKey, Result], preferred: set[ResultKey]
) -> dict[tuple[SubjectKey, str], tuple[Any, ResultKey | None]]:
    return {
        (key[0], name): (value, key)
        for key in sorted(results, key=lambda key: (key in preferred, key))
        for name, value in (results[key].contract | results[key].operations).items()
    }


def _differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    where = f"{path}: " if path else ""
    if old == new:
        return
    if old is _ABSENT:
        yield f"{where}new, {_shown(new)}"
    elif new is _ABSENT:
        yield f"{where}gone, was {_shown(old)}"
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key, _ABSENT), new.get(key, _ABSENT), f"{path}.{key}".lstrip("."))
    elif isinstance(old, list) and isinstance(new, list) and (moves := _moves(old, new)):
        yield where + "; ".join(moves)
    else:
        yield f"{where}{_shown(old)} -> {_shown(new)}"


def _moves(old: list[Any], new: list[Any]) -> list[str]:
    moves = {"added": [x for x in new if x not in old], "removed": [x for x in old if x not in new]}
    return [f"{verb} {', '.join(map(_shown, items))}" for verb, items in moves.items() if items]


def _shown(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
