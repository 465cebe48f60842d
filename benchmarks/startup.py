"""Times the commands that people wait for, from outside, with a warm cache."""

from functools import partial

from benchmarks.timing import measure
from tests.support import new_user

ONE = ("run", "metrics", "-k", "MET-001")
REPRO = ("repro", "missing-provisioned-duration")


def main():
    with new_user() as user:
        down = partial(user.do, "down")
        user.do("prepare")
        for words in (["--help"], ["list"], ["doctor"], ["prepare"]):
            measure(f"raygate {words[0]}", user.do, *words)
        measure("from nothing to a Ready cluster", user.do, "up", "--bare", afterwards=down)
        measure("from nothing to the whole stack", user.do, "up", afterwards=down)
        measure("from nothing to a verdict on one requirement", user.do, *ONE)
        measure(" ".join(REPRO), user.do, *REPRO, runs=3, afterwards=down)
        up = partial(user.do, "up")
        up()
        measure("raygate down", down, afterwards=up)
        measure("one requirement with --reuse", user.do, *ONE, "--reuse")


if __name__ == "__main__":
    main()
