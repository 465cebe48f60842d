"""`raygate accept REPORT --reason TEXT`"""

import argparse
import shlex
import sys
from pathlib import Path

from raygate.report import overview
from raygate.report.acceptance import known_defects_yaml, why_unacceptable
from raygate.report.reading import read_report
from raygate.report.text import one_line
from raygate.verdicts.errors import BadInput
from raygate.verdicts.outcomes import ExitStatus, Outcome


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", metavar="REPORT", type=Path, help="a report.json, or its folder")
    parser.add_argument("--reason", metavar="TEXT", required=True, help="why these failures are accepted")
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="a new file (default: standard output)"
    )


def main(arguments: argparse.Namespace) -> int:
    if not arguments.reason.strip():
        raise BadInput(
            "--reason is empty. It becomes each entry's summary, so say why the failures are accepted."
        )
    report = read_report(arguments.report)
    text = known_defects_yaml(report, arguments.reason.strip())
    if arguments.output:
        _create(arguments.output, text)
    else:
        print(text, end="")

    failures = [result for result in report.results if result.outcome is Outcome.FAILED]
    by_obstacle = overview.grouped(failures, why_unacceptable)
    accepted = overview.counted(len(by_obstacle.pop(None, [])), "failure")
    for obstacle, results in by_obstacle.items():
        print(f"Left out {one_line(f'{overview.Group(results).label}: {obstacle}')}.", file=sys.stderr)
    file = shlex.quote(str(arguments.output or "FILE"))
    print(f"Accepted {accepted}. To use the entries: raygate run --known-defects {file}", file=sys.stderr)
    return ExitStatus.OK


def _create(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise BadInput(
            f"{path} exists. Name a new file: --known-defects can be given several times."
        ) from error
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
