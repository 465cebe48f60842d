"""Telling the person at the terminal about slow steps."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_terminal = 2


def bypass_capture() -> None:
    """Holds on to the real standard error. Call it before pytest redirects that."""
    global _terminal
    _terminal = os.dup(2)


def say(text: str) -> None:
    with suppress(OSError):
        os.write(_terminal, f"raygate: {text}\n".encode())


@contextmanager
def step(doing: str) -> Iterator[None]:
    say(f"{doing} ...")
    started = time.monotonic()
    yield
    say(f"{doing}: done in {time.monotonic() - started:.0f} s")
