"""Times writing, comparing and accepting made-up reports, and saving evidence.

python benchmarks/report.py [FOLDER]    # FOLDER keeps the files, to look at
"""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from raygate.report.folder import ReportFolder
from raygate.report.model import Defect, Instrument, Report, Result, Step
from raygate.verdicts.subjects import Subject

START = 1_800_000_000
SUBJECTS = [
    Subject(kind, name, "v1.0.0", f"sha256:{index:064x}", pinned=index > 0, ancestor=name, baseline="v1.0.0")
    for index, (kind, name) in enumerate(
        [
            ("operator", "kuberay"),
            *((k, n) for k in ("dashboard", "interpreter") for n in ("upstream", "ours")),
        ]
    )
]
LOG_LINE = (
    '{"level":"info","ts":"2027-01-15T08:00:00.000Z","logger":"controllers.RayCluster","msg":"reconcilePods",'
    '"RayCluster":{"name":"sample-%d","namespace":"default"},"reconcileID":"0d5c2f0e-6a4b-4c1d-9a51-7f3e"}\n'
)


def panel(number):
    common = {"id": number, "title": f"Panel {number}", "status": "ok", "reason": ""}
    if number % 3:
        rows = [[f"cluster-{row}", "default", row * 2.5] for row in range(4)]
        return common | {"columns": ["name", "namespace", "seconds"], "rows": rows}
    series = [
        {"name": f"line {k}", "points": [[START + 5 * i, k + math.sin(i / 7 + k)] for i in range(60)]}
        for k in (1, 2, 3)
    ]
    return common | {"columns": [], "rows": [], "series": series}


def result(number):
    subject, requirement = SUBJECTS[number % 5], number // 25
    wrong = {
        "message": f"cluster-{number} has no row",
        "code": "row-missing",
        "expected": "a row",
        "found": "0 rows",
        "rerun": f"raygate run -k REQ-{requirement:03}",
    }
    defect = Defect(name=f"defect-{requirement}", summary="A join drops the clusters that have no duration.")
    outcomes = {
        1: wrong | {"outcome": "known-defect", "defect": defect},
        42: wrong | {"outcome": "failed"},
        73: {"outcome": "not-run", "message": "there is no Grafana here"},
    }
    return Result(
        requirement=f"{subject.kind[:4].upper()}-{requirement:03}",
        suite=subject.kind,
        subject=subject.name,
        subject_kind=subject.kind,
        case=f"case-{number // 5}",
        statement=f"Every provisioned RayCluster has a row in panel {requirement}.",
        timeline=[Step(at=START + step, text=f"step {step} of result {number}") for step in range(5)],
        panels=[panel(requirement % 24)] if subject.kind == "dashboard" else [],
        contract={f"metric {requirement}": {"type": "gauge", "labels": ["name", "namespace"]}},
        operations={"InterpretHealth": "own"} if subject.kind == "interpreter" else {},
        **outcomes.get(number % 100, {"outcome": "passed"}),
    )


def timed(what, action, *arguments):
    before = time.perf_counter()
    action(*arguments)
    print(f"{what:<44} {time.perf_counter() - before:6.2f} s")


def raygate(*words):
    subprocess.run([sys.executable, "-m", "raygate", *map(str, words)], check=True, capture_output=True)


def main(root):
    for size in (10, 600, 6000):
        folder = ReportFolder(root / str(size))
        folder.begin()
        report = Report(
            verdict="fail",
            backend="embedded",
            seconds=200,
            started=START,
            command="raygate run",
            subjects=SUBJECTS,
            instruments=[Instrument(name="ray", version="1", stand_in=True)],
            results=[result(number) for number in range(size)],
        )
        timed(f"write {size} results", folder.write, report)
        timed(f"raygate diff, {size} results", raygate, "diff", folder.out, folder.out)
        timed(f"raygate accept, {size} results", raygate, "accept", folder.out, "--reason", "a benchmark")
        print(f"{'report.html':<44} {(folder.out / 'report.html').stat().st_size / 1e6:6.2f} MB")
    log = "".join(LOG_LINE % number for number in range(50_000))
    timed(f"save and redact {len(log) / 1e6:.0f} MB of log", folder.save_evidence, "REQ", "log", {"log": log})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
