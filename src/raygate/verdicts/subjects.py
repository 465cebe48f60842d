"""What is tested: an operator, a dashboard or an interpreter."""

from collections.abc import Iterable
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version


@dataclass(frozen=True)
class Subject:
    kind: str
    name: str
    version: str
    digest: str
    pinned: bool = False
    """A pinned subject must match its known defects exactly. Anything else is a candidate."""
    ancestor: str | None = None
    """The name of the pinned subject whose known defects apply: its own, if it is pinned."""
    baseline: str | None = None
    """The version of that ancestor."""
    origin: str = ""
    """The file, folder, module or image that it came from."""

    def __str__(self) -> str:
        return f"{self.kind} {self.name} {self.version}".rstrip()


def baseline_for(version: str | None, releases: Iterable[str]) -> str:
    """The newest release that is not after the version; failing that, the newest."""
    ordered = sorted(releases, key=Version)
    try:
        # A release candidate is judged like the release that it is about to become.
        own = Version(Version(version or "").base_version)
    except InvalidVersion:
        return ordered[-1]
    return ([release for release in ordered if Version(release) <= own] or ordered)[-1]
