from pathlib import Path
from types import SimpleNamespace

import pytest

from raygate.cli.main import main
from raygate.report.folder import ReportFolder
from raygate.report.model import Report, Result
from raygate.verdicts.outcomes import verdict_of
from raygate.verdicts.subjects import Subject

OPERATOR = Subject("operator", "kuberay", "v1.7.0", "sha256:aa", True, "kuberay", "v1.7.0")


@pytest.fixture(scope="session")
def stored():
    """Files as the first release wrote them. Every later one must open them, so they are never edited."""
    return Path(__file__).parent / "stored"


@pytest.fixture(scope="session")
def result():
    def build(outcome="passed", requirement="MET-001", **fields):
        wrong = {"code": "label-wrong", "message": "a label is wrong"}
        defaults = {"suite": "metrics", "subject": "kuberay"}
        defaults |= wrong if outcome in ("failed", "known-defect") else {}
        if outcome == "known-defect":
            defaults["defect"] = {"name": "wrong-label", "summary": "The label is wrong."}
        return Result(requirement=requirement, outcome=outcome, **defaults | fields)

    return build


@pytest.fixture(scope="session")
def report():
    def build(*results, **fields):
        defaults = {"verdict": verdict_of(r.outcome for r in results), "subjects": [OPERATOR]}
        return Report(backend="embedded", seconds=75, results=list(results), **defaults | fields)

    return build


@pytest.fixture
def written(tmp_path):
    def write(report, name="out"):
        folder = ReportFolder(tmp_path / name)
        folder.begin()
        folder.write(report)
        return folder.out

    return write


@pytest.fixture
def raygate(capsys):
    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
