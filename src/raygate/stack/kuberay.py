"""The KubeRay operator in a cluster."""

from dataclasses import dataclass

from raygate.kube.objects import Object, manifest, name_of
from raygate.stack import base
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.supply import kuberay
from raygate.supply.kuberay import OperatorSource
from raygate.verdicts.journal import note

METRICS_PORT = 8080


@dataclass(frozen=True)
class Setup:
    """How the operator runs. Every test starts from the defaults."""

    metrics: bool = True
    replicas: int = 1
    """More than one elect a leader. One does not, which spares each restart the lease's 15 s."""
    source: OperatorSource | None = None
    """Another release, in place of the one under test."""


def prepare(site: Site) -> None:
    if not site.operator_source.installed:
        kuberay.rbac(site.operator_source)
        kuberay.image(site.operator_source, site.settings, site.cluster.platform)


class Operator:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.subject = site.operator_source.subject
        self.namespace, name = site.operator_source.installed or (
            site.cluster.unique("ray-system"),
            "kuberay-operator",
        )
        self.workload = Workload(site, self.namespace, name, under_test=True)

    def install(self, setup: Setup | None = None) -> None:
        """Applies the manifests, without waiting."""
        if self.site.operator_source.installed:
            return
        setup = setup or Setup()
        source = setup.source or self.site.operator_source

        def apply() -> None:
            self.site.forget("operator-ready")
            base.ensure_crds(self.site, source)
            namespace, *rest = self._manifest(source, setup)
            self.site.kube.apply([namespace, *map(self._placed, kuberay.rbac(source)), *rest])
            self.workload.replace_crashed_pods()

        wanted = [source.subject.digest, source.subject.origin, setup.metrics, setup.replicas]
        self.site.ensure("operator", wanted, apply, each_run=True)

    def wait_until_ready(self) -> None:
        self.site.ensure(
            "operator-ready", None, lambda: self.workload.wait_until_ready(self.scrape), each_run=True
        )
        # An operator that was there before us may have restarted long ago.
        if not self.site.operator_source.installed:
            self.workload.watch()

    def reconfigure(self, setup: Setup) -> None:
        """Restarts the operator in another setup. Needs `Need.OPERATOR_RESTART`."""
        self.install(setup)
        self.wait_until_ready()
        version = (setup.source or self.site.operator_source).subject.version
        note(
            f"operator {version} running with metrics {'on' if setup.metrics else 'off'}, replicas: {setup.replicas}"
        )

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
        path = self.site.kube.proxy_path("Pod", name_of(pod or self.pods()[0]), self.namespace, METRICS_PORT)
        return self.site.kube.connection.request("GET", f"{path}/metrics").decode(errors="replace")

    def _manifest(self, source: OperatorSource, setup: Setup) -> list[Object]:
        image = kuberay.image(source, self.site.settings, self.site.cluster.platform)
        return manifest(
            "kuberay-operator",
            namespace=self.namespace,
            image=self.site.load(image),
            replicas=setup.replicas,
            metrics=str(setup.metrics).lower(),
            elect=str(setup.replicas > 1).lower(),
        )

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
