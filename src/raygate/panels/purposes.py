"""What the panels of a KubeRay operator dashboard are for, and how to tell from their queries."""

import re
from dataclasses import dataclass
from enum import StrEnum

from raygate.dashboards.model import Panel
from raygate.dashboards.promql import STRING_OR_COMMENT


class Purpose(StrEnum):
    QUEUE_DEPTH = "queue-depth"
    RECONCILE_RATE = "reconcile-rate"
    RECONCILE_LATENCY = "reconcile-latency"
    CLUSTER_COUNT = "cluster-count"
    PROVISIONED_DURATION = "provisioned-duration"
    UNPROVISIONED_CLUSTERS = "unprovisioned-clusters"
    UNREADY_HEADS = "unready-heads"
    SERVICE_COUNT = "service-count"
    UNREADY_SERVICES = "unready-services"
    UPGRADING_SERVICES = "upgrading-services"
    JOB_COUNT = "job-count"
    JOB_DURATION = "job-duration"
    JOBS_BY_STATUS = "jobs-by-status"
    TROUBLED_JOBS = "troubled-jobs"

    @property
    def signs(self) -> "Signs":
        return _SIGNS[self]


@dataclass(frozen=True)
class Signs:
    kind: str
    """The Ray kind that the panel is about; empty for the operator's own."""
    reads: str
    """A pattern for a metric that it must read."""
    title: str
    """A pattern that only breaks a tie between panels."""
    shows: str
    counts: bool | None = None
    """Whether it sums objects up, where the metric alone does not tell."""


# A panel serves the first purpose that fits, so those that also read a plainer metric come first.
_SIGNS = {
    Purpose.QUEUE_DEPTH: Signs("", "workqueue_depth", "queue", "the depth of each work queue"),
    Purpose.RECONCILE_RATE: Signs(
        "", "controller_runtime_reconcile_total", "rate", "reconciliations a second"
    ),
    Purpose.RECONCILE_LATENCY: Signs(
        "", "controller_runtime_reconcile_time_seconds_bucket", "latency", "how long reconciliations take"
    ),
    Purpose.PROVISIONED_DURATION: Signs(
        "RayCluster",
        "kuberay_cluster_provisioned_duration_seconds|kube_raycluster_created",
        "duration",
        "how long each RayCluster took to provision",
        counts=False,
    ),
    Purpose.UNREADY_HEADS: Signs(
        "RayCluster", "kube_pod_status_ready|HeadPodReady", "head", "the RayClusters whose head is not ready"
    ),
    Purpose.UNPROVISIONED_CLUSTERS: Signs(
        "RayCluster", "kuberay_cluster_condition_provisioned", "false|not|un", "the unprovisioned RayClusters"
    ),
    Purpose.UNREADY_SERVICES: Signs(
        "RayService", "kuberay_service_condition_ready", "false|not|un", "the RayServices that are not ready"
    ),
    Purpose.UPGRADING_SERVICES: Signs(
        "RayService",
        "kuberay_service_condition_upgrade_in_progress",
        "true",
        "the RayServices being upgraded",
    ),
    Purpose.JOB_DURATION: Signs(
        "RayJob",
        "kuberay_job_execution_duration_seconds|kube_rayjob_end_time",
        "duration",
        "how long each RayJob ran",
        counts=False,
    ),
    Purpose.JOBS_BY_STATUS: Signs(
        "RayJob", "kuberay_job_deployment_status", "status", "how many RayJobs have each status", counts=True
    ),
    Purpose.TROUBLED_JOBS: Signs(
        "RayJob", "kuberay_job_deployment_status", "fail|attention", "the RayJobs that need attention", False
    ),
    Purpose.CLUSTER_COUNT: Signs(
        "RayCluster", "kuberay_cluster_info", "namespace", "how many RayClusters exist", True
    ),
    Purpose.SERVICE_COUNT: Signs(
        "RayService", "kuberay_service_info", "namespace", "how many RayServices exist", True
    ),
    Purpose.JOB_COUNT: Signs("RayJob", "kuberay_job_info", "namespace", "how many RayJobs exist", True),
}

OF_OPERATOR = [purpose for purpose in Purpose if not purpose.signs.kind]
OF_OBJECTS = [purpose for purpose in Purpose if purpose.signs.kind]
COUNTS = [Purpose.CLUSTER_COUNT, Purpose.SERVICE_COUNT, Purpose.JOB_COUNT]


def queries_of(panel: Panel) -> str:
    return "\n".join(target.expr for target in panel.targets if not target.hide)


def purpose_of(panel: Panel) -> Purpose | None:
    queries = queries_of(panel)
    for purpose, signs in _SIGNS.items():
        if re.search(rf"\b({signs.reads})\b", queries):
            if signs.counts in (None, _sums_objects_up(queries)):
                return purpose
            if purpose is not Purpose.JOBS_BY_STATUS:
                return None
    return None


def _sums_objects_up(queries: str) -> bool:
    """Whether some aggregation leaves no row for each object, by grouping without its name."""
    bare = STRING_OR_COMMENT.sub("", queries)
    aggregations = re.findall(r"\b(?:sum|count|avg|min|max|group)\s*(?:\(|by\b|without\b)", bare)
    groupings = re.findall(r"\b(by|without)\s*\(([^)]*)\)", bare)
    keeping_names = [
        how for how, labels in groupings if bool(re.search(r"\bname\b", labels)) == (how == "by")
    ]
    return len(keeping_names) < len(aggregations)
