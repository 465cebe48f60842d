"""`raygate run`: a thin layer over pytest."""

import argparse
import os
from typing import TYPE_CHECKING

from raygate.cli import selection, suites
from raygate.host import progress
from raygate.settings import Settings
from raygate.verdicts.outcomes import ExitStatus

if TYPE_CHECKING:
    import pytest


def declare(parser: argparse.ArgumentParser) -> None:
    selection.declare(parser)
    parser.add_argument(
        "-n", type=int, metavar="WORKERS", help="how many tests run at once; 0 for one by one"
    )
    parser.add_argument("-v", action="store_true", help="name each test as it ends")
    parser.add_argument("-x", action="store_true", help="stop at the first failure")
    parser.add_argument("--lf", action="store_true", help="run only what failed last time")
    parser.add_argument("--shuffle", type=int, metavar="SEED", help="run in a random order")


class _WorkerCounter:
    """Lets a small selection go ahead in this process, and stops a large one to be started with workers."""

    def __init__(self) -> None:
        self.workers = 0

    def pytest_collection_finish(self, session: "pytest.Session") -> None:
        from raygate.plugin.requirements import lanes

        # Tests mostly wait, so more of them than there are cores can run at once.
        worthwhile = min(lanes(session.items), 2 * (os.cpu_count() or 1), 8)
        if not session.items:
            progress.say(selection.NOTHING_SELECTED)
        elif worthwhile > 2:
            self.workers = worthwhile
            session.items.clear()
            session.config.pluginmanager.unregister(name="terminalreporter")


def main(arguments: argparse.Namespace) -> int:
    switches = [flag for flag in ("-v", "-x", "--lf") if getattr(arguments, flag.lstrip("-"))]
    more = [
        *selection.filters(arguments),
        *switches,
        "--tb=no",
        "-rN",
        "--no-header",
        "-v" if arguments.v else "-q",
    ]
    if arguments.shuffle is not None:
        more.append(f"--shuffle={arguments.shuffle}")
    settings, workers = Settings.parsed(arguments), arguments.n
    if workers is None:
        counter = _WorkerCounter()
        status = suites.run_pytest(settings, arguments.suites, more, [counter])
        if not counter.workers or status == ExitStatus.BAD_INPUT:
            return status
        workers = counter.workers
    return suites.run_pytest(settings, arguments.suites, [*more, f"-n={workers}"])
