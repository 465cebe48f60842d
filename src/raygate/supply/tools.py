"""kind and crane, which run on this machine and never in a cluster."""

import shutil
from pathlib import Path

from raygate.locations import PINS
from raygate.supply import go
from raygate.supply.cache import cached, file_digest
from raygate.supply.platforms import HOST

_MODULE = PINS / "tools"
_PACKAGES = {"kind": "sigs.k8s.io/kind", "crane": "github.com/google/go-containerregistry/cmd/crane"}


def program(name: str) -> Path:
    """The pinned version. On a machine without Go, the user's own copy will do."""
    if not shutil.which("go") and (installed := shutil.which(name)):
        return Path(installed)

    def fill(folder: Path) -> None:
        go.build(_MODULE, _PACKAGES[name], folder / name, HOST)

    return cached(name, [file_digest(_MODULE / "go.mod"), HOST], fill, f"compiling {name}").path / name
