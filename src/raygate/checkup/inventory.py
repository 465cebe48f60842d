"""The objects of a live cluster that concern Ray, read at one time."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from raygate.kube.client import Kube
from raygate.kube.objects import Object, epoch_seconds, is_terminating, is_true, name_of, namespace_of
from raygate.kube.selectors import as_text
from raygate.ray.resources import KINDS
from raygate.ray.series import series_of
from raygate.ray.serve_service import CLUSTER_LABEL, asks_for_service, service_name
from raygate.stack.installed_operator import operators

Key = tuple[str, str]
"""A Ray object's namespace and name."""

_SERVICE_NAME = "kubernetes.io/service-name"
_SIDE_BY_SIDE = 6
_MOST_NAMESPACES_ASKED_SINGLY = 10


@dataclass(frozen=True)
class Inventory:
    operators: list[tuple[Object, list[Object]]]
    """Each operator's Deployment, with its running pods."""
    ray: list[Object]
    pods: list[Object]
    """Those of RayClusters."""
    serving: list[Object]
    """The clusters that ask for a serve Service."""
    network: list[Object]
    """The Services and EndpointSlices that have the names of serve Services."""

    @property
    def operator_pods(self) -> list[Object]:
        return [pod for _, pods in self.operators for pod in pods]

    @cached_property
    def around(self) -> dict[Key, list[Object]]:
        """Each cluster's pods, serve Service and EndpointSlices."""
        clusters = {(namespace_of(one), service_name(name_of(one))): key_of(one) for one in self.serving}
        found = defaultdict(list)
        for pod in self.pods:
            owners = [one["name"] for one in pod["metadata"].get("ownerReferences", [])]
            found[namespace_of(pod), (owners or [pod["metadata"]["labels"].get(CLUSTER_LABEL)])[0]].append(
                pod
            )
        for one in self.network:
            found[clusters[_service_of(one)]].append(one)
        return found

    def age(self) -> float:
        """Seconds since anything here was last written, by our clock."""
        writes = (
            entry.get("time", one["metadata"]["creationTimestamp"])
            for one in [*self.operator_pods, *self.ray, *self.pods, *self.network]
            for entry in one["metadata"].get("managedFields") or [{}]
        )
        return time.time() - epoch_seconds(max(writes, default="1970-01-01T00:00:00Z"))

    def changed_since(self, earlier: "Inventory") -> set[Key]:
        """Those that came or went, or changed in a way that a series, a row or an endpoint would show."""
        return {key for key, _ in self._states() ^ earlier._states()}

    def _states(self) -> set[tuple[Key, str]]:
        def transitions(one: Object) -> list[str | None]:
            # Their times also tell of a change that was undone meanwhile.
            return [entry.get("lastTransitionTime") for entry in one.get("status", {}).get("conditions", [])]

        def state(one: Object) -> object:
            if one["kind"] == "Pod":
                return name_of(one), is_true(one, "Ready"), is_terminating(one), transitions(one)
            return one["metadata"]["resourceVersion"]

        own = {(key_of(one), repr([series_of(one), transitions(one)])) for one in self.ray}
        return own | {(key, repr(state(one))) for key, near in self.around.items() for one in near}


def key_of(one: Object) -> Key:
    return namespace_of(one), name_of(one)


def _service_of(one: Object) -> Key:
    labels = one["metadata"].get("labels", {})
    return namespace_of(one), name_of(one) if one["kind"] == "Service" else labels.get(_SERVICE_NAME, "")


def read(kube: Kube, serve_annotation: str) -> Inventory:
    def running_pods(deployment: Object) -> list[Object]:
        pods = kube.list("Pod", namespace_of(deployment), as_text(deployment["spec"]["selector"]))
        return [pod for pod in pods if pod["status"]["phase"] == "Running" and not is_terminating(pod)]

    with ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        installed = pool.submit(lambda: [(one, running_pods(one)) for one in operators(kube)])
        pods = pool.submit(kube.list, "Pod", labels="ray.io/is-ray-node")
        ray = [one for found in pool.map(kube.list, filter(kube.serves, KINDS)) for one in found]
        serving = [
            one for one in ray if one["kind"] == "RayCluster" and asks_for_service(one, serve_annotation)
        ]

        wanted = {(namespace_of(one), service_name(name_of(one))) for one in serving}
        namespaces = {namespace for namespace, _ in wanted}
        asked = [
            pool.submit(kube.list, kind, namespace)
            for kind in ("Service", "EndpointSlice")
            for namespace in (namespaces if len(namespaces) <= _MOST_NAMESPACES_ASKED_SINGLY else [None])
        ]
        network = [one for answer in asked for one in answer.result() if _service_of(one) in wanted]
        return Inventory(installed.result(), ray, pods.result(), serving, network)
