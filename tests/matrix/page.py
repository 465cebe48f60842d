"""The page that says which release has which defect. Its cells come from runs, not from the entries."""

import math
import re

from raygate.report import overview
from raygate.report.markdown import code, table
from raygate.verdicts.outcomes import Outcome

HEADINGS = {
    "operator": "KubeRay's operator",
    "dashboard": "KubeRay's dashboard",
    "interpreter": "Karmada's interpreters",
}
INTRODUCTION = """\
# Known defects

`make matrix` writes this page from a run of every pinned release. The entries are in
`fixtures/known-defects.yaml`, and `raygate repro NAME` plays one. Each KubeRay release was tested with its
own dashboard.

**yes**: the run showed the defect. no: its requirements ran, and did not show it. ?: they did not run.
"None found" means that no upstream report of it is known to this project."""


def never_seen(defects, reports):
    seen = {group.defect.name for report in reports for group in overview.known_defects(report)}
    return sorted({defect.name for defect in defects} - seen)


def defects_page(defects, reports):
    """`reports` is by KubeRay's release."""
    by_kind = overview.grouped(defects, lambda defect: defect.kind)
    kinds = {
        kind: overview.grouped(by_kind[kind], lambda one: one.name) for kind in HEADINGS if kind in by_kind
    }
    blocks = [INTRODUCTION]
    for kind, named in kinds.items():
        columns = _results_by_release(kind, named, reports)
        rows = (
            [
                f"[{name}](#{name})",
                *(_cell(entries, results) for results in columns.values()),
                _upstream(entries),
            ]
            for name, entries in sorted(named.items())
        )
        blocks += [f"## {HEADINGS[kind]}", table(["Defect", *columns, "Upstream"], rows, longest=math.inf)]
    blocks.append("## The defects")
    for name, entries in sorted(overview.grouped(defects, lambda defect: defect.name).items()):
        blocks += _description(name, entries, reports)
    return "\n\n".join(blocks) + "\n"


def _results_by_release(kind, named, reports):
    if kind != "interpreter":
        return {release: report.results for release, report in reports.items()}
    # Karmada has releases of its own.
    names = {entry.subject for entries in named.values() for entry in entries}
    columns = {}
    for report in reports.values():
        for subject in (one for one in report.subjects if one.kind == kind and one.name in names):
            columns.setdefault(subject.version, []).extend(
                r for r in report.results if r.subject == subject.name
            )
    return columns


def _about(entries, results):
    return [
        result
        for result in results
        if any(
            (result.subject_kind, result.subject) == (entry.kind, entry.subject)
            and overview.is_about(entry, result.requirement, result.case)
            for entry in entries
        )
    ]


def _showing(entries, results):
    known = (result for result in _about(entries, results) if result.outcome is Outcome.KNOWN_DEFECT)
    return [result for result in known if result.defect.name == entries[0].name]


def _cell(entries, results):
    if _showing(entries, results):
        return "**yes**"
    outcomes = {result.outcome for result in _about(entries, results)}
    return "no" if outcomes & {Outcome.PASSED, Outcome.KNOWN_DEFECT} else "?"


def _upstream(entries):
    links = dict.fromkeys(entry.upstream for entry in entries if entry.upstream)
    return ", ".join(f"[{link.rstrip('/').rpartition('/')[2]}]({link})" for link in links) or "None found"


def _prose(summary):
    """Code spans stay. Outside them, `<name>` and `*` are text."""
    return re.sub(r"(`[^`]*`)|[<*]", lambda found: found[1] or f"\\{found[0]}", " ".join(summary.split()))


def _description(name, entries, reports):
    summaries = dict.fromkeys(_prose(entry.summary) for entry in entries)
    requirements = sorted({one for entry in entries for one in entry.requirement})
    facts = [f"- Requirements: {', '.join(requirements)}"]
    shown = [result for report in reports.values() for result in _showing(entries, report.results)[:1]]
    if shown:
        observed = {"Seen": shown[-1].message, "Expected": shown[-1].expected, "Found": shown[-1].found}
        facts += [f"- {heading}: {code(text)}" for heading, text in observed.items() if text]
    return [f"### {name}", *summaries, "\n".join(facts)]
