"""Building what the selected tests need in the background, while the first of them already run."""

import threading
from contextlib import suppress

import pytest

from raygate.environment import needs
from raygate.environment.run import Run
from raygate.host import locks
from raygate.plugin.requirements import TRIAL
from raygate.plugin.session import run_of
from raygate.verdicts.requirements import Need


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    trials = [item.stash[TRIAL] for item in session.items if TRIAL in item.stash]
    if trials and not session.config.option.collectonly:
        run = run_of(session.config)
        wanted = {need for trial in trials for need in trial.requirement.needs}
        threading.Thread(target=_prepare, args=(run, wanted), daemon=True).start()


def _prepare(run: Run, wanted: set[Need]) -> None:
    # One worker is enough. Whatever fails here fails again, and is reported, in the test that needs it.
    with suppress(Exception), locks.locked(run.folder / "preparing.lock", wait=False):
        needs.prepare(run, wanted)
