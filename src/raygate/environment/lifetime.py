"""Starting an environment, finding the kept one, and ending them."""

import json
import os
import secrets
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from raygate.clusters.home import Home
from raygate.environment import owner
from raygate.host import locks, progress
from raygate.host.files import last_lines, write_atomically
from raygate.locations import state_dir
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput, Broken

# What a kept environment cannot change, and what a later run in it inherits unless it says otherwise.
_FIXED = ("backend", "existing_cluster", "kubernetes", "node_image", "kind_config")
_INHERITED = (
    *("kuberay", "karmada", "baseline", "chart", "helm_values", "ray_version"),
    *("images", "registry_mirror", "push_to", "grafana", "monitoring"),
)


@dataclass
class Environment:
    home: Home
    backend: str
    _owner: "subprocess.Popen[bytes] | None" = None

    @classmethod
    def start(cls, backend: str, settings: Settings) -> Self:
        """Starts only the owner. Clusters start when something first needs them."""
        sweep()
        # Under this lock, no other run's sweep can take the new folder for an abandoned one.
        with locks.locked(_environments()):
            home = Home(_environments() / secrets.token_hex(4))
            home.path.mkdir(0o700)
            held = [locks.acquire(home.path), locks.acquire(home.alive_lock)]
        with (home.path / "owner.log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", owner.__name__, home.path, str(held[1])],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=held,
                start_new_session=True,
            )
        for descriptor in held:
            os.close(descriptor)
        state = {"backend": backend, "owner": process.pid, "arguments": settings.arguments()}
        write_atomically(home.state_file, json.dumps(state))
        return cls(home, backend, process)

    @classmethod
    def kept(cls) -> Self | None:
        for home in _homes():
            if home.kept_marker.exists() and locks.is_held(home.alive_lock):
                return cls(home, json.loads(home.state_file.read_bytes())["backend"])
        return None

    @property
    def is_kept(self) -> bool:
        return self.home.kept_marker.exists()

    def keep(self) -> None:
        self.home.kept_marker.touch()

    def adopt(self, asked: Settings) -> Settings:
        """The settings for a run in this kept environment."""
        own = Settings.from_arguments(json.loads(self.home.state_file.read_bytes())["arguments"])
        own = own if own.existing_cluster else replace(own, backend=self.backend)
        given = {name for name in _FIXED + _INHERITED if getattr(asked, name) != getattr(Settings, name)}
        for name in given.intersection(_FIXED):
            if getattr(asked, name) != getattr(own, name):
                flag = name.replace("_", "-")
                raise BadInput(
                    f"the kept environment was started with another --{flag}; run `raygate down` first"
                )
        return replace(
            asked, **{name: getattr(own, name) for name in _FIXED + _INHERITED if name not in given}
        )

    def leave(self) -> None:
        """Ends the environment if this process started it and it is not kept."""
        if self._owner and self._owner.stdin:
            self._owner.stdin.close()
            if not self.is_kept and self._owner.wait():
                log = last_lines((self.home.path / "owner.log").read_text(), 3)
                progress.say(f"could not clean up; `raygate down` tries again\n{log}")

    def end(self) -> None:
        self.home.kept_marker.unlink(missing_ok=True)
        with suppress(ProcessLookupError):
            os.kill(json.loads(self.home.state_file.read_bytes())["owner"], signal.SIGTERM)
        # The owner holds the folder until it has cleaned up.
        with suppress(FileNotFoundError), locks.locked(self.home.path, create=False):
            pass


def sweep() -> bool:
    """Removes the environments whose owner was killed. Returns whether none is left."""
    abandoned = {}
    with locks.locked(_environments()):
        for home in _homes():
            with suppress(BlockingIOError, FileNotFoundError):
                abandoned[home] = locks.acquire(home.path, wait=False, create=False)
    for home, lock in abandoned.items():
        try:
            owner.remove(home)
        except (BadInput, Broken) as error:
            progress.say(f"could not clean up after an earlier run ({home.path}): {error}")
        os.close(lock)
    return not any(home.path.exists() for home in abandoned)


def _environments() -> Path:
    folder = state_dir() / "environments"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def _homes() -> list[Home]:
    return [Home(path) for path in sorted(_environments().iterdir()) if path.is_dir()]
