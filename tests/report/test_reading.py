import json

import pytest

from raygate.report import reading
from raygate.report.reading import read_report
from raygate.verdicts.known_defects import read_known_defects


def test_a_report_of_schema_1_opens_and_loses_nothing(stored):
    path = stored / "report-schema-1.json"
    assert read_report(path).model_dump(mode="json", exclude_unset=True) == json.loads(path.read_bytes())


def test_known_defects_of_schema_1_open(stored):
    fork, upstream = read_known_defects(stored / "known-defects-schema-1.yaml")
    assert (fork.requirement, fork.case, fork.versions) == (["MET-001"], ["*"], "")
    assert upstream.when == {"operator": ">=1.4.0", "grafana": ">=11.1"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_saved_on_windows_is_the_same(stored, tmp_path, encoding):
    original = stored / "report-schema-1.json"
    (tmp_path / "report.json").write_text(original.read_text(), encoding, newline="\r\n")
    assert read_report(tmp_path) == read_report(original)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("", "is not JSON"),
        ("<!doctype html>", "Give a run's report.json"),
        pytest.param("[" * 100_000, "is not JSON", id="nested"),
        ("[]", "no raygate report"),
        ('{"panels": []}', "no raygate report"),
        ('{"schema": 2, "results": 7}', "schema 2, from a later raygate"),
        ('{"schema": 1, "verdict": "fine"}', "at verdict"),
    ],
)
def test_what_is_no_report_gets_its_cause(raygate, stored, tmp_path, content, cause):
    path = tmp_path / "file"
    if content is not None:
        path.write_text(content)
    for done in [
        raygate("diff", stored / "report-schema-1.json", path),
        raygate("accept", path, "--reason=x"),
    ]:
        assert (done.status, done.out) == (4, "")
        assert cause in done.err
        assert str(path) in done.err


def test_a_file_past_the_limit_is_refused(raygate, stored, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_REPORT", 100)
    assert "the limit" in raygate("accept", stored / "report-schema-1.json", "--reason=x").err
