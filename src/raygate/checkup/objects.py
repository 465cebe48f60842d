"""Each Ray object against its series and its serve Service, by the suites' own comparisons."""

from collections.abc import Iterator
from contextlib import contextmanager

from raygate.checkup.inventory import key_of
from raygate.checkup.visit import Visit
from raygate.kube.objects import Object, is_terminating
from raygate.kube.pods import container_statuses
from raygate.ray import serve_service
from raygate.ray.agreement import Fault, require_none
from raygate.ray.series import is_managed_elsewhere
from raygate.stack.installed_operator import watched_namespaces
from raygate.verdicts.errors import Violation

_MOST_LISTED = 20
_RECREATE = "Cure: delete the Service. The operator makes it anew at once, but never repairs one that exists."
_SERVE_CURES = {
    "service-missing": "Cure: if the head declares any ports, name one of them serve. Otherwise see the "
    "operator's log.",
    "endpoints-wrong": "A pod has lost its label ray.io/cluster, a stranger has it, or an EndpointSlice was "
    "written by hand.\nCure: put the pods' labels right, and delete any such EndpointSlice.",
}


@contextmanager
def _advising(advice: str) -> Iterator[None]:
    try:
        yield
    except Violation as violation:
        violation.detail = f"{advice}\n{violation.detail}".strip()
        raise


def series_agree(visit: Visit) -> str:
    """Every Ray object has its series, with the right labels and values, and no other object has any."""
    found = [one for one in visit.discrepancies if one.fault is not Fault.DURATION_MISSING]
    watched = [watched_namespaces(deployment) for deployment, _ in visit.cluster.operators]
    fault, namespace = (found[0].fault, found[0].namespace) if found else (None, "")
    if fault is Fault.DURATION_LEFT:
        advice = "KubeRay before v1.5.0 keeps a deleted object's duration.\nCure: upgrade the operator."
    elif fault is Fault.SERIES_EXTRA:
        advice = "Cure: if this Prometheus also holds other clusters' series, query the cluster's own."
    elif all(names and namespace not in names for names in watched):
        advice = f"No operator watches the namespace {namespace}.\nCure: add it to --watch-namespace."
    else:
        advice = (
            "Cure: read the operator's /metrics. If the series is right there, look for metric relabelling "
            "in the scrape; if not, the operator is at fault."
        )
    with _advising(advice):
        require_none(found)
    return _tally(visit, visit.cluster.ray, "Ray objects")


def durations_are_kept(visit: Visit) -> str:
    """Every provisioned RayCluster and every finished RayJob has its duration."""
    lost = [one for one in visit.discrepancies if one.fault is Fault.DURATION_MISSING]
    starts = [
        status["state"]["running"]["startedAt"]
        for pod in visit.cluster.operator_pods
        for status in container_statuses(pod)
        if "running" in status["state"]
    ]
    advice = (
        f"Durations lost: {len(lost)}. The operator keeps them in memory only, and loses them in a restart "
        f"or a change of leader. It last started at {max(starts, default='an unknown time')}.\n"
        "Cure: the objects still have the times. Export them with raygate's kube-state-metrics-ray.yaml and "
        "show them with its reference dashboard."
    )
    with _advising(advice):
        require_none(lost)
    return ""


def clusters_serve(visit: Visit) -> str:
    """Every annotated RayCluster has a serve Service that leads to its pods and to no others."""
    clusters = [
        one for one in visit.cluster.serving if not is_terminating(one) and not is_managed_elsewhere(one)
    ]
    # The first fault of each explains the rest, as a wrong selector does wrong endpoints.
    faults = [
        list(serve_service.violations(cluster, visit.cluster.around.get(key_of(cluster), [])))
        for cluster in clusters
        if key_of(cluster) not in visit.unsettled
    ]
    found = [violation for of_one in faults for violation in of_one]
    if not found:
        return _tally(visit, clusters, "annotated clusters")
    first, *others = found
    lines = [f"also: {one.summary} (expected {one.expected}, found {one.found})" for one in others]
    rest = [f"and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
    first.detail = "\n".join([_SERVE_CURES.get(first.code, _RECREATE), *lines[:_MOST_LISTED], *rest])
    raise first


def _tally(visit: Visit, objects: list[Object], what: str) -> str:
    changed = sum(key_of(one) in visit.unsettled for one in objects)
    return f"{what}: {len(objects) - changed}" + (
        f", and {changed} that changed meanwhile" if changed else ""
    )
