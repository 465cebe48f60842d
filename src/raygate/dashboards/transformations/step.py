"""What a transformation is given, and what it reports besides its frames."""

from dataclasses import dataclass, field
from typing import Any

from raygate.dashboards.frames import Frame
from raygate.dashboards.versions import Grafana


@dataclass
class DroppedRow:
    """A series that went into a join and is in no row that came out."""

    transformation: str
    cause: str
    """`unmatched`, `overwritten` (by a later row with its key) or `no-key`."""
    query: str | None
    key: dict[str, Any]
    row: dict[str, Any]
    missing_from: list[str]
    """The queries that have no row with its key."""
    reason: str


@dataclass
class Trace:
    dropped: list[DroppedRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    emptied_by: str | None = None
    malformed_by: str | None = None
    """A transformation after which Grafana's frames have holes, or a wrong length or type."""


@dataclass(frozen=True)
class Step:
    id: str
    options: dict[str, Any]
    grafana: Grafana
    trace: Trace

    def ref_id_for(self, kind: str, frames: list[Frame]) -> str | None:
        """From 11.6, a frame made out of others is named after them."""
        return (
            "-".join([kind, *(frame.ref_id or "" for frame in frames)]) if self.grafana >= (11, 6) else None
        )
