"""Prometheus under the Prometheus Operator, which turns monitors into its configuration."""

import hashlib
import itertools
import json
import secrets
from collections.abc import Callable

from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.kube import crds
from raygate.kube.objects import Object, manifest, name_of
from raygate.stack.discovery import POD_MONITOR, PROMETHEUS, SERVICE_MONITOR
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.supply import charts, prometheus_operator
from raygate.verdicts.deadlines import COMPONENT_READY, Deadline
from raygate.verdicts.errors import Broken, Violation
from raygate.verdicts.waiting import NotYet, wait_for

SCRAPE_SECONDS = 0.5
SCRAPE_INTERVAL = f"{SCRAPE_SECONDS * 1000:.0f}ms"

RECREATED_LABEL = "raygate.io/recreated"
"""On a chart's monitor that a test made again. Helm could not take a field out of it any more."""

_NAME = "raygate"
_ROUNDS_BEFORE_REWRITE = 5
_RELOADED = Deadline("Prometheus to load its monitors", 120)


def prepare(site: Site) -> None:
    prometheus_operator.crds()
    for name in prometheus_operator.PROGRAMS:
        prometheus_operator.image(name, site.settings, site.cluster.platform)


def ensure_crds(site: Site) -> None:
    """Adds those that are absent. They are cluster-wide, so someone else's are never replaced."""

    def add_absent() -> None:
        wanted = crds.read(prometheus_operator.crds().path)
        absent = [one for one in wanted if not site.kube.find("CustomResourceDefinition", name_of(one))]
        crds.serve(site.kube, absent)

    site.ensure("monitoring-crds", None, add_absent)


def selected_labels(site: Site) -> dict[str, str]:
    """What a monitor needs to be selected: the labels in the user's values, or kube-prometheus-stack's."""
    chart = charts.chosen(site.settings, site.operator_source)
    return (chart and chart.given_labels) or {"release": site.cluster.unique("prometheus")}


class ManagedServer(Workload):
    """The StatefulSet that the Prometheus Operator makes, and that only it may change."""

    def __init__(self, site: Site, namespace: str) -> None:
        super().__init__(
            site, namespace, f"prometheus-{_NAME}", kind="StatefulSet", selector=f"prometheus={_NAME}"
        )
        self.manager = Workload(site, namespace, "prometheus-operator")
        self.misconfigured: Violation | None = None
        """Once set, it ends every wait, since no later scrape would be any better."""

    def manifest(self, image: str) -> list[Object]:
        site = self.site
        operator_image, reloader_image = (
            site.load(prometheus_operator.image(name, site.settings, site.cluster.platform))
            for name in prometheus_operator.PROGRAMS
        )
        return manifest(
            "prometheus-operator",
            namespace=self.namespace,
            role=site.cluster.unique("raygate-prometheus-operator"),
            rules=prometheus_operator.rules(),
            operator_image=operator_image,
            reloader_image=reloader_image,
            image=image,
            interval=SCRAPE_INTERVAL,
            selected=selected_labels(site),
            # The user's labels may also be on the monitors of a cluster in which we are a guest.
            selected_namespaces={"matchLabels": {ENVIRONMENT_LABEL: site.cluster.home.id}},
        )

    def remove(self) -> None:
        self.site.kube.delete(PROMETHEUS, _NAME, self.namespace)
        self.manager.remove()
        # The garbage collector may not know the owner's kind yet.
        super().remove()

    def scale(self, replicas: int) -> None:
        self._change(replicas=replicas)

    def check_alive(self) -> None:
        if self.misconfigured:
            raise self.misconfigured
        self.manager.check_alive()
        super().check_alive()

    def replace_crashed_pods(self) -> None:
        self.manager.replace_crashed_pods()
        super().replace_crashed_pods()

    def logs(self, lines: int = 300) -> dict[str, str]:
        return self.manager.logs(lines) | super().logs(lines)

    def wait_until_ready(self, answers: Callable[[Object], object] = lambda _: None) -> None:
        def passed_on() -> None:
            wanted = self.site.kube.get(PROMETHEUS, _NAME, self.namespace)
            made = self.site.kube.find(self.kind, self.name, self.namespace)
            if not made or made["spec"]["replicas"] != wanted["spec"]["replicas"]:
                said = [one.get("message") for one in wanted.get("status", {}).get("conditions", [])]
                raise NotYet(f"the Prometheus Operator has not made {self.name} as asked: {said}")

        wait_for(passed_on, COMPONENT_READY, self.manager.check_alive)
        super().wait_until_ready(answers)

    def stamp(self) -> str:
        """Has the configuration name the present monitors, so that one can tell when they are loaded."""
        monitors = [
            [name_of(one), one["metadata"]["uid"], one["metadata"].get("labels"), one["spec"]]
            for kind in (SERVICE_MONITOR, POD_MONITOR)
            for one in self.site.kube.list(kind, labels=f"{ENVIRONMENT_LABEL}={self.site.cluster.home.id}")
        ]
        stamp = hashlib.sha256(json.dumps(monitors, sort_keys=True).encode()).hexdigest()[:16]
        self._change(externalLabels={"monitors": stamp})
        return stamp

    def load_monitors(self) -> None:
        """Returns once Prometheus scrapes by the monitors as they are now."""
        kube, stamp, pod = self.site.kube, self.stamp(), f"{self.name}-0"
        path = f"{kube.proxy_path('Pod', pod, self.namespace, 9090)}/api/v1/status/config"

        def loaded() -> None:
            try:
                if stamp.encode() in kube.connection.request("GET", path):
                    return
                # The kubelet renews a mounted Secret once a minute, or when its pod changes.
                nudge = {"metadata": {"annotations": {"raygate.io/nudge": secrets.token_hex(4)}}}
                kube.patch("Pod", pod, self.namespace, nudge)
            except Broken as silence:
                raise NotYet(silence) from silence
            raise NotYet("it runs an older configuration")

        rounds = itertools.count(1)

        def insist() -> None:
            self.check_alive()
            # A new reloader watches its file only after some seconds, and misses what changed until then.
            if next(rounds) % _ROUNDS_BEFORE_REWRITE == 0:
                self._change(externalLabels={"monitors": f"{stamp}-{secrets.token_hex(2)}"})

        wait_for(loaded, _RELOADED, insist)

    def _change(self, **spec: object) -> None:
        self.site.kube.patch(PROMETHEUS, _NAME, self.namespace, {"spec": spec})
