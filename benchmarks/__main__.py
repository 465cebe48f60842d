"""Runs the benchmarks that are named, or all: `make bench ARGS='startup report'`."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = {path.stem: path for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}

for name in sys.argv[1:] or SCRIPTS:
    if name not in SCRIPTS:
        sys.exit(f"there is no benchmark {name}; choose from {', '.join(SCRIPTS)}")
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        sys.exit(1)
