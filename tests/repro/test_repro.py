import shutil

import pytest
import yaml

from raygate.locations import FIXTURES
from raygate.verdicts.known_defects import load_known_defects


def test_without_a_name_it_lists_every_known_defect(raygate):
    listed = [line.split()[0] for line in raygate("repro").stdout.splitlines() if not line.startswith(" ")]
    assert listed == sorted({defect.name for defect in load_known_defects()})


def test_a_misspelt_name_gets_the_right_one(raygate):
    done = raygate("repro", "frozen-state")
    assert done.returncode == 4
    assert "did you mean frozen-status?" in done.stderr


def test_it_shows_the_wrong_result_beside_the_right_one_and_stops_there(raygate):
    done = raygate("repro", "replica-failure-ignored")

    assert done.returncode == 0, done.stderr
    assert done.stdout.index("WRONG: interpreter karmada") < done.stdout.index("RIGHT: interpreter reference")
    assert "raygate repro replica-failure-ignored --interpreter YOUR_FILE" in done.stdout
    assert [one["outcome"] for one in raygate.report("artifacts/repro")["results"]] == [
        "known-defect",
        "passed",
    ]
    assert raygate.environments() == []


def test_an_operators_defect_is_played_on_a_release_that_has_it_and_left_to_look_at(raygate):
    done = raygate("repro", "durations-outlive-objects")

    assert done.returncode == 0, done.stderr
    assert "Playing it on operator kuberay v1.4.0" in done.stdout
    assert done.stdout.index(" created") < done.stdout.index("WRONG: operator kuberay")
    assert "port-forward service/prometheus" in done.stdout
    assert len(raygate.environments()) == 1


def test_a_fix_is_tried_on_every_case_of_the_defect(raygate):
    ours = shutil.copy(FIXTURES / "interpreters/raycluster.yaml", raygate.folder)
    entry = {
        "name": "mine",
        "requirement": "INTERP-007",
        "case": "RayCluster/conditions-all-*",
        "code": "any",
    }
    entry |= {"kind": "interpreter", "subject": "raycluster.yaml", "summary": "It was wrong."}
    (raygate.folder / "mine.yaml").write_text(yaml.safe_dump({"defects": [entry]}))

    done = raygate("repro", "mine", "--interpreter", ours, "--known-defects", "mine.yaml")

    assert done.returncode == 0, done.stderr
    assert "FIXED: interpreter raycluster.yaml" in done.stdout
    assert len(raygate.report("artifacts/repro")["results"]) > 1


@pytest.mark.parametrize(
    ("requirement", "status", "cause"), [("GRAF-001", 3, "--grafana"), ("NONE-1", 4, "NONE-1")]
)
def test_a_defect_that_cannot_be_played_says_why(raygate, requirement, status, cause):
    entry = {
        "name": "mine",
        "requirement": requirement,
        "code": "any",
        "kind": "dashboard",
        "subject": "kuberay",
    }
    (raygate.folder / "mine.yaml").write_text(
        yaml.safe_dump({"defects": [entry | {"summary": "It is wrong."}]})
    )

    done = raygate("repro", "mine", "--known-defects", "mine.yaml", "--grafana", "none")

    assert done.returncode == status
    assert cause in done.stdout + done.stderr
