"""Seconds and peak memory of a piece of work, over several runs."""

import re
import statistics
import threading
import time
from contextlib import contextmanager
from pathlib import Path

RUNS = 3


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
            while not done.wait(0.2):
                available.append(_available_gb())

        threading.Thread(target=sample, daemon=True).start()
        started = time.monotonic()
        yield
        self._seconds.append(time.monotonic() - started)
        done.set()
        self._gigabytes.append(available[0] - min(available))

    def __str__(self):
        spread = f"{min(self._seconds):.1f} to {max(self._seconds):.1f}"
        median = statistics.median(self._seconds)
        return f"{self._work:<50} {median:5.1f} s ({spread}), {max(self._gigabytes):.1f} GB"
