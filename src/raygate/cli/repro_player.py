"""The pytest plugin behind `raygate repro`: picks a defect's tests, narrates them, stops once it shows."""

import time
from collections.abc import Callable, Iterable

import pytest

from raygate.environment import tour
from raygate.plugin import session as sessions
from raygate.plugin.requirements import TRIAL
from raygate.report import defect_text, overview
from raygate.report.model import Result
from raygate.verdicts import journal
from raygate.verdicts.known_defects import KnownDefect

Scene = tuple[str, str]
"""A requirement and a case, played on each subject: the wrong one, and the reference if there is one."""


class Player:
    def __init__(self, entries: list[KnownDefect], say: Callable[[Iterable[str]], None]) -> None:
        self.results: list[Result] = []
        self.tour: list[str] = []
        self._entries = entries
        self._say = say
        self._scene: Scene | None = None
        self._started = time.monotonic()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        scenes = overview.grouped((item for item in items if TRIAL in item.stash), _scene_of)
        chosen = dict.fromkeys(
            scene
            for entry in self._entries
            for requirement in entry.requirement
            for scene in scenes
            if scene[0] == requirement and overview.is_about(entry, *scene)
        )
        items[:] = [item for scene in chosen for item in scenes[scene]]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if session.items:
            self._say(defect_text.introduction(self._entries[0]))
            journal.narrators.append(self._narrate)
            session.config.add_cleanup(lambda: journal.narrators.remove(self._narrate))

    def _narrate(self, step: str) -> None:
        self._say([f"  {time.monotonic() - self._started:5.1f} s  {step}"])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        if _scene_of(item) != self._scene:
            if any(result.outcome in defect_text.WRONG for result in self.results):
                return True
            self._introduce(item)
            self._scene = _scene_of(item)
        return None

    def _introduce(self, item: pytest.Item) -> None:
        requirement = item.stash[TRIAL].requirement
        if self._scene and self._scene[0] == requirement.id:
            return
        operator = sessions.plan_of(item.config).operator_source.subject
        subjects = [] if item.get_closest_marker("offline") else [operator]
        subjects += [
            one.stash[TRIAL].subject for one in item.session.items if _scene_of(one) == _scene_of(item)
        ]
        names = ", ".join(map(str, dict.fromkeys(subjects)))
        self._say(["", f"{requirement.id}: {requirement.statement}", f"Playing it on {names}."])
        if not self._scene and not item.get_closest_marker("offline"):
            self._narrate("getting the environment ready")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if carried := getattr(report, "raygate", None):
            self.results.append(Result.model_validate(carried["result"]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.results and (run := sessions.run_of(session.config)).site().has("cluster"):
            self.tour = tour.how_to_look_around(run)


def _scene_of(item: pytest.Item) -> Scene:
    return item.stash[TRIAL].requirement.id, item.stash[TRIAL].case
