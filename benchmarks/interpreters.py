"""Times the offline interpreter cases and the federation suite, from the command to its verdict."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SELECTIONS = {
    "offline interpreter cases": ["interpreter", "-m", "offline"],
    "federation suite": ["federation"],
}


def raygate(*words):
    subprocess.run([sys.executable, "-m", "raygate", *words], check=True, stdout=subprocess.DEVNULL)


def main():
    raygate("prepare", "interpreter", "federation")
    for name, selection in SELECTIONS.items():
        with tempfile.TemporaryDirectory() as out:
            started = time.monotonic()
            raygate("run", *selection, "--out", out)
            seconds = time.monotonic() - started
            results = json.loads(Path(out, "report.json").read_bytes())["results"]
        print(f"{name}: {len(results)} results in {seconds:.1f} s")


if __name__ == "__main__":
    main()
