"""Downloading Go modules and compiling their programs."""

import functools
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from raygate.host import locks
from raygate.host.processes import CommandFailed, run
from raygate.supply import cache
from raygate.supply.platforms import Platform
from raygate.verdicts.errors import BadInput, Broken

_OLDEST = (1, 26, 7)
_GET_GO = f"Install Go {'.'.join(map(str, _OLDEST))} or later from go.dev/dl."

# The same flags for every program, so that they share compiled packages wherever their versions agree.
_FLAGS = ["-mod=readonly", "-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false"]
_NO_SUCH_VERSION = ("unknown revision", "invalid version", "403 Forbidden", "404 Not Found", "410 Gone")


@functools.cache
def require_recent() -> str:
    """Go's version, if it can build our pins, itself or by fetching the toolchain that they ask for."""
    if shutil.which("go") is None:
        raise Broken(f"Go is not on PATH. {_GET_GO}")
    version, toolchain = run(
        ["go", "env", "GOVERSION", "GOTOOLCHAIN"], doing="asking Go", cwd=Path("/")
    ).split("\n")[:2]
    number = tuple(map(int, re.findall(r"\d+", version)[:3]))
    if number < (_OLDEST if "auto" not in toolchain else (1, 21)):
        raise Broken(f"{version} is too old. {_GET_GO}")
    return version.removeprefix("go")


def _go() -> str:
    require_recent()
    return "go"


def download(module: str, version: str, checksum: str | None) -> Path:
    """The module's read-only folder. Without a pinned `checksum`, Go's checksum database vouches for it."""
    command = [_go(), "mod", "download", "-json", f"{module}@{version}"]
    try:
        answer = json.loads(run(command, doing=f"downloading {module}", cwd=Path("/"), env={"GOWORK": "off"}))
    except CommandFailed as error:
        cause = next(iter(re.findall(r'"Error": "(.*)"', error.output)), str(error)).replace(r"\n\t", " ")
        if checksum is None and any(sign in cause for sign in _NO_SUCH_VERSION):
            raise BadInput(f"there is no such version to be had: {cause}") from error
        raise Broken(f"downloading failed: {cause}\nCheck the network and GOPROXY.") from error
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


def build_checkout(module: Path, package: str, output: Path, platform: Platform) -> None:
    """As `build`, but the user's own compile error is bad input, not a fault of this machine."""
    try:
        build(module, package, output, platform)
    except CommandFailed as error:
        if re.search(r"^\S+\.go:\d+:\d+: (?!.*(https?://|no space left))", error.output, re.MULTILINE):
            raise BadInput(f"{module} does not compile: {error}") from error
        raise
