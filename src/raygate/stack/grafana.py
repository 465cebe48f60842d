"""Grafana in a cluster, in front of its Prometheus."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from raygate.host import locks
from raygate.kube.objects import manifest
from raygate.stack.grafana_api import GrafanaApi
from raygate.stack.monitoring import Monitoring
from raygate.stack.port_forward import forwarded, kubectl
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.supply import published
from raygate.supply.images import Image
from raygate.verdicts.requirements import Need


def lacks(site: Site) -> str | None:
    asked = site.settings.grafana
    if asked == "none" or (asked is None and not _is_on_by_default(site)):
        pinned = published.reference("grafana", "", site.settings)
        return f"there is no Grafana; ask for it with --grafana {pinned}, which needs a registry"
    return site.cluster.lacks(Need.CLUSTER_IP)


def _is_on_by_default(site: Site) -> bool:
    from raygate.clusters.kind import KindCluster

    return isinstance(site.cluster, KindCluster)


def prepare(site: Site) -> None:
    _image(site)
    kubectl()


def _image(site: Site) -> Image:
    if site.settings.grafana:
        return published.pull("grafana", site.settings.grafana, site.settings, site.cluster.platform)
    return published.image("grafana", "", site.settings, site.cluster.platform)


@contextmanager
def connected(monitoring: Monitoring) -> Iterator[GrafanaApi]:
    """Installs it if need be. One caller has it at a time, as two dashboards may share a uid."""
    site, namespace = monitoring.site, monitoring.namespace
    password = site.ensure("grafana-password", None, secrets.token_hex)
    workload = Workload(site, namespace, "grafana")

    def install() -> None:
        site.kube.apply(
            manifest("grafana", namespace=namespace, image=site.load(_image(site)), password=password)
        )
        workload.replace_crashed_pods()
        workload.wait_until_ready()

    site.ensure("grafana", site.settings.grafana, install, each_run=True)
    workload.watch()
    # The API server's proxy would drop Grafana's own credentials.
    with (
        locks.locked(site.cluster.folder / "grafana.lock"),
        forwarded(site, namespace, "deployment/grafana", 3000) as port,
    ):
        api = GrafanaApi(f"http://127.0.0.1:{port}", password)
        api.connect(f"http://prometheus.{namespace}.svc:9090")
        yield api
