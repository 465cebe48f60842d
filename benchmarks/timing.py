"""The benchmarks' one timer: wall-clock seconds and peak memory of a piece of work, over several runs."""

import re
import statistics
import threading
import time
from contextlib import contextmanager
from pathlib import Path

RUNS = 5


def _available_gb():
    return int(re.search(r"MemAvailable:\s+(\d+)", Path("/proc/meminfo").read_text())[1]) / 1e6


class Timing:
    def __init__(self, work):
        self._work, self._seconds, self._gigabytes = work, [], []

    @contextmanager
    def run(self):
        """Memory is what the whole machine loses meanwhile, since containers are no children of ours."""
        done, available = threading.Event(), [_available_gb()]

        def sample():
            while not done.wait(0.1):
                available.append(_available_gb())

        threading.Thread(target=sample, daemon=True).start()
        started = time.monotonic()
        yield
        self._seconds.append(time.monotonic() - started)
        done.set()
        self._gigabytes.append(available[0] - min(available))

    def show(self):
        spread = f"{min(self._seconds):.2f} to {max(self._seconds):.2f}, n={len(self._seconds)}"
        median = statistics.median(self._seconds)
        print(f"{self._work:<60} {median:6.2f} s ({spread}), {max(self._gigabytes):.1f} GB", flush=True)


def measure(work, action, *arguments, runs=RUNS, afterwards=lambda: None):
    """Times `action(*arguments)`, and prints the median, the range and the most memory."""
    timing = Timing(work)
    for _ in range(runs):
        with timing.run():
            action(*arguments)
        afterwards()
    timing.show()
