"""The lives of a cluster, a job and a service. Each is played once, and returns its moments by label.

Each object has a namesake in a second namespace, whose series must stay its own throughout.
"""

from raygate.kube.objects import epoch_seconds, name_of
from raygate.plugin import story
from raygate.ray import stand_ins
from raygate.ray.agreement import Fault
from raygate.ray.jobs import create_job, held
from raygate.ray.series import seconds_over
from raygate.ray.services import begin_endless_upgrade, create_service
from raygate.stack.reconciles import slowest_reconciles
from raygate.verdicts.deadlines import PODS_READY
from raygate.verdicts.errors import Violation
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import NotYet, wait_for
from suites.stories.moments import settled

NAME = "twin"
TELLING_SECONDS = 5
"""Longer than the tolerance on a duration, so that a wrong clock or a constant cannot pass."""

LEFTOVERS = (Fault.DURATION_LEFT,)
"""Only the requirements about deletion are concerned with them."""


class Life(dict):
    """Moments by label. `namespace` is the main object's."""

    namespace = ""

    def record(self, stage, label, but=LEFTOVERS):
        self.namespace = stage.namespaces[0]
        self[label] = settled(stage, stage.namespaces, but=but, earlier=self.values())

    def series(self, label, metric, **labels):
        """The main object's, at that moment."""
        return self[label].series(metric, namespace=self.namespace, name=NAME, **labels)

    def durations(self, label, metric, **labels):
        return [one.value for one in self.series(label, metric, **labels)]

    def fate(self, label, metric):
        return "kept" if self.series(label, metric) else "removed"

    def require(self, label, states):
        """All series agree with all objects, and the main one's have these labels, by metric."""
        __tracebackhide__ = True
        self[label].require_agreement(but=LEFTOVERS)
        for metric, labels in states.items():
            if not self.series(label, metric, **labels):
                found = [one.labels for one in self.series(label, metric)]
                raise Violation("state-wrong", f"{metric} does not show {NAME} as {label}", labels, found)


def _let_age(stage, timestamp):
    """For longer if a busy cluster has widened the tolerance."""

    def old_enough():
        now = stage.monitoring.now()
        tolerance = seconds_over(max(slowest_reconciles(stage.prometheus, now).values(), default=0))
        if now < epoch_seconds(timestamp) + max(TELLING_SECONDS, tolerance + 2):
            raise NotYet("Prometheus's clock stands still")

    wait_for(old_enough, PODS_READY)


@story(needs=[Need.MONITORING])
def cluster_life(stage):
    """A RayCluster is provisioned slowly, loses its head, is suspended, resumed, deleted and made again."""
    ray, elsewhere, life = stage.new_ray(), stage.new_ray(), Life()
    spec = ray.cluster_spec(workers=1, ready=False)
    spec["headGroupSpec"]["template"] = ray.template()
    cluster = ray.create_cluster(NAME, spec)
    for other in [elsewhere.create_cluster(NAME), ray.create_cluster("neighbour")]:
        other.wait_until_provisioned()
    created = cluster.wait_for_condition("HeadPodReady")["metadata"]["creationTimestamp"]
    life.record(stage, "worker-unready")

    cluster.wait_for_pods(2, ready=False)
    _let_age(stage, created)
    ray.set_ready(cluster.pods("worker")[0], True)
    cluster.wait_until_provisioned()
    life.record(stage, "provisioned")

    cluster.patch({"spec": {"headGroupSpec": {"template": stand_ins.unschedulable(ray.stand_in_image)}}})
    ray.kube.delete("Pod", name_of(cluster.pods("head")[0]), ray.namespace)
    cluster.wait_for_condition("HeadPodReady", "False")
    life.record(stage, "head-lost")

    cluster.patch({"spec": {"suspend": True}})
    cluster.wait_for_condition("RayClusterSuspended")
    life.record(stage, "suspended")

    cluster.patch([{"op": "replace", "path": "/spec", "value": ray.cluster_spec(suspend=False)}])
    cluster.wait_until_provisioned()
    life.record(stage, "resumed")

    with held(cluster):
        ray.kube.delete("RayCluster", NAME, ray.namespace)
        life.record(stage, "terminating")
    cluster.delete()
    cluster.wait_for_pods(0)
    life.record(stage, "deleted", but=())

    ray.create_cluster(NAME, ray.cluster_spec(ready=False))
    cluster.wait_for_condition("RayClusterProvisioned", "False")
    life.record(stage, "recreated")

    ray.set_ready(cluster.wait_for_pods(1, ready=False)[0], True)
    cluster.wait_until_provisioned()
    life.record(stage, "provisioned-again")
    return life


@story(needs=[Need.MONITORING])
def job_life(stage):
    """A RayJob fails, is retried, succeeds and is deleted. Its namesake and a neighbour time out."""
    ray, elsewhere, life = stage.new_ray(), stage.new_ray(), Life()
    job = create_job(ray, NAME, runs=True, backoffLimit=1)
    others = [
        create_job(elsewhere, NAME, activeDeadlineSeconds=TELLING_SECONDS),
        create_job(ray, "neighbour", activeDeadlineSeconds=1),
    ]
    started = job.wait_for_status("Running")["status"]["startTime"]
    life.record(stage, "Running")

    _let_age(stage, started)
    with held(job.cluster()):
        job.end_attempt("FAILED")
        job.wait_for_status("Retrying")
        life.record(stage, "Retrying")
    job.nudge()

    started = job.wait_for_status("Running", failures=1)["status"]["startTime"]
    for other in others:
        other.wait_for_status("Failed")
    _let_age(stage, started)
    job.end_attempt("SUCCEEDED")
    job.wait_for_status("Complete")
    life.record(stage, "Complete")

    cluster = job.cluster()
    job.delete()
    cluster.delete()
    life.record(stage, "deleted", but=())
    return life


@story(needs=[Need.MONITORING])
def suspended_job_life(stage):
    """A RayJob whose cluster never starts is suspended, is resumed later, and times out."""
    ray, life = stage.new_ray(), Life()
    job = create_job(ray, NAME, shutdownAfterJobFinishes=True, ttlSecondsAfterFinished=3600)
    started = job.wait_for_status("Initializing")["status"]["startTime"]
    with held(job.cluster()):
        life.record(stage, "Initializing")
        job.patch({"spec": {"suspend": True}})
        job.wait_for_status("Suspending")
        life.record(stage, "Suspending")
    job.nudge()
    job.wait_for_status("Suspended")
    life.record(stage, "Suspended")

    _let_age(stage, started)
    job.patch({"spec": {"suspend": False, "activeDeadlineSeconds": 1}})
    job.wait_for_status("Failed")
    life.record(stage, "Failed")
    return life


@story(needs=[Need.MONITORING])
def stand_in_service_life(stage):
    """A RayService gets ready, begins an upgrade, loses its endpoint and is deleted."""
    ray, elsewhere, life = stage.new_ray(), stage.new_ray(), Life()
    service = create_service(ray, NAME, runs=True)
    create_service(elsewhere, NAME).wait_for_condition("Ready", "False")
    active = service.wait_for_condition("Ready")["status"]["activeServiceStatus"]["rayClusterName"]
    life.record(stage, "ready")

    begin_endless_upgrade(ray, service)
    service.wait_for_condition("UpgradeInProgress")
    life.record(stage, "upgrading")

    ray.set_ready(ray.cluster(active).pods("head")[0], False)
    service.wait_for_condition("Ready", "False")
    life.record(stage, "upgrading-unready")

    service.delete()
    life.record(stage, "deleted")
    return life
