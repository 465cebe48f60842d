"""Choosing requirements, for the commands that take suites, `-k` and `-m`."""

import argparse
import contextlib
import io
import sys
from typing import TYPE_CHECKING

from raygate.cli import suites
from raygate.host import progress
from raygate.settings import Settings
from raygate.verdicts.outcomes import ExitStatus

if TYPE_CHECKING:
    import pytest

    from raygate.plugin.requirements import Trial

NOTHING_SELECTED = "no requirement is selected; `raygate list` shows them all"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(suites.NAMES)} (default: all)"
    )
    parser.add_argument("-k", metavar="EXPR", help="only tests whose requirement id or name matches")
    parser.add_argument("-m", metavar="EXPR", help="only tests with these markers: ray, offline")
    Settings.declare(parser.add_argument)


def filters(arguments: argparse.Namespace) -> list[str]:
    return [f"-{flag}={value}" for flag, value in [("k", arguments.k), ("m", arguments.m)] if value]


class _Collector:
    def __init__(self) -> None:
        self.trials: list[Trial] = []

    def pytest_collection_finish(self, session: "pytest.Session") -> None:
        from raygate.plugin.requirements import TRIAL

        self.trials = [item.stash[TRIAL] for item in session.items]


def collect(arguments: argparse.Namespace) -> "list[Trial]":
    """What a run with these arguments would test. Exits as that run would if the arguments are wrong."""
    collector = _Collector()
    with contextlib.redirect_stdout(io.StringIO()) as said:
        more = [*filters(arguments), "--collect-only", "--tb=short", "-qq"]
        status = suites.run_pytest(Settings.parsed(arguments), arguments.suites, more, [collector])
    if status == ExitStatus.NOTHING_SELECTED:
        progress.say(NOTHING_SELECTED)
    elif status:
        print(said.getvalue(), file=sys.stderr, end="")
    if status:
        raise SystemExit(status)
    return collector.trials
