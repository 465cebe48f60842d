"""The statuses that the operator under test writes through a cluster's life, and the API server's verdict."""

from contextlib import suppress

import pytest

from raygate.interpreters.aggregates import aggregating, as_alone, readiness, status_of, sums
from raygate.interpreters.cases import our_cases
from raygate.interpreters.comparison import require_match
from raygate.interpreters.operations import Operation, Question
from raygate.interpreters.specs import unscheduled
from raygate.kube.connection import Refused
from raygate.plugin import requirement, story
from raygate.plugin.interpreters import for_interpreters
from raygate.verdicts.errors import Violation
from raygate.verdicts.requirements import Need

HEALTHY = {
    "new": False,
    "starting": False,
    "ready": True,
    "head-lost": False,
    "head-back": True,
    "over-quota": False,
}
MOMENTS = ["starting", "ready", "head-lost", "over-quota", "suspended"]


@story(needs=[Need.OPERATOR])
def life(stage):
    """One RayCluster, as it was at each moment of its life."""
    ray = stage.new_ray()
    cluster = ray.create_cluster("life", ray.cluster_spec(workers=1, ready=False))
    seen = {"new": {key: value for key, value in cluster.get().items() if key != "status"}}

    pods = cluster.wait_for_pods(2, ready=False)
    seen["starting"] = cluster.wait_for_condition("RayClusterProvisioned", "False")
    for pod in pods:
        ray.set_ready(pod, True)
    seen["ready"] = cluster.wait_until_provisioned()

    (head,) = cluster.pods("head")
    ray.set_ready(head, False)
    seen["head-lost"] = cluster.wait_for_condition("HeadPodReady", "False")
    ray.set_ready(head, True)
    seen["head-back"] = cluster.wait_for_condition("HeadPodReady")

    ray.limit_pods(2)
    cluster.patch([{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": 2}])
    seen["over-quota"] = cluster.wait_for_condition("ReplicaFailure")

    cluster.patch({"spec": {"suspend": True}})
    seen["suspended"] = cluster.wait_for_condition("RayClusterSuspended")
    return seen


def reflected(scripts, resource):
    """What AggregateStatus gets of a member. With no script, Karmada reflects the whole status."""
    if scripts.has(Operation.STATUS):
        return scripts.ask(Question(Operation.STATUS, resource))["status"]
    return resource["status"]


def real_members(scripts, life, how_many):
    """Each moment, alone or beside a ready member: the real statuses, and what Karmada would ask."""
    for moment in MOMENTS:
        members = [life["ready"], life[moment]][-how_many:]
        yield (
            moment,
            [one["status"] for one in members],
            aggregating([reflected(scripts, one) for one in members]),
        )


@requirement("INTERP-023")
@for_interpreters(Operation.HEALTH, kinds=["RayCluster"])
@pytest.mark.parametrize("moment", HEALTHY)
def test_health_through_a_life(scripts, life, moment):
    """InterpretHealth follows the statuses that KubeRay really writes."""
    answer = scripts.ask(Question(Operation.HEALTH, life[moment]))
    require_match(answer, {"healthy": HEALTHY[moment]}, "answer-wrong", f"InterpretHealth when {moment}")


@requirement("INTERP-024")
@for_interpreters(Operation.AGGREGATE, kinds=["RayCluster"])
@pytest.mark.parametrize("aspect", ["alone", "sums", "state", "conditions"])
def test_aggregates_of_real_statuses(scripts, life, aspect):
    """AggregateStatus is right for the statuses that KubeRay really writes."""
    for moment, statuses, question in real_members(scripts, life, 1 if aspect == "alone" else 2):
        by_aspect = {name: {name: value} for name, value in readiness(statuses).items()}
        by_aspect |= {"alone": as_alone(statuses[0]), "sums": sums(statuses)}
        what = f"the aggregate with a member that is {moment}"
        require_match(status_of(scripts.ask(question)), by_aspect.get(aspect, {}), "answer-wrong", what)


@requirement("INTERP-025")
@for_interpreters(Operation.AGGREGATE)
@pytest.mark.parametrize("members", ["one-member", "several-members"])
def test_api_server_takes_each_aggregate(scripts, life, ray, members):
    """The API server accepts each aggregate as the template's status."""
    kind, several = scripts.kind, members == "several-members"
    questions = [case.question for case in our_cases(f"{kind.lower()}/aggregation")]
    if kind == "RayCluster":
        questions += [question for *_, question in real_members(scripts, life, 1 + several)]
    first, *others = (one for one in questions if one.members and (len(one.members) > 1) == several)
    answers = [scripts.ask(first)]
    for question in others:
        # A script that fails on one case has that case to report it.
        with suppress(Violation):
            answers.append(scripts.ask(question))
    template = ray.create(
        kind, "template", unscheduled(our_cases(f"{kind.lower()}/pods")[0].resource)["spec"]
    )

    for status in map(status_of, answers):
        change = [{"op": "add", "path": "/status", "value": status}]
        try:
            ray.kube.patch(kind, template.name, ray.namespace, change, subresource="status", dry_run=True)
        except Refused as refusal:
            if refusal.status not in (400, 422):
                raise
            code = "condition-duplicated" if "Duplicate value" in refusal.reason else "status-refused"
            raise Violation(
                code, f"the API server refuses the aggregate: {refusal.reason}", found=status
            ) from refusal
