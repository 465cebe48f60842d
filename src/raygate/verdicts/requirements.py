"""A requirement: one sentence that must be true, under a stable id."""

from dataclasses import dataclass
from enum import StrEnum


class Need(StrEnum):
    """What a requirement needs. The runner builds it, schedules for it, or reports `not-run`."""

    CLUSTER = "cluster"
    OPERATOR = "operator"
    MONITORING = "monitoring"
    OWN_CLUSTER = "own-cluster"
    """A cluster that this run made, which it may load and reconfigure."""
    EXCLUSIVE = "exclusive"
    """No other test on the cluster meanwhile."""
    OPERATOR_RESTART = "operator-restart"
    """An operator that this run installed, which it may restart. Implies `exclusive`."""
    UPGRADE = "upgrade"
    CLUSTER_IP = "cluster-ip"
    """Connections to a Service's ClusterIP are routed."""
    REAL_RAY = "real-ray"
    KUBERAY_APISERVER = "kuberay-apiserver"
    PROMETHEUS_OPERATOR = "prometheus-operator"
    GRAFANA = "grafana"
    KARMADACTL = "karmadactl"
    FEDERATION = "federation"


@dataclass(frozen=True)
class Requirement:
    id: str
    suite: str
    statement: str
    needs: frozenset[Need]
