"""`raygate run`: a thin layer over pytest."""

import argparse
import sys

from raygate.cli import selection, suites
from raygate.host import progress
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput
from raygate.verdicts.outcomes import ExitStatus

_XDIST_WORKERS = 4


def declare(parser: argparse.ArgumentParser) -> None:
    selection.declare(parser)
    parser.add_argument(
        "-n", type=int, metavar="WORKERS", help="how many tests run at once; 0 for one by one"
    )
    parser.add_argument("-v", action="store_true", help="name each test as it ends")
    parser.add_argument("-x", action="store_true", help="stop at the first failure")
    parser.add_argument("--lf", action="store_true", help="run only what failed last time")
    parser.add_argument("--shuffle", type=int, metavar="SEED", help="run in a random order")


def main(arguments: argparse.Namespace) -> int:
    if (arguments.n or 0) < 0:
        raise BadInput(f"-n {arguments.n} is no number of workers")
    switches = [flag for flag in ("-x", "--lf") if getattr(arguments, flag.lstrip("-"))]
    more = [*selection.filters(arguments), *switches, "--tb=no", "-rN", "--no-header"]
    more.append("-v" if arguments.v else "-q")
    if arguments.shuffle is not None:
        more.append(f"--shuffle={arguments.shuffle}")
    if sys.platform == "linux":
        more.append(f"--raygate-workers={'auto' if arguments.n is None else arguments.n}")
    else:
        # macOS's system libraries do not survive a fork.
        count = _XDIST_WORKERS if arguments.n is None else arguments.n
        more += ["-pxdist.plugin", "--dist=loadgroup", "--no-loadscope-reorder", f"-n={count}"]
    status = suites.run_pytest(Settings.parsed(arguments), arguments.suites, more)
    if status == ExitStatus.NOTHING_SELECTED:
        progress.say(selection.NOTHING_SELECTED)
    return status
