"""Times each group of suites once, warm, from the command to its verdict."""

from benchmarks.timing import measure
from tests.support import new_user

SELECTIONS = [
    [],
    ["metrics", "dashboard"],
    ["serve"],
    ["serve", "-m", "not ray"],
    ["interpreter", "-m", "offline"],
    ["federation"],
]


def main():
    with new_user() as user:
        user.do("prepare")
        for selection in SELECTIONS:
            measure(" ".join(["raygate run", *selection]), user.do, "run", *selection, runs=1)
            print(f"  {len(user.report()['results'])} results")


if __name__ == "__main__":
    main()
