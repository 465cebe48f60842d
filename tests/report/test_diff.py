import json

import pytest

from raygate.report.comparison import compare
from raygate.verdicts.subjects import Subject


def shifts(old, new):
    return [shift for shift, changes in compare(old, new).changes.items() for _ in changes]


def contract(old, new):
    return [(change.key, change.change) for change in compare(old, new).contract]


@pytest.mark.parametrize(
    ("old", "new", "shift"),
    [
        ("passed", "passed", None),
        ("passed", "failed", "regressions"),
        ("passed", "known-defect", "regressions"),
        ("not-run", "failed", "regressions"),
        (None, "failed", "regressions"),
        ("failed", "passed", "fixes"),
        ("known-defect", "passed", "fixes"),
        ("failed", "known-defect", None),
        ("known-defect", "failed", None),
        ("failed", "error", "no longer run"),
        ("passed", "not-run", "no longer run"),
        ("passed", None, "no longer run"),
        ("not-run", None, None),
        ("error", "known-defect", "newly run"),
        (None, "passed", "newly run"),
    ],
)
def test_each_move_between_outcomes(raygate, written, report, result, old, new, shift):
    before, after = (report(*([result(outcome)] if outcome else [])) for outcome in (old, new))
    assert shifts(before, after) == ([shift] if shift else [])

    done = raygate("diff", written(before, "old"), written(after, "new"))
    assert done.status == (1 if shift == "regressions" else 0)
    assert (f"{str(shift).capitalize()} (1)\n  MET-001 on operator kuberay" in done.out) == bool(shift)


def test_a_known_defect_does_not_cover_a_new_fault(report, result):
    worse = report(result("failed", code="series-missing"))
    assert shifts(report(result("known-defect")), worse) == ["regressions"]
    assert shifts(report(result("failed")), worse) == ["wrong in another way"]


def test_a_case_that_is_fixed_does_not_hide_one_that_broke(report, result):
    old = report(result("failed", case="a"), result(case="b"))
    assert shifts(old, report(result(case="a"), result("failed", case="b"))) == ["regressions", "fixes"]


def test_a_renamed_subject_is_compared_with_its_relative(report, result):
    def run(**outcomes):
        lineage = {"upstream": "upstream", "fork": "upstream"}
        return report(
            *(result(outcome, subject=name, subject_kind="dashboard") for name, outcome in outcomes.items()),
            subjects=[Subject("dashboard", name, "", "", ancestor=lineage.get(name)) for name in outcomes],
        )

    old = run(upstream="known-defect", reference="passed")
    assert shifts(old, run(fork="passed")) == ["fixes", "no longer run"]
    assert shifts(run(upstream="known-defect"), run(stranger="passed")) == ["fixes"]
    assert shifts(old, run(stranger="passed")) == ["no longer run", "no longer run", "newly run"]


def test_changes_to_the_contract_are_named_and_are_no_regression(raygate, written, report, result):
    old = {"info": {"type": "gauge", "labels": ["name", "kind"]}, "columns": ["a", "b"], "up": 1}
    new = {
        "info": {"type": "counter", "labels": ["name", "uid"]},
        "columns": ["b", "a"],
        "ports": {"serve": 1},
    }
    before = report(result(contract=old, operations={"InterpretReplica": "absent"}))
    after = report(result(contract=new, operations={"InterpretReplica": "own"}))
    assert contract(before, after) == [
        ("InterpretReplica", "absent -> own"),
        ("columns", '["a", "b"] -> ["b", "a"]'),
        ("info", "type: gauge -> counter"),
        ("info", "labels: added uid; removed kind"),
        ("ports", 'new, {"serve": 1}'),
        ("up", "gone, was 1"),
    ]
    done = raygate("diff", written(before, "old"), written(after, "new"))
    assert done.status == 0
    assert "info: labels: added uid; removed kind" in done.out


def test_what_a_run_never_looked_for_is_not_gone(report, result):
    full = report(result(contract={"info": "gauge"}))
    assert contract(full, report(result("not-run"))) == contract(report(), full) == []


def test_json_has_every_change(raygate, written, report, result):
    old = written(report(*(result(case=str(n)) for n in range(30))), "old")
    new = written(report(*(result("failed", case=str(n)) for n in range(30))), "new")
    regressions = json.loads(raygate("diff", old, new, "--json").out)["regressions"]

    assert {change["case"] for change in regressions} == set(map(str, range(30)))
    assert (regressions[0]["old"]["outcome"], regressions[0]["new"]["code"]) == ("passed", "label-wrong")
    assert "MET-001 (30 results) on operator kuberay: passed -> failed" in raygate("diff", old, new).out
