"""Programs from conda-forge, without conda.

A file in `fixtures/pins/conda/` holds `specs`, and for each platform the files that they solved to, with
checksums. `python -m raygate.supply.conda NAME [PLATFORM]` solves it again.
"""

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from raygate.locations import PINS
from raygate.supply.cache import Entry, cached
from raygate.supply.pins import pinned
from raygate.supply.platforms import HOST, Platform
from raygate.verdicts.errors import BadInput, Broken

if TYPE_CHECKING:
    from rattler import Channel, RepoDataRecord

Files = dict[str, str]
"""From `<subdir>/<file name>` to its SHA-256."""

# The oldest systems that the pins must run on.
_SYSTEM = {"__glibc": "2.28", "__linux": "5.12", "__osx": "13", "__unix": "0"}


def programs(name: str, platform: Platform = HOST) -> Entry:
    """A cached folder with the pinned packages; the programs are in its `bin`."""
    return packages(name, platform, pinned(f"conda/{name}")["specs"], files_of(name, platform))


def packages(name: str, platform: Platform, specs: Sequence[str], files: Files | None = None) -> Entry:
    def fill(prefix: Path) -> None:
        install(files or solve(specs, platform), prefix, platform, scratch=prefix.parent)

    return cached(name, [specs, files, platform], fill, f"downloading {name}")


def files_of(name: str, platform: Platform) -> Files | None:
    files: Files | None = pinned(f"conda/{name}").get(platform.conda)
    return files


def solve(specs: Sequence[str], platform: Platform) -> Files:
    """For what has no pin: the checksums then come from the channel's index."""
    import rattler
    from rattler.exceptions import SolverError

    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in _SYSTEM.items()
    ]
    subdirs = [rattler.Subdir(platform.conda), rattler.Subdir("noarch")]
    try:
        records = asyncio.run(rattler.solve([_channel()], specs, platforms=subdirs, virtual_packages=system))
    except SolverError as error:
        raise BadInput(f"conda-forge has no {' '.join(specs)} for {platform}: {error}".strip()) from error
    except Exception as error:
        raise _download_failed(error) from error
    return dict(sorted((f"{r.subdir}/{r.file_name}", (r.sha256 or b"").hex()) for r in records))


def install(
    files: Files, prefix: Path, platform: Platform, *, scratch: Path, seen_at: str | None = None
) -> None:
    """Downloads, verifies and unpacks. `seen_at` is where the prefix will be when its programs run."""
    import rattler

    try:
        asyncio.run(
            rattler.install(
                [_record(path, sha256) for path, sha256 in files.items()],
                prefix,
                cache_dir=scratch / "packages",
                platform=rattler.Subdir(platform.conda),
                execute_link_scripts=False,
                show_progress=False,
                alternative_target_prefix=seen_at,
            )
        )
    except Exception as error:
        # rattler's errors share no base class.
        raise _download_failed(error) from error


def _download_failed(error: Exception) -> Broken:
    return Broken(
        f"downloading from conda-forge failed: {error}\n"
        "Check the network and the free disk space, or name a mirror in RAYGATE_CONDA_CHANNEL."
    )


def _channel() -> "Channel":
    import rattler

    return rattler.Channel(os.environ.get("RAYGATE_CONDA_CHANNEL", "conda-forge"))


def _record(path: str, sha256: str) -> "RepoDataRecord":
    import rattler

    subdir, file_name = path.split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(
        name, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256)
    )
    base = _channel().base_url
    return rattler.RepoDataRecord(package, file_name, base + path, base)


def _pin(name: str, platform: str = str(HOST)) -> None:
    target = Platform(*platform.split("/"))
    pin = pinned(f"conda/{name}")
    pin[target.conda] = solve(pin["specs"], target)
    (PINS / "conda" / f"{name}.yaml").write_text(yaml.safe_dump(pin, sort_keys=False))


if __name__ == "__main__":
    _pin(*sys.argv[1:])
