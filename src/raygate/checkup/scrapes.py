"""How Prometheus scrapes the operator and kube-state-metrics, told by queries alone.

Thanos and Mimir answer those too, and a large server's list of targets is megabytes long.
"""

import statistics
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from raygate.dashboards.prometheus import Prometheus, quoted, selector
from raygate.kube.objects import Object, name_of
from raygate.verdicts.errors import Broken

_DEFAULT_INTERVAL = 60
_OF_CONTROLLERS = 'controller_runtime_active_workers{controller="raycluster"}'


@dataclass(frozen=True)
class Target:
    labels: dict[str, str]
    is_up: bool
    scraped_at: float

    @property
    def address(self) -> dict[str, str]:
        return {name: self.labels.get(name, "") for name in ("job", "instance")}

    def is_of(self, pod: Object) -> bool:
        host = self.labels.get("instance", "").rpartition(":")[0].strip("[]")
        return self.labels.get("pod") == name_of(pod) or host == pod["status"].get("podIP")


def operator_targets(prometheus: Prometheus, pods: list[Object], at: float) -> list[Target]:
    """By the pod's name, its address or, where a job scrapes the Service's name, by its series."""
    # Of a dotted address only the dots are special, and those match themselves.
    hosts = "|".join(rf"\[?{pod['status']['podIP']}\]?:.*" for pod in pods if pod["status"].get("podIP"))
    named = selector("up", pod=map(name_of, pods))
    ways = [named, f"up{{instance=~{quoted(hosts)}}}"] if hosts else []
    return _targets(prometheus, " or ".join([*ways, f"(up and on (job, instance) {_OF_CONTROLLERS})"]), at)


def state_metrics_targets(prometheus: Prometheus, at: float) -> list[Target]:
    return _targets(prometheus, "up and on (job, instance) count by (job, instance) (kube_pod_info)", at)


def _targets(prometheus: Prometheus, up: str, at: float) -> list[Target]:
    times = {
        frozenset(one.labels.items()): one.value for one in prometheus.query(f"timestamp(up) and ({up})", at)
    }
    found = []
    for one in prometheus.query(up, at):
        labels = {name: value for name, value in one.labels.items() if name != "__name__"}
        # A scrape that ended between the two queries may have added or removed a target.
        if scraped_at := times.get(frozenset(labels.items())):
            found.append(Target(labels, one.value == 1, scraped_at))
    return found


def interval(prometheus: Prometheus, targets: list[Target]) -> float:
    """The longest of their real intervals, in seconds."""

    def of(target: Target) -> float:
        history = prometheus.query_points(f"{selector('up', **target.address)}[11m]")
        gaps = [later[0] - earlier[0] for one in history for earlier, later in pairwise(one.points[-9:])]
        return statistics.median(gaps) if gaps else _DEFAULT_INTERVAL

    return max(map(of, targets), default=0)


def last_error(prometheus: Prometheus, target: Target) -> str:
    with suppress(Broken):
        for one in prometheus.targets():
            if target.address.items() <= one["labels"].items() and one["lastError"]:
                return str(one["lastError"])
    return "up is 0"
