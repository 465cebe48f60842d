"""`summary.md`, short enough for a pull request's comment or `$GITHUB_STEP_SUMMARY`."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from raygate.report import overview
from raygate.report.model import Defect, Report
from raygate.report.text import one_line
from raygate.verdicts.outcomes import Outcome

# GitHub takes 65,536 characters in a comment, and there are seven tables.
_LONGEST_TABLE = 8_500


def code(text: str, longest: int = 300) -> str:
    """Inside a code span nothing is markup, a link, a mention or a reference to an issue."""
    line = one_line(text, longest)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    pad = " " if "`" in line else ""
    return f"{fence}{pad}{line}{pad}{fence}" if line else ""


def table(headings: list[str], rows: Iterable[list[str]], longest: float = _LONGEST_TABLE) -> str:
    lines = [_row(cells) for cells in rows]
    kept = []
    for line in lines:
        longest -= len(line) + 1
        if longest < 0:
            break
        kept.append(line)
    rest = [f"\n{len(lines) - len(kept)} more are in `report.html`."] if len(kept) < len(lines) else []
    return "\n".join([_row(headings), _row(["---"] * len(headings)), *kept, *rest])


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def summary_markdown(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## raygate: {report.verdict}{' (interrupted)' if report.interrupted else ''}"
    yield (
        f"{overview.meaning(report)} **{overview.tally(report.results)}** "
        f"in {overview.duration(report.seconds)} on {code(report.backend)}."
    )
    by_subject = overview.grouped(report.results, lambda result: (result.subject_kind, result.subject))
    yield table(
        ["Subject", "Standing", "Results"],
        (
            [
                code(str(subject)),
                "pinned" if subject.pinned else code(overview.standing(subject)),
                overview.tally(by_subject.get((subject.kind, subject.name), [])),
            ]
            for subject in report.subjects
        ),
    )
    for outcome, heading in {
        Outcome.FAILED: "Failed",
        Outcome.ERROR: "Errors",
        Outcome.NOT_RUN: "Not run",
    }.items():
        if groups := overview.by_message(report, outcome):
            rows = ([code(g.label), code(overview.some(g.subjects)), code(g.first.message)] for g in groups)
            yield f"### {heading}"
            yield table(["Requirement", "Subject", "Why"], rows)
    if fixes := overview.fixes(report):
        yield "### Fixed"
        yield _defects(fixes, [" (in part)" if overview.fixed_in_part(report, fix) else "" for fix in fixes])
    if known := overview.known_defects(report):
        yield f"<details><summary>{overview.counted(len(known), 'known defect')}</summary>"
        yield _defects(known, [""] * len(known))
        yield "</details>"
    if operations := overview.operations(report):
        yield "### Interpreter operations"
        yield table(
            ["Interpreter", *overview.OPERATIONS],
            (
                [code(name), *(code(found.get(operation, "")) for operation in overview.OPERATIONS)]
                for name, found in operations.items()
            ),
        )
    if stand_ins := [instrument.name for instrument in report.instruments if instrument.stand_in]:
        yield f"Stand-ins: {code(', '.join(stand_ins))}."
    if report.command:
        yield f"To repeat this run: {code(report.command, 2_000)}"


def _defects(groups: list[overview.DefectGroup], remarks: list[str]) -> str:
    rows = (
        [linked(group.defect) + remark, code(overview.some(group.subjects)), code(group.label)]
        for group, remark in zip(groups, remarks, strict=True)
    )
    return table(["Defect", "Subject", "Requirement"], rows)


def linked(defect: Defect) -> str:
    return (
        f"[{code(defect.name)}]({quote(defect.link, safe=':/?#=&%')})" if defect.link else code(defect.name)
    )
