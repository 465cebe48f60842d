"""What every format says about a run, worked out once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from raygate.report.model import Defect, Report, Result
from raygate.verdicts.known_defects import KnownDefect
from raygate.verdicts.outcomes import Outcome, Verdict
from raygate.verdicts.subjects import Subject

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

WORST_FIRST = (Outcome.FAILED, Outcome.ERROR, Outcome.NOT_RUN, Outcome.KNOWN_DEFECT, Outcome.PASSED)
OPERATIONS = (
    "InterpretHealth",
    "AggregateStatus",
    "InterpretComponent",
    "InterpretReplica",
    "InterpretStatus",
)
"""Those that Karmada's pull request 6766 names for a RayCluster."""


@dataclass(frozen=True)
class Group:
    """Results that have the same thing to say."""

    results: list[Result]

    @property
    def first(self) -> Result:
        return self.results[0]

    @property
    def requirements(self) -> list[str]:
        return sorted({result.requirement for result in self.results})

    @property
    def subjects(self) -> list[str]:
        return sorted({f"{result.subject_kind} {result.subject}" for result in self.results})

    @property
    def label(self) -> str:
        if len(self.results) == 1:
            return title(self.first)
        many = f" ({len(self.results)} results)" if len(self.results) > len(self.requirements) else ""
        return some(self.requirements) + many


@dataclass(frozen=True)
class DefectGroup(Group):
    defect: Defect


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def title(result: Result) -> str:
    return f"{result.requirement} [{result.case}]" if result.case else result.requirement


def some(names: list[str], most: int = 3) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def counts(results: Iterable[Result]) -> dict[Outcome, int]:
    tally = Counter(result.outcome for result in results)
    return {outcome: tally[outcome] for outcome in WORST_FIRST if tally[outcome]}


def tally(results: Iterable[Result]) -> str:
    return ", ".join(f"{number} {outcome}" for outcome, number in counts(results).items()) or "no results"


def by_message(report: Report, outcome: Outcome) -> list[Group]:
    chosen = (result for result in report.results if result.outcome == outcome)
    return [Group(results) for results in grouped(chosen, lambda result: result.message).values()]


def red(report: Report) -> list[Result]:
    """The failures, then the errors."""
    return [r for outcome in (Outcome.FAILED, Outcome.ERROR) for r in report.results if r.outcome is outcome]


def alike(results: list[Result]) -> list[list[Result]]:
    """Red results that probably have one cause: one violation of one requirement, or one error."""
    groups = grouped(results, lambda r: (r.requirement, r.code) if r.code else (r.outcome, r.message))
    return list(groups.values())


def known_defects(report: Report) -> list[DefectGroup]:
    return _by_defect(report, Outcome.KNOWN_DEFECT)


def fixes(report: Report) -> list[DefectGroup]:
    """The baseline's defects that a candidate's results no longer show."""
    return _by_defect(report, Outcome.PASSED)


def fixed_in_part(report: Report, fix: DefectGroup) -> bool:
    return any(
        group.defect.name == fix.defect.name and set(group.subjects) & set(fix.subjects)
        for group in known_defects(report)
    )


def _by_defect(report: Report, outcome: Outcome) -> list[DefectGroup]:
    groups: dict[str, DefectGroup] = {}
    for result in report.results:
        if result.outcome is outcome and result.defect:
            groups.setdefault(result.defect.name, DefectGroup([], result.defect)).results.append(result)
    return [groups[name] for name in sorted(groups)]


def is_about(entry: KnownDefect, requirement: str, case: str) -> bool:
    """Whether the entry speaks of this test, in whichever version."""
    in_any_version = entry.model_copy(update={"versions": "", "when": {}})
    return in_any_version.applies(requirement, case, Subject(entry.kind, entry.subject, "", ""), {})


def standing(subject: Subject) -> str:
    if subject.pinned:
        return "pinned"
    if subject.ancestor:
        return f"candidate, with the known defects of {subject.ancestor} {subject.baseline or ''}".rstrip()
    return "candidate, with no baseline"


def operations(report: Report) -> dict[str, dict[str, str]]:
    """For each interpreter, where each of its operations comes from."""
    table: dict[str, dict[str, str]] = {}
    for result in report.results:
        if result.operations:
            table.setdefault(result.subject, {}).update(result.operations)
    return table


def failed_by_option(report: Report) -> bool:
    return report.verdict is Verdict.FAIL and Outcome.FAILED not in counts(report.results)


def meaning(report: Report) -> str:
    """The verdict as a sentence."""
    present = counts(report.results)
    if report.interrupted:
        return "The run was interrupted, so these are only the results that it had by then."
    if failed_by_option(report):
        return "Nothing new failed, but --require-all or --no-known-defects forbids some of these outcomes."
    if report.verdict is Verdict.FAIL:
        return "A subject does not meet a requirement, and no known defect explains it."
    if report.verdict is Verdict.ERROR:
        return "The test environment broke, so some requirements were not judged."
    if report.verdict is Verdict.PARTIAL:
        return "Nothing failed, but some requirements could not run here."
    if Outcome.KNOWN_DEFECT in present:
        return "Every requirement that was selected is met, apart from the known defects."
    return "Every requirement that was selected is met."
