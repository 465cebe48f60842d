"""Kubernetes objects as plain JSON, which is several times cheaper than the library's typed models."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from raygate.kube.connection import Connection, Refused
from raygate.kube.objects import Object

_API_VERSIONS = {
    "v1": "ConfigMap Endpoints Event Namespace Node Pod ResourceQuota Secret Service ServiceAccount",
    "apps/v1": "DaemonSet Deployment ReplicaSet StatefulSet",
    "batch/v1": "Job",
    "coordination.k8s.io/v1": "Lease",
    "discovery.k8s.io/v1": "EndpointSlice",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "apiextensions.k8s.io/v1": "CustomResourceDefinition",
    "ray.io/v1": "RayCluster RayJob RayService",
}
_API_VERSION_OF = {kind: version for version, kinds in _API_VERSIONS.items() for kind in kinds.split()}
_MANAGER = "raygate"


class Kube:
    """A `kind` is a common one's name, such as "Pod", or else "group/version/Kind".

    Every object that it creates gets `labels`, so that it can be found and removed later.
    """

    def __init__(
        self, kubeconfig: Path, *, labels: Mapping[str, str] | None = None, private_folder: Path | None = None
    ) -> None:
        self.connection = Connection(kubeconfig, private_folder)
        self._labels = dict(labels or {})
        self._resources: dict[tuple[str, str], Object] = {}

    def get(self, kind: str, name: str, namespace: str | None = None) -> Object:
        return self._json("GET", self.path(kind, name, namespace))

    def find(self, kind: str, name: str, namespace: str | None = None) -> Object | None:
        try:
            return self.get(kind, name, namespace)
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    def list(
        self, kind: str, namespace: str | None = None, labels: str | None = None, fields: str | None = None
    ) -> list[Object]:
        """Without a namespace, those of all namespaces. `labels` and `fields` are selectors."""
        query = {"labelSelector": labels, "fieldSelector": fields}
        answer = self._json("GET", self.path(kind, None, namespace), query)
        head = {"apiVersion": answer["apiVersion"], "kind": answer["kind"].removesuffix("List")}
        return [head | item for item in answer["items"] or []]

    def create(self, new: Object, *, dry_run: bool = False) -> Object:
        path = self.path(kind_of(new), None, new["metadata"].get("namespace"))
        query = {"fieldManager": _MANAGER, "fieldValidation": "Strict", "dryRun": "All" if dry_run else None}
        return self._json("POST", path, query, self._labelled(new))

    def apply(self, objects: Iterable[Object]) -> None:
        """Server-side apply, in order."""
        for one in objects:
            path = self.path(kind_of(one), one["metadata"]["name"], one["metadata"].get("namespace"))
            query = {"fieldManager": _MANAGER, "force": "true"}
            self.connection.request("PATCH", path, query, self._labelled(one), "application/apply-patch+yaml")

    def patch(
        self,
        kind: str,
        name: str,
        namespace: str | None,
        change: Any,
        *,
        subresource: str = "",
        dry_run: bool = False,
    ) -> Object:
        """A mapping is a merge patch, and a list is a JSON patch."""
        style = "merge" if isinstance(change, Mapping) else "json"
        path = f"{self.path(kind, name, namespace)}/{subresource}".rstrip("/")
        query = {"fieldManager": _MANAGER, "dryRun": "All" if dry_run else None}
        return self._json("PATCH", path, query, change, f"application/{style}-patch+json")

    def delete(
        self, kind: str, name: str | None, namespace: str | None = None, labels: str | None = None
    ) -> None:
        """Without a name, deletes all that match. It does not wait, and what is already gone is no error."""
        query = {"labelSelector": labels, "propagationPolicy": "Background"}
        try:
            self.connection.request("DELETE", self.path(kind, name, namespace), query)
        except Refused as refusal:
            if refusal.status != 404:
                raise

    def logs(self, pod: str, namespace: str, container: str | None = None, **query: Any) -> str:
        """`query` takes the API's own parameters, such as `tailLines` and `previous`."""
        path = f"{self.path('Pod', pod, namespace)}/log"
        return self.connection.request("GET", path, {"container": container, **query}).decode(
            errors="replace"
        )

    def execute(
        self,
        pod: str,
        namespace: str,
        command: Sequence[str],
        container: str | None = None,
        timeout: float = 60,
    ) -> tuple[int, str]:
        """Runs a command in a pod; returns its exit status and all that it printed."""
        query: Sequence[tuple[str, Any]] = [("command", [*command]), ("stdout", "true"), ("stderr", "true")]
        chosen = [("container", container)] if container else []
        return self.connection.execute(f"{self.path('Pod', pod, namespace)}/exec", [*query, *chosen], timeout)

    def proxy_path(self, kind: str, name: str, namespace: str, port: int | str) -> str:
        """The API server's way to a port of a Pod or a Service."""
        return f"{self.path(kind, f'{name}:{port}', namespace)}/proxy"

    def serves(self, kind: str) -> bool:
        try:
            self.path(kind)
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return False
        return True

    def path(self, kind: str, name: str | None = None, namespace: str | None = None) -> str:
        version, _, bare = kind.rpartition("/")
        version = version or _API_VERSION_OF[bare]
        group = f"/apis/{version}" if "/" in version else f"/api/{version}"
        if (version, bare) not in self._resources:
            served = self._json("GET", group)["resources"]
            self._resources |= {(version, one["kind"]): one for one in served if "/" not in one["name"]}
        resource = self._resources.get((version, bare))
        if resource is None:
            raise Refused(404, f"it serves no {bare}", f"GET {group}")
        scope = f"/namespaces/{namespace}" if namespace and resource["namespaced"] else ""
        return f"{group}{scope}/{resource['name']}/{name or ''}".rstrip("/")

    def _json(self, method: str, path: str, *more: Any) -> Object:
        answer: Object = json.loads(self.connection.request(method, path, *more))
        return answer

    def _labelled(self, one: Object) -> Object:
        labels = (one["metadata"].get("labels") or {}) | self._labels
        return one | {"metadata": one["metadata"] | {"labels": labels}}


def kind_of(one: Object) -> str:
    return f"{one['apiVersion']}/{one['kind']}"
