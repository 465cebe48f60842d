"""ReviseReplica and Retain change what a member runs. Having neither is safe, and passes."""

from copy import deepcopy

import pytest

from raygate.interpreters.cases import our_cases
from raygate.interpreters.comparison import require_match
from raygate.interpreters.operations import Operation, Question
from raygate.interpreters.specs import with_any_counts, worker_groups, worker_pods
from raygate.plugin import requirement
from raygate.plugin.interpreters import for_interpreters
from raygate.verdicts.errors import Violation, require_equal
from raygate.verdicts.journal import note

SHAPES = (
    "head-only",
    "one-group",
    "several-groups",
    "uneven-groups",
    "clamped-up",
    "clamped-down",
    "hosts",
    "suspended-group",
)


def shapes(scripts):
    cases = our_cases(f"{scripts.kind.lower()}/pods")
    return {case.name: case.resource for case in cases if case.name in SHAPES}


def has(scripts, *operations):
    absent = [operation for operation in operations if not scripts.has(operation)]
    if absent:
        note(f"{scripts.kind} has no {absent[0]}, so Karmada never makes this call")
    return not absent


def own_count(scripts, resource):
    return scripts.ask(Question(Operation.REPLICA, resource))["replica"]


def revised(scripts, resource, count, what):
    result = scripts.ask(Question(Operation.REVISE, resource, replicas=count))["revised"]
    require_match(result, with_any_counts(resource), "spec-changed", what, exact=True)
    return result


def require_untouched(scripts, shape, resource, count, code):
    what = f"ReviseReplica of {shape} to {count}"
    result = revised(scripts, resource, count, what)
    require_equal(
        worker_pods(result), worker_pods(resource), code, f"{what} changes the workers of its groups"
    )
    for bound in ("minReplicas", "maxReplicas"):
        found, expected = ([group.get(bound) for group in worker_groups(one)] for one in (result, resource))
        require_equal(found, expected, code, f"{what} changes {bound}")


@requirement("INTERP-017")
@for_interpreters()
def test_a_count_of_zero_changes_nothing(scripts):
    """Where Karmada calls ReviseReplica with 0 for a whole copy, the copy keeps its workers.

    It does when it schedules by components, and when no script counts the replicas.
    """
    if has(scripts, Operation.REVISE) and (
        scripts.has(Operation.COMPONENT) or not scripts.has(Operation.REPLICA)
    ):
        for shape, resource in shapes(scripts).items():
            require_untouched(scripts, shape, resource, 0, "scaled-to-zero")


@requirement("INTERP-018")
@for_interpreters()
def test_its_own_count_changes_nothing(scripts):
    """ReviseReplica changes nothing when it is given the object's own count, as under a Duplicated policy."""
    if has(scripts, Operation.REVISE, Operation.REPLICA):
        for shape, resource in shapes(scripts).items():
            require_untouched(scripts, shape, resource, own_count(scripts, resource), "copy-rescaled")


@requirement("INTERP-019")
@for_interpreters()
@pytest.mark.parametrize("shape", ["one-group", "uneven-groups", "clamped-up"])
def test_a_share_runs_that_many_pods(scripts, shape):
    """Given a share of the replicas, ReviseReplica yields an object that runs exactly that many pods."""
    if has(scripts, Operation.REVISE, Operation.REPLICA):
        resource = shapes(scripts)[shape]
        for share in range(1, 1 + sum(worker_pods(resource))):
            what = f"ReviseReplica of {shape} to {share}"
            result = revised(scripts, resource, share, what)
            replicas = [group.get("replicas", 0) for group in worker_groups(result)]
            if any(count < 0 or count != int(count) for count in replicas):
                raise Violation("share-invalid", f"{what} gives its groups {replicas} replicas")
            pods = 1 + sum(worker_pods(result))
            require_equal(pods, share, "share-wrong", f"{what} runs {pods} pods, with the head")


@requirement("INTERP-020")
@for_interpreters()
def test_retain_lets_a_change_through(scripts):
    """Without the autoscaler, Retain lets a change of the template reach a member."""
    if has(scripts, Operation.RETAIN):
        observed = shapes(scripts)["uneven-groups"]
        desired = deepcopy(observed)
        worker_groups(desired)[0]["replicas"] += 1
        retained = scripts.ask(Question(Operation.RETAIN, desired, observed=observed))["retained"]
        require_match(retained, {"spec": desired["spec"]}, "change-blocked", "Retain")
