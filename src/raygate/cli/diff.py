"""`raygate diff OLD NEW`"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from raygate.report import overview
from raygate.report.comparison import Change, Comparison, Shift, compare
from raygate.report.model import Report, Result
from raygate.report.reading import read_report
from raygate.report.text import one_line
from raygate.verdicts.outcomes import ExitStatus

_MOST_NAMES = 10
_BULKY = (Shift.NO_LONGER_RUN, Shift.NEWLY_RUN)


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="a report.json, or its folder")
    parser.add_argument("new", metavar="NEW", type=Path, help="the later one")
    parser.add_argument("--json", action="store_true", help="print every change, as JSON")


def main(arguments: argparse.Namespace) -> int:
    old, new = read_report(arguments.old), read_report(arguments.new)
    comparison = compare(old, new)
    print(
        json.dumps(_as_json(comparison), indent=1)
        if arguments.json
        else "\n".join(_lines(old, new, comparison))
    )
    return ExitStatus.FAILED if comparison.changes[Shift.REGRESSION] else ExitStatus.OK


def _lines(old: Report, new: Report, comparison: Comparison) -> Iterator[str]:
    for name, report in {"old": old, "new": new}.items():
        interrupted = ", interrupted" if report.interrupted else ""
        yield one_line(
            f"{name}: {report.verdict}{interrupted} on {report.backend}, {overview.tally(report.results)}"
        )
    for before, after in comparison.subjects:
        if before != after:
            yield "  " + one_line(f"{before or 'nothing'} -> {after or 'nothing'}")
    for shift, changes in comparison.changes.items():
        if changes:
            yield f"\n{shift.capitalize()} ({len(changes)})"
            yield from _section(shift, changes)
    if comparison.contract:
        yield f"\nContract ({len(comparison.contract)})"
    for subject, items in overview.grouped(comparison.contract, lambda item: item.subject).items():
        yield f"  {one_line(subject)}"
        yield from (f"    {one_line(item.key)}: {one_line(item.change, 1000)}" for item in items)
    totals = {str(shift): len(changes) for shift, changes in comparison.changes.items()}
    totals |= {"contract changes": len(comparison.contract), "unchanged": comparison.unchanged}
    yield "\n" + ", ".join(f"{name}: {n}" for name, n in totals.items() if n or name == Shift.REGRESSION)


def _section(shift: Shift, changes: list[Change]) -> Iterator[str]:
    def common(change: Change) -> tuple[str, ...]:
        result = change.latest
        # Whole suites come and go for one reason, so those are listed by reason and not by requirement.
        reason = result.message if shift is Shift.NO_LONGER_RUN and change.new else ""
        apart = reason if shift in _BULKY else result.requirement
        return (
            f"{result.subject_kind} {result.subject}",
            f"{_state(change.old)} -> {_state(change.new)}",
            apart,
        )

    for (subject, move, _), alike in overview.grouped(changes, common).items():
        group = overview.Group([change.latest for change in alike])
        names = overview.some(group.requirements, _MOST_NAMES) if shift in _BULKY else group.label
        yield f"  {one_line(f'{names} on {subject}: {move}', 1000)}"
        telling = alike[0].old if shift is Shift.FIX else alike[0].new
        if telling and telling.message and shift is not Shift.NEWLY_RUN:
            yield f"    {'was: ' if shift is Shift.FIX else ''}{one_line(telling.message)}"


def _state(result: Result | None) -> str:
    if result is None:
        return "absent"
    return f"{result.outcome} ({result.defect.name})" if result.defect and result.code else result.outcome


def _as_json(comparison: Comparison) -> dict[str, Any]:
    identity = {"requirement", "suite", "subject_kind", "subject", "case"}
    state = {"outcome", "code", "message", "defect"}
    changes = {
        shift.replace(" ", "_"): [
            change.latest.model_dump(include=identity)
            | {
                "old": change.old and change.old.model_dump(include=state),
                "new": change.new and change.new.model_dump(include=state),
            }
            for change in changes
        ]
        for shift, changes in comparison.changes.items()
    }
    return changes | {"contract": list(map(asdict, comparison.contract)), "unchanged": comparison.unchanged}
