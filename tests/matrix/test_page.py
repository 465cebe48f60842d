from raygate.report.model import Report, Result
from raygate.verdicts.known_defects import KnownDefect
from raygate.verdicts.subjects import Subject

from .page import defects_page, never_seen

LEAK = KnownDefect(
    name="leak",
    requirement="MET-001",
    code="left",
    kind="operator",
    subject="kuberay",
    summary="`<a>` leaks <b>.",
)
SUM = KnownDefect(
    name="sum",
    requirement="INT-001",
    code="wrong",
    kind="interpreter",
    subject="karmada",
    summary="It miscounts.",
    upstream="https://example.org/issues/7",
)


def run(entry, outcome):
    result = Result(
        requirement=entry.requirement[0],
        suite="any",
        subject=entry.subject,
        subject_kind=entry.kind,
        outcome=outcome,
        found="3 series",
        defect={"name": entry.name, "summary": ""} if outcome == "known-defect" else None,
    )
    subjects = [Subject(entry.kind, entry.subject, "v9.0.0", "")]
    return Report(verdict="pass", backend="embedded", seconds=1, subjects=subjects, results=[result])


def test_a_cell_says_what_the_run_showed_whatever_the_entry_claims():
    reports = {"v1": run(LEAK, "known-defect"), "v2": run(LEAK, "passed"), "v3": run(LEAK, "not-run")}
    lines = defects_page([LEAK], reports).splitlines()
    assert "| [leak](#leak) | **yes** | no | ? | None found |" in lines
    assert "`<a>` leaks \\<b>." in lines
    assert "- Found: `3 series`" in lines


def test_an_interpreters_defect_is_listed_by_karmadas_release():
    lines = defects_page([SUM], {"v1": run(SUM, "known-defect"), "v2": run(SUM, "known-defect")}).splitlines()
    assert "| Defect | v9.0.0 | Upstream |" in lines
    assert "| [sum](#sum) | **yes** | [7](https://example.org/issues/7) |" in lines


def test_an_entry_that_no_run_shows_is_named():
    assert never_seen([LEAK, SUM], [run(LEAK, "known-defect"), run(SUM, "not-run")]) == ["sum"]
