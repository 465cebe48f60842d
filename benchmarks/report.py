"""Times writing, comparing and accepting made-up reports, and saving evidence."""

import math

from benchmarks.timing import measure
from raygate.report.folder import ReportFolder
from raygate.report.model import Defect, Instrument, Report, Result, Step
from raygate.verdicts.subjects import Subject
from tests.support import new_user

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


def main(user):
    for size in (800, 8000):
        folder = ReportFolder(user.folder / str(size))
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
        measure(f"writing {size} results", folder.write, report)
        measure(f"raygate diff, {size} results", user.do, "diff", folder.out, folder.out)
        measure(f"raygate accept, {size} results", user.do, "accept", folder.out, "--reason", "a benchmark")
    log = "".join(LOG_LINE % number for number in range(50_000))
    # Once, since a file that was seen before is not redacted again.
    measure(
        f"saving {len(log) / 1e6:.0f} MB of log", folder.save_evidence, "REQ", "log", {"log": log}, runs=1
    )


if __name__ == "__main__":
    with new_user() as someone:
        main(someone)
