"""Which of the operator's replicas leads, and handing over to the other."""

from raygate.kube.objects import name_of
from raygate.verdicts.deadlines import LEADER_ELECTED
from raygate.verdicts.errors import Broken, Violation
from raygate.verdicts.journal import note
from raygate.verdicts.waiting import wait_for

_LEASE = "ray-operator-leader"


def leader(operator):
    """The name of the running pod that holds the lease, once one does."""

    def elected():
        leases = operator.site.kube.list("Lease", operator.namespace)
        holders = {lease["spec"].get("holderIdentity", "").partition("_")[0] for lease in leases}
        if leading := holders & {name_of(pod) for pod in operator.pods()}:
            return leading.pop()
        raise Violation("no-leader", "no replica of the operator becomes the leader", found=sorted(holders))

    return wait_for(elected, LEADER_ELECTED)


def release_lease(operator):
    """The operator does not when it exits, which would keep its successor waiting for 15 s."""
    operator.site.kube.delete("Lease", _LEASE, operator.namespace)


def hand_over(operator):
    """Removes the leader and starts no replacement, so it is the standby that takes over."""
    old = leader(operator)
    first_to_go = {"metadata": {"annotations": {"controller.kubernetes.io/pod-deletion-cost": "-1"}}}
    operator.site.kube.patch("Pod", old, operator.namespace, first_to_go)
    operator.workload.scale(1)
    operator.workload.wait_until_ready()
    if old in map(name_of, operator.pods()):
        raise Broken(f"scaling the operator down removed the standby, and not the leader {old}")
    release_lease(operator)
    note(f"the leader {old} is gone, and {leader(operator)} has taken over")
