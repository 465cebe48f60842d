"""What a revised object would run."""

from copy import deepcopy
from typing import Any

from raygate.interpreters.aggregates import INT32_MAX
from raygate.interpreters.comparison import EXCLUDED

_CLUSTER_SPEC = {"RayJob": "rayClusterSpec", "RayService": "rayClusterConfig"}


def worker_groups(resource: dict[str, Any]) -> list[dict[str, Any]]:
    spec = resource.get("spec") or {}
    if resource["kind"] in _CLUSTER_SPEC:
        spec = spec.get(_CLUSTER_SPEC[resource["kind"]]) or {}
    return list(spec.get("workerGroupSpecs") or [])


def worker_pods(resource: dict[str, Any]) -> list[int]:
    """The pods that KubeRay runs for each group."""
    return [0 if group.get("suspend") else _pods(group) for group in worker_groups(resource)]


def _pods(group: dict[str, Any]) -> int:
    replicas = max(group.get("replicas", 0), group.get("minReplicas", 0))
    return int(min(replicas, group.get("maxReplicas", INT32_MAX)) * group.get("numOfHosts", 1))


def with_any_counts(resource: dict[str, Any]) -> dict[str, Any]:
    """An expectation of the same object, but for what ReviseReplica may change."""
    expected = deepcopy(resource)
    for group in worker_groups(expected):
        group |= dict.fromkeys(("replicas", "minReplicas", "maxReplicas"), EXCLUDED)
    return expected
