"""An environment's folder. The light imports matter: its owner and the sandbox start from here."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def clusters(self) -> Path:
        return self.path / "clusters"

    @property
    def state_file(self) -> Path:
        return self.path / "state.json"

    @property
    def alive_lock(self) -> Path:
        """The owner holds it until the environment is to end. Whatever must end with it waits on this."""
        return self.path / "alive.lock"

    @property
    def kept_marker(self) -> Path:
        """While it exists, the environment outlives the command that started it."""
        return self.path / "kept"
