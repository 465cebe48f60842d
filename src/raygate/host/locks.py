"""File locks. The kernel frees them when their holder dies, so they also tell who is alive."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def acquire(path: Path, *, shared: bool = False, wait: bool = True, create: bool = True) -> int:
    """Locks a file or a folder until the descriptor is closed. Without `wait`, raises `BlockingIOError`."""
    descriptor = os.open(path, os.O_RDONLY | (os.O_CREAT if create and not path.is_dir() else 0), 0o600)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True, create: bool = True) -> Iterator[None]:
    descriptor = acquire(path, shared=shared, wait=wait, create=create)
    try:
        yield
    finally:
        os.close(descriptor)


@contextmanager
def reading_or_writing(path: Path, *, writing: bool) -> Iterator[None]:
    """A reader-writer lock in which a waiting writer holds new readers back, so that it cannot starve."""
    with locked(path.with_suffix(".queue")):
        descriptor = acquire(path, shared=not writing)
    try:
        yield
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    """Whether someone holds the lock exclusively."""
    try:
        with locked(path, shared=True, wait=False, create=False):
            return False
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False


def exit_when_released(path: Path) -> None:
    """Ends this process as soon as the lock's holder lets go or dies."""

    def follow() -> None:
        try:
            acquire(path, shared=True, create=False)
        finally:
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
