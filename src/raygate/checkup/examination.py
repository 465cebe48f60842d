"""Running the checks, each after those that it builds on, and turning how they ended into results."""

import inspect
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from raygate.checkup import objects, route
from raygate.checkup.rows import Comparison, Rows, Viewer
from raygate.checkup.visit import Visit
from raygate.panels.purposes import COUNTS, OF_OBJECTS, Purpose
from raygate.ray.agreement import Fault
from raygate.ray.series import CLUSTER_DURATION
from raygate.report.model import Defect, Result
from raygate.verdicts import journal
from raygate.verdicts.errors import Broken, Lacking, Violation
from raygate.verdicts.known_defects import KnownDefect
from raygate.verdicts.outcomes import Outcome
from raygate.verdicts.subjects import Subject

_RUNS, _SCRAPED, _METRICS_ON, _NAMESPACES, _ONCE = (f"CHECK-00{number}" for number in (1, 2, 3, 4, 7))
_SERIES, _DURATIONS, _PANELS, _SERVE = "CHECK-010", "CHECK-011", "CHECK-020", "CHECK-030"
_HAS_SERIES = (_RUNS, _SCRAPED, _METRICS_ON)

# Each with those that must have passed for it to mean anything.
_CHECKS: dict[str, tuple[Callable[[Visit], str], tuple[str, ...]]] = {
    _RUNS: (route.operator_runs, ()),
    _SCRAPED: (route.operator_is_scraped, (_RUNS,)),
    _METRICS_ON: (route.metrics_are_on, (_RUNS,)),
    _NAMESPACES: (route.objects_keep_their_namespace, _HAS_SERIES),
    "CHECK-005": (route.targets_name_their_pod, (_RUNS, _SCRAPED)),
    "CHECK-006": (route.pods_are_exported, ()),
    _ONCE: (route.series_come_once, _HAS_SERIES),
    _SERIES: (objects.series_agree, _HAS_SERIES),
    _DURATIONS: (objects.durations_are_kept, _HAS_SERIES),
    _SERVE: (objects.clusters_serve, ()),
}
_PANEL_STATEMENT = "A panel has the right rows or counts for the Ray objects that exist."
_DURATION_PANELS = {"RayCluster": Purpose.PROVISIONED_DURATION, "RayJob": Purpose.JOB_DURATION}


