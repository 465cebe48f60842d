"""The Deployment of an operator that this run installed, whose RBAC and chart are under test too."""

import re
import time

from raygate.kube import pods as pod_status
from raygate.kube.objects import Object, condition, is_terminating
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.verdicts.errors import Violation

_DENIED = re.compile(
    r'User \S+system:serviceaccount:\S+ (cannot \w+ resource \S+ in API group \\*"[^"\\]*\\*")'
)
_LOG_READ_PERIOD = 5.0
_NEVER_STARTS = ("CreateContainerConfigError", "CreateContainerError")


class OperatorWorkload(Workload):
    def __init__(self, site: Site, namespace: str, name: str, *, charted: bool) -> None:
        # A chart and our manifests select their pods differently, and one may replace the other.
        super().__init__(site, namespace, name, under_test=True, selector="pod-template-hash")
        self._charted = charted
        self._log_read_at = -_LOG_READ_PERIOD

    def check_alive(self) -> None:
        super().check_alive()
        candidate = self._charted or not self.site.operator_source.subject.pinned
        if candidate and time.monotonic() - self._log_read_at >= _LOG_READ_PERIOD:
            pods = [pod for pod in self.pods() if not is_terminating(pod)]
            if self._charted:
                self._require_startable(pods)
            for pod in pods:
                self._require_no_denial(pod)
            self._log_read_at = time.monotonic()

    def _pending(self, state: str) -> Exception:
        if self._charted:
            return Violation("never-ready", "the chart's operator does not start", found=state)
        return super()._pending(state)

    def _require_startable(self, pods: list[Object]) -> None:
        # It is absent for a moment while the operator is reconfigured.
        deployment = self.site.kube.find(self.kind, self.name, self.namespace) or {}
        if refusal := condition(deployment, "ReplicaFailure"):
            raise self._pending(refusal["message"])
        for status in (status for pod in pods for status in pod_status.container_statuses(pod)):
            waiting = status["state"].get("waiting", {})
            if waiting.get("reason") in _NEVER_STARTS:
                raise self._pending(waiting.get("message", waiting["reason"]))

    def _require_no_denial(self, pod: Object) -> None:
        """An operator that lacks a right only logs it, and tests would wait minutes for it to act."""
        container = pod["spec"]["containers"][0]["name"]
        log = pod_status.logs_or_reason(self.site.kube, pod, container, tailLines=200)
        if denied := sorted({match.replace("\\", "") for match in _DENIED.findall(log)}):
            whose = "chart's" if self._charted else "operator's own"
            summary = f"the {whose} RBAC is not enough: the operator {denied[0]}"
            raise Violation("forbidden", summary, detail="\n".join(denied[1:]))
