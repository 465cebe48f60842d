"""`raygate run interpreter -m offline`, as people use it."""

import shutil

import pytest
import yaml

from raygate.interpreters.customizations import BUNDLED
from raygate.locations import FIXTURES
from raygate.supply import karmada
from raygate.verdicts.errors import BadInput

REFERENCE = (FIXTURES / "interpreters" / "raycluster.yaml").read_text()
SCRIPT = BUNDLED / "RayCluster" / "customizations.yaml"


@pytest.fixture
def offline(raygate):
    """Runs the chosen requirements on the text as an interpreter; returns the exit status and the results."""

    def run(text, chosen, *more):
        (raygate.folder / "mine.yaml").write_text(text)
        finished = raygate(
            "run", "interpreter", "-m", "offline", "-k", chosen, "--interpreter=mine.yaml", *more
        )
        return finished.returncode, {one["case"]: one for one in raygate.report()["results"]}

    return run


@pytest.fixture(scope="module")
def bundled():
    return (karmada.data(karmada.resolve(None)) / SCRIPT).read_text()


def not_passed(results):
    return {case: one["outcome"] for case, one in results.items() if one["outcome"] != "passed"}


def test_an_edit_of_the_bundled_script_inherits_its_defects_and_no_more(offline, bundled):
    status, results = offline(bundled.replace("and clusterProvisioned ", ""), "INTERP-003")

    assert status == 1
    assert not_passed(results) == {
        "RayCluster/provisioning": "failed",
        "RayCluster/provisioning-not-reported": "failed",
        "RayCluster/replica-failure-creating": "known-defect",
        "RayCluster/replica-failure-deleting": "known-defect",
    }


def test_a_fix_is_announced(offline, bundled):
    status, results = offline(bundled.replace("RayClusterReplicaFailure", "ReplicaFailure"), "INTERP-003")

    assert (status, not_passed(results)) == (0, {})
    assert results["RayCluster/replica-failure-creating"]["defect"]["name"] == "replica-failure-ignored"


def test_what_a_file_leaves_out_is_the_bundled_script_or_absent(offline):
    mine = yaml.safe_load(REFERENCE)
    mine["metadata"]["name"] = "mine"
    mine["spec"]["customizations"] = {
        "statusAggregation": mine["spec"]["customizations"]["statusAggregation"]
    }

    status, results = offline(yaml.safe_dump(mine), "INTERP-001 or INTERP-002")

    assert status == 0
    assert sorted(results) == [
        "RayCluster",
        "RayCluster/aggregate",
        "RayCluster/components",
        "RayCluster/health",
    ]
    assert results["RayCluster"]["operations"] == {
        "AggregateStatus": "own",
        "InterpretHealth": "bundled",
        "InterpretComponent": "bundled",
        "InterpretReplica": "absent",
        "InterpretStatus": "absent",
    }


def test_an_operation_that_the_baseline_had_is_missed(offline):
    status, results = offline(REFERENCE.replace("    replicaResource: *pods\n", ""), "INTERP-001")
    assert (status, results["RayCluster"]["code"]) == (1, "operation-lost")


def test_a_revision_that_zeroes_the_workers_is_caught(offline):
    zeroing = "for _, group in ipairs(o.spec.workerGroupSpecs or {}) do group.replicas = 0 end"
    script = f"function ReviseReplica(o, n) {zeroing} return o end"
    status, results = offline(f"{REFERENCE}    replicaRevision: {{luaScript: '{script}'}}\n", "INTERP-017")
    assert (status, results["RayCluster"]["code"]) == (1, "scaled-to-zero")


def test_a_users_cases_are_run(offline, raygate):
    cluster = {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": "a"}}
    health = {"operation": "InterpretHealth", "observedObj": cluster}
    cases = [
        health | {"name": "right", "output": {"healthy": False}},
        health | {"name": "wrong", "output": {"healthy": True}},
        health | {"name": "no script", "operation": "ReviseReplica", "output": {"revised": cluster}},
        health
        | {"name": "other kind", "observedObj": cluster | {"kind": "RayJob"}, "output": {"healthy": False}},
    ]
    (raygate.folder / "cases").mkdir()
    (raygate.folder / "cases" / "mine.yml").write_text(yaml.safe_dump_all(cases))

    status, results = offline(REFERENCE, "INTERP-009", "--cases=cases")

    assert status == 1
    assert {case: one["outcome"] for case, one in results.items()} == {
        "RayCluster/right": "passed",
        "RayCluster/wrong": "failed",
        "RayCluster/no script": "not-run",
    }


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--interpreter", "is no ResourceInterpreterCustomization"),
        ("--cases", "name: Field required"),
        ("--karmada", "nor the top of a checkout"),
    ],
)
def test_a_wrong_file_is_bad_input(raygate, option, cause):
    (raygate.folder / "pod.yaml").write_text("kind: Pod\n")

    finished = raygate("run", "interpreter", f"{option}=pod.yaml")

    assert finished.returncode == 4
    assert cause in finished.stdout + finished.stderr
    assert "Traceback" not in finished.stdout + finished.stderr


@pytest.fixture
def checkout(tmp_path):
    folder = shutil.copytree(karmada.data(karmada.resolve(None)), tmp_path / "karmada")
    (folder / "cmd/karmadactl").mkdir(parents=True)
    (folder / "go.mod").touch()
    return folder


def test_a_checkout_is_a_candidate_that_changes_with_its_scripts(checkout, tmp_path):
    edited = shutil.copytree(checkout, tmp_path / "edited")
    (edited / SCRIPT).unlink()

    before, after = (karmada.resolve(str(folder)).subject for folder in (checkout, edited))

    assert (before.pinned, before.baseline) == (False, karmada.resolve(None).subject.version)
    assert before.digest != after.digest


def test_a_folder_that_is_no_checkout_is_refused(checkout):
    with pytest.raises(BadInput, match="nor the top of a checkout"):
        karmada.resolve(str(checkout / "cmd"))
