"""The per-user cache: folders that are made once, appear whole, and are checked before each use."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from raygate.host import locks, progress
from raygate.host.files import remove_tree, write_atomically
from raygate.locations import cache_dir
from raygate.verdicts.errors import Broken

KEPT_PER_NAME = 6
"""How many variants of one thing stay, such as builds of a checkout. The least recently used go first."""

_PARTS = ("entries", "staging", "locks", "pytest")
_SEAL = "seal.json"


@dataclass(frozen=True)
class Entry:
    path: Path
    digest: str
    """Of the content."""


_checked: dict[Path, Entry] = {}


def cached(name: str, inputs: object, fill: Callable[[Path], object], doing: str | None = None) -> Entry:
    """The folder that `fill` makes from `inputs`, which is any JSON that determines its content.

    `fill` may keep scratch files beside the folder that it is given. `doing` is shown while it runs.
    """
    key = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]
    home = hold() / "entries" / f"{name}@{key}"
    if home not in _checked:
        with locks.locked(hold() / "locks" / home.name):
            digest = _verified_digest(home) or _make(home, fill, doing)
            # Held for good, so that no other run evicts what this one uses.
            locks.acquire(home, shared=True)
        _checked[home] = Entry(home / "content", digest)
    return _checked[home]


def hold() -> Path:
    """The cache's folder, protected from `raygate clean` for as long as this process lives."""
    return _hold(cache_dir())


@cache
def _hold(top: Path) -> Path:
    top.mkdir(parents=True, exist_ok=True)
    # Every variant ever made has left a lock file, and those can go only while nobody has one open.
    with suppress(BlockingIOError), locks.locked(top, wait=False):
        remove_tree(top / "locks")
    locks.acquire(top, shared=True)
    for part in _PARTS:
        (top / part).mkdir(exist_ok=True)
    return top


def clean() -> None:
    """Removes what raygate put in the cache's folder, and nothing else."""
    try:
        with locks.locked(cache_dir(), wait=False):
            for part in _PARTS:
                remove_tree(cache_dir() / part)
    except BlockingIOError:
        raise Broken("the cache is in use: wait for the run to end, or run `raygate down`") from None


def sweep() -> None:
    """Removes what killed runs had half made."""
    for staging in (hold() / "staging").iterdir():
        with suppress(BlockingIOError), locks.locked(hold() / "locks" / staging.name, wait=False):
            remove_tree(staging)


def _make(home: Path, fill: Callable[[Path], object], doing: str | None) -> str:
    staging = hold() / "staging" / home.name
    if home.exists():
        progress.say(f"{home} is damaged, so it is made again")
    remove_tree(home)
    remove_tree(staging)
    content = staging / "home" / "content"
    content.mkdir(parents=True)
    try:
        with progress.step(doing) if doing else nullcontext():
            fill(content)
        sealed = staging / "sealed"
        sealed.mkdir()
        content = content.rename(sealed / "content")
        # Scratch files may be hard links to the content, whose times change when they go.
        remove_tree(staging / "home")
        digest = _content_digest(content)
        _seal(sealed, digest)
        sealed.rename(home)
    finally:
        remove_tree(staging)
    _evict_beside(home)
    return digest


def _seal(home: Path, digest: str) -> None:
    write_atomically(home / _SEAL, json.dumps({"digest": digest, "stamp": _stamp(home / "content")}))


def _verified_digest(home: Path) -> str | None:
    try:
        seal = json.loads((home / _SEAL).read_bytes())
        # Reading every byte is only worth it when something was touched, as by restoring a CI cache.
        if seal["stamp"] != _stamp(home / "content"):
            if seal["digest"] != _content_digest(home / "content"):
                return None
            _seal(home, seal["digest"])
        os.utime(home)
        return str(seal["digest"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _walk(folder: str | Path, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    for item in sorted(os.scandir(folder), key=lambda item: item.name):
        if item.is_dir(follow_symlinks=False):
            yield from _walk(item.path, f"{prefix}{item.name}/")
        else:
            yield prefix + item.name, item


def _stamp(content: Path) -> str:
    stamp = hashlib.sha256()
    for name, item in _walk(content):
        stat = item.stat(follow_symlinks=False)
        stamp.update(os.fsencode(f"{name} {stat.st_size} {stat.st_ctime_ns}\n"))
    return stamp.hexdigest()


def _content_digest(content: Path) -> str:
    digest = hashlib.sha256()
    for name, item in _walk(content):
        path = Path(item.path)
        body = path.readlink() if item.is_symlink() else (file_digest(path), item.stat().st_mode & 0o100)
        digest.update(os.fsencode(f"{name} {body}\n"))
    return f"sha256:{digest.hexdigest()}"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def _evict_beside(home: Path) -> None:
    variants = home.parent.glob(f"{home.name.rpartition('@')[0]}@*")
    with suppress(FileNotFoundError):
        for old in sorted(variants, key=lambda path: -path.stat().st_mtime)[KEPT_PER_NAME:]:
            making = locks.locked(hold() / "locks" / old.name, wait=False)
            with suppress(BlockingIOError), making, locks.locked(old, wait=False):
                remove_tree(old)
