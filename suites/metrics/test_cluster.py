"""The three RayCluster families, through a cluster's life."""

from raygate.plugin import requirement
from raygate.ray.series import CLUSTER_DURATION, CLUSTER_INFO, CLUSTER_PROVISIONED
from raygate.verdicts.errors import control, require_equal
from raygate.verdicts.journal import observe
from suites.metrics.lives import NAME
from suites.stories.moments import settled

PROVISIONED = {CLUSTER_PROVISIONED: {"condition": "true"}, CLUSTER_DURATION: {}}
UNPROVISIONED = {CLUSTER_PROVISIONED: {"condition": "false"}}


@requirement("MET-001")
def test_provisioned_cluster_agrees_with_its_status(stage, ray, monitoring):
    """A provisioned RayCluster's info, provisioned condition and duration agree with its status."""
    ray.create_cluster("one").wait_until_provisioned()

    settled(stage, [ray.namespace]).require_agreement()


@requirement("MET-002")
def test_cluster_with_unready_worker_has_no_duration(cluster_life):
    """While a worker is unready, a new RayCluster reads as not provisioned and has no duration."""
    cluster_life.require("worker-unready", UNPROVISIONED)


@requirement("MET-003")
def test_duration_is_each_clusters_own(cluster_life):
    """A slow RayCluster and a quick namesake in another namespace each have their own duration."""
    cluster_life.require("provisioned", PROVISIONED)


@requirement("MET-004")
def test_losing_the_head_changes_nothing(cluster_life):
    """A provisioned RayCluster that loses its head stays provisioned, with the very same duration."""
    cluster_life.require("head-lost", PROVISIONED)

    before, after = (
        cluster_life.durations(label, CLUSTER_DURATION) for label in ("provisioned", "head-lost")
    )
    require_equal(after, before, "value-changed", f"the duration of {NAME} changes after it is provisioned")


@requirement("MET-005")
def test_suspended_cluster_is_not_provisioned(cluster_life):
    """A suspended RayCluster keeps its info series and reads as not provisioned."""
    observe(f"while suspended: {CLUSTER_DURATION}", cluster_life.fate("suspended", CLUSTER_DURATION))
    cluster_life.require("suspended", UNPROVISIONED)


@requirement("MET-006")
def test_resumed_cluster_has_a_new_duration(cluster_life):
    """A resumed RayCluster is provisioned again, and its duration follows the condition's new time."""
    cluster_life.require("resumed", PROVISIONED)


@requirement("MET-007")
def test_terminating_cluster_keeps_its_series(cluster_life):
    """A RayCluster has its series for as long as a finalizer keeps it."""
    cluster_life.require("terminating", {CLUSTER_INFO: {}})


@requirement("MET-008")
def test_deleting_a_cluster_spares_the_others(cluster_life):
    """Deleting a RayCluster removes its info and condition, and nothing of its namesake or its neighbour."""
    cluster_life.require("deleted", {})


@requirement("MET-009")
def test_deleted_cluster_leaves_no_duration(cluster_life):
    """A deleted RayCluster's duration goes with it, and a new cluster of that name does not inherit it."""
    observe(f"after deletion: {CLUSTER_DURATION}", cluster_life.fate("deleted", CLUSTER_DURATION))
    with control():
        cluster_life.require("resumed", PROVISIONED)
    for label in ("deleted", "recreated"):
        cluster_life[label].require_agreement(CLUSTER_DURATION)


@requirement("MET-010")
def test_recreated_cluster_starts_afresh(cluster_life):
    """A RayCluster made again under the same name has the state, uid and duration of the new object."""
    cluster_life.require("recreated", UNPROVISIONED)
    cluster_life.require("provisioned-again", PROVISIONED)
