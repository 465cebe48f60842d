"""What `raygate repro` prints."""

import textwrap
from collections.abc import Iterator
from typing import Any

from raygate.dashboards.model import Panel
from raygate.dashboards.results import PanelResult, Status, View
from raygate.dashboards.text import panel_lines
from raygate.dashboards.transformations.step import DroppedRow
from raygate.report import overview
from raygate.report.model import Result
from raygate.report.text import observed_text
from raygate.verdicts.known_defects import KnownDefect
from raygate.verdicts.outcomes import Outcome

WRONG = (Outcome.KNOWN_DEFECT, Outcome.FAILED, Outcome.ERROR)
_WIDTH = 100
_HEADINGS = {
    Outcome.KNOWN_DEFECT: "WRONG",
    Outcome.FAILED: "FAILED",
    Outcome.PASSED: "RIGHT",
    Outcome.ERROR: "ERROR",
    Outcome.NOT_RUN: "NOT RUN",
}


def catalogue(defects: list[KnownDefect]) -> Iterator[str]:
    for name, entries in sorted(overview.grouped(defects, lambda defect: defect.name).items()):
        subjects = dict.fromkeys(f"{one.kind} {one.subject} {one.versions}".rstrip() for one in entries)
        yield f"{name}  ({'; '.join(subjects)})"
        yield "    " + textwrap.shorten(entries[0].summary, _WIDTH, placeholder=" ...")


def introduction(defect: KnownDefect) -> Iterator[str]:
    yield defect.name
    yield from textwrap.wrap(defect.summary, _WIDTH, initial_indent="  ", subsequent_indent="  ")
    if defect.upstream:
        yield f"  {defect.upstream}"


def conclusion(results: list[Result]) -> Iterator[str]:
    """The most telling result, beside those of the other subjects in the same case."""
    telling = min(results, key=lambda r: (r.outcome not in WRONG, r.outcome is Outcome.NOT_RUN, not r.defect))
    for result in results:
        if (result.requirement, result.case) == (telling.requirement, telling.case):
            yield from _outcome_lines(result)
    if telling.outcome is Outcome.PASSED:
        yield f"\nThe defect does not show: {overview.tally(results)}."


def _outcome_lines(result: Result) -> Iterator[str]:
    heading = "FIXED" if result.outcome is Outcome.PASSED and result.defect else _HEADINGS[result.outcome]
    yield f"\n{heading}: {result.subject_kind} {result.subject}, {overview.title(result)}"
    body = [
        "It meets the requirement." if result.outcome is Outcome.PASSED else result.message,
        observed_text(result),
    ]
    # A test that waits looks at a panel many times, and judges the last.
    last_views = {(panel.get("id"), str(panel.get("variables"))): panel for panel in result.panels}
    views = [list(panel_lines(_panel(panel))) for panel in last_views.values()]
    body += ["\n".join(lines) for lines in views if lines[0] not in result.detail]
    yield textwrap.indent("\n\n".join(part.strip("\n") for part in body if part), "  ")


def _panel(shown: dict[str, Any]) -> PanelResult:
    columns, rows = shown["columns"], shown["rows"]
    words = {(one["row"], one["column"]): one["text"] for one in shown["mapped"]}
    view = View(columns, ["string"] * len(columns), shown["units"], rows, words)
    source = Panel(id=shown["id"], type=shown["type"])
    panel = PanelResult(source, shown["title"], shown["row"], shown["repeat"], Status(shown["status"]))
    panel.reason, panel.view = shown["reason"], view
    panel.dropped = [DroppedRow(**row) for row in shown["dropped"]]
    return panel
