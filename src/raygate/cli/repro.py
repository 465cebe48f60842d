"""`raygate repro [NAME]`: plays a known defect by running its requirement's own test."""

import argparse
import contextlib
import difflib
import io
import shlex
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TextIO

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from raygate.cli import suites
from raygate.report import defect_text
from raygate.report.redaction import redact
from raygate.report.text import printable
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput, Lacking
from raygate.verdicts.known_defects import KnownDefect, load_known_defects
from raygate.verdicts.outcomes import ExitStatus, Outcome

_CANDIDATES = {
    "operator": "--kuberay YOUR_CHECKOUT",
    "dashboard": "--dashboard YOUR_FILE",
    "interpreter": "--interpreter YOUR_FILE",
}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a known defect (default: list them)")
    Settings.declare(parser.add_argument)


def main(arguments: argparse.Namespace) -> int:
    settings = Settings.parsed(arguments)
    defects = load_known_defects(settings.known_defects)
    say = partial(_say, sys.stdout)
    if arguments.name is None:
        say(defect_text.catalogue(defects))
        return ExitStatus.OK
    entries = _entries(arguments.name, defects)

    from raygate.cli.repro_player import Player

    # A repro must not clear away the report of the run that led to it.
    out = settings.out / "repro" if settings.out == Settings.out else settings.out
    settings = _with_affected_release(replace(settings, keep=True, out=out), entries)
    player = Player(entries, say)
    with contextlib.redirect_stdout(io.StringIO()) as pytests_own:
        status = suites.run_pytest(settings, (), ["-qq", "--capture=no", "--tb=short"], [player])
    if status == ExitStatus.NOTHING_SELECTED:
        raise BadInput(f"no test of {', '.join(entries[0].requirement)} is selected with these options")
    if status in (ExitStatus.INTERRUPTED, ExitStatus.BAD_INPUT) or not player.results:
        print(pytests_own.getvalue().strip(), file=sys.stderr)
        return status

    say(defect_text.conclusion(player.results))
    if all(result.outcome is Outcome.NOT_RUN for result in player.results):
        raise Lacking(f"{arguments.name} cannot be played here")
    options = dict.fromkeys(_CANDIDATES[entry.kind] for entry in entries)
    fixes = [f"try a fix:   raygate repro {shlex.quote(arguments.name)} {option}" for option in options]
    say(["", *player.tour, *fixes, f"report:      {out / 'report.html'}"])
    return status


def _say(terminal: TextIO, lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(redact(line)), file=terminal, flush=True)


def _entries(name: str, defects: list[KnownDefect]) -> list[KnownDefect]:
    if entries := [defect for defect in defects if defect.name == name]:
        return entries
    close = difflib.get_close_matches(name, {defect.name for defect in defects}, 1)
    hint = f"did you mean {close[0]}?" if close else "`raygate repro` lists them"
    raise BadInput(f"there is no known defect {name!r}; {hint}")


def _with_affected_release(settings: Settings, entries: list[KnownDefect]) -> Settings:
    """Unless the user names an operator, takes the newest pinned release that has the defect."""
    from raygate.environment.run import Plan
    from raygate.supply import dashboards, kuberay

    if settings.kuberay or Plan.of(settings).operator_source.installed:
        return settings
    for release in sorted(kuberay.releases(), key=Version, reverse=True):
        source = kuberay.resolve(release)
        versions = {"operator": release, "dashboard": dashboards.resolve((), source)[0].subject.baseline}
        if any(_affects(entry, release, versions.get(entry.kind)) for entry in entries):
            return replace(settings, kuberay=release)
    return settings


def _affects(entry: KnownDefect, operator: str, version: str | None) -> bool:
    in_range = version is None or version in SpecifierSet(entry.versions)
    return in_range and operator in SpecifierSet(entry.when.get("operator", ""))
