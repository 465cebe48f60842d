"""What must hold for any aggregate of RayCluster statuses, whoever wrote them."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from raygate.interpreters.cases import our_cases
from raygate.interpreters.comparison import (
    QUANTITY_FIELDS,
    duplicate_conditions,
    is_list_of_mappings,
    shown,
    spelt,
)
from raygate.interpreters.karmadactl import Answer
from raygate.interpreters.operations import Operation, Question, status_items
from raygate.kube.quantities import quantity
from raygate.verdicts.errors import Violation

Status = dict[str, Any]

INT32_MAX = 2**31 - 1
COUNT_FIELDS = tuple(f"{which}WorkerReplicas" for which in ("ready", "available", "desired", "min", "max"))
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)"
_CONDITION_FIELDS = {
    "type": r"\S+",
    "status": "True|False|Unknown",
    "reason": r"[A-Za-z]([\w,:]*\w)?",
    "message": "(?s).*",
    "lastTransitionTime": _TIME,
}


def aggregating(statuses: Sequence[Status]) -> Question:
    """The question of how members with these statuses add up."""
    (sample, *_) = our_cases("raycluster/aggregation")
    return Question(Operation.AGGREGATE, sample.resource, status_items(statuses))


def sums(statuses: list[Status]) -> Status:
    """The expected counts and quantities. KubeRay's own maximum stops at the largest int32."""
    counts = {name: min(sum(one.get(name, 0) for one in statuses), INT32_MAX) for name in COUNT_FIELDS}
    amounts = {name: [quantity(one.get(name, 0)) for one in statuses] for name in QUANTITY_FIELDS}
    return counts | {name: spelt(sum(each, Fraction())) for name, each in amounts.items()}


def readiness(statuses: list[Status]) -> Status:
    """The expected state and conditions: good news takes every member, and bad news only one."""

    def true_in(name: str) -> list[bool]:
        return [(name, "True") in condition_statuses(status) for status in statuses]

    def holds(value: Any, so: bool) -> Any:
        return value if so else {"not": value}

    true = {"status": "True"}
    conditions = {name: holds(true, all(true_in(name))) for name in ("HeadPodReady", "RayClusterProvisioned")}
    conditions["ReplicaFailure"] = holds(true, any(true_in("ReplicaFailure")))
    expected = {"conditions": conditions}
    # `ready` outlives a lost head, and a script may see through that.
    if not all(status.get("state") == "ready" for status in statuses):
        return expected | {"state": {"not": "ready"}}
    well = all(true_in("HeadPodReady")) and not any(true_in("ReplicaFailure"))
    return expected | ({"state": "ready"} if well else {})


def status_of(answer: Answer) -> Status:
    """The status in an answer of AggregateStatus. A script can put anything there."""
    __tracebackhide__ = True
    status = answer["aggregatedStatus"].get("status") or {}
    if not isinstance(status, dict) or not is_list_of_mappings(status.get("conditions") or []):
        raise Violation(
            "status-malformed", "the aggregate is no status with a list of conditions", found=status
        )
    return status


def as_alone(status: Status) -> Status:
    """The expected aggregate of one member. The template's generation is not the member's."""
    return {name: value for name, value in status.items() if name != "observedGeneration"}


def condition_statuses(status: Status) -> list[tuple[str, str]]:
    return sorted((str(one.get("type")), str(one.get("status"))) for one in status.get("conditions") or [])


def require_one_condition_per_type(status: Status) -> None:
    __tracebackhide__ = True
    for duplicate in duplicate_conditions(status.get("conditions") or []):
        summary = f"the condition {duplicate.where[0]} is {duplicate.found}, which the API server refuses"
        raise Violation(duplicate.code, summary, "one entry for each type", condition_statuses(status))


def require_whole_conditions(status: Status) -> None:
    __tracebackhide__ = True
    for condition in status.get("conditions") or []:
        for name, pattern in _CONDITION_FIELDS.items():
            value = condition.get(name)
            if not (isinstance(value, str) and re.fullmatch(pattern, value)):
                summary = f"the {name} of a condition is {shown(value)}, which the API server refuses"
                raise Violation(
                    "condition-invalid", summary, f"text that matches {pattern}", shown(condition)
                )
