"""Prometheus and kube-state-metrics in a cluster."""

from functools import cached_property

from raygate.dashboards.prometheus import Prometheus, selector
from raygate.kube.objects import Object, manifest, name_of
from raygate.locations import FIXTURES
from raygate.stack import prometheus_operator
from raygate.stack.kuberay import Operator
from raygate.stack.monitors import Monitors, pod_of
from raygate.stack.prometheus_operator import SCRAPE_INTERVAL, ManagedServer
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.supply import instruments
from raygate.supply.images import Image
from raygate.verdicts.deadlines import SCRAPED
from raygate.verdicts.errors import Violation
from raygate.verdicts.journal import note
from raygate.verdicts.waiting import NotYet, wait_for

SCRAPE_SECONDS = prometheus_operator.SCRAPE_SECONDS
SCRAPE_LABEL = "raygate.io/scrape"
"""A pod with this label set to "true" is scraped too, on its port named `http`."""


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

    @cached_property
    def monitors(self) -> Monitors:
        """Only with `--monitoring operator`."""
        return Monitors(self._managed, self.prometheus, self._operator)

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
                self.monitors.install(self.site.load(_image(self.site, "prometheus")))
            else:
                if self.site.has("monitoring-crds"):
                    self._managed.remove()
                self.site.kube.apply(part("prometheus", "prometheus"))
            self.site.kube.apply(part("kube-state-metrics", "kube-state-metrics"))
            for workload in (self.server, self.state_metrics):
                workload.replace_crashed_pods()

        self.site.ensure("monitoring", None, apply, each_run=True)

    def wait_until_ready(self) -> None:
        def wait() -> None:
            self.state_metrics.wait_until_ready()
            self.server.wait_until_ready(lambda _: self.now())

        self.site.ensure("monitoring-ready", None, wait, each_run=True)
        self.server.watch()
        self.state_metrics.watch()
        if self.by_operator:
            self.monitors.follow()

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
        if self.by_operator:
            self.monitors.follow()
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
            self.monitors.require_honored_labels(called, at)
        return at

    def _require_scraped(self, workload: Workload, after: float, at: float) -> None:
        pods = {name_of(pod) for pod in workload.pods()}
        up = selector("up", namespace=workload.namespace, container=workload.container)
        # A scrape's samples carry the time at which it began.
        fresh = f"({up} == 1 and timestamp({up}) > {after}) or {up} * 0"
        found = {sample.labels.get("pod"): sample.value for sample in self.prometheus.query(fresh, at)}
        if found == dict.fromkeys(pods, 1.0):
            return
        targets = [one for one in self.prometheus.targets() if pod_of(one) in pods]
        errors = [one["lastError"] for one in targets if one["lastError"]]
        if errors and workload is self._operator.workload:
            raise Violation("scrape-failed", "Prometheus cannot scrape the operator", found=errors[0])
        raise NotYet(
            f"{workload.name} has the pods {sorted(pods)}; fresh scrapes: {found} {' '.join(errors)}"
        )
