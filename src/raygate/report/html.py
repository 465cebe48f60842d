"""`report.html`: one page that needs no network, and no script except to filter."""

import base64
import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup, escape

from raygate.report import overview, plots
from raygate.report.model import Report, Result
from raygate.report.text import printable

_EXCERPT = 16_000
_ALL_EXCERPTS = 2_000_000


@dataclass(frozen=True)
class Suite:
    name: str
    subjects: list[tuple[str, str]]
    requirements: dict[str, list[Result]]


def report_html(report: Report, read_evidence: Callable[[str], str]) -> str:
    """The page holds the end of each file of a red result's evidence, so that it can be passed on alone."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("raygate.report", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"clock": _clock, "cell": _cell, "prose": _prose, "duration": overview.duration}
    red = overview.red(report)
    numbers = {id(result): number for number, result in enumerate(report.results)}
    # The many results of one story share its timeline, which the page holds once.
    tellers = {_story(result): result for result in reversed(report.results)}
    environment.globals |= {
        "first_with_timeline": lambda result: tellers[_story(result)],
        "overview": overview,
        "plots": plots,
        "drawn_rows": _drawn_rows,
        "anchor": lambda result: f"r{numbers[id(result)]}",
        "excerpts": _excerpts(red, read_evidence),
        "of_subject": lambda results, key: [r for r in results if (r.subject_kind, r.subject) == key],
    }
    style, script = (_asset(name) for name in ("style.css", "script.js"))
    page = environment.get_template("report.html.j2").render(
        report=report,
        red=red,
        suites=_suites(report),
        gallery=_gallery(report),
        style=Markup(style),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return printable(page)


def _asset(name: str) -> str:
    return (files("raygate.report") / "page" / name).read_text("utf-8")


def _story(result: Result) -> tuple[tuple[float, str], ...]:
    return tuple((step.at, step.text) for step in result.timeline)


def _suites(report: Report) -> list[Suite]:
    return [
        Suite(
            name,
            sorted({(result.subject_kind, result.subject) for result in results}),
            overview.grouped(results, lambda result: result.requirement),
        )
        for name, results in overview.grouped(report.results, lambda result: result.suite).items()
    ]


def _gallery(report: Report) -> dict[str, list[tuple[Result, dict[str, Any]]]]:
    """Each dashboard's panels, each as it was when it showed the most."""
    fullest: dict[str, dict[str, tuple[Result, dict[str, Any]]]] = {}
    for result in report.results:
        for panel in result.panels:
            panels = fullest.setdefault(result.subject, {})
            key = f"{panel.get('id')} {panel.get('title')}"
            if key not in panels or _fullness(panel) > _fullness(panels[key][1]):
                panels[key] = (result, panel)
    return {subject: list(panels.values()) for subject, panels in sorted(fullest.items())}


def _fullness(panel: dict[str, Any]) -> int:
    return len(panel.get("rows") or []) + len(panel.get("series") or [])


def _drawn_rows(panel: dict[str, Any]) -> list[list[Any]]:
    """With the words that the panel's value mappings show in place of cells."""
    words = {(one["row"], one["column"]): one["text"] for one in panel.get("mapped", [])}
    return [[words.get((r, c), cell) for c, cell in enumerate(row)] for r, row in enumerate(panel["rows"])]


def _excerpts(results: list[Result], read: Callable[[str], str]) -> dict[str, str]:
    excerpts: dict[str, str] = {}
    room = _ALL_EXCERPTS
    for path in (path for result in results for path in result.evidence):
        if room <= 0:
            break
        text = read(path)
        if len(text) > _EXCERPT:
            text = f"(the last {_EXCERPT:,} of {len(text):,} characters)\n{text[-_EXCERPT:]}"
        excerpts[path] = text
        room -= len(text)
    return excerpts


def _clock(seconds: float, pattern: str = "%H:%M:%S") -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(pattern)


def _prose(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
