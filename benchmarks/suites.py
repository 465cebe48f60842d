"""Times each group of suites once, warm, from the command to its verdict."""

import tempfile
from pathlib import Path

from benchmarks.startup import timed
from tests.support import User

SELECTIONS = [
    [],
    ["metrics", "dashboard"],
    ["serve"],
    ["serve", "-m", "not ray"],
    ["interpreter", "-m", "offline"],
    ["federation"],
]


def main():
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder))
        timed(user, ["prepare"])
        for selection in SELECTIONS:
            seconds = timed(user, ["run", *selection])
            results = len(user.report()["results"])
            print(f"raygate run {' '.join(selection):<30} {seconds:6.1f} s, {results} results", flush=True)


if __name__ == "__main__":
    main()
