"""Declaring a requirement, and what collection makes of it: needs, subject, markers and order."""

import inspect
import random
from collections.abc import Iterable
from dataclasses import dataclass

import pytest

from raygate.environment.needs import with_implied
from raygate.plugin.session import plan_of
from raygate.verdicts.requirements import Need, Requirement
from raygate.verdicts.subjects import Subject

FIXTURE_NEEDS: dict[str, frozenset[Need]] = {
    "stage": frozenset([Need.CLUSTER]),
    "operator": frozenset([Need.OPERATOR]),
    "monitoring": frozenset([Need.MONITORING]),
}
"""What a test needs just by using a fixture. A module that adds such a fixture adds it here."""

STORIES: dict[str, str] = {}
"""The fixtures that are stories, each with its file. A run keeps their records by name."""

EXCLUSIVE_GROUP = "exclusive"


@dataclass(frozen=True)
class Trial:
    """One collected test: a requirement, on a subject, in one case."""

    requirement: Requirement
    subject: Subject
    case: str


TRIAL = pytest.StashKey[Trial]()


def requirement(id: str, needs: Iterable[Need] = ()) -> pytest.MarkDecorator:
    """Makes a test the requirement with that id. The first paragraph of its docstring is the statement.

    Its subject is the operator, unless a parameter is a `Subject` or has one as its `subject`.
    """
    return pytest.mark.requirement(id, needs=tuple(needs))


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("raygate").addoption("--shuffle", type=int, metavar="SEED", help="run in a random order")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "requirement(id, needs): the requirement that the test states")
    config.addinivalue_line("markers", "ray: runs real Ray")
    config.addinivalue_line("markers", "offline: boots no cluster")
    config.addinivalue_line("markers", "xdist_group(name): tests that run in one worker")


def pytest_itemcollected(item: pytest.Item) -> None:
    mark = item.get_closest_marker("requirement")
    if mark is None or not isinstance(item, pytest.Function):
        return
    by_fixture = (need for name in item.fixturenames for need in FIXTURE_NEEDS.get(name, ()))
    needs = with_implied({*mark.kwargs.get("needs", ()), *by_fixture})
    statement = " ".join((inspect.getdoc(item.function) or item.originalname).split("\n\n")[0].split())
    stated = Requirement(mark.args[0], item.path.parent.name, statement, needs)
    item.stash[TRIAL] = Trial(stated, *_subject_and_case(item))

    item.extra_keyword_matches.add(stated.id)
    if Need.REAL_RAY in needs:
        item.add_marker("ray")
    if not needs & {Need.CLUSTER, Need.FEDERATION}:
        item.add_marker("offline")
    group = _group(item, needs)
    if group and not item.get_closest_marker("xdist_group"):
        item.add_marker(pytest.mark.xdist_group(group))


def _subject_and_case(item: pytest.Function) -> tuple[Subject, str]:
    callspec = getattr(item, "callspec", None)
    offered = [getattr(value, "subject", value) for value in (callspec.params.values() if callspec else [])]
    subject = next((one for one in offered if isinstance(one, Subject)), None)
    words = f"-{callspec.id}-" if callspec else ""
    case = words.replace(f"-{subject.name}-", "-", 1) if subject else words
    return subject or plan_of(item.config).operator_source.subject, case[1:-1]


def _group(item: pytest.Function, needs: frozenset[Need]) -> str | None:
    """Tests that would only wait for each other go to one worker."""
    if Need.EXCLUSIVE in needs:
        return EXCLUSIVE_GROUP
    if Need.FEDERATION in needs:
        return "federation"
    return next((name for name in item.fixturenames if name in STORIES), None)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """The longest start first. Exclusive tests come last, beside those that need no part of their cluster."""

    def turn(item: pytest.Item) -> int:
        needs = item.stash[TRIAL].requirement.needs if TRIAL in item.stash else frozenset()
        if Need.EXCLUSIVE in needs:
            return 4
        if Need.FEDERATION in needs:
            return 3
        if Need.CLUSTER not in needs:
            return 5
        return (
            0
            if Need.REAL_RAY in needs
            else 1
            if STORIES.keys() & set(getattr(item, "fixturenames", ()))
            else 2
        )

    if config.option.shuffle is None:
        items.sort(key=turn)
    else:
        random.Random(config.option.shuffle).shuffle(items)


def batches(items: Iterable[pytest.Item]) -> dict[str | int, list[int]]:
    """The items' positions, by group or else each alone. Batches can usefully run side by side."""
    found: dict[str | int, list[int]] = {}
    for position, item in enumerate(items):
        group = item.get_closest_marker("xdist_group")
        found.setdefault(group.args[0] if group else position, []).append(position)
    return found
