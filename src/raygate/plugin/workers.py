"""Running tests side by side, in processes that are forked after collection.

Each of xdist's workers imports and collects for itself, at a second of CPU. A fork costs milliseconds,
so there can be one for every test that waits.
"""

import argparse
import gc
import multiprocessing
import os
import signal
import warnings
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

import pytest

from raygate.host import machine
from raygate.plugin import reporting
from raygate.plugin import session as sessions
from raygate.plugin.requirements import EXCLUSIVE_GROUP, batches

_PER_CORE, _MOST = 6, 16
_GB_EACH = 1.2
"""Of the machine's memory, for what a worker's tests start."""
_ROOM_FOR_ANOTHER_CLUSTER = 8

Batch = list[int]
"""Positions in the session's items, for one worker to run in that order."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("raygate").addoption(
        "--raygate-workers",
        type=_count,
        default=0,
        metavar="N|auto",
        help="how many tests run at once; on Linux, a faster way than xdist's -n",
    )


def _count(text: str) -> int | None:
    if text != "auto" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is no number of workers")
    return None if text == "auto" else int(text)


def pytest_configure(config: pytest.Config) -> None:
    count = config.option.raygate_workers
    if count != 0 and not config.option.collectonly and not sessions.is_xdist_worker(config):
        config.pluginmanager.register(Workers(count))


class Workers:
    """Without a `count`, it is chosen by the machine and the selection."""

    def __init__(self, count: int | None) -> None:
        self._count = count
        self._waiting: deque[Batch] = deque()
        self._processes: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, Batch] = {}

    @pytest.hookimpl(wrapper=True, specname="pytest_runtestloop")
    def pytest_fork(self, session: pytest.Session) -> Generator[None, object, object]:
        """Before the run begins, so that no worker inherits its locks or its threads."""
        count = min(len(batches(session.items)), _worthwhile(session) if self._count is None else self._count)
        # The collector would otherwise copy every inherited page by visiting it.
        gc.freeze()
        try:
            for _ in range(count if count > 1 and not session.testsfailed else 0):
                ours, theirs = multiprocessing.Pipe()
                process = multiprocessing.get_context("fork").Process(
                    target=_work, args=(session, theirs, ours)
                )
                process.start()
                theirs.close()
                self._processes[ours] = process
            return (yield)
        finally:
            for worker in self._processes.values():
                worker.kill()
            for worker in self._processes.values():
                worker.join()

    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if not self._processes:
            return None
        run, idle = sessions.run_of(session.config), list(self._processes)
        grouped = batches(session.items)
        if (
            len(idle) >= _ROOM_FOR_ANOTHER_CLUSTER
            and EXCLUSIVE_GROUP in grouped
            and run.set_exclusive_apart()
        ):
            # It is the longest.
            self._waiting.append(grouped.pop(EXCLUSIVE_GROUP))
        self._waiting += grouped.values()
        while self._busy or (self._waiting and idle):
            while self._waiting and idle:
                worker = idle.pop()
                self._busy[worker] = self._waiting.popleft()
                # A death shows when its answer is read.
                with suppress(ConnectionError):
                    worker.send((run, self._busy[worker]))
            for worker in [one for one in wait(self._busy) if isinstance(one, Connection)]:
                if self._take_answer(session, worker):
                    idle.append(worker)
        for position in (position for batch in self._waiting for position in batch):
            _log_death(session.items[position], "no worker was left to run it")
        return True

    def _take_answer(self, session: pytest.Session, worker: Connection) -> bool:
        """Reports one test. Returns whether the worker is free for another batch."""
        batch, config = self._busy.pop(worker), session.config
        item = session.items[batch.pop(0)]
        try:
            reports, warned = worker.recv()
        except (EOFError, ConnectionError):
            self._processes[worker].join()
            _log_death(item, f"its worker died with status {self._processes[worker].exitcode}")
            self._waiting.extendleft([batch] if batch else [])
            return False
        for warning in warned:
            _log_warning(item, *warning)
        _log(item, [config.hook.pytest_report_from_serializable(config=config, data=one) for one in reports])
        if batch:
            self._busy[worker] = batch
        return not batch


def _worthwhile(session: pytest.Session) -> int:
    """Tests on a cluster mostly wait, so many more of them than there are cores can run at once."""
    cores = os.cpu_count() or 1
    waits = not all(item.get_closest_marker("offline") for item in session.items)
    return min(cores * (_PER_CORE if waits else 1), int(machine.memory_gb() / _GB_EACH), _MOST)


def _log(item: pytest.Item, reports: list[pytest.TestReport]) -> None:
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    if item.session.shouldfail:
        raise item.session.Failed(item.session.shouldfail)


def _log_warning(item: pytest.Item, text: str, category: str, file: str, line: int) -> None:
    """Its class comes by name, since one that was made after the fork does not exist here."""
    message = warnings.WarningMessage(text, type(category, (Warning,), {}), file, line)
    item.ihook.pytest_warning_recorded.call_historic(
        kwargs={"warning_message": message, "when": "runtest", "nodeid": item.nodeid, "location": None}
    )


def _log_death(item: pytest.Item, cause: str) -> None:
    """In no phase, as xdist reports it."""
    _log(item, [pytest.TestReport(item.nodeid, item.location, {}, "failed", cause, "???")])  # type: ignore[arg-type]


class _Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._reports: list[dict[str, Any]] = []
        self._warned: list[tuple[str, str, str, int]] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(
            self._config.hook.pytest_report_to_serializable(config=self._config, report=report)
        )

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage, when: str) -> None:
        # Those from before the fork are replayed too, and the controller has them.
        if when == "runtest":
            one = warning_message
            self._warned.append((str(one.message), one.category.__name__, one.filename, one.lineno))

    def send(self, controller: Connection) -> None:
        controller.send((self._reports, self._warned))
        self._reports, self._warned = [], []


def _work(session: pytest.Session, controller: Connection, other_end: Connection) -> None:
    other_end.close()
    # Ctrl-C reaches every process, and is the controller's to handle.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    config, recorder = session.config, _Recorder(session.config)
    _fall_silent(config)
    config.pluginmanager.register(recorder)
    with suppress(EOFError, ConnectionError):
        while True:
            run, batch = controller.recv()
            if not sessions.has_begun(config):
                sessions.attach(config, run)
            items = [session.items[position] for position in batch]
            for item, following in zip(items, [*items[1:], None], strict=True):
                config.hook.pytest_runtest_protocol(item=item, nextitem=following)
                recorder.send(controller)


def _fall_silent(config: pytest.Config) -> None:
    """Leaves reporting to the controller, and captures output in files that no other worker shares."""
    config.pluginmanager.unregister(name=reporting.REPORTER)
    capture = config.pluginmanager.getplugin("capturemanager")
    capture.stop_global_capturing()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    capture.start_global_capturing()
