"""A live Karmada control plane, as two pods of one cluster."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from raygate.interpreters.customizations import CUSTOMIZATION, Customization
from raygate.kube import crds
from raygate.kube.client import Kube
from raygate.kube.connection import Refused
from raygate.kube.objects import Object, manifest, name_of
from raygate.stack import base, karmada_api, kuberay
from raygate.stack.port_forward import forwarded, kubectl
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.supply import karmada
from raygate.supply import kuberay as kuberay_supply
from raygate.verdicts.deadlines import COMPONENT_READY
from raygate.verdicts.errors import Violation
from raygate.verdicts.journal import note
from raygate.verdicts.waiting import wait_for

NAMESPACE = "karmada"
_CUSTOMIZATION = f"config.karmada.io/v1alpha1/{CUSTOMIZATION}"


def prepare(site: Site) -> None:
    base.prepare(site)
    kuberay.prepare(site)
    kubectl()
    source = karmada.resolve(site.settings.karmada)
    karmada.crds(source)
    karmada.kubernetes_image(site.cluster.platform)
    for server in karmada.SERVERS:
        karmada.image(source, server, site.settings, site.cluster.platform)


class Karmada:
    """It runs one interpreter at a time, so only one process may use it at a time."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.servers = Workload(site, NAMESPACE, "karmada-servers")
        self.controllers = Workload(site, NAMESPACE, "karmada-controllers", under_test=True)
        self._source = karmada.resolve(site.settings.karmada)

    def install(self) -> None:
        """Applies the servers' manifest, without waiting."""
        images = self._images("aggregated-apiserver", "webhook")

        def apply() -> None:
            objects = manifest(
                "karmada-servers", namespace=NAMESPACE, credentials=self._credentials(), **images
            )
            self.site.kube.apply(objects)
            self.servers.replace_crashed_pods()

        self.site.ensure("karmada-servers", images, apply, each_run=True)

    @contextmanager
    def connected(self, members: Sequence[Site]) -> Iterator[Kube]:
        """A client of Karmada's API, which knows the RayCluster and has the members joined."""
        self.install()
        self.servers.wait_until_ready()
        self.servers.watch()
        (pod,) = self.servers.pods()
        with (
            forwarded(self.site, NAMESPACE, f"pod/{name_of(pod)}", karmada_api.API_PORT) as port,
            TemporaryDirectory(dir=self.site.cluster.folder) as folder,
        ):
            kubeconfig = Path(folder, "kubeconfig")
            kubeconfig.write_text(karmada_api.kubeconfig_for(self._credentials(), f"127.0.0.1:{port}"))
            api = Kube(kubeconfig, private_folder=Path(folder))
            self._ensure_api(api, pod, members)
            yield api

    def interpret_with(self, api: Kube, customizations: Sequence[Customization], *, components: bool) -> None:
        """Restarts the controllers with only these installed, so that nothing is left of the last ones.

        `components` is the MultiplePodTemplatesScheduling gate.
        """
        __tracebackhide__ = True
        api.delete(_CUSTOMIZATION, None)
        for customization in customizations:
            try:
                api.create(customization.manifest())
            except Refused as refusal:
                if refusal.status not in (400, 403, 422):
                    raise
                summary = f"Karmada refuses the customization {customization.name}: {refusal.reason}"
                raise Violation("script-failed", summary.splitlines()[0]) from refusal

        address = f"{self.servers.pods()[0]['status']['podIP']}:{karmada_api.API_PORT}"
        objects = manifest(
            "karmada-controllers",
            namespace=NAMESPACE,
            kubeconfig=karmada_api.kubeconfig_for(self._credentials(), address),
            components=str(components).lower(),
            started_for=secrets.token_hex(4),
            **self._images("controller-manager", "scheduler"),
        )
        self.site.kube.apply(objects)
        self.controllers.wait_until_ready()
        self.controllers.watch()
        wait_for(lambda: karmada_api.require_members_usable(api), COMPONENT_READY)
        names = ", ".join(one.name for one in customizations) or "its bundled scripts"
        note(f"Karmada runs {names}, with MultiplePodTemplatesScheduling {'on' if components else 'off'}")

    def _ensure_api(self, api: Kube, pod: Object, members: Sequence[Site]) -> None:
        definitions = kuberay_supply.crds(self.site.operator_source)

        def install() -> None:
            ray = [crd for crd in crds.read(definitions.path) if crd["spec"]["names"]["kind"] == "RayCluster"]
            karmada_api.install(api, self._source, ray, self._credentials()["ca.crt"])
            for member in members:
                karmada_api.join(api, member)

        # A new pod has an empty etcd.
        wanted = [pod["metadata"]["uid"], definitions.digest, karmada.crds(self._source).digest]
        self.site.ensure("karmada-api", wanted, install)

    def _credentials(self) -> dict[str, str]:
        return self.site.ensure("karmada-credentials", None, karmada_api.new_credentials)

    def _images(self, *servers: str) -> dict[str, str]:
        site, platform = self.site, self.site.cluster.platform
        images = {name: karmada.image(self._source, name, site.settings, platform) for name in servers}
        images["kubernetes"] = karmada.kubernetes_image(platform)
        return {name.replace("-", "_"): site.load(image) for name, image in images.items()}
