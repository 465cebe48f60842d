"""One RayCluster, propagated by a live Karmada to two members that really run it."""

import pytest

from raygate.interpreters.aggregates import readiness, sums
from raygate.interpreters.operations import Operation
from raygate.interpreters.pods import grouped, require_components, require_replicas
from raygate.plugin import requirement
from raygate.plugin.interpreters import for_interpreters
from raygate.verdicts.errors import control, require_equal


def for_clusters(*operations):
    return for_interpreters(*operations, kinds=["RayCluster"])


@requirement("FED-001")
@for_clusters()
@pytest.mark.parametrize("gate", ["gate-off", "gate-on"])
def test_a_cluster_is_provisioned_on_both_members(federated_life, gate):
    """A propagated RayCluster runs on both members with all its workers, however Karmada schedules."""
    federated_life(gate)["provisioned"].require_running(workers=1)


@requirement("FED-002")
@for_clusters(Operation.AGGREGATE)
def test_the_template_sums_the_members(federated_life):
    """The template's status sums those of the members, also after scaling."""
    life = federated_life()
    for moment in ("provisioned", "scaled"):
        life[moment].require_template(sums)


@requirement("FED-003")
@for_clusters(Operation.HEALTH)
def test_the_bindings_health_follows_a_head(federated_life):
    """The binding shows a member as unhealthy while its head is lost, and as healthy once it is back."""
    life = federated_life()
    for moment in ("provisioned", "head-lost", "head-back"):
        life[moment].require_health()


@requirement("FED-004")
@for_clusters(Operation.AGGREGATE)
def test_the_templates_conditions_follow_a_head(federated_life):
    """The template's HeadPodReady is not true while one member's head is lost, and is once it is back."""
    life = federated_life()
    for moment in ("provisioned", "head-lost", "head-back"):
        life[moment].require_template(readiness)


@requirement("FED-005")
@for_clusters()
def test_scaling_propagates(federated_life):
    """Scaling the template's worker group scales it on both members."""
    federated_life()["scaled"].require_running(workers=2)


@requirement("FED-006")
@for_clusters()
def test_deletion_propagates(federated_life):
    """Deleting the template removes the copies and their pods from both members."""
    life = federated_life()
    with control():
        life["scaled"].require_running(workers=2)
    life["deleted"].require_gone()


@requirement("FED-007")
@for_clusters(Operation.REPLICA)
def test_the_binding_holds_the_replicas(federated_life):
    """With MultiplePodTemplatesScheduling off, the binding holds the replicas that each member runs."""
    life = federated_life()
    for moment in (life["provisioned"], life["scaled"]):
        spec = moment.binding["spec"]
        answer = {"replica": spec.get("replicas", 0), "requires": spec.get("replicaRequirements")}
        for pods in moment.pods.values():
            require_replicas(answer, grouped(pods))


@requirement("FED-008")
@for_clusters(Operation.COMPONENT)
def test_the_binding_holds_the_components(federated_life):
    """With MultiplePodTemplatesScheduling on, the binding holds the components that each member runs."""
    moment = federated_life("gate-on")["provisioned"]
    for pods in moment.pods.values():
        require_components({"components": moment.binding["spec"].get("components")}, grouped(pods))


@requirement("FED-009")
@for_clusters(Operation.DEPENDENCY)
def test_a_dependency_propagates(federated_life):
    """A ConfigMap that the head refers to reaches both members with the cluster."""
    reached = federated_life()["scaled"].settings
    require_equal(reached, dict.fromkeys(reached, True), "dependency-missing", "a member lacks the ConfigMap")
