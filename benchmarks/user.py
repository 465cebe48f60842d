"""The person whose commands are timed."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import User


class TimedUser(User):
    def do(self, *words, statuses=(0,)):
        """A command that went wrong has no time worth reporting."""
        ended = self(*words)
        if ended.returncode not in statuses:
            sys.exit(f"raygate {words} ended with {ended.returncode}:\n{ended.stdout}{ended.stderr}")
        return ended.stdout


@contextmanager
def new_user():
    with tempfile.TemporaryDirectory() as folder:
        user = TimedUser(Path(folder))
        try:
            yield user
        finally:
            user("down")
