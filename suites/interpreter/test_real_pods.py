"""The same specs as the offline cases, judged by the pods that the operator under test creates for them."""

from packaging.specifiers import SpecifierSet

from raygate.interpreters.cases import our_cases
from raygate.interpreters.operations import Operation, Question
from raygate.interpreters.pods import grouped, require_components, require_replicas
from raygate.interpreters.specs import unscheduled
from raygate.plugin import requirement, story
from raygate.plugin.interpreters import for_cases
from raygate.verdicts.deadlines import RECONCILED
from raygate.verdicts.errors import Violation
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import wait_for


def buildable(operation, operator):
    """Leaves out what this operator refuses, or may."""
    return [
        case
        for case in our_cases("raycluster/pods")
        if case.operation == operation
        and not case.or_pods
        and SpecifierSet(case.kuberay).contains(operator.subject.baseline)
    ]


@story(needs=[Need.OPERATOR])
def built(stage):
    """For each case: its RayCluster as the API server defaulted it, and its pods."""
    ray = stage.new_ray()
    cases = buildable(Operation.COMPONENT, stage.site.operator_source)
    clusters = [ray.create_cluster(case.name, unscheduled(case.resource)["spec"]) for case in cases]

    def with_all_pods(cluster):
        resource, pods = cluster.get(), cluster.pods()
        status = resource.get("status", {})
        wanted = 0 if resource["spec"].get("suspend") else 1 + status.get("desiredWorkerReplicas", 0)
        if not status.get("conditions") or len(pods) != wanted:
            raise Violation(
                "pods-wrong", f"the operator does not build {cluster}", f"{wanted} pods", len(pods)
            )
        return resource, grouped(pods)

    return {one.name: wait_for(lambda one=one: with_all_pods(one), RECONCILED) for one in clusters}


@requirement("INTERP-021")
@for_cases(lambda _, plan: buildable(Operation.COMPONENT, plan.operator_source), kinds=["RayCluster"])
def test_components_match_real_pods(scripts, case, built):
    """InterpretComponent describes the pods that KubeRay really creates."""
    resource, pods = built[case.name]
    require_components(scripts.ask(Question(Operation.COMPONENT, resource)), pods)


@requirement("INTERP-022")
@for_cases(lambda _, plan: buildable(Operation.REPLICA, plan.operator_source), kinds=["RayCluster"])
def test_replicas_match_real_pods(scripts, case, built):
    """InterpretReplica describes the pods that KubeRay really creates."""
    resource, pods = built[case.name]
    require_replicas(scripts.ask(Question(Operation.REPLICA, resource)), pods)
