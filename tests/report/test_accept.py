from dataclasses import replace

import pytest

from raygate.verdicts.known_defects import read_known_defects
from raygate.verdicts.subjects import Subject


@pytest.fixture
def accepted(raygate, written, tmp_path):
    def accept(report, reason="our fork"):
        done = raygate("accept", written(report), "--reason", reason)
        assert done.status == 0
        (tmp_path / "accepted.yaml").write_text(done.out)
        return read_known_defects(tmp_path / "accepted.yaml"), done.err

    return accept


def test_an_entry_excuses_exactly_what_failed(accepted, report, result):
    failed, passed = ["two[0]", "any*"], ["two0", "anything", "other"]
    run = report(*(result("failed", case=c) for c in failed), *(result(case=c) for c in passed))
    [entry], _ = accepted(run)
    [subject] = run.subjects

    assert entry.code == "label-wrong"
    assert [case for case in failed + passed if entry.applies("MET-001", case, subject, {})] == failed
    assert not entry.applies("MET-001", "any*", replace(subject, baseline="v1.4.0"), {})


def test_a_file_with_no_ancestor_can_have_defects(accepted, report, result):
    subject = Subject("dashboard", "My board", "", "sha256:1")
    [entry], _ = accepted(
        report(result("failed", subject="My board", subject_kind="dashboard"), subjects=[subject])
    )
    assert entry.applies("MET-001", "", subject, {})


def test_text_stays_text(accepted, report, result):
    reason = 'no: "really"\n- # ünïcode'
    [entry], _ = accepted(report(result("failed", message="a\n- name: b\u2028c\x85d")), reason)
    assert entry.summary == reason


def test_what_no_entry_could_excuse_is_left_out_and_named(accepted, report, result):
    controls = result("failed", "MET-002", in_control=True)
    entries, notes = accepted(
        report(result("error"), result("known-defect"), controls, result("failed", code=""))
    )
    assert entries == []
    assert "MET-002: its control failed" in notes
    assert "MET-001: it names no violation" in notes


def test_an_existing_file_is_never_overwritten(raygate, stored, tmp_path):
    words = ["accept", stored / "report-schema-1.json", "-o", tmp_path / "ours.yaml", "--reason"]
    assert [raygate(*words, reason).status for reason in (" ", "first", "second")] == [4, 0, 4]
    assert [entry.summary for entry in read_known_defects(tmp_path / "ours.yaml")] == ["first"]
