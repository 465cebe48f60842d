"""`raygate list`: the requirements, what each needs, and their known defects."""

import argparse
import json

from raygate.cli import selection
from raygate.settings import Settings
from raygate.verdicts.outcomes import ExitStatus


def declare(parser: argparse.ArgumentParser) -> None:
    selection.declare(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def main(arguments: argparse.Namespace) -> int:
    from raygate.environment.needs import without_implied
    from raygate.verdicts.known_defects import load_known_defects

    trials = selection.collect(arguments)
    defects = load_known_defects(Settings.parsed(arguments).known_defects)
    requirements = {trial.requirement.id: trial.requirement for trial in trials}
    rows = []
    for id, requirement in sorted(requirements.items()):
        wanted = {need for trial in trials if trial.requirement.id == id for need in trial.requirement.needs}
        known = sorted({defect.name for defect in defects if id in defect.requirement})
        rows.append((requirement, sorted(without_implied(wanted)), known))
    if arguments.json:
        described = [
            {
                "id": one.id,
                "suite": one.suite,
                "statement": one.statement,
                "needs": needs,
                "known_defects": known,
            }
            for one, needs, known in rows
        ]
        print(json.dumps(described, indent=2))
        return ExitStatus.OK
    for one, needs, known in rows:
        print(f"{one.id:<11} {one.statement}")
        print(f"{'':<11}   needs: {', '.join(needs) or 'nothing'}")
        if known:
            print(f"{'':<11}   known defects: {', '.join(known)}")
    return ExitStatus.OK
