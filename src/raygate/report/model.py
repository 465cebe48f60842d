"""The shape of `report.json`."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from raygate.verdicts.known_defects import KnownDefect
from raygate.verdicts.outcomes import Outcome, Verdict
from raygate.verdicts.subjects import Subject

SCHEMA = 1


class Step(BaseModel):
    at: float
    """Seconds since the epoch."""
    text: str


class Defect(BaseModel):
    name: str
    summary: str
    upstream: str | None = None

    @classmethod
    def of(cls, entry: KnownDefect | None) -> Self | None:
        return cls(name=entry.name, summary=entry.summary, upstream=entry.upstream) if entry else None

    @property
    def link(self) -> str | None:
        """The upstream address, if it is one that is safe to click."""
        return self.upstream if (self.upstream or "").startswith(("https://", "http://")) else None


class Instrument(BaseModel):
    """A program that ran and was not under test."""

    name: str
    version: str
    digest: str = ""
    stand_in: bool = False


class Result(BaseModel):
    requirement: str
    suite: str
    subject: str
    subject_kind: str = "operator"
    case: str = ""
    """Tells apart the results of one requirement on one subject."""
    statement: str = ""
    needs: list[str] = []
    outcome: Outcome
    seconds: float = 0.0
    message: str = ""
    """One line that stands alone."""
    code: str = ""
    in_control: bool = False
    """The violation came from a control, which no known defect can excuse."""
    expected: str = ""
    found: str = ""
    detail: str = ""
    defect: Defect | None = None
    """The entry that explains a `known-defect`. On `passed`, the defect that a candidate has fixed."""
    timeline: list[Step] = []
    evidence: list[str] = []
    """Files, relative to the report's folder."""
    rerun: str = ""
    panels: list[dict[str, Any]] = []
    contract: dict[str, Any] = {}
    """What was observed of the subject's interface, such as a metric's labels."""
    operations: dict[str, str] = {}
    """An interpreter's operations: each is `own`, `bundled` (by fallback) or `absent`."""


class Report(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    format_version: int = Field(default=SCHEMA, alias="schema")
    verdict: Verdict
    backend: str
    seconds: float
    started: float = 0.0
    interrupted: bool = False
    command: str = ""
    subjects: list[Subject]
    instruments: list[Instrument] = []
    results: list[Result]

    @model_validator(mode="after")
    def _never_pass_if_interrupted(self) -> Self:
        if self.interrupted and self.verdict is Verdict.PASS:
            self.verdict = Verdict.PARTIAL
        return self
