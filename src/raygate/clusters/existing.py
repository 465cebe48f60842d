"""Someone else's cluster, in which we are a guest."""

from collections import Counter
from functools import cached_property
from pathlib import Path

import yaml

from raygate.clusters import late_crds, leaving
from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.clusters.home import Home
from raygate.clusters.remote import RemoteCluster
from raygate.host.files import write_atomically
from raygate.kube import crds as definitions
from raygate.kube import pods
from raygate.kube.client import Kube, kind_of
from raygate.kube.objects import Object, describe, manifest, name_of
from raygate.supply import registry
from raygate.supply.cache import Entry
from raygate.supply.images import Image
from raygate.supply.platforms import Platform
from raygate.verdicts.deadlines import PODS_READY
from raygate.verdicts.errors import BadInput, Broken, Lacking
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import NotYet, wait_for

_ELSEWHERE = "use --backend embedded or kind"
_NEVER = {
    Need.OWN_CLUSTER: f"it would load or reconfigure a cluster that this run did not make; {_ELSEWHERE}",
    Need.FEDERATION: f"it needs two clusters of its own; {_ELSEWHERE}",
}
_FILE_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


class ExistingCluster(RemoteCluster):
    @cached_property
    def platform(self) -> Platform:
        return self._platforms.most_common(1)[0][0]

    @property
    def peer_url(self) -> str:
        return "https://kubernetes.default.svc"

    def unique(self, name: str) -> str:
        return f"{name}-{self.home.id}"

    def lacks(self, need: Need) -> str | None:
        return _NEVER.get(need)

    def prepare(self) -> None:
        """There is nothing to start."""

    def start(self, crds: Entry | None) -> None:
        # A copy, so that clean-up reaches this cluster even if the user switches context meanwhile.
        write_atomically(self.kubeconfig, yaml.safe_dump(_current_context(self._given)))
        self.kubeconfig.chmod(0o600)
        absent = []
        for crd in definitions.read(crds.path) if crds else []:
            if self.kube.find("CustomResourceDefinition", name_of(crd)):
                self._refuse_to_adopt(kind_of(definitions.stored_kind(crd)))
            else:
                absent.append(crd)
        if absent:
            definitions.serve(self.kube, absent)
            late_crds.wait_for_collector(self.kube, absent, self._namespace)

    def load(self, image: Image, reference: str | None = None) -> str:
        assert reference is None, "only a registry can give the nodes an image by another name"
        if image.pullable and not self.settings.push_to:
            return f"{image.origin.partition('@')[0]}@{image.digest}"
        if len(self._platforms) > 1:
            kinds = " and ".join(sorted(map(str, self._platforms)))
            raise Lacking(f"the nodes are {kinds}, and the {image.name} image can be made for only one")
        if self.settings.push_to:
            return registry.push(image, self.settings.push_to)
        if all(self._has_image(node, image.reference) for node in self._nodes):
            return image.reference
        raise Lacking(f"the nodes cannot get the {image.name} image: name a registry with --push-to")

    def logs(self) -> dict[str, str]:
        """The cluster's own logs are its owner's business."""
        return {}

    @property
    def _given(self) -> Path:
        assert self.settings.existing_cluster
        return self.settings.existing_cluster

    @property
    def _nodes(self) -> list[Object]:
        """Those that would take our pods."""
        kube = self.kube if self.kubeconfig.exists() else Kube(self._given, private_folder=self.home.path)
        nodes = [
            node
            for node in kube.list("Node", labels="kubernetes.io/os=linux")
            if all(taint["effect"] == "PreferNoSchedule" for taint in node["spec"].get("taints", []))
        ]
        if not nodes:
            raise Broken("the cluster has no Linux node without a taint, so no pod of ours could run")
        return nodes

    @cached_property
    def _platforms(self) -> Counter[Platform]:
        return Counter(Platform("linux", node["status"]["nodeInfo"]["architecture"]) for node in self._nodes)

    @cached_property
    def _namespace(self) -> str:
        name = self.unique("raygate-probes")
        metadata = {"name": "probe", "namespace": name}
        account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}
        self.kube.apply([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}, account])
        return name

    def _has_image(self, node: Object, reference: str) -> bool:
        """A node's status lists only its largest images, and half a minute late; a pod settles the rest."""
        if any(reference in (one.get("names") or []) for one in node["status"].get("images", [])):
            return True
        (probe,) = manifest("image-probe", namespace=self._namespace, node=name_of(node), image=reference)
        name = name_of(self.kube.create(probe))

        def answer() -> bool:
            pod = self.kube.get("Pod", name, self._namespace)
            if not (pods.missing_image(pod) or any(one["imageID"] for one in pods.container_statuses(pod))):
                raise NotYet(pods.state_of(pod))
            return not pods.missing_image(pod)

        found = wait_for(answer, PODS_READY)
        self.kube.delete("Pod", name, self._namespace)
        return found

    def _refuse_to_adopt(self, kind: str) -> None:
        """We are about to install an operator, and it would act on every Ray object that it finds."""
        if not self.kube.serves(kind):
            raise BadInput(f"the cluster's CRD does not serve {kind}, and raygate never replaces a CRD")
        for one in self.kube.list(kind, labels=f"{ENVIRONMENT_LABEL}!={self.home.id}"):
            raise BadInput(
                f"the cluster has {describe(one)} but no KubeRay operator that raygate can find, and ours "
                "would change it. Install your operator first, or use another cluster"
            )


def tear_down(home: Home) -> None:
    for kubeconfig in home.clusters.glob("*/kubeconfig"):
        try:
            leaving.remove_all(Kube(kubeconfig, private_folder=kubeconfig.parent), home.id)
        except (BadInput, Broken) as error:
            raise Broken(
                f"{error}\nOur objects have the label {ENVIRONMENT_LABEL}={home.id}. "
                f"If that cluster is gone for good, delete {home.path}"
            ) from error


def _current_context(kubeconfig: Path) -> Object:
    """Without the credentials for other clusters, and with its files named wherever it is put."""
    whole = yaml.load(kubeconfig.read_bytes(), yaml.CSafeLoader)

    def named(section: str, name: str | None) -> list[Object]:
        return [entry for entry in whole.get(section) or [] if entry["name"] == name][:1]

    (context,) = named("contexts", whole["current-context"])
    kept = {part: named(f"{part}s", context["context"].get(part)) for part in ("cluster", "user")}
    for details in (entry.get(part) or {} for part, entries in kept.items() for entry in entries):
        details.update(
            {key: str(kubeconfig.parent / details[key]) for key in _FILE_FIELDS if details.get(key)}
        )
        if "/" in (details.get("exec") or {}).get("command", ""):
            details["exec"]["command"] = str(kubeconfig.parent / details["exec"]["command"])
    chosen: Object = whole | {"contexts": [context], "clusters": kept["cluster"], "users": kept["user"]}
    return chosen
