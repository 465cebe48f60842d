"""Talking to a container registry, through crane, which reads the user's Docker credentials."""

import tempfile
from pathlib import Path

from raygate.host import progress
from raygate.host.processes import CommandFailed, run
from raygate.supply import cache, images, tools
from raygate.supply.platforms import Platform
from raygate.supply.references import Reference
from raygate.verdicts.errors import BadInput, Broken

_ANSWER_SECONDS = 120
_ABSENT = ("MANIFEST_UNKNOWN", "NAME_UNKNOWN", "NOT_FOUND", "404 Not Found")
_REFUSED = ("UNAUTHORIZED", "DENIED", "401 Unauthorized", "403 Forbidden")


def digest(source: Reference) -> str:
    """What the tag means now. For an image of several platforms, this names them all."""
    return _crane(source, "asking for", "digest", str(source), timeout=_ANSWER_SECONDS).strip()


def config(source: Reference, platform: Platform) -> str:
    return _crane(
        source, "asking for", "config", f"--platform={platform}", str(source), timeout=_ANSWER_SECONDS
    )


def download(source: Reference, platform: Platform, layout: Path) -> None:
    """Writes an OCI layout. crane checks each blob against its digest."""
    _crane(source, "pulling", "pull", "--format=oci", f"--platform={platform}", str(source), str(layout))


def push(image: images.Image, registry: str) -> str:
    """Returns the image's name there. Its tag comes from its content, so a second push is not needed."""
    target = Reference.parse(image.reference).at(registry)
    try:
        digest(target)
    except BadInput:
        with progress.step(f"pushing {target}"), tempfile.TemporaryDirectory(dir=cache.hold()) as scratch:
            images.save(image, Path(scratch, "image.tar"), str(target))
            _crane(target, "pushing", "push", f"{scratch}/image.tar", str(target))
    return str(target)


def _crane(image: Reference, doing: str, *arguments: str, timeout: float | None = None) -> str:
    try:
        return run([tools.program("crane"), *arguments], doing=f"{doing} {image}", timeout=timeout)
    except CommandFailed as error:
        if any(sign in error.output for sign in _REFUSED):
            raise BadInput(
                f"the registry refuses access to {image}: check the name, or run "
                f"`docker login {image.registry}`"
            ) from error
        if any(sign in error.output for sign in _ABSENT):
            raise BadInput(f"there is no image {image}") from error
        if "no child with platform" in error.output:
            raise BadInput(f"{image} has no image for the nodes' platform") from error
        raise Broken(f"{error}\nCheck the network, or name another registry.") from error