@dataclass
class Examination:
    visit: Visit
    viewer: Viewer
    operator: Subject
    defects: list[KnownDefect]
    _results: dict[tuple[str, str], Result] = field(default_factory=dict)

    def results(self) -> list[Result]:
        for id, (check, builds_on) in _CHECKS.items():
            # Only an upgrade cures the first. A lost duration has a cure, so it is excused only by that.
            alike = ["MET-009"] if id == _SERIES else []
            steps = [(partial(check, self.visit), alike)]
            self._run(id, "", str(inspect.getdoc(check)), self.operator, builds_on, steps)
        rows, board = Rows(self.visit, self.viewer), self.viewer.board
        for purpose in OF_OBJECTS:
            builds_on = (*_HAS_SERIES, _NAMESPACES)
            self._run(_PANELS, purpose, _PANEL_STATEMENT, board.subject, builds_on, rows.comparisons(purpose))
        self._credit_the_dashboard()
        self._blame_for_panels()
        return list(self._results.values())

    def _run(
        self,
        id: str,
        case: str,
        statement: str,
        subject: Subject,
        builds_on: Sequence[str],
        steps: Iterable[Comparison],
    ) -> None:
        started = time.monotonic()
        fields: dict[str, Any] = {"outcome": Outcome.PASSED}
        with journal.opened() as seen:
            try:
                for other in (other for other in builds_on if not self._passed(other)):
                    raise Lacking(f"nothing can be told until {other} passes")
                for step, alike in steps:
                    try:
                        fields.setdefault("message", step() or "")
                    except Violation as violation:
                        fields = _described(violation, self._excuse(violation, subject, case, id, alike))
                        if fields["outcome"] is Outcome.FAILED:
                            break
            except Lacking as lack:
                fields = {"outcome": Outcome.NOT_RUN, "message": str(lack)}
            except Broken as error:
                fields = {"outcome": Outcome.ERROR, "message": str(error)}
        self._results[id, case] = Result(
            requirement=id,
            suite="check",
            statement=statement,
            subject=subject.name,
            subject_kind=subject.kind,
            case=case,
            seconds=round(time.monotonic() - started, 3),
            panels=seen.panels,
            **fields,
        )

    def _excuse(
        self, violation: Violation, subject: Subject, case: str, id: str, alike: Sequence[str]
    ) -> KnownDefect | None:
        """An entry for this check, or for a requirement of the suites that makes the same comparison."""
        versions = {"operator": str(self.operator.baseline), "grafana": str(self.viewer.grafana)}
        for defect in (defect for defect in self.defects if defect.code == violation.code):
            if defect.applies(id, case, subject, versions):
                return defect
            # Those requirements have cases of their own.
            if any(defect.applies(other, defect.case[0], subject, versions) for other in alike):
                return defect
        return None

    def _passed(self, id: str, case: str = "") -> bool:
        return self._results[id, case].outcome is Outcome.PASSED

    def _credit_the_dashboard(self) -> None:
        """Replicas are no fault, and lost durations no loss, where the dashboard makes up for them."""
        doubled, lost = self._results[_ONCE, ""], self._results[_DURATIONS, ""]
        if doubled.outcome is Outcome.FAILED and all(self._passed(_PANELS, one) for one in COUNTS):
            merged = {"outcome": Outcome.PASSED, "message": "the dashboard merges the copies", "code": ""}
            self._results[_ONCE, ""] = doubled.model_copy(update=merged | {"detail": ""})
        if lost.outcome is Outcome.FAILED:
            missing = [one for one in self.visit.discrepancies if one.fault is Fault.DURATION_MISSING]
            kinds = {"RayCluster" if one.metric == CLUSTER_DURATION else "RayJob" for one in missing}
            violation = Violation(lost.code, f"{lost.message}, but the dashboard shows it all the same")
            defect = self._excuse(violation, self.operator, "", _DURATIONS, ["MET-052"])
            if defect and all(self._passed(_PANELS, _DURATION_PANELS[kind]) for kind in kinds):
                self._results[_DURATIONS, ""] = lost.model_copy(update=_described(violation, defect))

    def _blame_for_panels(self) -> None:
        failed = [one for one in self._results.values() if one.outcome is Outcome.FAILED]
        causes = [one.requirement for one in failed if one.requirement not in (_PANELS, _SERVE)]
        advice = (
            f"Cure: see to {', '.join(causes)} first."
            if causes
            else "The series agree with the objects, so the fault is the dashboard's.\n"
            "Cure: `raygate dashboard FILE --prometheus URL` tells which query or join loses a row."
        )
        for result in (one for one in failed if one.requirement == _PANELS):
            result.detail = f"{advice}\n\n{result.detail}"


def _described(violation: Violation, excuse: KnownDefect | None) -> dict[str, Any]:
    return {
        "outcome": Outcome.KNOWN_DEFECT if excuse else Outcome.FAILED,
        "defect": Defect.of(excuse),
        "message": violation.summary,
        **{name: getattr(violation, name) for name in ("code", "expected", "found", "detail")},
    }


def unreachable(error: Broken) -> list[Result]:
    """The results when the cluster or Prometheus cannot be read at all."""
    return [
        Result(
            requirement=id,
            suite="check",
            statement=str(inspect.getdoc(check)),
            subject="kuberay",
            outcome=Outcome.ERROR,
            message=str(error),
        )
        for id, (check, _) in _CHECKS.items()
    ]
