"""Objects that the operator refuses, ignores or cannot finish, and many at once."""

from raygate.kube.objects import condition, name_of
from raygate.plugin import requirement, story
from raygate.ray import builders
from raygate.ray.jobs import create_job, create_suspended_job
from raygate.ray.series import CLUSTER_PROVISIONED, deployment_status
from raygate.verdicts import journal
from raygate.verdicts.deadlines import PODS_GONE, RECONCILED
from raygate.verdicts.errors import Violation, control, require_equal
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import wait_for
from suites.stories.moments import settled

CHURNED = 100


@requirement("MET-011")
def test_invalid_objects_are_described(stage, ray, monitoring):
    """A RayCluster, RayJob or RayService that is invalid has its info and state, and no duration."""
    no_containers = builders.cluster_spec({"spec": {"containers": []}})
    ray.create_cluster("invalid", no_containers)
    ray.create("RayService", "invalid", {"rayClusterConfig": no_containers})
    job = create_job(ray, "invalid", rayClusterSpec=None)

    def all_rejected():
        warnings = ray.kube.list("Event", ray.namespace, fields="type=Warning")
        kinds = {event["involvedObject"]["kind"] for event in warnings}
        require_equal(
            kinds, {"RayCluster", "RayJob", "RayService"}, "not-rejected", "an invalid object gets no warning"
        )

    wait_for(all_rejected, RECONCILED)

    moment = settled(stage, [ray.namespace])
    journal.observe("deployment status of an invalid RayJob", deployment_status(job.get()))
    moment.require_agreement()


@requirement("MET-012")
def test_externally_managed_objects_are_described(stage, ray, monitoring):
    """A RayCluster or RayJob that another controller manages, with no status yet, has its info and state."""
    manager = "kueue.x-k8s.io/multikueue"
    ray.create_cluster("foreign", ray.cluster_spec(managedBy=manager))
    create_job(ray, "foreign", managedBy=manager)

    settled(stage, [ray.namespace]).require_agreement()


@story(needs=[Need.MONITORING])
def workers_refused(stage):
    """A quota admits a RayCluster's head and none of its workers."""
    ray = stage.new_ray()
    ray.limit_pods(1)
    cluster = ray.create_cluster("starved", ray.cluster_spec(workers=2))
    cluster.wait_for_condition("ReplicaFailure")
    cluster.wait_for_condition("HeadPodReady")
    return settled(stage, [ray.namespace])


@requirement("MET-013")
def test_cluster_with_refused_workers_agrees_with_its_status(workers_refused):
    """The series of a RayCluster whose workers a quota refuses agree with its status."""
    workers_refused.require_agreement()


@requirement("MET-014")
def test_cluster_with_refused_workers_is_not_provisioned(workers_refused):
    """A RayCluster that has never had any of its workers does not read as provisioned."""
    with control():
        workers_refused.require_agreement()
    if workers_refused.series(CLUSTER_PROVISIONED, condition="true"):
        cluster = workers_refused.of_kind("RayCluster")[0]
        summary = f"{name_of(cluster)} reads as provisioned with 0 of its 2 workers"
        refusal = condition(cluster, "ReplicaFailure").get("message", "")
        raise Violation("provisioned-too-early", summary, 'condition="false"', 'condition="true"', refusal)


@requirement("MET-015")
def test_churn_leaves_no_series(stage, ray, monitoring):
    """A hundred suspended RayClusters and RayJobs all have their series, and none is left once they go."""

    def remaining():
        return [one for kind in ("RayJob", "RayCluster") for one in ray.kube.list(kind, ray.namespace)]

    def all_suspended():
        states = [deployment_status(one) or one.get("status", {}).get("state", "") for one in remaining()]
        count = [state.lower() for state in states].count("suspended")
        require_equal(count, CHURNED, "status-not-reached", "some objects do not become suspended")

    # A note for each would bury the timeline.
    with journal.opened():
        for number in range(CHURNED // 2):
            ray.create_cluster(f"churn-{number}", ray.cluster_spec(suspend=True))
            create_suspended_job(ray, f"churn-{number}")
    wait_for(all_suspended, RECONCILED)
    journal.note(f"{CHURNED} objects are suspended")
    settled(stage, [ray.namespace]).require_agreement()

    for kind in ("RayJob", "RayCluster"):
        ray.kube.delete(kind, None, ray.namespace)
    wait_for(lambda: require_equal(len(remaining()), 0, "not-deleted", "some objects do not go"), PODS_GONE)
    journal.note("all are deleted")
    settled(stage, [ray.namespace]).require_agreement()
