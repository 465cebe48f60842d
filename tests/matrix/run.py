"""Runs every pinned KubeRay release, each with the upgrade from the one before, and writes the defects page.

python -m tests.matrix.run [--out DIR] [--only VERSION] [options of `raygate run`]
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from packaging.version import Version

from raygate.locations import DATA
from raygate.report import overview
from raygate.report.reading import read_report
from raygate.supply.pins import pinned
from raygate.verdicts.known_defects import load_known_defects
from raygate.verdicts.outcomes import ExitStatus

from .page import defects_page, never_seen

PAGE = DATA / "docs/known-defects.md"


def main():
    releases = sorted(pinned("kuberay"), key=Version)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument(
        "--out", type=Path, default=Path("artifacts/matrix"), help="gets a folder for each release"
    )
    parser.add_argument("--only", choices=releases, action="append", help="keep the other releases' reports")
    parser.add_argument("--page-only", action="store_true", help="keep every release's report")
    arguments, narrowing = parser.parse_known_args()

    for earlier, release in zip([None, *releases], releases, strict=False):
        if not arguments.page_only and release in (arguments.only or releases):
            run(release, earlier, arguments.out / release, narrowing)

    folders = {release: arguments.out / release for release in releases}
    reports = {
        release: read_report(one) for release, one in folders.items() if (one / "report.json").exists()
    }
    for release in releases:
        report = reports.get(release)
        print(
            f"{release:<8}", f"{report.verdict}: {overview.tally(report.results)}" if report else "no report"
        )
    green = len(reports) == len(releases) and not any(
        report.interrupted or report.verdict.exit_status for report in reports.values()
    )
    defects = load_known_defects()
    unseen = [] if narrowing else never_seen(defects, reports.values())
    if unseen:
        print(f"No run showed these known defects: {', '.join(unseen)}")

    # The docs take only what a whole, green matrix found.
    page = PAGE if green and not narrowing and not unseen else arguments.out / PAGE.name
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(defects_page(defects, reports), "utf-8")
    print(f"Wrote {page}")
    return ExitStatus.OK if green and not unseen else ExitStatus.FAILED


def run(release, earlier, out, options):
    upgrade = [f"--upgrade-from={earlier}"] if earlier else []
    words = ["run", *options, f"--kuberay={release}", *upgrade, f"--out={out}"]
    print(f"\nraygate {shlex.join(words)}", flush=True)
    status = subprocess.run([sys.executable, "-m", "raygate", *words]).returncode
    if status in (ExitStatus.INTERRUPTED, ExitStatus.BAD_INPUT, ExitStatus.NOTHING_SELECTED):
        sys.exit(status)


if __name__ == "__main__":
    sys.exit(main())
