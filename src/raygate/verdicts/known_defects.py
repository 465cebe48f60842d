"""Known defects: reading their files, and deciding whether one explains a result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

import yaml
from packaging.specifiers import SpecifierSet
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from raygate.locations import FIXTURES
from raygate.verdicts.errors import BadInput, Violation
from raygate.verdicts.outcomes import Outcome
from raygate.verdicts.subjects import Subject


def _checked_range(text: str) -> str:
    SpecifierSet(text)
    return text


VersionRange = Annotated[str, AfterValidator(_checked_range)]
OneOrMore = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class KnownDefect(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    """What `raygate repro` takes. Entries that describe one bug share it."""
    requirement: OneOrMore
    case: OneOrMore = ["*"]
    code: str
    kind: Literal["operator", "dashboard", "interpreter"]
    subject: str
    versions: VersionRange = ""
    when: dict[Literal["operator", "grafana"], VersionRange] = {}
    summary: str
    upstream: str | None = None

    def applies(self, requirement: str, case: str, subject: Subject, versions: Mapping[str, str]) -> bool:
        return (
            requirement in self.requirement
            and any(case == pattern or fnmatchcase(case, pattern) for pattern in self.case)
            and self.kind == subject.kind
            and self.subject in (subject.name, subject.ancestor)
            and _within(subject.baseline, self.versions)
            and all(_within(versions.get(program), allowed) for program, allowed in self.when.items())
        )


def _within(version: str | None, allowed: str) -> bool:
    return not allowed or (version is not None and SpecifierSet(allowed).contains(version, prereleases=True))


class KnownDefectsFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1] = Field(default=1, alias="schema")
    defects: list[KnownDefect]


def read_known_defects(path: Path) -> list[KnownDefect]:
    try:
        return KnownDefectsFile.model_validate(yaml.load(path.read_bytes(), yaml.CSafeLoader)).defects
    except (OSError, yaml.YAMLError) as error:
        raise BadInput(f"cannot read the known defects in {path}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the top level"
        raise BadInput(f"{path} is no known-defects file: at {where}: {first['msg']}") from error


def load_known_defects(users_files: Iterable[Path] = ()) -> list[KnownDefect]:
    """The user's entries, then ours."""
    files = [*users_files, FIXTURES / "known-defects.yaml"]
    return [defect for path in files for defect in read_known_defects(path)]


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    defect: KnownDefect | None = None
    """With `passed`, the defect that a candidate has fixed. With `failed`, an entry that is wrong."""


def judge(violation: Violation | None, expected: list[KnownDefect], *, all_pinned: bool) -> Judgement:
    """Weighs a test's result against the entries that apply to it.

    `all_pinned` says that nothing under test is a candidate, so nothing can have been fixed.
    """
    if violation is None:
        if not expected:
            return Judgement(Outcome.PASSED)
        return Judgement(Outcome.FAILED if all_pinned else Outcome.PASSED, expected[0])
    named = [defect for defect in expected if defect.code == violation.code and not violation.in_control]
    return Judgement(Outcome.KNOWN_DEFECT, named[0]) if named else Judgement(Outcome.FAILED)
