"""RayJobs on stand-ins, and how to lead one into each deployment status."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from raygate.kube.objects import Object, name_of
from raygate.ray import builders, stand_ins
from raygate.ray.resources import RayCluster, RayObject, RayResources
from raygate.ray.series import deployment_status
from raygate.verdicts.deadlines import PODS_READY, RECONCILED
from raygate.verdicts.errors import Broken, Violation
from raygate.verdicts.journal import note
from raygate.verdicts.waiting import wait_for


class RayJob(RayObject):
    def wait_for_status(self, wanted: str, *, failures: int | None = None) -> Object:
        """Returns the job as it was in that deployment status, after that many failed attempts if given."""
        __tracebackhide__ = True

        def reached() -> Object:
            job = self.get()
            status = job.get("status", {})
            if deployment_status(job) != wanted or failures not in (None, status.get("failed", 0)):
                found = {key: status.get(key) for key in ("jobDeploymentStatus", "failed", "message")}
                raise Violation("status-not-reached", f"{self} does not become {wanted}", wanted, found)
            return job

        job = wait_for(reached, PODS_READY, self.give_up_on_hopeless_pods)
        note(f"{self} is {wanted}")
        return job

    def cluster(self) -> RayCluster:
        """That of the present attempt, once it exists."""
        __tracebackhide__ = True

        def made() -> RayCluster:
            name = self.status().get("rayClusterName")
            if not name or not self.kube.find("RayCluster", name, self.namespace):
                raise Violation("cluster-missing", f"{self} gets no RayCluster")
            return RayCluster(self.kube, "RayCluster", self.namespace, name)

        return wait_for(made, RECONCILED)

    def end_attempt(self, outcome: str) -> None:
        """Has an answering stand-in report the running job as "SUCCEEDED" or "FAILED"."""
        head = name_of(self.cluster().pods("head")[0])
        command = ["bash", "-c", 'echo "$0" >"/tmp/job-$1"', outcome, self.status()["jobId"]]
        status, output = self.kube.execute(head, self.namespace, command, "ray")
        if status:
            raise Broken(f"the stand-in {head} could not end its job: {output}")
        note(f"Ray reports {self} as {outcome}")
        self.nudge()

    def nudge(self) -> None:
        """Has the operator look now, and not at its next poll."""
        self.patch({"metadata": {"annotations": {"raygate.io/nudged": str(time.time())}}})


def create_job(ray: RayResources, name: str, *, runs: bool = False, **fields: Any) -> RayJob:
    """Unless it `runs`, its head is never scheduled and it stays Initializing. `fields` go into its spec."""
    head = (stand_ins.answering if runs else stand_ins.unschedulable)(ray.stand_in_image)
    spec = {"submissionMode": "HTTPMode", "entrypoint": "true", "rayClusterSpec": builders.cluster_spec(head)}
    ray.create("RayJob", name, {key: value for key, value in (spec | fields).items() if value is not None})
    return RayJob(ray.kube, "RayJob", ray.namespace, name)


def create_suspended_job(ray: RayResources, name: str, **fields: Any) -> RayJob:
    return create_job(ray, name, suspend=True, shutdownAfterJobFinishes=True, **fields)


@contextmanager
def held(one: RayObject) -> Iterator[None]:
    """Keeps an object from going. Holding a job's cluster keeps the job Suspending or Retrying."""
    finalizer = "raygate.io/held"

    def set_finalizers(*added: str) -> None:
        others = [name for name in one.get()["metadata"].get("finalizers", []) if name != finalizer]
        one.patch({"metadata": {"finalizers": [*others, *added]}})

    set_finalizers(finalizer)
    try:
        yield
    finally:
        set_finalizers()
