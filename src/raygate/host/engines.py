"""Docker or Podman, where the user has one."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from raygate.host.processes import CommandFailed, run

_ANSWER_SECONDS = 20


def running() -> str | None:
    """The first engine that answers."""
    return next((engine for engine in installed() if _answer(engine, "info") is not None), None)


def find_image(reference: str) -> tuple[str, str] | None:
    """The engine that has the image, and the image's id."""
    for engine in installed():
        if image_id := _answer(engine, "image", "inspect", "--format={{.Id}}", reference):
            return engine, image_id
    return None


def save_image(engine: str, image_id: str, archive: Path) -> None:
    run([engine, "save", "--output", archive, image_id], doing=f"saving an image from {engine}")


def architecture(engine: str) -> str:
    """Of the machine that runs the containers, which may be a virtual or a remote one, as Go spells it."""
    query = (
        ["info", "--format={{.Host.Arch}}"]
        if engine == "podman"
        else ["version", "--format={{.Server.Arch}}"]
    )
    return run([engine, *query], doing=f"asking {engine}", timeout=_ANSWER_SECONDS).strip()


def installed() -> list[str]:
    """kind's own variable chooses, if it is set."""
    chosen = os.environ.get("KIND_EXPERIMENTAL_PROVIDER")
    return list(filter(shutil.which, [chosen] if chosen else ["docker", "podman"]))


def _answer(engine: str, *arguments: str) -> str | None:
    with suppress(CommandFailed):
        return run([engine, *arguments], doing=f"asking {engine}", timeout=_ANSWER_SECONDS).strip()
    return None
