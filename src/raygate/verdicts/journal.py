"""What the running test saw. Anything may write to it, and the plugin puts it in the report."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Journal:
    timeline: list[tuple[float, str]] = field(default_factory=list)
    contract: dict[str, Any] = field(default_factory=dict)
    panels: list[dict[str, Any]] = field(default_factory=list)
    operations: dict[str, str] = field(default_factory=dict)
    attachments: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    def absorb(self, other: "Journal") -> None:
        self.timeline += other.timeline
        self.panels += other.panels
        self.contract |= other.contract
        self.operations |= other.operations
        self.attachments |= other.attachments
        self.versions |= other.versions


_open = [Journal()]
narrators: list[Callable[[str], None]] = []
"""Each hears every note as it is made."""


def current() -> Journal:
    return _open[-1]


@contextmanager
def opened() -> Iterator[Journal]:
    _open.append(Journal())
    try:
        yield _open[-1]
    finally:
        _open.pop()


def note(text: str) -> None:
    """Adds a step to the timeline."""
    current().timeline.append((time.time(), text))
    for narrate in narrators:
        narrate(text)


def observe(key: str, value: Any) -> None:
    """Records a piece of the contract that `raygate diff` compares: JSON that is the same in every run."""
    current().contract[key] = value


def show_panel(panel: dict[str, Any]) -> None:
    """Puts an evaluated panel, in the shape of `raygate dashboard --json`, into the report."""
    current().panels.append(panel)


def attach(file_name: str, text: str) -> None:
    """Adds a file to the evidence, which is saved unless the test passes."""
    current().attachments[file_name] = text


def judged_under(program: str, version: str) -> None:
    """States a version that a known defect's `when` may depend on, such as Grafana's."""
    current().versions[program] = version
