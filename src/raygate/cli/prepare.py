"""`raygate prepare`: fills the cache with what a run with the same arguments would need."""

import argparse
from dataclasses import replace

from raygate.cli import selection
from raygate.settings import Settings
from raygate.verdicts.outcomes import ExitStatus
from raygate.verdicts.requirements import Need

declare = selection.declare


def main(arguments: argparse.Namespace) -> int:
    wanted = {need for trial in selection.collect(arguments) for need in trial.requirement.needs}

    from raygate.environment import needs
    from raygate.environment.run import Plan, opened
    from raygate.locations import cache_dir
    from raygate.stack.port_forward import kubectl

    with opened(Plan.of(replace(Settings.parsed(arguments), keep=False))) as run:
        needs.prepare(run, wanted)
    if Need.CLUSTER in wanted:
        kubectl()
    print(f"The cache in {cache_dir()} is ready.")
    return ExitStatus.OK
