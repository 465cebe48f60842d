"""The run behind a pytest session: the controller opens it, and its workers attach to it."""

import pickle
import signal
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pytest

from raygate.environment import run as runs
from raygate.environment.run import Plan, Run
from raygate.host import locks, progress
from raygate.report.folder import ReportFolder
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput, Broken, explained
from raygate.verdicts.known_defects import KnownDefect, load_known_defects
from raygate.verdicts.outcomes import ExitStatus

_PLAN = pytest.StashKey[Plan]()
_RUN = pytest.StashKey[Run]()
_DEFECTS = pytest.StashKey[list[KnownDefect]]()
_CLEANUP = pytest.StashKey[ExitStack]()


def plan_of(config: pytest.Config) -> Plan:
    """The settings, and the operator under test. It is there from before collection."""
    return config.stash[_PLAN]


def run_of(config: pytest.Config) -> Run:
    """The run, which begins on first use, so that a session that only collects starts nothing."""
    if _RUN not in config.stash:
        with as_exit_status():
            ReportFolder(plan_of(config).settings.out).begin()
            config.stash[_RUN] = config.stash[_CLEANUP].enter_context(runs.opened(plan_of(config)))
    return config.stash[_RUN]


def attach(config: pytest.Config, run: Run) -> None:
    """Makes this process a worker of the run. It ends when the run does, even in the middle of a test."""
    config.stash[_PLAN], config.stash[_RUN] = run.plan, run
    locks.exit_when_released(run.folder)


def has_begun(config: pytest.Config) -> bool:
    return _RUN in config.stash


def end_run(config: pytest.Config) -> None:
    config.stash[_CLEANUP].close()


def known_defects_of(config: pytest.Config) -> list[KnownDefect]:
    if _DEFECTS not in config.stash:
        config.stash[_DEFECTS] = load_known_defects(plan_of(config).settings.known_defects)
    return config.stash[_DEFECTS]


def is_xdist_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


@contextmanager
def as_exit_status() -> Iterator[None]:
    """Ends the session with one message. pytest lets only a usage error through without a traceback."""
    try:
        yield
    except (BadInput, Broken, OSError) as error:
        raise pytest.UsageError(explained(error)) from error


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main() -> Generator[None, int, int]:
    try:
        return (yield)
    except pytest.UsageError as stop:
        if not isinstance(stop.__cause__, BadInput | Broken | OSError):
            raise
        progress.say(str(stop))
        return ExitStatus.BAD_INPUT if isinstance(stop.__cause__, BadInput) else ExitStatus.ERROR


def pytest_configure(config: pytest.Config) -> None:
    progress.bypass_capture()
    config.stash[_CLEANUP] = ExitStack()
    config.add_cleanup(config.stash[_CLEANUP].close)
    if is_xdist_worker(config):
        attach(config, pickle.loads(config.workerinput["raygate"]))  # type: ignore[attr-defined]
    elif threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if not is_xdist_worker(config):
        with as_exit_status():
            config.stash[_PLAN] = Plan.of(Settings.parsed(config.option))
            known_defects_of(config)
            config.hook.pytest_raygate_check_inputs(config=config)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["raygate"] = pickle.dumps(run_of(node.config))
