"""Reading a working tree, without ever writing to it."""

import hashlib
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from raygate.supply.cache import file_digest


def tree_digest(top: Path, counts: Callable[[Path], bool] = lambda _: True) -> str:
    """Of the files for which `counts` is true, committed or not. Hidden folders and `bin` are left out."""
    digest = hashlib.sha256()
    for parent, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "bin")
        for path in (Path(parent, name) for name in sorted(names)):
            if counts(path) and path.is_file():
                digest.update(os.fsencode(f"{path.relative_to(top)} {file_digest(path)}\n"))
    return f"sha256:{digest.hexdigest()}"


def nearest_tag(folder: Path) -> str | None:
    return _git(folder, "describe", "--tags", "--match=v[0-9]*", "--abbrev=0")


def described(folder: Path) -> str:
    """Such as v1.7.0-12-g1a2b3c4-dirty."""
    # `describe --dirty` would refresh the index, which is a write.
    edited = _git(folder, "status", "--porcelain", "--untracked-files=no", ".")
    commit = _git(folder, "describe", "--tags", "--match=v[0-9]*", "--always")
    return f"{commit}{'-dirty' if edited else ''}" if commit else "checkout"


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
