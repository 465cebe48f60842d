"""Runs each test that takes `dashboard` once for each dashboard under test."""

import pytest

from raygate.panels.board import Board, boards
from raygate.plugin.session import plan_of

_SELECTED = pytest.StashKey[bool]()


def boards_of(config: pytest.Config) -> list[Board]:
    plan = plan_of(config)
    return boards(plan.settings, plan.operator_source)


def pytest_raygate_check_inputs(config: pytest.Config) -> None:
    boards_of(config)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "dashboard" in metafunc.fixturenames:
        under_test = boards_of(metafunc.config)
        metafunc.parametrize("dashboard", under_test, ids=[board.subject.name for board in under_test])


def pytest_collection_finish(session: pytest.Session) -> None:
    taken = (getattr(item, "fixturenames", ()) for item in session.items)
    session.config.stash[_SELECTED] = any("dashboard" in names for names in taken)


def has_dashboard_tests(config: pytest.Config) -> bool:
    """Whether any is selected in this run."""
    return config.stash.get(_SELECTED, False)
