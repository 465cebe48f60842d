"""The cluster's spec within any Ray object, and what it would run."""

from copy import deepcopy
from typing import Any

from raygate.interpreters.aggregates import INT32_MAX
from raygate.interpreters.comparison import EXCLUDED

_CLUSTER_SPEC = {"RayJob": "rayClusterSpec", "RayService": "rayClusterConfig"}


def _cluster_spec(resource: dict[str, Any]) -> dict[str, Any]:
    key = _CLUSTER_SPEC.get(resource["kind"])
    spec: dict[str, Any] = resource["spec"][key] if key else resource["spec"]
    return spec


def worker_groups(resource: dict[str, Any]) -> list[dict[str, Any]]:
    return list(_cluster_spec(resource).get("workerGroupSpecs") or [])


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


def unscheduled(resource: dict[str, Any]) -> dict[str, Any]:
    """A copy whose pods are created, and then left alone: they pull nothing and need no room."""
    copy = deepcopy(resource)
    for group in [_cluster_spec(copy)["headGroupSpec"], *worker_groups(copy)]:
        group["template"]["spec"]["schedulerName"] = "nobody"
        group.setdefault("rayStartParams", {})
    return copy
