"""The life of one propagated RayCluster, played once for each interpreter, and what was seen on the way."""

from contextlib import suppress
from dataclasses import dataclass, field

import yaml

from raygate.interpreters.aggregates import readiness, sums
from raygate.interpreters.comparison import require_match
from raygate.interpreters.specs import worker_pods
from raygate.kube.objects import is_true
from raygate.verdicts import journal
from raygate.verdicts.deadlines import PROPAGATED, Deadline
from raygate.verdicts.errors import Violation, require_equal
from raygate.verdicts.waiting import wait_for

NAME = "federated"
SETTINGS = "federated-settings"
REPORTED = Deadline("Karmada to report what the members show", 30)
_SCRIPT_FAILURES = ("GetReplicasFailed", "GetComponentsFailed")


@dataclass(frozen=True)
class Moment:
    """Karmada's objects and the members', side by side. What is not there is empty."""

    template: dict
    binding: dict
    copies: dict[str, dict]
    pods: dict[str, list[dict]]
    settings: dict[str, bool]
    warnings: list[dict]

    def require_copies(self, workers):
        for member, copy in self.copies.items():
            if not copy:
                raise Violation(
                    "not-propagated", f"{member} gets no copy of the RayCluster", detail=self._said()
                )
            require_equal(
                worker_pods(copy), [workers], "workers-wrong", f"the copy on {member} has other workers"
            )

    def require_running(self, workers, unready_head_on=None):
        self.require_copies(workers)
        for member, copy in self.copies.items():
            head_ready = member != unready_head_on
            status = copy.get("status", {})
            found = {
                "ready pods": sum(is_true(pod, "Ready") for pod in self.pods[member]),
                "ready workers": status.get("readyWorkerReplicas", 0),
                "provisioned": is_true(copy, "RayClusterProvisioned"),
                "head ready": is_true(copy, "HeadPodReady"),
            }
            expected = dict(zip(found, [workers + head_ready, workers, True, head_ready], strict=True))
            require_equal(found, expected, "not-running", f"the copy on {member} does not run as it should")

    def require_gone(self):
        left = [member for member in self.copies if self.copies[member] or self.pods[member]]
        require_equal(left, [], "not-deleted", "a deleted RayCluster, or its pods, stay on members")

    def require_health(self):
        items = self.binding.get("status", {}).get("aggregatedStatus", [])
        found = {item["clusterName"]: item.get("health") for item in items}
        expected = {
            m: "Healthy" if is_true(copy, "HeadPodReady") else "Unhealthy" for m, copy in self.copies.items()
        }
        if found != expected:
            summary = "the binding's health does not follow the members' heads"
            raise Violation("health-wrong", summary, expected, found, self._said("InterpretHealthFailed"))

    def require_template(self, expectation):
        """`expectation` gives the status that the template must have, from those of the members."""
        expected = expectation([copy["status"] for copy in self.copies.values()])
        try:
            require_match(self.template.get("status", {}), expected, "status-wrong", "the template's status")
        except Violation as wrong:
            if refusal := self.refusal():
                summary = f"the template's status is frozen: {refusal.splitlines()[0]}"
                raise Violation(
                    "status-frozen", summary, detail=f"{wrong.summary}\n{wrong.detail}"
                ) from wrong
            raise

    def refusal(self):
        """Why an aggregate was not written. Losing a race with another write is harmless."""
        said = (one["message"] for one in self.warnings if one["reason"] == "AggregateStatusFailed")
        return next((message for message in said if "has been modified" not in message), None)

    def _said(self, *reasons):
        chosen = (one for one in self.warnings if not reasons or one["reason"] in reasons)
        return "\n".join(f"{one['reason']}: {one['message']}" for one in chosen)


@dataclass
class Life:
    moments: dict[str, Moment] = field(default_factory=dict)
    stopped_by: Violation | None = None

    def __getitem__(self, name):
        """A moment that was never reached raises what stood in the way."""
        if name not in self.moments:
            raise self.stopped_by
        return self.moments[name]


def play(federation, *, whole):
    """Unless `whole`, it ends once the cluster is provisioned."""
    life = Life()
    try:
        for name, moment in _moments(federation):
            life.moments[name] = moment
            journal.note(f"the members reached the moment {name}")
            journal.attach(
                f"{name}.yaml", yaml.dump_all([moment.template, moment.binding], Dumper=yaml.CSafeDumper)
            )
            if not whole:
                break
    except Violation as violation:
        life.stopped_by = violation
    return life


def _moments(federation):
    karmada = federation.karmada
    metadata = {"name": SETTINGS, "namespace": karmada.namespace}
    karmada.kube.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
    template = karmada.create_cluster(NAME, _spec(karmada))
    yield "provisioned", _once_running(federation, workers=1)

    member, ray = list(federation.members.items())[-1]
    (head,) = ray.cluster(NAME).pods("head")
    ray.set_ready(head, False)
    yield "head-lost", _once_running(federation, workers=1, unready_head_on=member)

    ray.kube.delete("Pod", head["metadata"]["name"], ray.namespace)
    yield "head-back", _once_running(federation, workers=1)

    template.patch([{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": 2}])
    yield "scaled", _once_running(federation, workers=2)

    template.delete()
    yield "deleted", _once(federation, Moment.require_gone, PROPAGATED)


def _spec(ray):
    spec = ray.cluster_spec(workers=1)
    groups = (spec["headGroupSpec"], *spec["workerGroupSpecs"])
    head, worker = (group["template"]["spec"]["containers"][0] for group in groups)
    # Optional, so that the cluster also runs under an interpreter that knows no dependencies.
    head["envFrom"] = [{"configMapRef": {"name": SETTINGS, "optional": True}}]
    # As much as KubeRay's init container, which has a case of its own.
    worker["resources"] = {"requests": {"cpu": "200m", "memory": "256Mi"}}
    return spec


def _once_running(federation, **state):
    """Waits for the members, then gives Karmada its time. The tests judge what it has reported by then."""

    def when_hopeless():
        moment = _look(federation)
        for warning in moment.warnings:
            if warning["reason"] in _SCRIPT_FAILURES:
                raise Violation("script-failed", warning["message"].splitlines()[0])
        # Until the template is changed, no later copy can be on its way.
        if moment.template["metadata"]["generation"] == 1 and all(moment.copies.values()):
            moment.require_copies(state["workers"])

    def reported(moment):
        moment.require_running(**state)
        if not any(one["reason"] == "InterpretHealthFailed" for one in moment.warnings):
            moment.require_health()
        if not moment.refusal():
            moment.require_template(lambda statuses: sums(statuses) | readiness(statuses))

    _once(federation, lambda moment: moment.require_running(**state), PROPAGATED, when_hopeless)
    with suppress(Violation):
        return _once(federation, reported, REPORTED)
    return _look(federation)


def _once(federation, check, deadline, give_up=None):
    def checked():
        moment = _look(federation)
        check(moment)
        return moment

    return wait_for(checked, deadline, give_up)


def _look(federation):
    def of_members(read):
        return {name: read(ray) for name, ray in federation.members.items()}

    def cluster(ray):
        return ray.kube.find("RayCluster", NAME, ray.namespace) or {}

    return Moment(
        warnings=federation.warnings(),
        template=cluster(federation.karmada),
        binding=federation.binding(NAME),
        copies=of_members(cluster),
        pods=of_members(lambda ray: ray.cluster(NAME).pods()),
        settings=of_members(lambda ray: bool(ray.kube.find("ConfigMap", SETTINGS, ray.namespace))),
    )
