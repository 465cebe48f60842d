"""A story: costly steps that are played once in a run, and whose record many requirements assert on."""

import pickle
import traceback
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import pytest

from raygate.environment.needs import with_implied
from raygate.environment.run import Run
from raygate.environment.stage import Stage
from raygate.host import locks
from raygate.host.files import write_atomically
from raygate.plugin.requirements import FIXTURE_NEEDS, STORIES, batches
from raygate.plugin.session import run_of
from raygate.verdicts import journal
from raygate.verdicts.errors import BadInput, Broken, Lacking, Violation
from raygate.verdicts.requirements import Need

T = TypeVar("T")

_records: dict[tuple[str, str], tuple[Any, Exception | None, journal.Journal]] = {}


def story(needs: Iterable[Need] = ()) -> Callable[[Callable[[Stage], Any]], Any]:
    """Turns `def name(stage) -> record` into a fixture that gives the record, which must pickle.

    The story may also take `config`. Its namespaces are gone by the time a test reads the record.
    """

    def declare(play: Callable[..., Any]) -> Any:
        name, all_needs = play.__name__, with_implied({*needs, Need.CLUSTER})
        if STORIES.setdefault(name, play.__code__.co_filename) != play.__code__.co_filename:
            raise ValueError(f"{STORIES[name]} already has a story called {name}")
        FIXTURE_NEEDS[name] = all_needs
        wants_config = play.__code__.co_argcount > 1

        def recorded(request: pytest.FixtureRequest) -> Any:
            run = run_of(request.config)

            def on_stage() -> Any:
                with Stage(run, name, all_needs).opened() as stage:
                    # A full run must clear its stories away; a few kept tests are there to be looked at.
                    stage.leave_as_it_is = run.settings.keep and _is_small(request.session)
                    try:
                        return play(stage, request.config) if wants_config else play(stage)
                    finally:
                        journal.current().attachments |= stage.evidence()
                        stage.site.check_alive()

            return once(run, name, on_stage)

        recorded.__doc__ = play.__doc__
        return pytest.fixture(recorded, name=name)

    return declare


def _is_small(session: pytest.Session) -> bool:
    return len(batches([item for item in session.items if not item.get_closest_marker("offline")])) <= 2


def once(run: Run, name: str, play: Callable[[], T]) -> T:
    """Calls `play` in the run's first process to ask. All get its result or error, and its journal."""
    if (run.id, name) not in _records:
        path = run.folder / f"{name}.story"
        with locks.locked(path.with_suffix(".lock")):
            if not path.exists():
                write_atomically(path, pickle.dumps(_outcome_of(play)))
        _records[run.id, name] = pickle.loads(path.read_bytes())
    record, error, seen = _records[run.id, name]
    journal.current().absorb(seen)
    if error:
        raise error
    result: T = record
    return result


def _outcome_of(play: Callable[[], Any]) -> tuple[Any, Exception | None, journal.Journal]:
    with journal.opened() as seen:
        try:
            return play(), None, seen
        except (BadInput, Broken, Lacking, Violation) as error:
            return None, error, seen
        except Exception as error:
            return None, Broken(f"{error!r}\n{traceback.format_exc()}"), seen
