"""The pods of a Ray object, and whether InterpretComponent and InterpretReplica describe them."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, PlainValidator
from pydantic.alias_generators import to_camel

from raygate.interpreters.comparison import spelt
from raygate.interpreters.karmadactl import Answer
from raygate.kube.quantities import quantity
from raygate.verdicts.errors import Violation

HEAD_GROUP = "headgroup"
"""KubeRay's value of the label `ray.io/group` on a head."""
_NAME_BYTES = 32
# The API server gives these to every pod, whatever its template says.
_AUTOMATIC_TOLERATIONS = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")

Requests = dict[str, Fraction]


class PodGroup(BaseModel):
    """Pods that are alike to a scheduler."""

    model_config = ConfigDict(extra="forbid", frozen=True, alias_generator=to_camel)

    count: int
    requests: dict[str, Annotated[Fraction, PlainValidator(quantity)]] = {}
    node_claim: dict[str, Any] = {}

    @classmethod
    def claimed(cls, count: int, requirements: dict[str, Any] | None) -> Self:
        """From what a script returned."""
        given = requirements or {}
        requests, claim = given.get("resourceRequest") or {}, given.get("nodeClaim") or {}
        return cls.model_validate({"count": count, "requests": requests, "nodeClaim": claim})

    @property
    def size(self) -> str:
        amounts = [f"{name}={spelt(amount)}" for name, amount in sorted(self.requests.items()) if amount]
        return " ".join(amounts) or "no requests"

    @property
    def needs(self) -> str:
        return f"{self.size} {json.dumps(self.node_claim, sort_keys=True)}" if self.node_claim else self.size


Pods = Mapping[str, PodGroup]
"""By the name of the group."""


def grouped(pods: Iterable[dict[str, Any]]) -> Pods:
    """Real pods, as the API server returns them."""
    groups: dict[str, PodGroup] = {}
    for pod in pods:
        name, spec = pod["metadata"]["labels"]["ray.io/group"], pod["spec"]
        count = groups[name].count + 1 if name in groups else 1
        groups[name] = PodGroup.claimed(
            count, {"resourceRequest": _requests(spec), "nodeClaim": _claim(spec)}
        )
    return groups


def _requests(spec: dict[str, Any]) -> dict[str, str]:
    """Kubernetes' rule: init containers take turns, and a sidecar stays beside all that start after it."""

    def of(container: dict[str, Any]) -> Counter[str]:
        given = container.get("resources", {}).get("requests", {})
        return Counter({name: int(quantity(amount) * 1000) for name, amount in given.items()})

    running, peak = Counter[str](), Counter[str]()
    for container in spec.get("initContainers", []):
        peak |= running + of(container)
        if container.get("restartPolicy") == "Always":
            running += of(container)
    peak |= sum(map(of, spec["containers"]), running)
    return {name: f"{thousandths}m" for name, thousandths in peak.items()}


def _claim(spec: dict[str, Any]) -> dict[str, Any]:
    affinity = spec.get("affinity", {}).get("nodeAffinity", {})
    claim = {
        "nodeSelector": spec.get("nodeSelector"),
        "tolerations": [t for t in spec.get("tolerations", []) if t.get("key") not in _AUTOMATIC_TOLERATIONS],
        "hardNodeAffinity": affinity.get("requiredDuringSchedulingIgnoredDuringExecution"),
    }
    return {key: value for key, value in claim.items() if value}


