"""`karmadactl`, which runs on this machine and needs no cluster."""

from raygate.stack.site import Site
from raygate.supply import karmada


def prepare(site: Site) -> None:
    source = karmada.resolve(site.settings.karmada)
    karmada.data(source)
    karmada.karmadactl(source)
