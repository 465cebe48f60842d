"""What the serve Service of a RayCluster or a RayService must be, worked out from objects alone."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from raygate.kube.objects import Object, describe, is_terminating, is_true, name_of
from raygate.verdicts.errors import Violation, require_equal

ANNOTATION = "ray.io/enable-serve-service"
CLUSTER_LABEL = "ray.io/cluster"
SERVE_LABEL = "ray.io/serve"
DEFAULT_PORT = 8000


def asks_for_service(cluster: Object, annotation: str = ANNOTATION) -> bool:
    return bool(cluster["metadata"].get("annotations", {}).get(annotation) == "true")


def service_name(owner_name: str) -> str:
    return f"{owner_name}-serve-svc"


def shape(service: Object) -> Object:
    """What is the same in every run."""
    return {
        "type": service["spec"]["type"],
        "ports": _ports_of(service),
        "selector": sorted(service["spec"].get("selector", {})),
        "labels": sorted(service["metadata"].get("labels", {})),
    }


def violations(cluster: Object, objects: list[Object]) -> Iterator[Violation]:
    """All that keeps an annotated cluster from serving. Labels and type may be edited, and are left out.

    `objects` are Services, EndpointSlices and Pods; those that do not concern the cluster are ignored.
    """
    try:
        service = require_service(cluster, objects)
    except Violation as missing:
        yield missing
        return
    checks: list[Callable[[], None]] = [
        partial(require_owner, cluster, service),
        partial(require_selector, cluster, service),
        partial(require_ports, cluster, service),
        partial(require_endpoints, service, objects, pods_of(cluster, objects)),
    ]
    for check in checks:
        try:
            check()
        except Violation as violation:
            yield violation


def require_service(owner: Object, objects: Iterable[Object]) -> Object:
    __tracebackhide__ = True
    name = owner["spec"].get("serveService", {}).get("metadata", {}).get("name") or service_name(
        name_of(owner)
    )
    services = {name_of(one): one for one in _beside(owner, objects, "Service")}
    if name not in services:
        raise Violation("service-missing", f"{describe(owner)} has no serve Service", name, sorted(services))
    return services[name]


def require_owner(owner: Object, service: Object) -> None:
    __tracebackhide__ = True
    references = service["metadata"].get("ownerReferences", [])
    require_equal(
        [(one["kind"], one["name"], one["uid"]) for one in references if one.get("controller")],
        [(owner["kind"], name_of(owner), owner["metadata"]["uid"])],
        "owner-wrong",
        f"{describe(service)} is not controlled by its {owner['kind']}",
    )


def require_selector(cluster: Object, service: Object, *, serving_only: bool = False) -> None:
    """`serving_only` is for a RayService's, which leaves out the pods that cannot serve."""
    __tracebackhide__ = True
    wanted = {CLUSTER_LABEL: name_of(cluster)} | ({SERVE_LABEL: "true"} if serving_only else {})
    summary = f"{describe(service)} has the wrong selector for {describe(cluster)}"
    require_equal(service["spec"].get("selector"), wanted, "selector-wrong", summary)


def require_labels(owner: Object, service: Object) -> None:
    __tracebackhide__ = True
    wanted = {
        "ray.io/originated-from-cr-name": name_of(owner),
        "ray.io/originated-from-crd": owner["kind"],
        SERVE_LABEL: f"{name_of(owner)}-serve",
    }
    found = {key: service["metadata"].get("labels", {}).get(key) for key in wanted}
    require_equal(found, wanted, "labels-wrong", f"the labels of {describe(service)} do not name its owner")


def require_type(cluster: Object, service: Object) -> None:
    __tracebackhide__ = True
    found = "headless" if service["spec"].get("clusterIP") == "None" else service["spec"]["type"]
    wanted = cluster["spec"]["headGroupSpec"].get("serviceType", "ClusterIP")
    require_equal(found, wanted, "type-wrong", f"{describe(service)} has the wrong type")


def require_ports(cluster: Object, service: Object, *, all_prefixed: bool = False) -> None:
    """Ports named `serve-*` are exposed only by newer operators, so they may lack unless `all_prefixed`."""
    __tracebackhide__ = True
    declared = cluster["spec"]["headGroupSpec"]["template"]["spec"]["containers"][0].get("ports")
    ports = {one.get("name", ""): one["containerPort"] for one in declared or []} or {"serve": DEFAULT_PORT}
    exposed = {one.get("name", ""): one for one in service["spec"].get("ports", [])}
    wanted = {
        name: f"{number} -> {number}/TCP"
        for name, number in ports.items()
        if name == "serve" or (name.startswith("serve-") and (all_prefixed or name in exposed))
    }
    found = {name: f"{one['port']} -> {one['targetPort']}/{one['protocol']}" for name, one in exposed.items()}
    require_equal(found, wanted, "ports-wrong", f"{describe(service)} does not expose the head's serve ports")


def require_endpoints(service: Object, objects: Iterable[Object], pods: Iterable[Object]) -> None:
    """The Service's EndpointSlices among `objects` hold those pods and no other, each as ready as it is."""
    __tracebackhide__ = True
    wanted = {
        _endpoint(name_of(pod), pod["status"]["podIP"], is_true(pod, "Ready"))
        for pod in pods
        if pod["status"].get("podIP") and pod["status"]["phase"] not in ("Succeeded", "Failed")
    }
    found = {
        _endpoint(one.get("targetRef", {}).get("name", "no pod"), one["addresses"][0], _is_ready(one))
        for one in endpoints_of(service, objects)
    }
    require_equal(found, wanted, "endpoints-wrong", f"the endpoints of {describe(service)} are not its pods")


def endpoints_of(service: Object, objects: Iterable[Object]) -> list[Object]:
    """Without those of pods that are on their way out, which get no new connections."""
    return [
        endpoint
        for one in _beside(service, objects, "EndpointSlice")
        if one["metadata"].get("labels", {}).get("kubernetes.io/service-name") == name_of(service)
        # A pod's `podIP` is of the first family.
        and one["addressType"] == service["spec"].get("ipFamilies", ["IPv4"])[0]
        for endpoint in one.get("endpoints") or []
        if not endpoint["conditions"].get("terminating")
    ]


def ready_pod_names(service: Object, objects: Iterable[Object]) -> set[str]:
    return {one["targetRef"]["name"] for one in endpoints_of(service, objects) if _is_ready(one)}


def pods_of(cluster: Object, objects: Iterable[Object]) -> list[Object]:
    """By ownership, which the labels that a Service selects on cannot get wrong."""
    return [
        pod
        for pod in _beside(cluster, objects, "Pod")
        if not is_terminating(pod)
        and any(
            one["uid"] == cluster["metadata"]["uid"] for one in pod["metadata"].get("ownerReferences", [])
        )
    ]


def _beside(one: Object, objects: Iterable[Object], kind: str) -> list[Object]:
    namespace = one["metadata"]["namespace"]
    return [
        other for other in objects if (other["kind"], other["metadata"]["namespace"]) == (kind, namespace)
    ]


def _ports_of(service: Object) -> dict[str, int]:
    return {port.get("name", ""): port["port"] for port in service["spec"].get("ports", [])}


def _is_ready(endpoint: Object) -> bool:
    return endpoint["conditions"].get("ready") is not False


def _endpoint(pod: str, address: str, ready: bool) -> str:
    return f"{pod} at {address}, {'ready' if ready else 'not ready'}"
