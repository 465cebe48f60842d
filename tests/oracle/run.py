"""Compares raygate's transformations with Grafana's own, @grafana/data, on generated panels.

Needs Node and npm. The packages (Apache-2.0, about 150 MB each) go into raygate's cache.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from raygate.supply.cache import cached
from tests.oracle.cases import make_case
from tests.oracle.comparison import our_answer, same

HERE = Path(__file__).parent
# The oldest, the newest, and a release on each side of every change to joins.
VERSIONS = ["10.0.2", "11.0.0", "11.1.0", "12.0.2", "12.1.0", "13.0.1", "13.2.3"]
JSDOM = "24.1.3"


def installed(version):
    packages = [f"@grafana/data@{version}", f"jsdom@{JSDOM}"]

    def fill(folder):
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--loglevel=error"]
        subprocess.run(["npm", "install", "--prefix", folder, *quiet, *packages], check=True)

    return cached(f"grafana-data-{version}", packages, fill, f"installing {packages[0]}").path


def grafanas_answers(cases, version):
    command = ["node", HERE / "grafana.cjs", installed(version)]
    return json.loads(
        subprocess.run(command, input=json.dumps(cases).encode(), stdout=subprocess.PIPE, check=True).stdout
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=7000, help="in all, shared between the versions")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--version", action="append", help="any release of @grafana/data; repeatable")
    parser.add_argument("--show", type=int, default=3, help="how many differences to print in full")
    parser.add_argument(
        "--record", action="store_true", help="save the cases as recorded.jsonl, for `make test`"
    )
    arguments = parser.parse_args()
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("the oracle needs node and npm on the PATH")

    versions, compared, differing = arguments.version or VERSIONS, [], []
    for version in versions:
        generator = random.Random(f"{arguments.seed} {version}")
        cases, declined = zip(
            *(make_case(generator, version) for _ in range(arguments.cases // len(versions))), strict=True
        )
        answered = [
            case | {"answer": answer}
            for case, answer in zip(cases, grafanas_answers(cases, version), strict=True)
            if isinstance(answer, list)
        ]
        wrong = [case for case in answered if not same(our_answer(case), case["answer"])]
        print(
            f"{version}: {len(answered)} compared, {len(wrong)} differ; left out: "
            f"{len(cases) - len(answered)} that crash Grafana, {sum(declined)} that raygate declines"
        )
        compared += answered
        differing += wrong

    for case in sorted(differing, key=lambda case: len(json.dumps(case)))[: arguments.show]:
        print()
        for part, value in (case | {"ours": our_answer(case)}).items():
            print(f"{part}: {json.dumps(value)}")
    if arguments.record:
        (HERE / "recorded.jsonl").write_text(
            "".join(json.dumps(c, separators=(",", ":")) + "\n" for c in compared)
        )
    print(f"{len(compared)} cases, {len(differing)} differences")
    return 1 if differing or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
