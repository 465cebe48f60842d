"""Runs the benchmarks that are named, or all: `make bench ARGS='startup report'`."""

import os
import subprocess
import sys

NAMES = ("startup", "suites", "peers", "cluster", "check", "dashboard", "report")

# An installed raygate has its bytecode.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"there is no benchmark {name}; choose from {', '.join(NAMES)}")
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        sys.exit(1)
