"""The series that the operator must expose for a Ray object, worked out from the object alone."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from packaging.version import Version

from raygate.kube.objects import Object, condition, epoch_seconds, is_true

CLUSTER_INFO = "kuberay_cluster_info"
CLUSTER_PROVISIONED = "kuberay_cluster_condition_provisioned"
CLUSTER_DURATION = "kuberay_cluster_provisioned_duration_seconds"
JOB_INFO = "kuberay_job_info"
JOB_STATUS = "kuberay_job_deployment_status"
JOB_DURATION = "kuberay_job_execution_duration_seconds"
SERVICE_INFO = "kuberay_service_info"
SERVICE_READY = "kuberay_service_condition_ready"
SERVICE_UPGRADING = "kuberay_service_condition_upgrade_in_progress"

FAMILIES = {
    **dict.fromkeys([CLUSTER_INFO, CLUSTER_PROVISIONED, CLUSTER_DURATION], "RayCluster"),
    **dict.fromkeys([JOB_INFO, JOB_STATUS, JOB_DURATION], "RayJob"),
    **dict.fromkeys([SERVICE_INFO, SERVICE_READY, SERVICE_UPGRADING], "RayService"),
}
"""Each metric, with the kind of object that it describes."""

DURATIONS = (CLUSTER_DURATION, JOB_DURATION)
"""These live in the operator's memory. The others are read from the objects at each scrape."""

_ROUNDING_SECONDS = 1
_WRITE_SECONDS = 2
_OPERATOR = "ray.io/kuberay-operator"


@dataclass(frozen=True)
class Expected:
    """One series. It may have further labels, such as its scrape target's."""

    metric: str
    labels: Mapping[str, str]
    """An empty value stands for an absent label, as in Prometheus."""
    least: float = 1
    most: float = 1
    optional: bool = False
    """The object does not tell whether the series exists."""


def has_uid(release: str | None) -> bool:
    """Whether that release of the operator labels its series with the object's uid."""
    return release is None or Version(release) >= Version("1.5.0")


def seconds_over(slowest_reconcile: float) -> float:
    """By how much a right duration may exceed the one in status.

    Status has whole seconds, and the operator reads its clock again after it has written the status. That
    write has no limit on a busy cluster, but is part of a reconcile.
    """
    return _ROUNDING_SECONDS + max(_WRITE_SECONDS, slowest_reconcile)


def series_of(one: Object, slowest_reconcile: float = 0) -> list[Expected]:
    """For a RayCluster, RayJob or RayService. Anything else has none."""
    describe = {"RayCluster": _of_cluster, "RayJob": _of_job, "RayService": _of_service}.get(one["kind"])
    if describe is None:
        return []
    exact = describe(one, {key: one["metadata"][key] for key in ("namespace", "name", "uid")})
    over = seconds_over(slowest_reconcile)
    return [replace(each, most=each.most + over) if each.metric in DURATIONS else each for each in exact]


def provisioning_seconds(cluster: Object) -> float | None:
    """From its creation until it was last provisioned; None while it is not."""
    provisioned = condition(cluster, "RayClusterProvisioned")
    if provisioned.get("status") != "True":
        return None
    return _between(cluster["metadata"]["creationTimestamp"], provisioned["lastTransitionTime"])


def execution_seconds(job: Object) -> float | None:
    """Of its last attempt; None until that has ended."""
    start, end = (job.get("status", {}).get(key) for key in ("startTime", "endTime"))
    return _between(start, end) if start and end else None


def deployment_status(job: Object) -> str:
    """Empty for a job that no operator has acted on."""
    return str(job.get("status", {}).get("jobDeploymentStatus", ""))


def _of_cluster(cluster: Object, identity: dict[str, str]) -> Iterator[Expected]:
    owner = cluster["metadata"].get("labels", {}).get("ray.io/originated-from-crd", "None")
    yield Expected(CLUSTER_INFO, identity | {"owner_kind": owner})
    yield Expected(CLUSTER_PROVISIONED, identity | _flag(cluster, "RayClusterProvisioned"))
    if (seconds := provisioning_seconds(cluster)) is not None:
        yield Expected(CLUSTER_DURATION, identity, seconds, seconds, is_managed_elsewhere(cluster))
    elif cluster["metadata"].get("generation", 1) > 1:
        # It may have been provisioned before it was suspended, of which status keeps no trace.
        yield Expected(CLUSTER_DURATION, identity, 0, math.inf, optional=True)


def _of_job(job: Object, identity: dict[str, str]) -> Iterator[Expected]:
    state, status = deployment_status(job), job.get("status", {})
    yield Expected(JOB_INFO, identity)
    yield Expected(JOB_STATUS, identity | {"deployment_status": state})

    def attempt(number: int, end: str, least: float, most: float) -> Expected:
        labels = identity | {"retry_count": str(number), "job_deployment_status": end}
        return Expected(JOB_DURATION, labels, least, most, is_managed_elsewhere(job))

    failures = status.get("failed", 0)
    if state == "ValidationFailed":
        # An edit can make a job invalid at any point, which overwrites how its attempts ended.
        for number in range(failures + status.get("succeeded", 0)):
            yield Expected(JOB_DURATION, identity | {"retry_count": str(number)}, 0, math.inf, optional=True)
        return
    retried = max(failures - (state == "Failed"), 0)
    start = status.get("startTime")
    # Status has the times of the latest attempt only. The others lie between the creation and its start.
    latest_is_new = start and state not in ("Retrying", "Suspended", "")
    longest = _between(job["metadata"]["creationTimestamp"], start) if latest_is_new else math.inf
    for number in range(retried):
        yield attempt(number, "Retrying", 0, longest)
    if state in ("Complete", "Failed"):
        seconds = execution_seconds(job)
        yield attempt(retried, state, *((0, math.inf) if seconds is None else (seconds, seconds)))


def _of_service(service: Object, identity: dict[str, str]) -> Iterator[Expected]:
    yield Expected(SERVICE_INFO, identity)
    yield Expected(SERVICE_READY, identity | _flag(service, "Ready"))
    yield Expected(SERVICE_UPGRADING, identity | _flag(service, "UpgradeInProgress"))


def _flag(one: Object, condition_type: str) -> dict[str, str]:
    return {"condition": str(is_true(one, condition_type)).lower()}


def is_managed_elsewhere(one: Object) -> bool:
    return bool(one.get("spec", {}).get("managedBy", _OPERATOR) != _OPERATOR)


def _between(start: str, end: str) -> float:
    return epoch_seconds(end) - epoch_seconds(start)
