"""Cases as data. The format is that of Karmada's `testdata`, with a few additions."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic.alias_generators import to_camel

from raygate.interpreters.comparison import EXCLUDED, is_list_of_mappings, require_match
from raygate.interpreters.customizations import CUSTOMIZATION
from raygate.interpreters.documents import read_documents
from raygate.interpreters.karmadactl import Answer
from raygate.interpreters.operations import RAY_API_VERSION, RAY_KINDS, Operation, Question, status_items
from raygate.interpreters.pods import HEAD_GROUP, PodGroup, require_components, require_replicas
from raygate.locations import FIXTURES
from raygate.verdicts.errors import BadInput, Violation

_SUFFIXES = (".yaml", ".yml", ".json")
_POD_JUDGES = {Operation.COMPONENT: require_components, Operation.REPLICA: require_replicas}


class _StatusItem(BaseModel):
    """Only what `karmadactl` would refuse is checked."""

    model_config = ConfigDict(strict=True)

    cluster_name: str = Field(alias="clusterName")
    status: dict[str, Any] | None = None
    applied: bool | None = None


class Case(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, alias_generator=to_camel)

    name: str
    filepath: Path
    description: str = ""
    operation: Operation
    desired_obj: dict[str, Any] | None = None
    observed_obj: dict[str, Any] | None = None
    status_items: list[dict[str, Any]] | None = None
    members: list[dict[str, Any] | None] | None = None
    """Short for `statusItems`: each member's status, or null for one that has none yet."""
    input_replicas: int = Field(default=0, ge=0, lt=2**31)

    output: dict[str, Any] = {}
    """The whole of each result."""
    expect: dict[str, Any] = {}
    """Only the fields that matter."""
    pods: dict[str, PodGroup] | None = None
    """The pods that KubeRay creates, by group."""
    or_pods: list[dict[str, PodGroup]] = []
    """Other answers that can be defended."""
    kuberay: str = ""
    """The versions of KubeRay that take the object, such as `>=1.7`."""

    @field_validator("operation", mode="before")
    @classmethod
    def _in_any_case(cls, name: Any) -> Any:
        return next((known for known in Operation if known.lower() == str(name).lower()), name)

    @field_validator("status_items")
    @classmethod
    def _are_status_items(cls, items: list[dict[str, Any]] | None) -> Any:
        for item in items or []:
            _StatusItem.model_validate(item)
        return items

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        objects = [one for one in (self.desired_obj, self.observed_obj) if one]
        if self.operation == Operation.RETAIN and len(objects) != 2:
            raise ValueError("Retain takes both desiredObj and observedObj")
        if self.operation != Operation.RETAIN and len(objects) != 1:
            raise ValueError(f"{self.operation} takes one object: desiredObj or observedObj")
        if any(
            one.get("apiVersion") != RAY_API_VERSION or one.get("kind") not in RAY_KINDS for one in objects
        ):
            raise ValueError(f"its object must be of {RAY_API_VERSION}, and one of {', '.join(RAY_KINDS)}")
        return self

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        results = self.operation.results
        if unknown := sorted({*self.output, *self.expect} - {*results}):
            raise ValueError(f"{self.operation} gives {' and '.join(results)}, not {unknown[0]}")
        fields = list(_named_values(self.expect))
        if any(name == "oneOf" and not isinstance(value, list) for name, value in fields):
            raise ValueError("oneOf takes a list")
        if self.pods is None and all(value == EXCLUDED for _, value in [*fields, *self.output.items()]):
            raise ValueError(f"it expects nothing: give `output` or `expect`, with {' or '.join(results)}")
        if self.pods is not None and self.operation not in _POD_JUDGES:
            raise ValueError(f"`pods` is for {' and '.join(_POD_JUDGES)}")
        if any(pods and HEAD_GROUP not in pods for pods in [self.pods, *self.or_pods]):
            raise ValueError(f"`pods` must list the head, as {HEAD_GROUP}")
        return self

    @property
    def resource(self) -> dict[str, Any]:
        return self.desired_obj or self.observed_obj or {}

    @property
    def kind(self) -> str:
        return str(self.resource["kind"])

    @property
    def question(self) -> Question:
        members = self.status_items if self.members is None else status_items(self.members)
        observed = self.observed_obj if self.desired_obj else None
        return Question(self.operation, self.resource, members, self.input_replicas, observed)

    def judge(self, answer: Answer) -> None:
        """Raises a violation, which names this case's file, unless the answer is as expected."""
        __tracebackhide__ = True
        try:
            labelled = {label: answer[label] for label in self.output}
            require_match(labelled, self.output, "answer-wrong", self.operation, exact=True)
            require_match(answer, self.expect, "answer-wrong", self.operation)
            if self.pods is not None:
                self._judge_pods(answer, [self.pods, *self.or_pods])
        except Violation as violation:
            context = [violation.detail, self.description, f"The case is {self.name!r} in {self.filepath}"]
            violation.detail = "\n".join(filter(None, context))
            raise

    def _judge_pods(self, answer: Answer, choices: list[dict[str, PodGroup]]) -> None:
        __tracebackhide__ = True
        violations = []
        for pods in choices:
            try:
                return _POD_JUDGES[self.operation](answer, pods)
            except Violation as violation:
                violations.append(violation)
        raise violations[0]


