"""Which backend a run gets."""

import shutil

from raygate.clusters.embedded import sandbox
from raygate.host import progress
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput


def choose_backend(settings: Settings) -> str:
    if settings.existing_cluster:
        if settings.backend:
            raise BadInput("--backend and --existing-cluster both say where to run; give one")
        return "existing"
    if settings.backend:
        return settings.backend
    if (obstacle := sandbox.obstacle()) and (engine := container_engine()):
        progress.say(f"using kind with {engine}, because {obstacle}")
        return "kind"
    return "embedded"


def container_engine() -> str | None:
    """The first engine that kind can use and that is running."""
    from raygate.host.processes import CommandFailed, run

    for engine in filter(shutil.which, ["docker", "podman"]):
        try:
            run([engine, "info"], doing=f"asking {engine}", timeout=20)
        except CommandFailed:
            continue
        return engine
    return None
