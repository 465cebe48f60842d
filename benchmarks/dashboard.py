"""Times `raygate dashboard`, start-up included, against a real Prometheus on loopback."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "dashboards"))

from builders import dashboard, graph, step, table
from local_prometheus import running, write

RUNS = 5
PANELS = 170
CLUSTERS = 5_000


def graphs(metric):
    """Each panel has two queries of its own, of three series each, over an hour."""
    panels = [
        graph(
            "",
            id=n,
            targets=[
                {"expr": f"rate({metric}_{n}_total[$__rate_interval])"},
                {"expr": f"{metric}_{n}_total"},
            ],
        )
        for n in range(PANELS)
    ]
    return dashboard(*panels, time={"from": "now-1h", "to": "now"})


def clusters(transformation):
    return dashboard(
        table("max by (name) (info)", "max by (name) (seconds)", transformations=[transformation])
    )


CASES = {
    "1 panel": dashboard(graph("load_0_total")),
    f"{PANELS} panels, {2 * PANELS} range queries": graphs("load"),
    f"{PANELS} panels, all empty and explained": graphs("absent"),
    f"a join of {CLUSTERS:,} rows": clusters(step("joinByField", byField="name", mode="inner")),
    f"a merge of {CLUSTERS:,} rows": clusters(step("merge")),
}


def fill(url):
    now = time.time()
    samples = [(now - 15 * back, 1000 - 1.7 * back) for back in range(240, -1, -1)]
    series = [({"__name__": f"load_{n}_total", "pod": pod}, samples) for n in range(PANELS) for pod in "abc"]
    series += [
        ({"__name__": m, "name": f"c{n}"}, [(now, n)]) for m in ("info", "seconds") for n in range(CLUSTERS)
    ]
    write(url, series)


def timed(command):
    """Wall and CPU seconds."""
    cpu, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    assert subprocess.run(command, stdout=subprocess.DEVNULL).returncode in (0, 1)
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def main():
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as url:
        fill(url)
        path = Path(folder) / "dashboard.json"
        for name, saved in CASES.items():
            path.write_text(json.dumps(saved))
            command = [sys.executable, "-m", "raygate", "dashboard", path, "--prometheus", url, "--json"]
            wall, cpu = map(statistics.median, zip(*(timed(command) for _ in range(RUNS)), strict=True))
            print(f"{name:<40} {wall:5.2f} s, {cpu:5.2f} s of CPU (median of {RUNS})")


if __name__ == "__main__":
    main()
