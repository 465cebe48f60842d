"""What Karmada can ask an interpreter."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

RAY_API_VERSION = "ray.io/v1"
RAY_KINDS = ("RayCluster", "RayJob", "RayService")


class Operation(StrEnum):
    """The value is the name that `karmadactl interpret --operation` takes."""

    key: str
    """Its entry under `spec.customizations`."""
    function: str
    """The Lua function that Karmada calls."""
    results: tuple[str, ...]
    """The labels of what `karmadactl` prints."""

    def __new__(cls, value: str, key: str, function: str, *results: str) -> "Operation":
        operation = str.__new__(cls, value)
        operation._value_ = value
        operation.key, operation.function, operation.results = key, function, results
        return operation

    HEALTH = "InterpretHealth", "healthInterpretation", "InterpretHealth", "healthy"
    REPLICA = "InterpretReplica", "replicaResource", "GetReplicas", "replica", "requires"
    COMPONENT = "InterpretComponent", "componentResource", "GetComponents", "components"
    STATUS = "InterpretStatus", "statusReflection", "ReflectStatus", "status"
    AGGREGATE = "AggregateStatus", "statusAggregation", "AggregateStatus", "aggregatedStatus"
    DEPENDENCY = "InterpretDependency", "dependencyInterpretation", "GetDependencies", "dependencies"
    REVISE = "ReviseReplica", "replicaRevision", "ReviseReplica", "revised"
    RETAIN = "Retain", "retention", "Retain", "retained"


PROPOSED = (Operation.HEALTH, Operation.REPLICA, Operation.COMPONENT, Operation.STATUS, Operation.AGGREGATE)
"""The five that Karmada's PR 6766 proposed for a RayCluster."""


@dataclass(frozen=True)
class Question:
    """One call of a script."""

    operation: Operation
    resource: dict[str, Any]
    members: list[dict[str, Any]] | None = None
    """The status items of AggregateStatus."""
    replicas: int = 0
    """The count of ReviseReplica."""
    observed: dict[str, Any] | None = None
    """The member's copy, for Retain."""

    @property
    def arguments(self) -> list[Any]:
        """What the Lua function receives."""
        second: dict[Operation, list[Any]] = {
            Operation.AGGREGATE: [self.members],
            Operation.REVISE: [self.replicas],
            Operation.RETAIN: [self.observed],
        }
        return [self.resource, *second.get(self.operation, [])]


def status_items(statuses: Sequence[dict[str, Any] | None]) -> list[dict[str, Any]]:
    """The members as Karmada lists them. One that it has not reached yet has a name and nothing else."""
    return [
        {"clusterName": f"member{number}"} | ({} if status is None else {"applied": True, "status": status})
        for number, status in enumerate(statuses, start=1)
    ]