def _named_values(expected: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in expected.items():
        yield from _named_values(value) if isinstance(value, dict) else [(name, value)]


@cache
def our_cases(topic: str) -> list[Case]:
    """The cases of one file of `fixtures/cases`, such as `raycluster/health`."""
    return list(_read_file(FIXTURES / "cases" / f"{topic}.yaml"))


def read_cases(place: Path) -> list[Case]:
    """The cases of a file, or of every YAML and JSON file under a folder."""
    under = sorted(path for path in place.rglob("*") if path.suffix.lower() in _SUFFIXES and path.is_file())
    cases = [case for path in (under if place.is_dir() else [place]) for case in _read_file(path)]
    if not cases:
        raise BadInput(f"{place} holds no cases: they are read from files named *{', *'.join(_SUFFIXES)}")
    return cases


def _read_file(path: Path) -> Iterator[Case]:
    seen = Counter[tuple[str, Operation]]()
    for number, entry in enumerate(_entries(path), start=1):
        operations = entry.get("operation")
        for operation in operations if operations and isinstance(operations, list) else [operations]:
            case = _case(path, number, entry | {"operation": operation, "filepath": path})
            seen[case.name, case.operation] += 1
            times = seen[case.name, case.operation]
            yield case if times == 1 else case.model_copy(update={"name": f"{case.name} ({times})"})


def _entries(path: Path) -> Iterator[dict[str, Any]]:
    for document in read_documents(path):
        grouped = isinstance(document, dict) and "cases" in document
        entries = document["cases"] if grouped else [document]
        if not is_list_of_mappings(entries):
            raise BadInput(
                f"{path} is no file of cases: each must be a mapping, with a name and an operation"
            )
        # Karmada keeps the customization in the folder above its cases.
        if document.get("kind") != CUSTOMIZATION:
            yield from (_merged(document.get("defaults"), entry) for entry in entries)


def _merged(defaults: Any, given: Any) -> Any:
    if not (isinstance(defaults, dict) and isinstance(given, dict)):
        return given
    merged = defaults | {key: _merged(defaults.get(key), value) for key, value in given.items()}
    return {key: value for key, value in merged.items() if value is not None or key not in defaults}


def _case(path: Path, number: int, entry: dict[str, Any]) -> Case:
    which = f"{path}: case {entry.get('name') or number!r}"
    try:
        json.dumps(entry | {"filepath": None}, allow_nan=False)
        return Case.model_validate(entry)
    except ValidationError as error:
        first = error.errors()[0]
        cause = [".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")]
        raise BadInput(": ".join(filter(None, [which, *cause]))) from error
    except (TypeError, ValueError) as error:
        raise BadInput(f"{which} cannot be written as JSON: {error}") from error
