"""Which backend a run gets."""

from raygate.clusters.embedded import sandbox
from raygate.host import engines, progress
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput


def choose_backend(settings: Settings) -> str:
    """An option that the backend would ignore is refused, or the report would not be about what was asked."""
    backend = _asked_or_possible(settings)
    if backend != "kind" and (settings.node_image or settings.kind_config):
        raise BadInput("--node-image and --kind-config are for --backend kind")
    if backend != "existing" and settings.push_to:
        raise BadInput("--push-to is for --existing-cluster; other clusters are given their images directly")
    if backend == "existing" and settings.kubernetes:
        raise BadInput("--kubernetes cannot change an existing cluster; leave one of the two out")
    return backend


def _asked_or_possible(settings: Settings) -> str:
    if settings.existing_cluster:
        if settings.backend:
            raise BadInput("--backend and --existing-cluster both say where to run; give one")
        return "existing"
    if settings.backend:
        return settings.backend
    if engines.installed() and (obstacle := sandbox.obstacle()) and (engine := engines.running()):
        progress.say(f"using kind with {engine}, because {obstacle}")
        return "kind"
    return "embedded"
