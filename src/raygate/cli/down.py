"""`raygate down`: ends the kept environment, and removes whatever killed runs left."""

import argparse

from raygate.host import progress
from raygate.verdicts.outcomes import ExitStatus


def declare(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def main(arguments: argparse.Namespace) -> int:
    from raygate.environment.lifetime import Environment, sweep

    while kept := Environment.kept():
        kept.end()
    if not sweep():
        return ExitStatus.ERROR
    progress.say("nothing is up any more")
    return ExitStatus.OK
