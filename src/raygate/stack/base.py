"""The cluster itself as a component, with KubeRay's CRDs served from the start."""

from raygate.kube import crds
from raygate.stack.site import Site
from raygate.supply import kuberay, stand_in
from raygate.supply.kuberay import OperatorSource
from raygate.verdicts.requirements import Need


def prepare(site: Site) -> None:
    site.cluster.prepare()
    if not site.operator_source.installed:
        kuberay.crds(site.operator_source)
    stand_in.image(site.cluster.platform)


def ensure(site: Site) -> None:
    def start() -> None:
        definitions = None if site.operator_source.installed else kuberay.crds(site.operator_source)
        site.cluster.start(definitions)
        site.ensure("ray-crds", definitions and definitions.digest, lambda: None)

    site.ensure("cluster", None, start)
    site.record_use("kubernetes", site.cluster.version)


def ensure_crds(site: Site, source: OperatorSource) -> None:
    """For an operator other than the one that the cluster started with. Someone else's CRDs stay."""
    if not site.cluster.lacks(Need.OWN_CLUSTER):
        definitions = kuberay.crds(source)
        site.ensure(
            "ray-crds", definitions.digest, lambda: crds.serve(site.kube, crds.read(definitions.path))
        )


def stand_in_image(site: Site) -> str:
    """Once in a run, or each worker would take its turn at checking the image's cached files."""
    return site.ensure(
        "stand-in", None, lambda: site.load(stand_in.image(site.cluster.platform)), each_run=True
    )
