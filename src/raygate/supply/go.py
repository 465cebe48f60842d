"""Downloading Go modules and compiling their programs."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from raygate.host import locks
from raygate.host.processes import CommandFailed, run
from raygate.supply import cache
from raygate.supply.platforms import Platform
from raygate.verdicts.errors import BadInput, Broken

NO_GO = "Go is not on PATH. Install Go 1.26 or later (go.dev/dl), or pass --images published."

# The same flags for every program, so that they share compiled packages wherever their versions agree.
_FLAGS = ["-mod=readonly", "-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false"]
_NO_SUCH_VERSION = (
    "unknown revision",
    "invalid version",
    "404 Not Found",
    "410 Gone",
    "no matching versions",
)


def _go() -> str:
    found = shutil.which("go")
    if found is None:
        raise Broken(NO_GO)
    return found


def download(module: str, version: str, checksum: str | None) -> Path:
    """The module's read-only folder. Without a pinned `checksum`, Go's checksum database vouches for it."""
    command = [_go(), "mod", "download", "-json", f"{module}@{version}"]
    try:
        answer = json.loads(run(command, doing=f"downloading {module}", cwd=Path("/"), env={"GOWORK": "off"}))
    except CommandFailed as error:
        if checksum is None and any(sign in error.output for sign in _NO_SUCH_VERSION):
            raise BadInput(f"{module} has no version {version}") from error
        raise Broken(f"{error}\nCheck the network and GOPROXY.") from error
    if checksum not in (None, answer["Sum"]):
        raise Broken(f"{module}@{version} has the checksum {answer['Sum']}, but {checksum} is pinned")
    return Path(answer["Dir"])


def build(
    module: Path,
    package: str,
    output: Path,
    platform: Platform,
    *,
    tags: Sequence[str] = (),
    ldflags: str = "",
) -> None:
    """Compiles one static program with the module's own `go.mod` and `go.sum`, writing nothing there."""
    scratch = cache.hold() / "staging" / "go"
    command = [
        _go(),
        "build",
        *_FLAGS,
        f"-ldflags=-s -w {ldflags}",
        f"-tags={','.join(tags)}",
        "-o",
        str(output),
    ]
    target = {"GOOS": platform.system, "GOARCH": platform.architecture, "CGO_ENABLED": "0", "GOWORK": "off"}
    # One compiler fills the machine, and two at once would each compile the packages that they share.
    with locks.locked(cache.hold() / "locks" / scratch.name):
        scratch.mkdir(exist_ok=True)
        run(
            [*command, package],
            doing=f"compiling {output.name}",
            cwd=module,
            env=target | {"GOTMPDIR": str(scratch)},
        )
