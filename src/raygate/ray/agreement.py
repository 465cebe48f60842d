"""Comparing the series that were scraped with those that the objects call for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from raygate.kube.objects import Object
from raygate.ray.series import DURATIONS, FAMILIES, JOB_DURATION, Expected, series_of
from raygate.verdicts.errors import Violation

TARGET_LABELS = ("job", "instance", "pod", "container", "endpoint", "service")
"""Those that Prometheus adds, and that tell one replica of the operator from another."""
_MOST_LISTED = 20


class Found(Protocol):
    """A sample. Its metric is the label `__name__`."""

    @property
    def labels(self) -> Mapping[str, str]: ...
    @property
    def value(self) -> float: ...


class Fault(StrEnum):
    """Gravest first. Released operators have the last two, which must never hide another."""

    LABEL_WRONG = "label-wrong"
    SERIES_MISSING = "series-missing"
    SERIES_EXTRA = "series-extra"
    VALUE_WRONG = "value-wrong"
    DURATION_LEFT = "duration-left"
    """A duration outlives its object."""
    DURATION_MISSING = "duration-missing"


@dataclass(frozen=True)
class Discrepancy:
    fault: Fault
    metric: str
    namespace: str
    name: str
    expected: str
    found: str

    @property
    def object(self) -> str:
        return f"{FAMILIES[self.metric]} {self.namespace}/{self.name}"

    def __str__(self) -> str:
        return {
            Fault.LABEL_WRONG: f"{self.metric} has a wrong label for {self.object}",
            Fault.SERIES_EXTRA: f"{self.metric} has a series too many for {self.object}",
            Fault.VALUE_WRONG: f"{self.metric} has a wrong value for {self.object}",
            Fault.DURATION_LEFT: f"{self.metric} still has a series for the deleted {self.object}",
        }.get(self.fault, f"{self.metric} has no series for {self.object}")


def discrepancies(
    objects: Iterable[Object],
    samples: Iterable[Found],
    *,
    uid: bool = True,
    slowest: Mapping[str, float] | None = None,
) -> list[Discrepancy]:
    """Gravest first, in linear time. Give the objects and the samples of the same namespaces.

    Each replica of the operator may have its own copy of a series. Without `uid`, that label may be absent.
    `slowest` is the operator's longest reconcile of each kind.
    """
    every = (one for each in objects for one in series_of(each, (slowest or {}).get(each["kind"], 0)))
    wanted = {_key(one.metric, one.labels): one for one in every}
    uids = {one.labels["uid"] for one in wanted.values()}
    found: list[Discrepancy] = []
    copies = defaultdict(list)
    for sample in samples:
        metric, its_uid = sample.labels.get("__name__", ""), sample.labels.get("uid")
        if metric not in FAMILIES:
            continue
        key = _key(metric, sample.labels)
        if metric in DURATIONS and its_uid not in uids and (its_uid or key not in wanted):
            found.append(_discrepancy(Fault.DURATION_LEFT, key, "no series", _sample_text(sample)))
        elif key in wanted:
            copies[key].append(sample)
        else:
            found.append(_discrepancy(Fault.SERIES_EXTRA, key, "no series", _sample_text(sample)))
    for key, expected in wanted.items():
        for fault, shown in _faults(expected, copies[key], uid):
            found.append(_discrepancy(fault, key, _expected_text(expected, uid), shown))
    return sorted(dict.fromkeys(found), key=lambda one: list(Fault).index(one.fault))


def require_none(found: Sequence[Discrepancy]) -> None:
    """Raises the first as a `Violation`, with its fault as the code and the others listed below."""
    __tracebackhide__ = True
    if found:
        first, *others = found
        lines = [f"also: {one} (expected {one.expected}, found {one.found})" for one in others[:_MOST_LISTED]]
        if len(others) > _MOST_LISTED:
            lines.append(f"and {len(others) - _MOST_LISTED} more")
        raise Violation(first.fault.value, str(first), first.expected, first.found, "\n".join(lines))


def _key(metric: str, labels: Mapping[str, str]) -> tuple[str, str, str, str]:
    attempt = labels.get("retry_count", "") if metric == JOB_DURATION else ""
    return metric, labels.get("namespace", ""), labels.get("name", ""), attempt


def _discrepancy(fault: Fault, key: tuple[str, str, str, str], expected: str, found: str) -> Discrepancy:
    return Discrepancy(fault, *key[:3], expected, found)


def _faults(expected: Expected, copies: list[Found], uid: bool) -> Iterator[tuple[Fault, str]]:
    if not copies and not expected.optional:
        yield Fault.DURATION_MISSING if expected.metric in DURATIONS else Fault.SERIES_MISSING, "no series"
    targets = set()
    for sample in copies:
        labels = sample.labels if uid else {"uid": expected.labels["uid"], **sample.labels}
        target = tuple(labels.get(name) for name in TARGET_LABELS)
        if any(labels.get(name, "") != value for name, value in expected.labels.items()):
            yield Fault.LABEL_WRONG, _sample_text(sample)
        elif not expected.least <= sample.value <= expected.most:
            yield Fault.VALUE_WRONG, _sample_text(sample)
        elif target in targets:
            yield Fault.SERIES_EXTRA, _sample_text(sample)
        targets.add(target)


def _expected_text(expected: Expected, uid: bool) -> str:
    labels = {name: value for name, value in expected.labels.items() if uid or name != "uid"}
    least, most = expected.least, expected.most
    value = f"{least:g}" + ("" if most == least else " or more" if most == math.inf else f" to {most:g}")
    return f"{_labels_text(labels)} {value}"


def _sample_text(sample: Found) -> str:
    return f"{_labels_text(sample.labels)} {sample.value:g}"


def _labels_text(labels: Mapping[str, str]) -> str:
    """Without those that name the object, which the summary does, or the scrape target."""
    hidden = ("__name__", "namespace", "name", *TARGET_LABELS)
    return "{" + ", ".join(f'{key}="{labels[key]}"' for key in sorted(labels) if key not in hidden) + "}"
