"""Results as plain text, for a terminal or a log."""

import re
import textwrap
import time
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from raygate.report import overview
from raygate.report.model import Report, Result
from raygate.report.redaction import redact
from raygate.verdicts.outcomes import Outcome
from raygate.verdicts.subjects import Subject

_MOST_GROUPS = 8
_MOST_STEPS = 20
_LONGEST_MESSAGE = 240
_HEADINGS = {Outcome.FAILED: "failed", Outcome.ERROR: "error", Outcome.NOT_RUN: "not run"}


def printable(text: str) -> str:
    """Spells out whatever would steer a terminal, reorder a line or be illegal in XML."""
    unsafe = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    return re.sub(unsafe, lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, longest: int = _LONGEST_MESSAGE) -> str:
    line = printable(" ".join(redact(text).split()))
    return line if len(line) <= longest else line[: longest - 3] + "..."


def failure_text(result: Result, subjects: Iterable[Subject], out: Path) -> str:
    """A first line that stands alone, then what was observed, then what to do next."""
    tested = [
        str(subject)
        for subject in subjects
        if (subject.kind, subject.name) == (result.subject_kind, result.subject)
        or (subject.kind == "operator" and result.subject_kind == "dashboard")
    ]
    folders = sorted({PurePosixPath(file).parent for file in result.evidence})
    defect = result.defect
    paragraphs = [
        observed_text(result),
        "\n".join(_timeline(result)),
        _facts(
            {
                "required": result.statement,
                "tested": ", ".join(tested) or result.subject,
                "defect": f"{defect.name} {defect.upstream or ''}".rstrip() if defect else "",
                "evidence": "\n".join(f"{_near(out / folder)}/" for folder in folders),
                "rerun": result.rerun,
            }
        ),
    ]
    body = [textwrap.indent(paragraph, "  ") for paragraph in paragraphs if paragraph]
    return printable("\n\n".join(map(redact, [f"{overview.title(result)}: {result.message}", *body])))


def observed_text(result: Result) -> str:
    facts = _facts({"expected": result.expected, "found": result.found})
    return "\n\n".join(filter(None, [facts, result.detail.rstrip()]))


def _facts(facts: dict[str, str]) -> str:
    return "\n".join(
        f"{name:<9} " + redact(value).rstrip().replace("\n", "\n" + " " * 10)
        for name, value in facts.items()
        if value
    )


def _timeline(result: Result) -> Iterator[str]:
    if len(result.timeline) > _MOST_STEPS:
        yield f"({len(result.timeline) - _MOST_STEPS} earlier steps are in the report)"
    for step in result.timeline[-_MOST_STEPS:]:
        yield f"{time.strftime('%H:%M:%S', time.localtime(step.at))}  {step.text}"


def _near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def closing_lines(report: Report, out: Path) -> list[str]:
    """The lines that end a run. The last is the verdict."""
    sections = {
        "baseline": [
            f"{subject}: {overview.standing(subject)}" for subject in report.subjects if not subject.pinned
        ],
        "known": _known(report),
        "fixed": list(_fixes(report)),
        **{_HEADINGS[outcome]: _groups(report, outcome) for outcome in reversed(_HEADINGS)},
        "report": [str(_near(out / "report.html"))],
        "next": list(_next_steps(report)),
    }
    lines = [
        f"{'' if index else heading:<9} {printable(redact(line))}"
        for heading, section in sections.items()
        for index, line in enumerate(section)
    ]
    verdict = report.verdict.upper() + (" (interrupted)" if report.interrupted else "")
    tally = overview.tally(report.results)
    return [*lines, f"{verdict}: {tally} in {overview.duration(report.seconds)} on {report.backend}"]


def _known(report: Report) -> list[str]:
    names = ", ".join(group.defect.name for group in overview.known_defects(report))
    return textwrap.wrap(names, 100, break_on_hyphens=False, break_long_words=False)


def _fixes(report: Report) -> Iterator[str]:
    for fix in overview.fixes(report):
        extent = "in part" if overview.fixed_in_part(report, fix) else "no longer seen"
        yield one_line(f"{fix.defect.name}: {extent} in {', '.join(fix.subjects)}, by {fix.label}")


def _groups(report: Report, outcome: Outcome) -> list[str]:
    groups = overview.by_message(report, outcome)
    # One line for each requirement comes first, so that one with many cases cannot crowd out the others.
    leading = {group.first.requirement: group for group in reversed(groups)}
    shown = groups if len(groups) <= _MOST_GROUPS else list(reversed(leading.values()))[:_MOST_GROUPS]
    lines = []
    for group in shown:
        where = f" on {overview.some(group.subjects)}" if outcome is Outcome.FAILED else ""
        # The reason for a `not-run` ends in its remedy, which must not be cut off.
        message = one_line(group.first.message, 600 if outcome is Outcome.NOT_RUN else _LONGEST_MESSAGE)
        lines.append(f"{one_line(group.label + where)}: {message}")
    if rest := sum(len(g.results) for g in groups) - sum(len(g.results) for g in shown):
        lines.append(f"and {rest} more, in the report")
    return lines


def _next_steps(report: Report) -> Iterator[str]:
    if report.interrupted or overview.failed_by_option(report):
        yield overview.meaning(report)
    red = overview.red(report)
    if red and red[0].rerun:
        yield f"look into {red[0].requirement}: {red[0].rerun}"
    if red and red[0].outcome is Outcome.ERROR:
        yield "see what this machine lacks: raygate doctor"
    if not red and (known := overview.known_defects(report)):
        yield f"see a known defect happen: raygate repro {known[0].defect.name}"
