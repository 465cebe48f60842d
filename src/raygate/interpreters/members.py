"""RayCluster statuses from a seed, each one that KubeRay could have written."""

from random import Random
from typing import Any

from raygate.interpreters.aggregates import Status

_REASONS = {
    "HeadPodReady": ("HeadPodNotFound", "HeadPodRunningAndReady"),
    "RayClusterProvisioned": ("RayClusterPodsProvisioning", "AllPodRunningAndReadyFirstTime"),
    "RayClusterSuspended": ("RayClusterSuspended", "RayClusterSuspended"),
    "RayClusterSuspending": ("RayClusterSuspending", "RayClusterSuspending"),
}
# The state, and the conditions that are true.
_PHASES: list[tuple[str | None, set[str]]] = [
    ("ready", {"HeadPodReady", "RayClusterProvisioned"}),
    (None, {"HeadPodReady"}),
    ("ready", {"RayClusterProvisioned"}),
    ("suspended", {"RayClusterSuspended"}),
    ("ready", {"HeadPodReady", "RayClusterProvisioned", "ReplicaFailure"}),
    (None, set()),
]
SEEDS = range(len(_PHASES))


def seeded_statuses(seed: int) -> list[Status]:
    """Two to five members. Over `SEEDS`, the first is in every phase; the last is always well."""
    random = Random(seed)
    between = random.choices(_PHASES, k=random.randint(0, 3)) if seed else [_PHASES[0]]
    return [_status(random, *phase) for phase in [_PHASES[seed % len(_PHASES)], *between, _PHASES[0]]]


def _status(random: Random, state: str | None, true: set[str]) -> Status:
    def moment() -> str:
        return f"2026-03-01T{random.randrange(24):02}:{random.randrange(60):02}:00Z"

    def condition(name: str, reason: str) -> dict[str, Any]:
        return {
            "type": name,
            "status": str(name in true),
            "reason": reason,
            "message": "",
            "lastTransitionTime": moment(),
        }

    conditions = [condition(name, reasons[name in true]) for name, reasons in _REASONS.items()]
    if "ReplicaFailure" in true:
        conditions.append(condition("ReplicaFailure", "FailedCreateWorkerPod"))
    ready, available, desired, most = sorted(random.sample(range(40), 4))
    running = state != "suspended"
    status = {
        "state": state,
        "stateTransitionTimes": state and {state: moment()},
        "reason": "ReplicaFailure" in true and "exceeded quota",
        "conditions": conditions,
        "observedGeneration": 1,
        "readyWorkerReplicas": running and ready,
        "availableWorkerReplicas": running and available,
        "desiredWorkerReplicas": desired,
        "minWorkerReplicas": random.randint(0, desired),
        "maxWorkerReplicas": most,
        "desiredCPU": f"{random.randint(1, 999)}{random.choice(['', 'm'])}",
        "desiredMemory": f"{random.randint(1, 999)}{random.choice(['Ki', 'M', 'Mi', 'G', 'Gi', 'Ti'])}",
        "desiredGPU": str(random.randint(0, 64)),
        "desiredTPU": str(random.randint(0, 64)),
        "head": {"podName": f"seeded-head-{random.randrange(10**5)}", "serviceName": "seeded-head-svc"},
        "endpoints": {"dashboard": str(random.randint(30000, 32767))},
        "lastUpdateTime": moment(),
    }
    return {name: value for name, value in status.items() if value}
