"""Turns a report's failures into a known-defects file."""

import glob
import re
import textwrap
from typing import Any

import yaml

from raygate.report import overview
from raygate.report.model import Report, Result
from raygate.report.text import one_line
from raygate.verdicts.outcomes import Outcome


def why_unacceptable(result: Result) -> str | None:
    """Why no entry could excuse this failure."""
    if result.in_control:
        return "its control failed, so the requirement itself was never reached"
    if not result.code:
        return "it names no violation"
    if result.subject_kind not in ("operator", "dashboard", "interpreter"):
        return f"a {result.subject_kind} cannot have known defects"
    return None


def known_defects_yaml(report: Report, reason: str) -> str:
    """An entry for each requirement, subject and code. It excuses the cases that failed and no others."""
    failures = [r for r in report.results if r.outcome is Outcome.FAILED and not why_unacceptable(r)]
    groups = overview.grouped(failures, lambda r: (r.requirement, r.subject_kind, r.subject, r.code))
    with_cases = {result.requirement for result in report.results if result.case}
    entries = [
        f"# {one_line(results[0].message, 200)}\n"
        + yaml.safe_dump([_entry(report, results, reason, with_cases)], sort_keys=False, width=100)
        for _, results in sorted(groups.items())
    ]
    return "schema: 1\ndefects:" + ("\n" + textwrap.indent("".join(entries), "  ") if entries else " []\n")


def _entry(report: Report, results: list[Result], reason: str, with_cases: set[str]) -> dict[str, Any]:
    first = results[0]
    subject = next(
        (s for s in report.subjects if (s.kind, s.name) == (first.subject_kind, first.subject)), None
    )
    entry = {
        "name": re.sub(r"\W+", "-", f"{first.subject}-{first.requirement}-{first.code}".lower()).strip("-"),
        "requirement": first.requirement,
        "case": sorted({glob.escape(r.case) for r in results}) if first.requirement in with_cases else None,
        "code": first.code,
        "kind": first.subject_kind,
        "subject": first.subject,
        # A release must match its entries exactly, so this one must not speak for the others.
        "versions": f"=={subject.baseline}" if subject and subject.pinned and subject.baseline else None,
        "summary": reason,
    }
    return {key: value for key, value in entry.items() if value is not None}
