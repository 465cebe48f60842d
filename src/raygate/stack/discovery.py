"""Why Prometheus has no target for the operator: the first broken link from its pod to the server."""

from collections.abc import Mapping
from dataclasses import dataclass

from raygate.kube.client import Kube
from raygate.kube.connection import Refused
from raygate.kube.objects import Object, describe, name_of
from raygate.kube.selectors import as_text, selects
from raygate.verdicts.errors import Violation

SERVICE_MONITOR = "monitoring.coreos.com/v1/ServiceMonitor"
POD_MONITOR = "monitoring.coreos.com/v1/PodMonitor"
PROMETHEUS = "monitoring.coreos.com/v1/Prometheus"

HONOR_LABELS = (
    "Set honorLabels: true in the ServiceMonitor (the chart's metrics.serviceMonitor.honorLabels), "
    "or honor_labels: true on the scrape job."
)


@dataclass(frozen=True)
class Gap:
    cause: str
    cure: str
    certain: bool = True
    """Otherwise all looks right, and the target may yet come."""


def undiscovered(kube: Kube, pod: Object, servers_in: str | None = None) -> Violation:
    """For an operator's pod that is no target. Only gets and lists."""
    gap = _first_gap(kube, pod, servers_in)
    summary = f"Prometheus has no target for the operator: {gap.cause}"
    return Violation("target-not-discovered", summary, detail=f"Cure: {gap.cure}")


def has_plain_gap(kube: Kube, pod: Object, servers_in: str | None = None) -> bool:
    """Whether a link is broken, so that no target can come however long one waits."""
    return _first_gap(kube, pod, servers_in).certain


def _first_gap(kube: Kube, pod: Object, servers_in: str | None) -> Gap:
    try:
        return _gap(kube, pod, servers_in)
    except Refused as refusal:
        cause = f"the cause cannot be read: {refusal.reason}"
        return Gap(cause, "Allow that request, and run this again.", certain=False)


def exported_namespace(operator_namespace: str, example: str) -> Violation:
    return Violation(
        "exported-namespace",
        "Ray objects seem to live in the operator's namespace, since the scrape does not honour their labels",
        expected=f'namespace="{example}"',
        found=f'namespace="{operator_namespace}", exported_namespace="{example}"',
        detail=f"Cure: {HONOR_LABELS}",
    )


def require_target_labels(labels: Mapping[str, str], pod: Object) -> None:
    """The controllers' own series carry neither, and the dashboard picks them by both."""
    expected = {"namespace": pod["metadata"]["namespace"], "pod": name_of(pod)}
    if not expected.items() <= labels.items():
        raise Violation(
            "target-label-missing",
            "the operator's series do not name its namespace and pod, so the controller panels stay empty",
            expected=expected,
            found={name: labels.get(name) for name in expected},
            detail="Cure: have the scrape job relabel __meta_kubernetes_namespace to namespace and "
            "__meta_kubernetes_pod_name to pod, and drop neither.",
        )


def _gap(kube: Kube, pod: Object, servers_in: str | None) -> Gap:
    namespace = pod["metadata"]["namespace"]
    servers = kube.list(PROMETHEUS, servers_in) if kube.serves(PROMETHEUS) else []
    if not servers:
        return Gap(
            f"no scrape job finds {describe(pod)}, and no Prometheus Operator runs a server here",
            "Add a scrape job for the pod's metrics port, with honor_labels: true and the target labels "
            "namespace and pod.",
        )
    services = [
        one
        for one in kube.list("Service", namespace)
        if one["spec"].get("selector") and selects({"matchLabels": one["spec"]["selector"]}, pod)
    ]
    if not services:
        return Gap(
            f"no Service selects {describe(pod)}", "Give the operator a Service with its metrics port."
        )
    monitors = kube.list(SERVICE_MONITOR)
    pairs = [(one, service) for one in monitors for service in services if _watches(one, service)]
    if not pairs:
        labels = as_text({"matchLabels": services[0]["metadata"].get("labels")})
        return Gap(
            f"no ServiceMonitor selects {describe(services[0])}, whose labels are {labels or 'none'}",
            "Set the chart's metrics.serviceMonitor.enabled, or correct the monitor's selector and "
            "namespaceSelector.",
        )
    gaps = [_between(kube, server, *pair, pod) for server in servers for pair in pairs]
    # With several servers or monitors, the chain that gets furthest is the one that was meant to work.
    return max(gaps, key=lambda ranked: ranked[0])[1]


def _watches(monitor: Object, service: Object) -> bool:
    where = monitor["spec"].get("namespaceSelector") or {}
    names = where.get("matchNames") or [monitor["metadata"]["namespace"]]
    in_reach = bool(where.get("any")) or service["metadata"]["namespace"] in names
    return in_reach and selects(monitor["spec"].get("selector"), service)


def _between(kube: Kube, server: Object, monitor: Object, service: Object, pod: Object) -> tuple[int, Gap]:
    wanted, where = (server["spec"].get(f"serviceMonitor{part}Selector") for part in ("", "Namespace"))
    if not selects(wanted, monitor):
        return 0, Gap(
            f"{describe(server)} does not select {describe(monitor)}",
            f"Label the monitor {as_text(wanted)}. KubeRay's chart takes its labels from "
            "metrics.serviceMonitor.selector up to v1.6, and from metrics.serviceMonitor.additionalLabels "
            "since v1.7.0."
            if wanted
            else "Give that Prometheus a serviceMonitorSelector.",
        )
    home = monitor["metadata"]["namespace"]
    at_home = where is None and home == server["metadata"]["namespace"]
    if not at_home and not (where is not None and selects(where, kube.get("Namespace", home))):
        return 1, Gap(
            f"{describe(server)} does not look for monitors in the namespace {home}",
            "Move the monitor (the chart's metrics.serviceMonitor.namespace), or widen that Prometheus's "
            "serviceMonitorNamespaceSelector.",
        )
    service_ports = [port.get("name") for port in service["spec"].get("ports", [])]
    pod_ports = [
        port.get(field)
        for container in pod["spec"]["containers"]
        for port in container.get("ports", [])
        for field in ("name", "containerPort")
    ]
    asked = [(one.get("port"), one.get("targetPort")) for one in monitor["spec"]["endpoints"]]
    if not any(port in service_ports if port else target in [None, *pod_ports] for port, target in asked):
        return 2, Gap(
            f"{describe(monitor)} names no port of {describe(service)} or of its pod",
            f"Set the endpoint's port to one of: {', '.join(filter(None, service_ports))}.",
        )
    return 3, Gap(
        f"{describe(server)} selects {describe(monitor)}, yet has no target from it",
        f"Look for a rejection in the Prometheus Operator's log, for relabelling that drops {name_of(pod)}, "
        f"and for Prometheus's right to list endpoints in {pod['metadata']['namespace']}.",
        certain=False,
    )
