"""Running raygate as a user would, and seeing what it leaves behind."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from raygate.host.files import remove_tree
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.waiting import NotYet, wait_for

# Long enough for a first run, which compiles.
PATIENCE = Deadline("the test's own condition", 1800)


def until(holds, deadline=PATIENCE):
    def check():
        if found := holds():
            return found
        raise NotYet("it never came true")

    return wait_for(check, deadline)


def _heed_ctrl_c():
    """A shell's background jobs ignore it, and pass that on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class User:
    """Someone with a working folder and a state folder of their own, who shares the machine's cache."""

    def __init__(self, folder, state=None, **env):
        self.folder = folder
        self.state = state or folder / "state"
        self.env = {**os.environ, "RAYGATE_STATE_DIR": str(self.state), **{k: str(v) for k, v in env.items()}}

    def __call__(self, *words, module="raygate"):
        with self.started(*words, module=module) as process:
            stdout, stderr = process.communicate()
        return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)

    def do(self, *words, statuses=(0,)):
        """For scripts, which a command that went wrong must end."""
        ended = self(*words)
        if ended.returncode not in statuses:
            sys.exit(f"raygate {words} ended with {ended.returncode}:\n{ended.stdout}{ended.stderr}")
        return ended.stdout

    @contextmanager
    def started(self, *words, module="raygate"):
        command, pipe = [sys.executable, "-m", module, *map(str, words)], subprocess.PIPE
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.env,
            stdout=pipe,
            stderr=pipe,
            text=True,
            preexec_fn=_heed_ctrl_c,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def suite(self, source):
        """Writes a project that opts in to the plugin. Returns the words for `module="pytest"`."""
        (self.folder / "pytest.ini").write_text("[pytest]\naddopts = -p no:pytest-kind\n")
        (self.folder / "conftest.py").write_text('pytest_plugins = ["raygate.plugin"]\n')
        (self.folder / "test_own.py").write_text(_SUITE_IMPORTS + source)
        return ["-q", "test_own.py"]

    def report(self, out="artifacts"):
        return json.loads((self.folder / out / "report.json").read_bytes())

    def outcomes(self):
        return {result["requirement"]: result["outcome"] for result in self.report()["results"]}

    def environments(self):
        return list(self.state.glob("environments/*"))

    def processes(self):
        """By id, the names of all that this user's commands started, and of their descendants."""
        names, parents, found = {}, {}, set()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                name, _, rest = (process / "stat").read_text().partition("(")[2].rpartition(") ")
                names[int(process.name)], parents[int(process.name)] = name, int(rest.split()[1])
                if f"RAYGATE_STATE_DIR={self.state}\0".encode() in (process / "environ").read_bytes():
                    found.add(int(process.name))
        while children := {pid for pid, parent in parents.items() if parent in found} - found:
            found |= children
        return {pid: names[pid] for pid in found}

    def leaves_nothing(self):
        until(lambda: not self.processes() and not self.environments(), Deadline("clean-up", 30))
        return True


@contextmanager
def new_user():
    """For scripts, which have no fixtures."""
    user = User(Path(tempfile.mkdtemp(prefix="raygate-")))
    try:
        yield user
    finally:
        user("down")
        remove_tree(user.folder)


_SUITE_IMPORTS = """
import pathlib, time, pytest
from raygate.plugin import requirement, story
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.errors import *
from raygate.verdicts.journal import attach, note
from raygate.verdicts.requirements import Need
from raygate.verdicts.subjects import Subject
from raygate.verdicts.waiting import NotYet, wait_for
"""
