"""Ray objects in one namespace: creating them, changing them, and waiting on what the operator does."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from raygate.kube import pods as pod_status
from raygate.kube.client import Kube
from raygate.kube.connection import Refused
from raygate.kube.objects import Object, condition, is_terminating, is_true, name_of
from raygate.ray import builders
from raygate.verdicts.deadlines import COMPONENT_READY, PODS_GONE, PODS_READY, Deadline
from raygate.verdicts.errors import Broken, Violation
from raygate.verdicts.journal import note
from raygate.verdicts.waiting import NotYet, wait_for

KINDS = ("RayService", "RayJob", "RayCluster")


@dataclass(frozen=True)
class RayObject:
    """A handle: it keeps nothing but the name, so every read is fresh."""

    kube: Kube
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"

    def get(self) -> Object:
        return self.kube.get(self.kind, self.name, self.namespace)

    def status(self) -> Object:
        status: Object = self.get().get("status", {})
        return status

    def patch(self, change: Any) -> Object:
        """A mapping is a merge patch, and a list is a JSON patch."""
        return self.kube.patch(self.kind, self.name, self.namespace, change)

    def delete(self) -> None:
        """Returns once the object is gone, which takes the operator if it has a finalizer."""
        __tracebackhide__ = True
        self.kube.delete(self.kind, self.name, self.namespace)

        def gone() -> None:
            if left := self.kube.find(self.kind, self.name, self.namespace):
                raise Violation(
                    "not-deleted", f"{self} does not go", found=left["metadata"].get("finalizers")
                )

        wait_for(gone, PODS_GONE)
        note(f"{self} deleted")

    def wait_for_condition(self, type: str, status: str = "True", deadline: Deadline = PODS_READY) -> Object:
        """Returns the object as it was when it had that condition."""
        __tracebackhide__ = True

        def holds() -> Object:
            current = self.get()
            found = condition(current, type)
            if found.get("status") != status:
                summary = f"{self} does not get the condition {type}={status}"
                raise Violation(
                    "condition-not-reached", summary, f"{type}={status}", found or "no such condition"
                )
            return current

        reached = wait_for(holds, deadline, self.give_up_on_hopeless_pods)
        note(f"{self} has {type}={status}")
        return reached

    def give_up_on_hopeless_pods(self) -> None:
        for pod in self.kube.list("Pod", self.namespace, "ray.io/is-ray-node=yes"):
            if reason := pod_status.missing_image(pod):
                raise Broken(reason)
            if death := pod_status.crash(self.kube, pod, allowed_restarts=1):
                summary, _, log = death.partition("\n")
                raise Violation("crash-loop", summary, detail=log)


class RayCluster(RayObject):
    def pods(self, node_type: str | None = None) -> list[Object]:
        """Those that are not on their way out. `node_type` is "head" or "worker"."""
        labels = f"ray.io/cluster={self.name}" + (f",ray.io/node-type={node_type}" if node_type else "")
        return [pod for pod in self.kube.list("Pod", self.namespace, labels) if not is_terminating(pod)]

    def wait_until_provisioned(self, deadline: Deadline = PODS_READY) -> Object:
        __tracebackhide__ = True
        return self.wait_for_condition("RayClusterProvisioned", deadline=deadline)

    def wait_for_pods(
        self, count: int, *, ready: bool = True, deadline: Deadline = PODS_READY
    ) -> list[Object]:
        """Until exactly that many are running, and also ready unless that is waived."""
        __tracebackhide__ = True

        def running() -> list[Object]:
            pods = self.pods()
            up = [
                pod
                for pod in pods
                if pod["status"]["phase"] == "Running" and (is_true(pod, "Ready") or not ready)
            ]
            if not len(up) == len(pods) == count:
                states = [pod_status.state_of(pod) for pod in pods]
                raise Violation("pods-wrong", f"{self} does not get its {count} pods", count, states)
            return pods

        return wait_for(running, deadline, self.give_up_on_hopeless_pods)


@dataclass(frozen=True)
class RayResources:
    """What a test's `ray` fixture is. Pods are stand-ins unless a test brings its own template."""

    kube: Kube
    namespace: str
    stand_in_image: str

    def template(self, *, ready: bool = True) -> Object:
        return builders.stand_in_template(self.stand_in_image, ready=ready)

    def cluster_spec(self, *, workers: int = 0, ready: bool = True, **fields: Any) -> Object:
        groups = [builders.worker_group(self.template(ready=ready), workers)] if workers else []
        return builders.cluster_spec(self.template(ready=ready), *groups, **fields)

    def create_cluster(
        self, name: str, spec: Object | None = None, annotations: Mapping[str, str] | None = None
    ) -> RayCluster:
        """Without a spec, it is one stand-in head."""
        self.create("RayCluster", name, spec or self.cluster_spec(), annotations)
        return self.cluster(name)

    def cluster(self, name: str) -> RayCluster:
        return RayCluster(self.kube, "RayCluster", self.namespace, name)

    def create(
        self, kind: str, name: str, spec: Object, annotations: Mapping[str, str] | None = None
    ) -> RayObject:
        __tracebackhide__ = True
        new = builders.ray_object(kind, name, spec, annotations)
        new["metadata"]["namespace"] = self.namespace
        handle = RayObject(self.kube, kind, self.namespace, name)
        try:
            self.kube.create(new)
        except Refused as refusal:
            # The schema comes with the operator, so it is part of the subject.
            if refusal.status in (400, 422):
                raise Violation("refused", f"the CRD refuses {handle}", found=refusal.reason) from refusal
            raise
        note(f"{handle} created")
        return handle

    def limit_pods(self, count: int) -> None:
        """Returns once a quota refuses any more in the namespace."""
        metadata, spec = {"name": "pods", "namespace": self.namespace}, {"hard": {"pods": str(count)}}
        self.kube.create({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": spec})

        def enforced() -> None:
            if not self.kube.get("ResourceQuota", "pods", self.namespace).get("status", {}).get("used"):
                raise NotYet("the ResourceQuota has not been counted")

        wait_for(enforced, COMPONENT_READY)

    def set_ready(self, pod: Object, ready: bool) -> None:
        """Has a running stand-in pass or fail its readiness probe from now on."""
        state = "ready" if ready else "unready"
        status, output = self.kube.execute(name_of(pod), self.namespace, ["ray", state], "ray")
        if status:
            raise Broken(f"the stand-in {name_of(pod)} could not be made {state}: {output}")
        note(f"pod {name_of(pod)} made {state}")
