"""The controller's side: gathering results, writing the report, and setting the exit status."""

import shlex
import time
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import pytest

from raygate.plugin import session as sessions
from raygate.report.folder import ReportFolder
from raygate.report.model import Instrument, Report, Result
from raygate.report.text import closing_lines
from raygate.verdicts.errors import BadInput, explained
from raygate.verdicts.outcomes import ExitStatus, Outcome, Verdict, verdict_of
from raygate.verdicts.subjects import Subject

REPORTER = "raygate-reporter"
_MOST_SHOWN = 10


def pytest_configure(config: pytest.Config) -> None:
    if not sessions.is_xdist_worker(config):
        config.pluginmanager.register(Reporter(config), REPORTER)


def _as_run(subject: Subject, instruments: list[Instrument]) -> Subject:
    """An image that was named by its tag has a digest only once it has been pulled."""
    pulled = next((one.digest for one in instruments if one.name == subject.name), "")
    return replace(subject, digest=pulled) if subject.kind == "operator" and not subject.digest else subject


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._started = time.time()
        self._results: dict[str, Result] = {}
        self._subjects: dict[Subject, None] = {}
        self._failures: dict[str, str] = {}
        self._others_failed = False
        self._lines: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        carried: dict[str, Any] | None = getattr(report, "raygate", None)
        if carried is None:
            if report.failed and report.when not in ("setup", "call", "teardown"):
                self._record_crash(report)
            elif report.failed:
                self._others_failed = True
            return
        result, earlier = Result.model_validate(carried["result"]), self._results.get(report.nodeid)
        # Trouble in clean-up must not hide what the test itself found.
        if earlier is None or earlier.outcome not in (Outcome.FAILED, Outcome.ERROR):
            self._results[report.nodeid] = result
        self._subjects[Subject(**carried["subject"])] = None
        if report.failed:
            # One broken component fails many tests with the same words.
            alike = result.message if result.outcome is Outcome.ERROR else result.requirement + result.subject
            self._failures.setdefault(alike, report.longreprtext)
        if carried["bad_input"]:
            with sessions.as_exit_status():
                raise BadInput(f"{result.message}\n{result.detail}".strip())

    def _record_crash(self, report: pytest.TestReport) -> None:
        """A worker's death is reported for the test that it was running."""
        self._results[report.nodeid] = Result(
            requirement=report.nodeid,
            suite="",
            subject="",
            outcome=Outcome.ERROR,
            message=report.longreprtext,
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Generator[None]:
        if sessions.has_begun(self._config):
            try:
                self._conclude(session, exitstatus)
            finally:
                # Before xdist waits for its workers, which this ends if they are still busy.
                if exitstatus not in (ExitStatus.OK, ExitStatus.FAILED, ExitStatus.NOTHING_SELECTED):
                    sessions.end_run(self._config)
        yield

    def _conclude(self, session: pytest.Session, exitstatus: int) -> None:
        complete = exitstatus in (ExitStatus.OK, ExitStatus.FAILED) and not session.shouldstop
        if exitstatus == ExitStatus.BAD_INPUT or not (self._results or exitstatus == ExitStatus.INTERRUPTED):
            return
        settings = sessions.plan_of(self._config).settings
        report = self._report(interrupted=not complete)
        try:
            ReportFolder(settings.out).write(report)
        except (BadInput, OSError) as error:
            self._lines = [f"raygate: the report could not be written: {explained(error)}"]
            session.exitstatus = ExitStatus.ERROR
            return
        self._lines = closing_lines(report, settings.out)
        if complete or session.shouldfail:
            session.exitstatus = ExitStatus.FAILED if self._others_failed else report.verdict.exit_status

    def _report(self, *, interrupted: bool) -> Report:
        run = sessions.run_of(self._config)
        results = sorted(self._results.values(), key=lambda one: (one.requirement, one.subject, one.case))
        verdict = verdict_of(
            (result.outcome for result in results),
            require_all=run.settings.require_all,
            no_known_defects=run.settings.no_known_defects,
        )
        used_operator = any({"operator", "federation"} & set(result.needs) for result in results)
        subjects = dict.fromkeys([run.plan.operator_source.subject] if used_operator else []) | self._subjects
        instruments = [Instrument(**used) for used in run.instruments()]
        return Report(
            verdict=Verdict.ERROR if interrupted and verdict is not Verdict.FAIL else verdict,
            backend=run.backend,
            seconds=round(time.time() - self._started, 1),
            started=self._started,
            interrupted=interrupted,
            command=self._command(),
            subjects=[
                _as_run(one, instruments)
                for one in sorted(subjects, key=lambda one: (one.kind != "operator", one.kind, one.name))
            ],
            instruments=instruments,
            results=results,
        )

    def _command(self) -> str:
        option = self._config.option
        suites = sorted({result.suite for result in self._results.values()})
        selection = [
            *(["-k", option.keyword] * bool(option.keyword)),
            *(["-m", option.markexpr] * bool(option.markexpr)),
        ]
        return shlex.join(
            ["raygate", "run", *suites, *selection, *sessions.plan_of(self._config).settings.arguments()]
        )

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        carried = getattr(report, "raygate", None)
        outcome = carried and carried["result"]["outcome"]
        if outcome in (Outcome.FAILED, Outcome.ERROR):
            return outcome, outcome[0].upper(), outcome.upper()
        return None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield
        # Without tracebacks, as under `raygate run`, pytest itself shows no failure.
        shown = list(self._failures.values())[:_MOST_SHOWN] if self._config.option.tbstyle == "no" else []
        for text in [*shown, "\n".join(self._lines)] if self._lines else []:
            terminalreporter.write_line(f"\n{text}")
