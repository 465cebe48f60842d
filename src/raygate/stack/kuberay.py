"""The KubeRay operator in a cluster."""

from contextlib import suppress
from dataclasses import dataclass

import requests

from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.kube.objects import Object, manifest, name_of
from raygate.kube.selectors import as_text
from raygate.stack import base, prometheus_operator
from raygate.stack.chart import Release
from raygate.stack.operator_workload import OperatorWorkload
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.supply import charts, kuberay
from raygate.supply.charts import Chart
from raygate.supply.kuberay import OperatorSource
from raygate.verdicts.errors import Broken
from raygate.verdicts.journal import note

METRICS_PORT = 8080
_PROBE_SECONDS = 3
_OWN_PART = {"raygate.io/part": "operator"}
_OWN_KINDS = ("Service", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")


@dataclass(frozen=True)
class Setup:
    """How the operator runs. Every test starts from the defaults."""

    metrics: bool = True
    replicas: int = 1
    """More than one elect a leader. One does not, which spares each restart the lease's 15 s."""
    source: OperatorSource | None = None
    """Another release, in place of the one under test. It comes without a chart."""


def prepare(site: Site) -> None:
    if not site.operator_source.installed:
        kuberay.rbac(site.operator_source)
        kuberay.image(site.operator_source, site.settings, site.cluster.platform)
    if charts.chosen(site.settings, site.operator_source):
        charts.helm()


class Operator:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.subject = site.operator_source.subject
        self.chart = charts.chosen(site.settings, site.operator_source)
        unique, installed = site.cluster.unique, site.operator_source.installed
        self.namespace, name = installed or (unique("ray-system"), unique("kuberay-operator"))
        self.workload = (
            Workload(site, self.namespace, name, under_test=True)
            if installed
            else OperatorWorkload(site, self.namespace, name, charted=self.chart is not None)
        )

    @property
    def is_release(self) -> bool:
        """Whether what is installed now came from a chart."""
        return self.site.has("operator-by-chart")

    def install(self, setup: Setup | None = None) -> None:
        """Installs the chart, or else our manifests, without waiting."""
        if self.site.operator_source.installed:
            return
        setup = setup or Setup()
        source = setup.source or self.site.operator_source

        chart = self.chart if source == self.site.operator_source else None

        def apply() -> None:
            for step in ("operator-ready", "monitors-loaded"):
                self.site.forget(step)
            base.ensure_crds(self.site, source)
            image = self.site.load(kuberay.image(source, self.site.settings, self.site.cluster.platform))
            if chart:
                self._install_chart(chart, image, setup)
            else:
                self._install_manifests(source, image, setup)
            self.workload.replace_crashed_pods()

        wanted = [source.subject.digest, source.subject.origin, setup.metrics, setup.replicas]
        self.site.ensure("operator", wanted, apply, each_run=True)

    def wait_until_ready(self) -> None:
        answers = self.scrape if self.subject.pinned and not self.chart else self._answers
        self.site.ensure(
            "operator-ready", None, lambda: self.workload.wait_until_ready(answers), each_run=True
        )
        # An operator that was there before us may have restarted long ago.
        if not self.site.operator_source.installed:
            self.workload.watch()

    def reconfigure(self, setup: Setup) -> None:
        """Restarts the operator in another setup. Needs `Need.OPERATOR_RESTART`."""
        self.install(setup)
        self.wait_until_ready()
        version = (setup.source or self.site.operator_source).subject.version
        metrics = "on" if setup.metrics else "off"
        note(f"operator {version} running with metrics {metrics}, replicas: {setup.replicas}")

    def restart(self) -> None:
        """Returns once only new pods are left. Needs `Need.OPERATOR_RESTART`."""
        self.site.forget("operator-ready")
        self.workload.delete_pods()
        self.wait_until_ready()
        note("operator restarted")

    def pods(self) -> list[Object]:
        return self.workload.pods()

    def scrape(self, pod: Object | None = None) -> str:
        """A pod's `/metrics` page, read directly."""
        page = self.site.kube.connection.request("GET", self._metrics_path(pod or self.pods()[0]))
        return page.decode(errors="replace")

    def _metrics_path(self, pod: Object) -> str:
        return f"{self.site.kube.proxy_path('Pod', name_of(pod), self.namespace, METRICS_PORT)}/metrics"

    def _answers(self, pod: Object) -> None:
        """The page hangs while the operator lacks the right to fill its cache, which the log then tells."""
        connection = self.site.kube.connection
        with connection.session() as session, suppress(requests.ConnectionError):
            try:
                url = connection.url + self._metrics_path(pod)
                session.get(url, timeout=_PROBE_SECONDS, verify=session.verify)
            except requests.ReadTimeout as error:
                raise Broken(f"the /metrics of {name_of(pod)} hangs") from error
        self.scrape(pod)

    def _install_chart(self, chart: Chart, image: str, setup: Setup) -> None:
        site, digest = self.site, chart.digest
        site.record_use("kuberay-chart", chart.version, digest)

        def install() -> None:
            prometheus_operator.ensure_crds(site)
            site.kube.apply([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}}])
            # A running operator would keep its open watches, and so hide a right that the chart has lost.
            self.workload.remove()
            if not self.is_release:
                ours = {**_OWN_PART, ENVIRONMENT_LABEL: site.cluster.home.id}
                for kind in _OWN_KINDS:
                    site.kube.delete(kind, None, self.namespace, as_text({"matchLabels": ours}))
                site.ensure("operator-by-chart", None, lambda: None)
            Release(self.workload).install(chart, image, metrics=setup.metrics, elect=setup.replicas > 1)
            # Older charts have no value for it.
            self.workload.scale(setup.replicas)

        site.ensure("chart", [digest, chart.values, image, setup.metrics, setup.replicas], install)

    def _install_manifests(self, source: OperatorSource, image: str, setup: Setup) -> None:
        if self.is_release:
            self.site.forget("chart")
            self.workload.remove()
            Release(self.workload).uninstall()
            self.site.forget("operator-by-chart")
        namespace, *rest = manifest(
            "kuberay-operator",
            namespace=self.namespace,
            name=self.workload.name,
            image=image,
            replicas=setup.replicas,
            metrics=str(setup.metrics).lower(),
            elect=str(setup.replicas > 1).lower(),
        )
        parts = [*map(self._placed, kuberay.rbac(source)), *rest]
        for one in parts:
            one["metadata"]["labels"] = one["metadata"].get("labels", {}) | _OWN_PART
        self.site.kube.apply([namespace, *parts])

    def _placed(self, one: Object) -> Object:
        """Does for the operator's RBAC what its kustomization would."""
        unique = self.site.cluster.unique
        if one["kind"].startswith("Cluster"):
            one["metadata"]["name"] = unique(name_of(one))
        else:
            one["metadata"]["namespace"] = self.namespace
        if one.get("roleRef", {}).get("kind") == "ClusterRole":
            one["roleRef"]["name"] = unique(one["roleRef"]["name"])
        for subject in one.get("subjects", []):
            subject["namespace"] = self.namespace
        return one
