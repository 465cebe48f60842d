"""Times the commands that people wait for, from outside, with a warm cache: median and range of five runs."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support import User

RUNS = 5
ONE = ("run", "metrics", "-k", "MET-001")


def timed(user, words):
    started = time.monotonic()
    ended = user(*words)
    if ended.returncode:
        sys.exit(f"raygate {' '.join(words)} ended with {ended.returncode}:\n{ended.stdout}{ended.stderr}")
    return time.monotonic() - started


def measure(user, work, words, afterwards=None):
    seconds = []
    for _ in range(RUNS + 1):
        seconds.append(timed(user, words))
        if afterwards:
            timed(user, afterwards)
    # The first run may have filled the cache.
    warm = seconds[1:]
    print(f"{work:<46} {statistics.median(warm):6.2f} s  ({min(warm):.2f} to {max(warm):.2f})", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder))
        try:
            measure(user, "raygate --help", ["--help"])
            measure(user, "raygate list", ["list"])
            measure(user, "from nothing to a Ready cluster", ["up", "--bare"], afterwards=["down"])
            measure(user, "from nothing to a verdict on one requirement", ONE)
            timed(user, ["up"])
            measure(user, "one requirement with --reuse", [*ONE, "--reuse"])
        finally:
            user("down")


if __name__ == "__main__":
    main()
