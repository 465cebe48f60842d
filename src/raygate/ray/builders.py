"""Minimal valid Ray objects, as plain JSON, for a test to alter only where it matters."""

from collections.abc import Mapping
from typing import Any

from raygate.kube.objects import Object

_STAND_IN_PORT = 52365


def stand_in_template(image: str, *, ready: bool = True) -> Object:
    """A pod that only exists. Unless `ready`, it stays unready until `RayResources.set_ready`."""
    probe = {"tcpSocket": {"port": _STAND_IN_PORT}, "timeoutSeconds": 10}
    container = {
        "name": "ray",
        "image": image,
        "env": [{"name": "STAND_IN_READY", "value": str(ready).lower()}],
        # Both are given, or KubeRay adds its own, which take ten seconds to start and need real Ray.
        "readinessProbe": probe | {"periodSeconds": 1, "failureThreshold": 1},
        "livenessProbe": probe | {"initialDelaySeconds": 86400},
    }
    return {"spec": {"containers": [container], "terminationGracePeriodSeconds": 0}}


def worker_group(template: Object, replicas: int, name: str = "workers", **fields: Any) -> Object:
    limits = {"replicas": replicas, "minReplicas": 0, "maxReplicas": 10}
    return {"groupName": name, **limits, "rayStartParams": {}, "template": template, **fields}


def cluster_spec(head: Object, *worker_groups: Object, **fields: Any) -> Object:
    groups = {"workerGroupSpecs": list(worker_groups)} if worker_groups else {}
    return {"headGroupSpec": {"rayStartParams": {}, "template": head}, **groups, **fields}


def ray_object(kind: str, name: str, spec: Object, annotations: Mapping[str, str] | None = None) -> Object:
    metadata = {"name": name, "annotations": dict(annotations or {})}
    return {"apiVersion": "ray.io/v1", "kind": kind, "metadata": metadata, "spec": spec}
