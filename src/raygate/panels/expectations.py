"""The rows that each panel should have, worked out from the Ray objects and their pods alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from raygate.kube.objects import Object, condition, epoch_seconds, is_true, name_of, namespace_of
from raygate.panels.purposes import Purpose
from raygate.ray.series import deployment_status, provisioning_seconds

HEALTHY_JOB_STATUSES = ("Initializing", "Running", "Complete")


@dataclass(frozen=True)
class Expected:
    namespace: str
    name: str
    required: bool = True
    """Otherwise a dashboard may list it or not, as it chooses."""
    seconds: float | None = None
    never_timed: bool = False
    """It has no duration to show, so a number would be made up."""
    cells: dict[str, str] = field(default_factory=dict)
    """What a column must say if there is one whose heading matches the pattern."""

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"


def head_pods(objects: list[Object]) -> dict[tuple[str, str], Object]:
    """By the namespace and name of their cluster."""
    labelled = [(pod, pod["metadata"].get("labels", {})) for pod in objects if pod["kind"] == "Pod"]
    return {
        (namespace_of(pod), labels["ray.io/cluster"]): pod
        for pod, labels in labelled
        if labels.get("ray.io/node-type") == "head"
    }


def expected_rows(purpose: Purpose, objects: list[Object]) -> list[Expected]:
    """For a panel that counts, the objects that it counts."""
    rule, heads = _RULES.get(purpose, _exists), head_pods(objects)
    return [row for one in objects if one["kind"] == purpose.signs.kind for row in rule(one, heads)]


_Heads = dict[tuple[str, str], Object]


def _exists(one: Object, _: _Heads) -> Iterator[Expected]:
    yield Expected(namespace_of(one), name_of(one))


def _has(type: str, wanted: bool) -> Callable[[Object, _Heads], Iterator[Expected]]:
    def rule(one: Object, _: _Heads) -> Iterator[Expected]:
        if is_true(one, type) is wanted:
            # A cluster that is suspended is not waiting to be provisioned.
            yield Expected(namespace_of(one), name_of(one), required=not one["spec"].get("suspend"))

    return rule


def _provisioned_duration(cluster: Object, _: _Heads) -> Iterator[Expected]:
    provisioned = is_true(cluster, "RayClusterProvisioned")
    yield Expected(
        namespace_of(cluster),
        name_of(cluster),
        required=provisioned,
        seconds=provisioning_seconds(cluster),
        never_timed=not provisioned and not cluster["spec"].get("suspend"),
        cells={"owner": cluster["metadata"].get("labels", {}).get("ray.io/originated-from-crd", "None")},
    )


def _unready_head(cluster: Object, heads: _Heads) -> Iterator[Expected]:
    head = heads.get((namespace_of(cluster), name_of(cluster)))
    if not head or not is_true(head, "Ready"):
        is_wanted = bool(head or condition(cluster, "HeadPodReady")) and not cluster["spec"].get("suspend")
        yield Expected(namespace_of(cluster), name_of(cluster), required=is_wanted)


def _job_duration(job: Object, _: _Heads) -> Iterator[Expected]:
    status = job.get("status", {})
    if deployment_status(job) in ("Complete", "Failed") and status.get("startTime") and status.get("endTime"):
        seconds = epoch_seconds(status["endTime"]) - epoch_seconds(status["startTime"])
        yield Expected(
            namespace_of(job), name_of(job), seconds=seconds, cells={"status|outcome": deployment_status(job)}
        )
    elif status.get("failed") or deployment_status(job) in ("Complete", "Failed"):
        # The status keeps no times of earlier attempts.
        yield Expected(namespace_of(job), name_of(job), required=False)


def _troubled_job(job: Object, _: _Heads) -> Iterator[Expected]:
    if (status := deployment_status(job)) not in HEALTHY_JOB_STATUSES:
        yield Expected(
            namespace_of(job), name_of(job), bool(status), cells={"status": status} if status else {}
        )


_RULES = {
    Purpose.PROVISIONED_DURATION: _provisioned_duration,
    Purpose.UNPROVISIONED_CLUSTERS: _has("RayClusterProvisioned", False),
    Purpose.UNREADY_HEADS: _unready_head,
    Purpose.UNREADY_SERVICES: _has("Ready", False),
    Purpose.UPGRADING_SERVICES: _has("UpgradeInProgress", True),
    Purpose.JOB_DURATION: _job_duration,
    Purpose.TROUBLED_JOBS: _troubled_job,
}
