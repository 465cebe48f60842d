"""The `raygate` command. Each subcommand is a module with `declare(parser)` and `main(arguments)`."""

import argparse
import importlib
import io
import os
import signal
import sys
from typing import NoReturn

from raygate.verdicts.errors import BadInput, Broken, Lacking, Violation, explained
from raygate.verdicts.outcomes import ExitStatus

COMMANDS = {
    "run": "run the suites and write a report",
    "list": "show the requirements, what each needs, and their known defects",
    "up": "start an environment and keep it running",
    "down": "end the kept environment",
    "load": "load an image of your own into the kept environment",
    "repro": "play a named bug and leave the environment up",
    "dashboard": "show what each panel of a dashboard would show",
    "check": "compare a live cluster with its metrics and panels, read-only",
    "diff": "compare two reports",
    "accept": "write a report's failures as known defects",
    "doctor": "say what this machine lacks",
    "prepare": "fill the cache ahead of time",
    "clean": "empty the cache",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse's own status, 2, means an interruption here.
        self.exit(ExitStatus.BAD_INPUT, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _parse(words: list[str]) -> argparse.Namespace:
    parser = _Parser(prog="raygate", description="End-to-end tests and a release gate for Ray on Kubernetes.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        # Importing only the chosen command keeps start-up short.
        if words[:1] == [name]:
            module = importlib.import_module(f"raygate.cli.{name}")
            module.declare(command)
            command.set_defaults(main=module.main)
    return parser.parse_args(words)


def main(words: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = _parse(sys.argv[1:] if words is None else words)
        return int(arguments.main(arguments))
    except BadInput as error:
        return _stop(error, ExitStatus.BAD_INPUT)
    except Violation as error:
        return _stop(error, ExitStatus.FAILED)
    except KeyboardInterrupt:
        return _stop("interrupted", ExitStatus.INTERRUPTED)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does; Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.OK
    except (Broken, Lacking, OSError) as error:
        return _stop(explained(error), ExitStatus.ERROR)


def _stop(cause: object, status: ExitStatus) -> int:
    print(f"raygate: {cause}", file=sys.stderr)
    return status
