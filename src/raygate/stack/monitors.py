"""The way from the operator to a Prometheus that finds its targets by ServiceMonitors."""

from collections.abc import Iterator
from contextlib import contextmanager

from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.dashboards.prometheus import Prometheus
from raygate.kube.objects import Object, manifest, name_of
from raygate.stack import discovery, prometheus_operator
from raygate.stack.discovery import SERVICE_MONITOR
from raygate.stack.kuberay import Operator
from raygate.stack.prometheus_operator import ManagedServer
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.errors import Broken
from raygate.verdicts.journal import note
from raygate.verdicts.waiting import NotYet, wait_for

_DISCOVERED = Deadline("Prometheus to find the operator", 20)
_MARKED_STALE = Deadline("old targets to be marked stale", 4)


def pod_of(target: Object) -> str | None:
    pod: str | None = target["discoveredLabels"].get("__meta_kubernetes_pod_name")
    return pod


class Monitors:
    def __init__(self, server: ManagedServer, prometheus: Prometheus, operator: Operator) -> None:
        self.server = server
        self.prometheus = prometheus
        self.site = server.site
        self.namespace = server.namespace
        self._operator = operator

    def install(self, image: str) -> None:
        self.site.forget("monitors-loaded")
        prometheus_operator.ensure_crds(self.site)
        self.site.kube.apply(self.server.manifest(image))
        self._monitor_chartless_operator()
        # A new server then starts with the final configuration, and need not reload.
        self.server.stamp()

    def _monitor_chartless_operator(self) -> None:
        (monitor,) = manifest(
            "kuberay-monitor",
            namespace=self.namespace,
            operator_namespace=self._operator.namespace,
            selected=prometheus_operator.selected_labels(self.site),
        )
        if self._operator.is_release:
            self.site.kube.delete(SERVICE_MONITOR, name_of(monitor), self.namespace)
        else:
            self.site.kube.apply([monitor])

    def follow(self) -> None:
        """Once for each install of the operator, since its monitor may have come with it."""

        def discovered() -> None:
            targets = {pod_of(one): one for one in self.operator_targets()}
            for pod in self._operator.pods():
                if name_of(pod) not in targets:
                    raise discovery.undiscovered(self.site.kube, pod, self.namespace)
                discovery.require_target_labels(targets[name_of(pod)]["labels"], pod)

        def give_up() -> None:
            if discovery.has_plain_gap(self.site.kube, self._operator.pods()[0], self.namespace):
                discovered()

        def only_live_targets() -> None:
            live = [one["labels"] | {"__name__": "up"} for one in self.prometheus.targets()]
            if any(one.labels not in live for one in self.prometheus.query("up")):
                raise NotYet("a target that is gone still has current samples")

        def load() -> None:
            self._monitor_chartless_operator()
            self.server.load_monitors()
            wait_for(discovered, _DISCOVERED, give_up)
            try:
                wait_for(only_live_targets, _MARKED_STALE)
            except Broken:
                # The samples of a monitor that was removed would pass for current for five minutes.
                self.server.delete_pods()
                self.server.wait_until_ready(lambda _: self.prometheus.query("time()"))
                wait_for(discovered, _DISCOVERED)

        self.site.ensure("monitors-loaded", None, load, each_run=True)

    def operator_targets(self) -> list[Object]:
        """Prometheus's active targets in the operator's namespace, whatever labels it ends up giving them."""
        return [
            one
            for one in self.prometheus.targets()
            if one["discoveredLabels"].get("__meta_kubernetes_namespace") == self._operator.namespace
        ]

    @contextmanager
    def operator_unmonitored(self) -> Iterator[None]:
        """The operator's ServiceMonitor is deleted, and applied again afterwards. Needs `Need.EXCLUSIVE`."""
        kube, ours = self.site.kube, f"{ENVIRONMENT_LABEL}={self.site.cluster.home.id}"
        monitors = [
            one for one in kube.list(SERVICE_MONITOR, labels=ours) if name_of(one) != "kube-state-metrics"
        ]
        # If this run is killed meanwhile, the next one must install them again.
        self.site.forget("chart")
        for one in monitors:
            kube.delete(SERVICE_MONITOR, name_of(one), one["metadata"]["namespace"])
        self.server.load_monitors()
        note("the operator's ServiceMonitor deleted")
        try:
            yield
        finally:
            for one in monitors:
                del one["metadata"]["resourceVersion"]
                one["metadata"]["labels"][prometheus_operator.RECREATED_LABEL] = "true"
                kube.create(one)
            self.site.forget("monitors-loaded")
            note("the operator's ServiceMonitor applied")

    def require_honored_labels(self, after: float, at: float) -> None:
        """Or each test would wait in vain for its series, and then call them missing."""
        namespace = self._operator.namespace
        moved = f'{{__name__=~"kuberay_.+",namespace="{namespace}",exported_namespace!=""}}'
        for series in self.prometheus.query_points(f"{moved}[1m]", at):
            if series.points[-1][0] > after:
                fault = discovery.exported_namespace(namespace, series.labels["exported_namespace"])
                self.server.misconfigured = fault
                raise fault
