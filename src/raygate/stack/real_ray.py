"""Real Ray as a component: its image, and a limit on how much of it runs at once."""

from raygate.stack.site import Site
from raygate.supply import ray_image


def prepare(site: Site) -> None:
    ray_image.image(site.settings, site.cluster.platform)


def image(site: Site) -> str:
    """Loads it; returns the name by which pods ask for it."""
    return site.load(ray_image.image(site.settings, site.cluster.platform))
