"""`raygate down`: ends the kept environment, and removes whatever killed runs left."""

import argparse

from raygate.host import progress
from raygate.verdicts.outcomes import ExitStatus


def declare(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def main(arguments: argparse.Namespace) -> int:
    from raygate.environment.lifetime import Environment, sweep

    ended = 0
    while kept := Environment.kept():
        kept.end()
        ended += 1
    if not sweep():
        return ExitStatus.ERROR
    progress.say("the environment is down" if ended else "no environment is up")
    return ExitStatus.OK
