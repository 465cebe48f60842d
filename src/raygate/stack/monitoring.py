"""Prometheus and kube-state-metrics in a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.dashboards.prometheus import Prometheus, selector
from raygate.kube.objects import Object, manifest, name_of
from raygate.locations import FIXTURES
from raygate.stack import discovery, prometheus_operator
from raygate.stack.discovery import SERVICE_MONITOR
from raygate.stack.kuberay import Operator
from raygate.stack.prometheus_operator import SCRAPE_INTERVAL, ManagedServer
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.supply import instruments
from raygate.supply.images import Image
from raygate.verdicts.deadlines import SCRAPED, Deadline
from raygate.verdicts.errors import Broken, Violation
from raygate.verdicts.journal import note
from raygate.verdicts.waiting import NotYet, wait_for

SCRAPE_SECONDS = prometheus_operator.SCRAPE_SECONDS
SCRAPE_LABEL = "raygate.io/scrape"
"""A pod with this label set to "true" is scraped too, on its port named `http`."""

_DISCOVERED = Deadline("Prometheus to find the operator", 20)
_MARKED_STALE = Deadline("old targets to be marked stale", 4)


def prepare(site: Site) -> None:
    _image(site, "prometheus")
    _image(site, "kube-state-metrics")
    if site.settings.monitoring == "operator":
        prometheus_operator.prepare(site)


def _image(site: Site, name: str) -> Image:
    if site.settings.images == "published":
        from raygate.supply import published

        return published.image(name, instruments.version(name), site.settings, site.cluster.platform)
    return instruments.image(name, site.cluster.platform)


def _pod_of(target: Object) -> str | None:
    pod: str | None = target["discoveredLabels"].get("__meta_kubernetes_pod_name")
    return pod


class Monitoring:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.namespace = site.cluster.unique("monitoring")
        self._operator = Operator(site)
        self._managed = ManagedServer(site, self.namespace)
        self._plain = Workload(site, self.namespace, "prometheus")
        self.by_operator = site.settings.monitoring == "operator"
        self.server = self._managed if self.by_operator else self._plain
        self.state_metrics = Workload(site, self.namespace, "kube-state-metrics")

    @cached_property
    def prometheus(self) -> Prometheus:
        connection = self.site.kube.connection
        path = self.site.kube.proxy_path("Service", "prometheus", self.namespace, "web")
        return Prometheus(connection.url + path, connection.session())

    def install(self) -> None:
        """Applies the manifests, without waiting."""

        def apply() -> None:
            self.site.forget("monitoring-ready")
            values = {
                "namespace": self.namespace,
                "operator_namespace": self._operator.namespace,
                "interval": SCRAPE_INTERVAL,
                "ray_state": (FIXTURES / "manifests/kube-state-metrics-ray.yaml").read_text(),
            }

            def part(name: str, program: str) -> list[Object]:
                image, role = _image(self.site, program), self.site.cluster.unique(f"raygate-{program}")
                return manifest(name, image=self.site.load(image), role=role, **values)

            self.site.kube.apply(part("prometheus-access", "prometheus"))
            # A kept environment may have had the other kind of server.
            if self.by_operator:
                self._plain.remove()
                self._install_managed()
            else:
                if self.site.has("monitoring-crds"):
                    self._managed.remove()
                self.site.kube.apply(part("prometheus", "prometheus"))
            self.site.kube.apply(part("kube-state-metrics", "kube-state-metrics"))
            for workload in (self.server, self.state_metrics):
                workload.replace_crashed_pods()

        self.site.ensure("monitoring", None, apply, each_run=True)

    def _install_managed(self) -> None:
        self.site.forget("monitors-loaded")
        prometheus_operator.ensure_crds(self.site)
        self.site.kube.apply(self._managed.manifest(self.site.load(_image(self.site, "prometheus"))))
        self._monitor_chartless_operator()
        # A new server then starts with the final configuration, and need not reload.
        self._managed.stamp()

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

    def wait_until_ready(self) -> None:
        def wait() -> None:
            self.state_metrics.wait_until_ready()
            self.server.wait_until_ready(lambda _: self.now())

        self.site.ensure("monitoring-ready", None, wait, each_run=True)
        self.server.watch()
        self.state_metrics.watch()
        self._follow_monitors()

    def _follow_monitors(self) -> None:
        """Once for each install of the operator, since its monitor may have come with it."""

        def discovered() -> None:
            targets = {_pod_of(one): one for one in self.operator_targets()}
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
            self._managed.load_monitors()
            wait_for(discovered, _DISCOVERED, give_up)
            try:
                wait_for(only_live_targets, _MARKED_STALE)
            except Broken:
                # The samples of a monitor that was removed would pass for current for five minutes.
                self._managed.delete_pods()
                self._managed.wait_until_ready(lambda _: self.now())
                wait_for(discovered, _DISCOVERED)

        if self.by_operator:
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
        self._managed.load_monitors()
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

    def stop(self) -> None:
        """Takes both away, with all that Prometheus has stored. Needs `Need.EXCLUSIVE`."""
        self.site.forget("monitoring")
        for workload in (self.server, self.state_metrics):
            workload.scale(0)
        for workload in (self.server, self.state_metrics):
            workload.wait_until_ready()
        note("Prometheus and kube-state-metrics removed")

    def start(self) -> None:
        self.install()
        self.wait_until_ready()
        note("Prometheus and kube-state-metrics started")

    def restart_prometheus(self) -> None:
        """Its successor starts with no samples. Needs `Need.EXCLUSIVE`."""
        self.site.forget("monitoring-ready")
        self.server.delete_pods()
        self.wait_until_ready()
        note("Prometheus restarted")

    def now(self) -> float:
        """By Prometheus's clock, which on another machine is not ours."""
        return self.prometheus.query("time()")[0].value

    def wait_for_scrape(self) -> float:
        """Waits for a scrape, begun after this call, of kube-state-metrics and of each operator pod.

        By then no earlier pod's series are current. Returns a moment to pass as a query's `at`: every
        scrape up to it has ended, and each target's last one succeeded, so the answer can no longer change.
        """
        self._follow_monitors()
        called = self.now()
        scraped_workloads = [self.state_metrics, self._operator.workload]

        def scraped() -> float:
            up = selector(
                "up",
                namespace=[workload.namespace for workload in scraped_workloads],
                container=[workload.container for workload in scraped_workloads],
            )
            newest = self.prometheus.query(f"min(timestamp({up}))")
            at = newest[0].value if newest else called
            for workload in scraped_workloads:
                self._require_scraped(workload, called, at)
            return at

        at = wait_for(scraped, SCRAPED)
        if self._operator.chart:
            self._require_honored_labels(called, at)
        return at

    def _require_honored_labels(self, after: float, at: float) -> None:
        """Or each test would wait in vain for its series, and then call them missing."""
        namespace = self._operator.namespace
        moved = f'{{__name__=~"kuberay_.+",namespace="{namespace}",exported_namespace!=""}}'
        for series in self.prometheus.query_points(f"{moved}[1m]", at):
            if series.points[-1][0] > after:
                fault = discovery.exported_namespace(namespace, series.labels["exported_namespace"])
                self._managed.misconfigured = fault
                raise fault

    def _require_scraped(self, workload: Workload, after: float, at: float) -> None:
        pods = {name_of(pod) for pod in workload.pods()}
        up = selector("up", namespace=workload.namespace, container=workload.container)
        # A scrape's samples carry the time at which it began.
        fresh = f"({up} == 1 and timestamp({up}) > {after}) or {up} * 0"
        found = {sample.labels.get("pod"): sample.value for sample in self.prometheus.query(fresh, at)}
        if found == dict.fromkeys(pods, 1.0):
            return
        targets = [one for one in self.prometheus.targets() if _pod_of(one) in pods]
        errors = [one["lastError"] for one in targets if one["lastError"]]
        if errors and workload is self._operator.workload:
            raise Violation("scrape-failed", "Prometheus cannot scrape the operator", found=errors[0])
        raise NotYet(
            f"{workload.name} has the pods {sorted(pods)}; fresh scrapes: {found} {' '.join(errors)}"
        )
