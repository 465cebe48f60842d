"""What one panel showed, beside the objects that existed: the comparisons that requirements are made of."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn, Self

from raygate.dashboards.model import Panel
from raygate.dashboards.prometheus import Series
from raygate.dashboards.results import PanelResult, Status
from raygate.dashboards.text import panel_lines
from raygate.dashboards.versions import Grafana
from raygate.kube.objects import Object, name_of, namespace_of
from raygate.panels.expectations import Expected, expected_rows, head_pods
from raygate.panels.purposes import COUNTS, Purpose
from raygate.panels.reading import PLAIN, Entry, entries, seconds_in
from raygate.ray.series import deployment_status, seconds_over
from raygate.verdicts.errors import Lacking, Violation

_KINDS = {"RayCluster": "cluster", "RayService": "service", "RayJob": "job"}
# An object's times are whole seconds.
_SECONDS_UNDER = 1


def other_kind_named(text: str, kind: str) -> str | None:
    """The Ray kind that a title or heading speaks of, if that is not the given one."""
    named = [one for one, word in _KINDS.items() if re.search(rf"(\b|ray){word}", text, re.IGNORECASE)]
    return named[0] if named and kind not in named else None


@dataclass(frozen=True)
class Shown:
    purpose: Purpose
    panel: Panel
    results: list[PanelResult]
    """One, unless the panel repeats."""
    grafana: Grafana
    chosen: tuple[str, ...]
    """The namespaces that are judged."""
    objects: list[Object]
    true_curves: list[list[Series]]
    """For a graph of the operator, what each result should draw."""
    shows_strangers: bool
    """All is chosen, so other people's objects may be in it."""
    slowest: Mapping[str, float] = field(default_factory=dict)
    """The operator's longest reconcile of each kind."""
    only: Collection[str] | None = None
    left_out: Collection[str] = ()

    def about(self, *names: str) -> Self:
        """Judges only the rows of the objects with these names."""
        return replace(self, only=names)

    def apart_from(self, *names: str) -> Self:
        """Leaves the objects with these names to a requirement of their own."""
        return replace(self, left_out=(*self.left_out, *names))

    def fail(self, code: str, summary: str, expected: object = "", found: object = "") -> NoReturn:
        __tracebackhide__ = True
        lines = [line for result in self.results for line in panel_lines(result, 12, queries=True)]
        detail = "\n".join([f"As Grafana {self.grafana} shows it:", *lines])
        raise Violation(code, f'panel "{self.panel.title.strip()}" {summary}', expected, found, detail)

    def require_evaluated(self) -> None:
        __tracebackhide__ = True
        for result in self.results:
            if result.status is Status.NOT_EVALUATED:
                raise Lacking(f'panel "{result.title}" cannot be evaluated: {result.reason}')
            if result.status is Status.ERROR:
                self.fail("panel-error", f"has an error: {result.reason}")

    @cached_property
    def all_entries(self) -> list[Entry]:
        self.require_evaluated()
        namespaces = {*self.chosen, *map(namespace_of, self.objects)}
        found = []
        for result in self.results:
            # A panel that repeats over the namespace need not have a column for it.
            own = next((value for value in result.repeat.values() if value in namespaces), None)
            found += [
                replace(one, namespace=one.namespace or own) for one in entries(result.view, namespaces)
            ]
        return found

    @cached_property
    def rows(self) -> list[tuple[str, str, Entry]]:
        """The judged rows, each with the namespace and name of its object."""
        names = {(namespace_of(o), name_of(o)): name_of(o) for o in self.objects if o["kind"] == self.kind}
        if self.purpose is Purpose.UNREADY_HEADS:
            names |= {(where, name_of(pod)): name for (where, name), pod in head_pods(self.objects).items()}
        known, rows = {name for _, name in names}, []
        for entry in self.all_entries:
            if entry.namespace is None and len(self.chosen) > 1:
                self.fail("column-missing", "does not say which namespace a row is from", found=entry)
            where, texts = entry.namespace or self.chosen[0], [text for _, text in entry.texts]
            name = next((names[where, text] for text in texts if (where, text) in names), None)
            name = name or next((text for text in texts if text in known or text in (self.only or ())), None)
            name = name or next((text for text in texts if text in self.left_out), " ".join(texts))
            if where in self.chosen and self._is_judged(name):
                rows.append((where, name, entry))
        return rows

    @property
    def readings(self) -> set[str]:
        """Each row in words, to compare two looks at one panel."""
        return {str(entry) for entry in self.all_entries if entry.namespace in (None, *self.chosen)}

    @property
    def kind(self) -> str:
        return self.purpose.signs.kind

    @cached_property
    def expected(self) -> list[Expected]:
        every = expected_rows(self.purpose, self.objects)
        return [one for one in every if one.namespace in self.chosen and self._is_judged(one.name)]

    def _is_judged(self, name: str) -> bool:
        return name not in self.left_out and (self.only is None or name in self.only)

    def lists(self, name: str) -> bool:
        return bool(self.about(name).rows)

    def require_rows(self, *, blanks_allowed: bool = False) -> None:
        """A row for each object that should have one, for no other, and with the right cells.

        `blanks_allowed` lets a duration be blank or in words, though never wrong.
        """
        __tracebackhide__ = True
        expected = {(one.namespace, one.name): one for one in self.expected}
        listed = sorted({f"{where}/{name}" for where, name, _ in self.rows})
        wanted = [str(one) for one in self.expected if one.required]
        for missing in sorted(set(wanted) - set(listed)):
            self.fail("row-missing", f"has no row for {self.kind} {missing}", _list(wanted), _list(listed))
        for where, name, entry in self.rows:
            if (where, name) not in expected:
                self.fail("row-unexpected", f"has a row for {where}/{name}", _list(wanted), _list(listed))
            self._require_cells(expected[where, name], entry)
            self._require_duration(expected[where, name], entry, blanks_allowed)

    def _require_cells(self, expected: Expected, entry: Entry) -> None:
        __tracebackhide__ = True
        for heading, text in entry.texts:
            if text == expected.name and (other := other_kind_named(heading, self.kind)):
                self.fail("heading-wrong", f"heads its {self.kind}s {heading!r}", self.kind, other)
            for pattern, value in expected.cells.items():
                if re.search(pattern, heading, re.IGNORECASE) and text != value:
                    self.fail(
                        "cell-wrong", f"has the wrong {heading!r} for {expected}", value, text or "a blank"
                    )
        status = expected.cells.get("status")
        if (
            self.purpose is Purpose.TROUBLED_JOBS
            and status
            and status not in [text for _, text in entry.texts]
        ):
            self.fail("column-missing", f"does not say what is wrong with {expected}", status, entry)

    def _require_duration(self, expected: Expected, entry: Entry, blanks_allowed: bool) -> None:
        __tracebackhide__ = True
        if expected.never_timed and entry.number is not None:
            self.fail(
                "value-wrong", f"shows a duration for {expected}, which has none", "a blank or words", entry
            )
        if expected.seconds is None or (entry.number is None and blanks_allowed):
            return
        if entry.number is None:
            self.fail("value-missing", f"shows no duration for {expected}", f"{expected.seconds:g} s", entry)
        scale = seconds_in(entry.unit, entry.number_heading, self.panel.title, self.panel.description)
        if scale is None:
            self.fail("unit-wrong", "gives its durations no unit of time", "seconds", entry.unit or "no unit")
        excess = entry.number * scale - expected.seconds
        if not -_SECONDS_UNDER <= excess <= seconds_over(self.slowest.get(self.kind, 0)):
            found = f"{entry.number * scale:.3g} s"
            self.fail(
                "value-wrong", f"shows the wrong duration for {expected}", f"{expected.seconds:g} s", found
            )

    def require_no_repeats(self) -> None:
        __tracebackhide__ = True
        # Each attempt of a job has a row of its own.
        attempts = self.purpose is Purpose.JOB_DURATION
        counts = Counter((where, name, entry.texts if attempts else ()) for where, name, entry in self.rows)
        for (where, name, _), count in counts.items():
            if count > 1:
                self.fail("row-repeated", f"has {count} rows for {self.kind} {where}/{name}", 1, count)

    def require_only_chosen_namespaces(self) -> None:
        """Where a panel does not name namespaces, only its numbers can tell."""
        __tracebackhide__ = True
        if self.purpose is Purpose.JOBS_BY_STATUS:
            self.require_status_counts()
        elif self.purpose in COUNTS and not any(entry.namespace for entry in self.all_entries):
            self.require_counts()
        elif others := sorted(
            {entry.namespace for entry in self.all_entries if entry.namespace} - {*self.chosen}
        ):
            self.fail(
                "namespace-ignored", "shows namespaces that are not chosen", _list(self.chosen), _list(others)
            )

    def require_counts(self) -> None:
        """By namespace, or as one total if that is all that the panel gives."""
        __tracebackhide__ = True
        is_total = bool(self.all_entries) and all(entry.namespace is None for entry in self.all_entries)
        if is_total and self.shows_strangers:
            return
        found: Counter[str] = Counter()
        for entry in self.all_entries:
            if other := other_kind_named(entry.number_heading, self.kind):
                self.fail("heading-wrong", f"heads its count {entry.number_heading!r}", self.kind, other)
            if is_total or entry.namespace in self.chosen:
                found[entry.namespace or "in all"] += self._count_in(entry)
        if is_total and self.results[0].type == "table" and len(self.all_entries) > 1:
            self.fail("column-missing", "does not say which namespace a count is for")
        expected = Counter("in all" if is_total else one.namespace for one in self.expected)
        if found != expected:
            self.fail("count-wrong", f"miscounts the {self.kind}s", _tally(expected), _tally(found))

    def require_status_counts(self) -> None:
        """Jobs that have no status may go under any name that is no other status."""
        __tracebackhide__ = True
        expected = Counter(deployment_status(job) or "(no status)" for job in self.jobs)
        found: Counter[str] = Counter()
        for entry in self.all_entries:
            words = re.findall(r"\w+", " ".join(text for _, text in entry.texts))
            found[next((word for word in words if word in expected), "(no status)")] += self._count_in(entry)
        if found != expected:
            self.fail("count-wrong", "miscounts the RayJobs by status", _tally(expected), _tally(found))

    @property
    def jobs(self) -> list[Object]:
        return [one for one in self.objects if one["kind"] == "RayJob" and namespace_of(one) in self.chosen]

    def _count_in(self, entry: Entry) -> int:
        __tracebackhide__ = True
        if entry.unit not in PLAIN:
            self.fail("unit-wrong", "gives a count a unit", "a plain number", entry.unit)
        if entry.number is None or not entry.number.is_integer():
            self.fail("count-wrong", "shows a count that is no whole number", found=entry)
        return int(entry.number)


def _list(names: Collection[str]) -> str:
    return ", ".join(sorted(names)) or "none"


def _tally(counts: Counter[str]) -> str:
    return _list([f"{name}: {count}" for name, count in counts.items()])
