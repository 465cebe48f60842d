"""Tests of interpreters: each runs once for every subject that it applies to, and for every case."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache
from typing import Any

import pytest

from raygate.environment.run import Plan
from raygate.interpreters.cases import Case, our_cases, read_cases
from raygate.interpreters.karmadactl import Karmadactl, Scripts
from raygate.interpreters.operations import RAY_KINDS, Operation
from raygate.plugin.requirements import FIXTURE_NEEDS
from raygate.plugin.session import plan_of
from raygate.settings import Settings
from raygate.supply import interpreters, karmada
from raygate.supply.interpreters import InterpreterSource
from raygate.verdicts.errors import BadInput
from raygate.verdicts.requirements import Need

FIXTURE_NEEDS["karmadactl"] = frozenset([Need.KARMADACTL])

Cases = Callable[[str, Plan], Iterable[Case]]
"""From a kind to its cases."""


def for_interpreters(*operations: Operation, kinds: Iterable[str] = RAY_KINDS) -> pytest.MarkDecorator:
    """Runs the test with `source` and `scripts` of each subject and kind that has all the operations."""
    return pytest.mark.interpreters(operations=operations, kinds=tuple(kinds), cases=None)


def for_cases(
    cases: Cases, *, kinds: Iterable[str] = RAY_KINDS, unanswered: bool = False
) -> pytest.MarkDecorator:
    """Likewise, and with each `case`. Unless `unanswered`, one that no script answers is left out."""
    return pytest.mark.interpreters(operations=(), kinds=tuple(kinds), cases=cases, unanswered=unanswered)


def topic(name: str, operation: Operation | None = None) -> Cases:
    """Those of `fixtures/cases/<kind>/<name>.yaml`."""
    return lambda kind, _: [
        c for c in our_cases(f"{kind.lower()}/{name}") if operation in (None, c.operation)
    ]


@cache
def users_cases(settings: Settings) -> list[Case]:
    return [case for place in dict.fromkeys(settings.cases) for case in read_cases(place)]


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "interpreters: runs for each interpreter under test")


def pytest_raygate_check_inputs(config: pytest.Config) -> None:
    settings = plan_of(config).settings
    if settings.karmada or settings.interpreter or settings.cases:
        sources = interpreters.resolve(settings)
        # Reading the operations reads a candidate Karmada's own scripts, which may be wrong too.
        tested = {source.kind for source in sources if source.operations}
        kinds = {case.kind for case in users_cases(settings)}
        if kinds and not kinds & tested:
            raise BadInput(f"--cases is about {', '.join(sorted(kinds))}, and no --interpreter targets that")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    mark = metafunc.definition.get_closest_marker("interpreters")
    if mark is None:
        return
    plan, cases = plan_of(metafunc.config), mark.kwargs["cases"]
    sources = [
        source
        for source in interpreters.resolve(plan.settings)
        if source.kind in mark.kwargs["kinds"] and source.operations >= set(mark.kwargs["operations"])
    ]
    rows: list[tuple[str, tuple[Any, ...]]] = []
    for source in sources:
        label = f"{source.subject.name}-{source.kind}"
        if cases is None:
            rows.append((label, (source,)))
        else:
            wanted = set(Operation) if mark.kwargs["unanswered"] else source.operations
            chosen = (case for case in cases(source.kind, plan) if case.operation in wanted)
            rows += [(f"{label}/{case.name}", (source, case)) for case in chosen]
    # In one process, so that the offline tests share their answers.
    offline = {need for name in metafunc.fixturenames for need in FIXTURE_NEEDS.get(name, ())} <= {
        Need.KARMADACTL
    }
    marks = [pytest.mark.xdist_group("karmadactl")] if offline else []
    names = ["source"] if cases is None else ["source", "case"]
    metafunc.parametrize(names, [pytest.param(*values, id=label, marks=marks) for label, values in rows])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """A test that applies to no subject is no test that could not be run, as pytest would have it."""
    if not config.option.collectonly:
        items[:] = [item for item in items if not item.get_closest_marker("interpreters") or _source_of(item)]


def _parameter(item: pytest.Item, name: str) -> Any:
    return getattr(getattr(item, "callspec", None), "params", {}).get(name)


def _source_of(item: pytest.Item) -> InterpreterSource | None:
    source = _parameter(item, "source")
    return source if isinstance(source, InterpreterSource) else None


@pytest.fixture(scope="session")
def karmadactl(settings: Settings) -> Iterator[Karmadactl]:
    """The `karmadactl` of the Karmada under test."""
    with closing(Karmadactl(karmada.karmadactl(karmada.resolve(settings.karmada)))) as program:
        yield program


@pytest.fixture(scope="session")
def started_cases(request: pytest.FixtureRequest, karmadactl: Karmadactl) -> None:
    """Has every core work on the selected cases, while the tests take the answers one by one."""
    for item in request.session.items:
        source, case = _source_of(item), _parameter(item, "case")
        if source and case and case.operation in source.operations and item.get_closest_marker("offline"):
            karmadactl.start(source.interpreter, case.question)


@pytest.fixture
def scripts(request: pytest.FixtureRequest, source: InterpreterSource, karmadactl: Karmadactl) -> Scripts:
    """The subject's scripts for one kind, with Karmada's bundled ones for what it leaves out."""
    if request.node.get_closest_marker("offline"):
        request.getfixturevalue("started_cases")
    return Scripts(karmadactl, source.interpreter)
