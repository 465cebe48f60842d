"""Outcomes, verdicts and exit statuses."""

from collections.abc import Iterable
from enum import IntEnum, StrEnum


class Outcome(StrEnum):
    PASSED = "passed"
    KNOWN_DEFECT = "known-defect"
    NOT_RUN = "not-run"
    ERROR = "error"
    FAILED = "failed"


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1
    INTERRUPTED = 2
    ERROR = 3
    BAD_INPUT = 4
    NOTHING_SELECTED = 5


class Verdict(StrEnum):
    PASS = "pass"
    PARTIAL = "partial"
    ERROR = "error"
    FAIL = "fail"

    @property
    def exit_status(self) -> ExitStatus:
        return {Verdict.FAIL: ExitStatus.FAILED, Verdict.ERROR: ExitStatus.ERROR}.get(self, ExitStatus.OK)


def verdict_of(
    outcomes: Iterable[Outcome], *, require_all: bool = False, no_known_defects: bool = False
) -> Verdict:
    present = set(outcomes)
    if Outcome.FAILED in present or (no_known_defects and Outcome.KNOWN_DEFECT in present):
        return Verdict.FAIL
    if Outcome.ERROR in present:
        return Verdict.ERROR
    if Outcome.NOT_RUN in present:
        return Verdict.FAIL if require_all else Verdict.PARTIAL
    return Verdict.PASS