def require_components(answer: Answer, pods: Pods) -> None:
    """Names are the script's to choose, and so is whether it lists a group that has no pods."""
    __tracebackhide__ = True
    components = answer["components"] or []
    _require_usable_names([component.get("name", "") for component in components])
    claimed = {
        one["name"]: PodGroup.claimed(one.get("replicas", 0), one.get("replicaRequirements"))
        for one in components
    }
    aspects: dict[str, Callable[[PodGroup], str]] = {
        "count-wrong": lambda _: "pods",
        "request-wrong": lambda group: f"pods with {group.size}",
        "node-claim-wrong": lambda group: f"pods with {group.needs}",
    }
    for code, describe in aspects.items():
        said, real = _tally(claimed, describe), _tally(pods, describe)
        for which in [*real, *said]:
            if said[which] != real[which]:
                summary = (
                    f"InterpretComponent counts {said[which]} {which}, and KubeRay creates {real[which]}"
                )
                raise Violation(code, summary, _listed(pods), _listed(claimed))
    for name in sorted(claimed.keys() & pods.keys()):
        # The head's component may have taken the name of a worker group.
        if claimed[name] not in (pods[name], pods.get(HEAD_GROUP)):
            summary = f"the component {name} describes another group's pods"
            raise Violation("component-misnamed", summary, _listed(pods), _listed(claimed))


def _require_usable_names(names: list[str]) -> None:
    __tracebackhide__ = True
    for name in names:
        if not name:
            raise Violation("name-missing", "a component has no name", found=names)
        if names.count(name) > 1:
            summary = f"two components are named {name}, so Karmada's webhook refuses the binding"
            raise Violation("name-duplicated", summary, "unique names", names)
        if len(name.encode()) > _NAME_BYTES:
            summary = f"the component name {name} is too long, so the API server refuses the binding"
            raise Violation("name-too-long", summary, f"at most {_NAME_BYTES} bytes", len(name.encode()))


def _tally(pods: Pods, describe: Callable[[PodGroup], str]) -> Counter[str]:
    tally = Counter[str]()
    for group in pods.values():
        tally[describe(group)] += group.count
    return tally


def _listed(pods: Pods) -> str:
    return "; ".join(f"{group.count} of {name} ({group.needs})" for name, group in pods.items()) or "no pods"


def require_replicas(answer: Answer, pods: Pods) -> None:
    """One replica stands for unlike pods, so it may have the head's requests or the largest."""
    __tracebackhide__ = True
    claimed = PodGroup.claimed(answer["replica"], answer["requires"])
    total = sum(group.count for group in pods.values())
    if claimed.count != total:
        summary = f"InterpretReplica counts {claimed.count} pods, and KubeRay creates {total}"
        raise Violation("count-wrong", summary, _listed(pods), claimed.count)
    if not total:
        if answer["requires"] is not None:
            summary = "InterpretReplica gives 0 replicas with requirements, so the object reaches no member"
            raise Violation("never-propagated", summary, "nil requirements", claimed.needs)
        return

    running = [group for group in pods.values() if group.count]
    rules = [pods[HEAD_GROUP].requests, _largest(running), _largest(pods.values())]
    if not _follows(claimed.requests, rules):
        summary = f"InterpretReplica asks for {claimed.size}, which is neither the head's nor the largest"
        raise Violation("request-wrong", summary, _listed(pods), claimed.size)
    # Where the groups differ, no single claim is right.
    shared = running[0].node_claim
    if all(group.node_claim == shared for group in pods.values()) and claimed.node_claim != shared:
        summary = "InterpretReplica's node claim is not the one that every pod has"
        raise Violation("node-claim-wrong", summary, shared or "none", claimed.node_claim or "none")


def _largest(groups: Iterable[PodGroup]) -> Requests:
    largest: Requests = {}
    for group in groups:
        largest |= {name: max(amount, largest.get(name, amount)) for name, amount in group.requests.items()}
    return largest


def _follows(requests: Requests, rules: list[Requests]) -> bool:
    """CPU and memory follow one rule. A device that only some pods need may follow another."""

    def agree(rule: Requests, *names: str) -> bool:
        return all(requests.get(name, 0) == rule.get(name, 0) for name in names)

    return any(agree(rule, "cpu", "memory") for rule in rules) and all(
        any(agree(rule, name) for rule in rules) for name in set(requests).union(*rules)
    )
