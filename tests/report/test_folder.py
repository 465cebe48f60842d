import hashlib
import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest

from raygate.report.folder import ReportFolder
from raygate.verdicts.errors import BadInput

REPORTS = {"report.json", "report.html", "summary.md", "junit.xml"}


def contents(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.name != ".raygate-files"}


@pytest.fixture
def folder(tmp_path):
    folder = ReportFolder(tmp_path / "deep" / "out")
    folder.begin()
    return folder


def test_a_new_run_leaves_no_stale_verdict_or_evidence(folder, report, result):
    folder.save_evidence("MET-001", "kuberay", {"log": "old"})
    folder.write(report(result()))
    assert contents(folder.out) > REPORTS

    folder.begin()
    assert contents(folder.out) == set()


def test_the_users_files_survive_even_among_the_evidence(folder, report):
    [edited, _] = folder.save_evidence("MET-001", "kuberay", {"log": "old", "events": "old"})
    folder.write(report())
    users = {"notes.txt", "evidence/MET-001/kuberay/mine.txt", edited}
    for name in users:
        (folder.out / name).write_text("mine")

    folder.begin()
    [fresh] = folder.save_evidence("MET-001", "kuberay", {"log": "new"})

    assert {name for name in contents(folder.out) if (folder.out / name).is_file()} == users | {fresh}
    assert {(folder.out / name).read_text() for name in users} == {"mine"}


@pytest.mark.parametrize("name", [*sorted(REPORTS), "evidence"])
def test_a_users_file_in_the_way_is_refused_before_anything_is_removed(folder, report, name):
    folder.write(report())
    (folder.out / name).write_text("mine")
    before = contents(folder.out)

    with pytest.raises(BadInput, match=name):
        folder.begin()
    with pytest.raises(BadInput, match=name):
        folder.write(report())
    assert contents(folder.out) == before
    assert (folder.out / name).read_text() == "mine"


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(BadInput, match="--out"):
        ReportFolder(tmp_path / "file").begin()


def test_a_ledger_cannot_name_files_outside_the_folder(folder, tmp_path):
    outside = tmp_path / "precious"
    outside.write_bytes(b"x")
    (folder.out / "link").symlink_to(tmp_path)
    digest = hashlib.sha256(b"x").hexdigest()
    names = ["../../precious", outside, "link/precious"]
    (folder.out / ".raygate-files").write_text("".join(f"{digest}  {name}\n" for name in names))

    folder.begin()
    assert outside.exists()


def test_any_name_gives_a_distinct_file_inside_the_requirements_folder(folder):
    names = ["../../x", "a/b", "a:b", "", "..", "é" * 400 + ".log", "x" * 400 + ".log", "2-a-b"]
    saved = folder.save_evidence("../MET-001", "/etc", {name: f"<{name}>" for name in names})

    assert [(folder.out / path).read_text() for path in saved] == [f"<{name}>" for name in names]
    assert {(folder.out / path).resolve().parent for path in saved} == {folder.out / "evidence/MET-001/etc"}


def test_processes_that_save_at_once_lose_nothing(folder):
    with ProcessPoolExecutor(4, multiprocessing.get_context("fork")) as pool:
        saves = [pool.submit(folder.save_evidence, "MET-001", "same", {"log": str(n)}) for n in range(60)]

    assert [(folder.out / save.result()[0]).read_text() for save in saves] == [str(n) for n in range(60)]
    folder.begin()
    assert contents(folder.out) == set()


def test_output_that_was_not_utf8_can_be_written(folder, report, result):
    [path] = folder.save_evidence("MET-001", "kuberay", {"log": "a\udcffb"})
    folder.write(report(result("failed", message="a\udcffb", evidence=[path])))
    assert json.loads((folder.out / "report.json").read_bytes())["results"][0]["message"] == "a?b"


def test_an_interrupted_run_never_passes(written, report, result):
    out = written(report(result(), interrupted=True))
    assert json.loads((out / "report.json").read_bytes())["verdict"] == "partial"
