"""Running a program so that nothing of it outlives us."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from raygate.host.files import last_lines
from raygate.verdicts.errors import Broken

Command = Sequence[str | Path]


class CommandFailed(Broken):
    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


@contextmanager
def tethered(command: Command, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    """Starts a program. It ends, with its children, when the block does or when this process is killed."""
    # The guard reads a pipe that only we hold, so even SIGKILL makes it kill its process group.
    guard = ["/bin/sh", "-c", "read _; kill -KILL 0"]
    with subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0) as group:
        options = {"stdin": subprocess.DEVNULL, "encoding": "utf-8", "errors": "replace", **options}
        with subprocess.Popen(command, process_group=group.pid, **options) as process:
            try:
                yield process
            finally:
                group.communicate()


def run(
    command: Command,
    *,
    doing: str,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> str:
    """Returns the program's standard output. `doing` begins the error's message; `env` adds to ours."""
    environment = {**os.environ, **(env or {})}
    pipe = subprocess.PIPE
    try:
        with tethered(command, cwd=cwd, env=environment, stdout=pipe, stderr=pipe) as process:
            output, errors = process.communicate(timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CommandFailed(f"{doing} failed: {error}") from error
    if process.returncode:
        raise CommandFailed(f"{doing} failed:\n{last_lines(errors or output)}", output + errors)
    return output
