"""A Deployment or StatefulSet of the stack: waiting for it, watching it, restarting it."""

from collections.abc import Callable
from functools import cached_property

from raygate.kube import pods as pod_status
from raygate.kube.objects import Object, is_terminating, is_true, name_of
from raygate.kube.selectors import as_text
from raygate.stack.site import Site
from raygate.verdicts.deadlines import COMPONENT_READY, PODS_GONE
from raygate.verdicts.errors import Broken, Violation
from raygate.verdicts.waiting import NotYet, wait_for


class Workload:
    """If it is `under_test`, its crash is the subject's fault. Otherwise it is ours."""

    def __init__(
        self,
        site: Site,
        namespace: str,
        name: str,
        *,
        kind: str = "Deployment",
        under_test: bool = False,
        selector: str | None = None,
    ) -> None:
        self.site = site
        self.namespace = namespace
        self.name = name
        self.kind = kind
        self._under_test = under_test
        self._given_selector = selector

    def get(self) -> Object:
        return self.site.kube.get(self.kind, self.name, self.namespace)

    def pods(self) -> list[Object]:
        """Including those that are on their way out."""
        return self.site.kube.list("Pod", self.namespace, self._selector)

    @cached_property
    def container(self) -> str:
        """The first container's name."""
        return str(self.get()["spec"]["template"]["spec"]["containers"][0]["name"])

    @cached_property
    def _selector(self) -> str:
        return self._given_selector or as_text(self.get()["spec"]["selector"])

    def watch(self) -> None:
        """From now on, its death ends every wait of this process, and spoils the running test."""
        self.site.workloads[f"{self.namespace}/{self.name}"] = self

    def check_alive(self) -> None:
        for pod in (pod for pod in self.pods() if not is_terminating(pod)):
            if reason := pod_status.missing_image(pod):
                raise Broken(reason)
            if death := pod_status.crash(self.site.kube, pod):
                summary, _, log = death.partition("\n")
                raise Violation("crashed", summary, detail=log) if self._under_test else Broken(death)

    def replace_crashed_pods(self) -> None:
        """So that a death during one run does not spoil the next one in a kept environment."""
        for pod in self.pods():
            if pod_status.crash(self.site.kube, pod):
                self.site.kube.delete("Pod", name_of(pod), self.namespace)

    def wait_until_ready(self, answers: Callable[[Object], object] = lambda _: None) -> None:
        """Until only the current pods are left, all ready. `answers(pod)` raises `Broken` until it serves."""

        def ready() -> None:
            wanted, pods = self.get(), self.pods()
            status, replicas = wanted.get("status", {}), wanted["spec"]["replicas"]
            rolled_out = status.get("observedGeneration") == wanted["metadata"]["generation"]
            if not rolled_out or {status.get("updatedReplicas", 0), len(pods)} != {replicas}:
                refusals = [
                    one["message"] for one in status.get("conditions", []) if one["type"] == "ReplicaFailure"
                ]
                raise self._pending(
                    "; ".join([f"{self.name} has {len(pods)} pods for {replicas} replicas", *refusals])
                )
            for pod in pods:
                if is_terminating(pod) or pod["status"]["phase"] != "Running":
                    raise self._pending(pod_status.state_of(pod))
                try:
                    if not is_true(pod, "Ready"):
                        raise Broken(pod_status.state_of(pod))
                    answers(pod)
                except Broken as silence:
                    unready = Violation("never-ready", f"{self.name} runs but is not ready", found=silence)
                    raise (unready if self._under_test else NotYet(silence)) from silence

        def give_up() -> None:
            self.site.cluster.check_alive()
            self.check_alive()

        wait_for(ready, COMPONENT_READY, give_up)

    def _pending(self, state: str) -> Exception:
        """We wrote the manifest, so a pod that never starts says nothing about the subject."""
        return NotYet(state)

    def remove(self) -> None:
        """Returns once its pods are gone. It need not exist."""
        if not self.site.kube.find(self.kind, self.name, self.namespace) and not self._given_selector:
            return
        selector = self._selector
        self.site.kube.delete(self.kind, self.name, self.namespace)

        def gone() -> None:
            kube = self.site.kube
            if pods := kube.list("Pod", self.namespace, selector):
                # One that hangs would take its whole grace period. Deleted any sooner, it would be replaced.
                if all(pod["metadata"].get("deletionGracePeriodSeconds", 0) > 1 for pod in pods):
                    hurried = {"labelSelector": selector, "gracePeriodSeconds": 1}
                    kube.connection.request("DELETE", kube.path("Pod", None, self.namespace), hurried)
                raise NotYet(f"{self.name} still has pods")

        wait_for(gone, PODS_GONE)

    def delete_pods(self) -> None:
        self.site.kube.delete("Pod", None, self.namespace, self._selector)

    def scale(self, replicas: int) -> None:
        self.site.kube.patch(self.kind, self.name, self.namespace, {"spec": {"replicas": replicas}})

    def logs(self, lines: int = 300) -> dict[str, str]:
        """By file name, as evidence."""
        return {
            f"{name_of(pod)}-{container['name']}.log": pod_status.logs_or_reason(
                self.site.kube, pod, container["name"], tailLines=lines
            )
            for pod in self.pods()
            for container in pod["spec"]["containers"]
        }
