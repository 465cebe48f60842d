"""From how a test ended to its result: the outcome, the known defect if any, and the evidence."""

import shlex
import time
import traceback
from collections.abc import Generator
from dataclasses import asdict, replace
from typing import Any

import pytest

from raygate.environment import evidence
from raygate.plugin.fixtures import STAGES
from raygate.plugin.requirements import TRIAL, Trial
from raygate.plugin.session import known_defects_of, plan_of, run_of
from raygate.report.folder import ReportFolder
from raygate.report.model import Defect, Result, Step
from raygate.report.text import failure_text
from raygate.settings import Settings
from raygate.verdicts import journal
from raygate.verdicts.errors import BadInput, Broken, Lacking, Violation, explained
from raygate.verdicts.known_defects import judge
from raygate.verdicts.outcomes import Outcome
from raygate.verdicts.requirements import Need

_STARTED = pytest.StashKey[float]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    item.stash[_STARTED] = time.monotonic()
    with journal.opened():
        return (yield)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if TRIAL in item.stash and (call.excinfo or call.when == "call"):
        error = call.excinfo.value if call.excinfo else None
        result = _judged(item, error if call.when == "teardown" else _root_cause(item, error))
        _save_evidence(item, result)
        _tell_pytest(item, report, result)
        # A report's attributes reach the controller, if they are plain data.
        vars(report)["raygate"] = {
            "result": result.model_dump(mode="json"),
            "subject": asdict(item.stash[TRIAL].subject),
            "bad_input": isinstance(error, BadInput),
        }
    return report


def _root_cause(item: pytest.Item, error: BaseException | None) -> BaseException | None:
    """A component that died explains any failure, and spoils a pass."""
    needs = item.stash[TRIAL].requirement.needs
    if Need.CLUSTER not in needs or isinstance(error, Lacking | BadInput):
        return error
    site = run_of(item.config).site_for(needs)
    try:
        for stage in item.stash.get(STAGES, []):
            stage.site.check_alive()
        if error and site.has("cluster"):
            site.cluster.check_alive()
    except (Broken, Violation) as death:
        return death
    return error


def _judged(item: pytest.Item, error: BaseException | None) -> Result:
    trial, seen = item.stash[TRIAL], journal.current()
    return Result(
        requirement=trial.requirement.id,
        suite=trial.requirement.suite,
        statement=trial.requirement.statement,
        needs=sorted(trial.requirement.needs),
        subject=trial.subject.name,
        subject_kind=trial.subject.kind,
        case=trial.case,
        seconds=round(time.monotonic() - item.stash[_STARTED], 3),
        timeline=[Step(at=at, text=text) for at, text in sorted(seen.timeline, key=lambda step: step[0])],
        panels=seen.panels,
        contract=seen.contract,
        operations=seen.operations,
        rerun=_rerun(trial, plan_of(item.config).settings),
        **_outcome(item, error),
    )


def _outcome(item: pytest.Item, error: BaseException | None) -> dict[str, Any]:
    if isinstance(error, Lacking | pytest.skip.Exception):
        return {"outcome": Outcome.NOT_RUN, "message": str(error)}
    timed_out = isinstance(error, pytest.fail.Exception) and str(error).startswith("Timeout")
    if error is None or (isinstance(error, AssertionError | pytest.fail.Exception) and not timed_out):
        return _weighed(item, _as_violation(error) if error else None)
    expected = isinstance(error, BadInput | Broken | OSError)
    message, _, detail = (explained(error) if expected else repr(error)).partition("\n")
    trace = "" if expected else "".join(traceback.format_exception(error, limit=-4))
    return {"outcome": Outcome.ERROR, "message": message, "detail": detail + trace}


def _as_violation(error: BaseException) -> Violation:
    if isinstance(error, Violation):
        return error
    summary, _, detail = str(error).partition("\n")
    return Violation("assertion", summary or "an assertion failed", detail=detail)


def _weighed(item: pytest.Item, violation: Violation | None) -> dict[str, Any]:
    trial, plan = item.stash[TRIAL], plan_of(item.config)
    operator = plan.operator_source.subject
    versions = {"operator": str(operator.baseline), **journal.current().versions}
    expected = [
        defect
        for defect in known_defects_of(item.config)
        if defect.applies(trial.requirement.id, trial.case, trial.subject, versions)
    ]
    uses_operator = bool(trial.requirement.needs & {Need.OPERATOR, Need.FEDERATION})
    all_pinned = trial.subject.pinned and (operator.pinned or not uses_operator)
    judgement = judge(violation, expected, all_pinned=all_pinned)
    fields: dict[str, Any] = {"outcome": judgement.outcome, "defect": Defect.of(judgement.defect)}
    if violation:
        facts = ("code", "expected", "found", "detail", "in_control")
        return fields | {"message": violation.summary} | {name: getattr(violation, name) for name in facts}
    if judgement.defect and judgement.outcome is Outcome.FAILED:
        fields["message"] = (
            f"it passed, so the known defect {judgement.defect.name} is wrong for {trial.subject}"
        )
    elif judgement.defect:
        fields["message"] = f"the known defect {judgement.defect.name} is fixed"
    return fields


def _rerun(trial: Trial, settings: Settings) -> str:
    keep = Need.CLUSTER in trial.requirement.needs or Need.FEDERATION in trial.requirement.needs
    again = replace(settings, out=Settings.out, reuse=False, keep=keep)
    return shlex.join(["raygate", "run", "-k", trial.requirement.id, *again.arguments()])


def _save_evidence(item: pytest.Item, result: Result) -> None:
    if result.outcome in (Outcome.PASSED, Outcome.NOT_RUN):
        return
    run, files = run_of(item.config), dict(journal.current().attachments)
    stages = item.stash.get(STAGES, [])
    for stage in stages:
        files |= stage.evidence()
        stage.leave_as_it_is = run.settings.keep
    site = stages[0].site if stages else run.site_for(item.stash[TRIAL].requirement.needs)
    if result.outcome is Outcome.ERROR and site.cluster.folder.exists():
        files |= evidence.of_environment(site)
    try:
        label = f"{result.subject} {result.case}".strip()
        result.evidence = ReportFolder(run.settings.out).save_evidence(result.requirement, label, files)
    except (BadInput, OSError) as error:
        result.detail += f"\nThe evidence could not be saved: {explained(error)}"


def _tell_pytest(item: pytest.Item, report: pytest.TestReport, result: Result) -> None:
    if result.outcome in (Outcome.FAILED, Outcome.ERROR):
        plan = plan_of(item.config)
        subjects = {item.stash[TRIAL].subject: None, plan.operator_source.subject: None}
        report.outcome, report.longrepr = "failed", failure_text(result, subjects, plan.settings.out)
    elif result.outcome is not Outcome.PASSED:
        report.outcome = "skipped"
        report.longrepr = (str(item.path), (item.location[1] or 0) + 1, result.message)
        if result.outcome is Outcome.KNOWN_DEFECT:
            report.wasxfail = result.message
