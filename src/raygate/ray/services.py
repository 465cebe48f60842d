"""RayServices on stand-ins."""

from raygate.ray import builders, stand_ins
from raygate.ray.resources import RayObject, RayResources

_SERVE_CONFIG = "applications: [{name: app, import_path: app:app}]"


def create_service(ray: RayResources, name: str, *, runs: bool = False) -> RayObject:
    """Unless it `runs`, its head is never scheduled and it is never ready."""
    head = (stand_ins.answering if runs else stand_ins.unschedulable)(ray.stand_in_image)
    spec = {"serveConfigV2": _SERVE_CONFIG, "rayClusterConfig": builders.cluster_spec(head)}
    return ray.create("RayService", name, spec)


def begin_endless_upgrade(ray: RayResources, service: RayObject) -> None:
    """Asks for a new cluster that is never scheduled, so the old one goes on serving."""
    cluster = builders.cluster_spec(stand_ins.unschedulable(ray.stand_in_image))
    service.patch({"spec": {"rayClusterConfig": cluster}})
