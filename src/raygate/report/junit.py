"""`junit.xml`, for CI systems that show test results."""

from pathlib import Path
from xml.etree import ElementTree

from raygate.report import overview
from raygate.report.model import Report, Result
from raygate.report.text import failure_text, printable
from raygate.verdicts.outcomes import Outcome

# A known defect is `skipped`, as pytest writes an expected failure.
_TAGS = {
    Outcome.FAILED: "failure",
    Outcome.ERROR: "error",
    Outcome.NOT_RUN: "skipped",
    Outcome.KNOWN_DEFECT: "skipped",
}


def junit_xml(report: Report, out: Path) -> str:
    root = ElementTree.Element("testsuites", name="raygate", time=f"{report.seconds:.3f}")
    for name, results in overview.grouped([*report.results, *_run_itself(report)], lambda r: r.suite).items():
        seconds = sum(result.seconds for result in results)
        suite = _child(root, "testsuite", name=name, time=f"{seconds:.3f}")
        for result in results:
            _add_case(suite, result, report, out)
        _count(suite)
    _count(root)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _run_itself(report: Report) -> list[Result]:
    """A reader that sees only this file must not take an interrupted or strictly judged run for green."""
    if not (report.interrupted or overview.failed_by_option(report)):
        return []
    outcome = Outcome.ERROR if report.interrupted else Outcome.FAILED
    whole = {"suite": "run", "subject_kind": "backend", "subject": report.backend, "requirement": "verdict"}
    return [Result.model_validate(whole | {"outcome": outcome, "message": overview.meaning(report)})]


def _add_case(suite: ElementTree.Element, result: Result, report: Report, out: Path) -> None:
    case = _child(
        suite,
        "testcase",
        classname=f"{result.suite}.{result.subject_kind}.{result.subject}",
        name=overview.title(result),
        time=f"{result.seconds:.3f}",
    )
    if tag := _TAGS.get(result.outcome):
        problem = _child(case, tag, type=result.outcome, message=result.message)
        problem.text = failure_text(result, report.subjects, out)


def _child(parent: ElementTree.Element, tag: str, **attributes: str) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {name: printable(text) for name, text in attributes.items()})


def _count(parent: ElementTree.Element) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in tags.items():
        parent.set(attribute, str(len(parent.findall(f".//{tag}"))))
