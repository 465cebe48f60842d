"""Repeats the run in random order, every second time beside two busy loops. Any change of outcome is a flake.

python -m tests.soak.run [--runs N] [options of `raygate run`]
"""

import argparse
import random
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from raygate.host.processes import tethered
from raygate.report.reading import read_report


def outcomes_of(out, busy, options):
    seed = random.randrange(10**6)
    with ExitStack() as loops:
        for _ in range(2 * busy):
            loops.enter_context(tethered(["sh", "-c", "while :; do :; done"]))
        command = [sys.executable, "-m", "raygate", "run", f"--shuffle={seed}", f"--out={out}", *options]
        ended = subprocess.run(command, capture_output=True, text=True)
    if ended.returncode:
        sys.exit(
            f"{ended.stdout}{ended.stderr}\nThe run with --shuffle={seed} ended with {ended.returncode}."
        )
    report = read_report(out / "report.json")
    print(f"{out}: {report.verdict} in {report.seconds:.0f} s, --shuffle={seed}{', busy' * busy}", flush=True)
    return {(one.requirement, one.subject, one.case, one.outcome.value, one.code) for one in report.results}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("--runs", type=int, default=10)
    arguments, options = parser.parse_known_args()
    first = None
    for number in range(arguments.runs):
        outcomes = outcomes_of(Path("artifacts/soak", str(number + 1)), number % 2, options)
        first = first or outcomes
        if outcomes != first:
            sys.exit(f"These differ from the first run: {sorted(outcomes ^ first)}")
    print(f"{arguments.runs} runs in a row had the same {len(first)} outcomes")


if __name__ == "__main__":
    main()
