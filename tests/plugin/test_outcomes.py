"""The plugin in a project of its own, with requirements that need no cluster."""

import pytest

SUITE = '''
PINNED = Subject("dashboard", "theirs", "v1.0.0", "d", pinned=True, ancestor="theirs", baseline="v1.0.0")
FORK = Subject("dashboard", "fork", "", "e", ancestor="theirs", baseline="v1.0.0")
both = pytest.mark.parametrize("subject", [PINNED, FORK], ids=lambda subject: subject.name)

@requirement("OK-1")
def test_passes():
    """It holds."""

@requirement("BAD-1")
def test_fails():
    """It must."""
    note("looked")
    attach("seen.txt", "nothing")
    raise Violation("row-missing", "no row for a", expected="a row", found="0 rows")

@requirement("PLAIN-1")
def test_asserts():
    assert 1 == 2

@requirement("LACK-1", needs=[Need.UPGRADE])
def test_needs_more():
    raise AssertionError

@pytest.fixture
def wrong_subject():
    raise Violation("crashed", "it crashed")

@requirement("SETUP-1")
def test_subject_wrong_in_setup(wrong_subject): ...

@requirement("OURS-1")
def test_we_broke():
    raise Broken("etcd died")

@requirement("OURS-2")
def test_our_bug():
    {}["key"]

@both
@requirement("KNOWN-1")
def test_known(subject):
    raise Violation("row-missing", "no row")

@both
@requirement("KNOWN-2")
def test_other_code(subject):
    raise Violation("row-extra", "two rows")

@both
@requirement("KNOWN-3")
def test_control(subject):
    with control():
        raise Violation("row-missing", "no row")

@both
@requirement("KNOWN-4")
def test_fixed(subject): ...

def test_of_the_projects_own():
    assert False
'''

DEFECTS = """defects:
  - {name: lost-row, requirement: [KNOWN-1, KNOWN-2, KNOWN-3, KNOWN-4], code: row-missing, kind: dashboard,
     subject: theirs, versions: "==1.0.0", summary: A row is lost.}
"""


@pytest.fixture
def run(raygate):
    (raygate.folder / "own.yaml").write_text(DEFECTS)
    words = raygate.suite(SUITE)
    return lambda *more: raygate(*words, "--known-defects=own.yaml", *more, module="pytest")


@pytest.mark.parametrize("workers", ["-n=0", "-n=2", "--raygate-workers=3"])
def test_each_ending_has_its_outcome(raygate, run, workers):
    assert run(workers).returncode == 1
    results = raygate.report()["results"]
    assert {(one["requirement"], one["subject"]): one["outcome"] for one in results} == {
        ("OK-1", "kuberay"): "passed",
        ("BAD-1", "kuberay"): "failed",
        ("PLAIN-1", "kuberay"): "failed",
        ("LACK-1", "kuberay"): "not-run",
        ("SETUP-1", "kuberay"): "failed",
        ("OURS-1", "kuberay"): "error",
        ("OURS-2", "kuberay"): "error",
        ("KNOWN-1", "theirs"): "known-defect",
        ("KNOWN-1", "fork"): "known-defect",
        ("KNOWN-2", "theirs"): "failed",
        ("KNOWN-2", "fork"): "failed",
        ("KNOWN-3", "theirs"): "failed",
        ("KNOWN-3", "fork"): "failed",
        ("KNOWN-4", "theirs"): "failed",
        ("KNOWN-4", "fork"): "passed",
    }
    assert raygate.leaves_nothing()


@pytest.mark.parametrize(
    ("words", "status", "verdict"),
    [
        (["-k", "OK-1 or KNOWN-1"], 0, "pass"),
        (["-k", "KNOWN-1", "--no-known-defects"], 1, "fail"),
        (["-k", "LACK-1"], 0, "partial"),
        (["-k", "LACK-1", "--require-all"], 1, "fail"),
        (["-k", "OURS-1"], 3, "error"),
        (["-k", "OK-1 or projects_own"], 1, "pass"),
    ],
)
def test_exit_status(raygate, run, words, status, verdict):
    assert (run(*words).returncode, raygate.report()["verdict"]) == (status, verdict)


def test_a_failure_says_what_was_seen_and_what_to_do(raygate, run):
    said = run("-k", "BAD-1").stdout
    for part in [
        "BAD-1",
        "no row for a",
        "expected  a row",
        "found     0 rows",
        "looked",
        "raygate run -k BAD-1",
    ]:
        assert part in said
    [result] = raygate.report()["results"]
    assert [(raygate.folder / "artifacts" / file).read_text() for file in result["evidence"]] == ["nothing"]


def test_an_xdist_worker_that_dies_is_an_error(raygate):
    words = raygate.suite('@requirement("A-1")\ndef test_dies():\n    import os; os._exit(1)\n')
    assert (raygate(*words, "-n", "1", module="pytest").returncode, raygate.report()["verdict"]) == (
        3,
        "error",
    )
