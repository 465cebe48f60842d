"""`raygate doctor`: what this machine has and lacks."""

import argparse
import importlib.util
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from raygate.locations import cache_dir
from raygate.verdicts.errors import Broken
from raygate.verdicts.outcomes import ExitStatus

_DISK_GB, _MEMORY_GB = 15, 10


class Finding(NamedTuple):
    what: str
    lack: str | None
    essential: bool = False


def declare(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def main(arguments: argparse.Namespace) -> int:
    findings = list(_examine())
    for what, lack, essential in findings:
        print(
            f"{'ok' if not lack else 'MISSING' if essential else 'lacking':<8} {what}"
            + (f": {lack}" if lack else "")
        )
    return ExitStatus.ERROR if any(one.lack and one.essential for one in findings) else ExitStatus.OK


def _examine() -> Iterator[Finding]:
    from raygate.clusters.embedded import programs, sandbox
    from raygate.host import engines, machine
    from raygate.supply import go

    try:
        yield Finding(f"Go {go.require_recent()}", None)
    except Broken as error:
        yield Finding("Go", str(error), essential=True)

    kind = None if engines.running() else "neither Docker nor Podman is running"
    if not kind and not importlib.util.find_spec("pytest_kind"):
        kind = "it needs the extra: pip install '.[kind]'"
    yield Finding("the embedded backend", sandbox.obstacle(), essential=bool(kind))
    yield Finding("ClusterIP routing on the embedded backend", None if programs.nft() else programs.NO_NFT)
    yield Finding("the kind backend", kind)

    on_disk = next(folder for folder in [cache_dir(), *cache_dir().parents] if folder.exists())
    free = shutil.disk_usage(on_disk).free / 1e9
    short = f"a first run needs about {_DISK_GB} GB, with Go's caches"
    yield Finding(f"{free:.0f} GB free for the cache in {cache_dir()}", short if free < _DISK_GB else None)
    memory = machine.memory_gb()
    short = f"a full run needs about {_MEMORY_GB} GB; try -m 'not ray'"
    yield Finding(f"{memory:.0f} GB of memory", short if memory < _MEMORY_GB else None)
