"""The dashboards under test: KubeRay's own for the operator and ours, or the user's files."""

import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import requests

from raygate.dashboards.files import load_dashboard
from raygate.dashboards.model import Dashboard
from raygate.locations import FIXTURES
from raygate.supply.cache import cached, file_digest
from raygate.supply.kuberay import OperatorSource
from raygate.supply.pins import pinned
from raygate.verdicts.errors import Lacking
from raygate.verdicts.subjects import Subject, baseline_for

UPSTREAM = "kuberay"
REFERENCE = "reference"
REFERENCE_FILE = FIXTURES / "dashboards" / "kuberay-operator.json"
SOURCE_VARIABLE = "RAYGATE_DASHBOARD_SOURCE"

_FILE_NAME = "KubeRay-Operator.json"
_IN_REPOSITORY = f"config/grafana/{_FILE_NAME}"
_REPOSITORY = "https://raw.githubusercontent.com/ray-project/kuberay"
_UPSTREAM_UID = "kuberay_operator"


@dataclass(frozen=True, eq=False)
class DashboardSource:
    subject: Subject
    file: Path | None = None
    """None for a pinned revision of KubeRay's, which is fetched when it is first needed."""

    @property
    def path(self) -> Path:
        """Raises `Lacking` if it cannot be had."""
        fetched = self.file or _fetched(self.subject.version, os.environ.get(SOURCE_VARIABLE, ""))
        if isinstance(fetched, str):
            raise Lacking(fetched)
        return fetched

    @cached_property
    def model(self) -> Dashboard:
        return load_dashboard(self.path)


@cache
def resolve(files: tuple[Path, ...], operator: OperatorSource) -> list[DashboardSource]:
    """Raises `BadInput` for a file that is no dashboard. It downloads nothing."""
    tag = baseline_for(operator.subject.baseline, pinned("dashboards"))
    if files := tuple(dict.fromkeys(files)):
        names = [path.name for path in files]
        return [
            _of_file(path, path.name if names.count(path.name) == 1 else str(path), "", tag) for path in files
        ]
    origin = str(REFERENCE_FILE.relative_to(FIXTURES.parent))
    ours = Subject("dashboard", REFERENCE, "", file_digest(REFERENCE_FILE), True, REFERENCE, None, origin)
    if operator.repository and (own := operator.repository / _IN_REPOSITORY).is_file():
        theirs = _of_file(own, UPSTREAM, operator.subject.version, tag)
    else:
        digest, origin = pinned("dashboards")[tag], f"{_IN_REPOSITORY}@{tag}"
        theirs = DashboardSource(Subject("dashboard", UPSTREAM, tag, digest, True, UPSTREAM, tag, origin))
    return [theirs, DashboardSource(ours, REFERENCE_FILE)]


def _of_file(path: Path, name: str, version: str, operators_tag: str) -> DashboardSource:
    model, digest = load_dashboard(path), file_digest(path)
    # An unchanged copy of a revision has that revision's defects, whichever operator is under test.
    same = next((tag for tag, checksum in pinned("dashboards").items() if checksum == digest), None)
    ancestors = {
        _UPSTREAM_UID: (UPSTREAM, same or operators_tag),
        load_dashboard(REFERENCE_FILE).uid: (REFERENCE, None),
    }
    ancestor, baseline = ancestors.get(model.uid, (None, None))
    return DashboardSource(
        Subject("dashboard", name, version, digest, False, ancestor, baseline, str(path)), path
    )


@cache
def _fetched(tag: str, source: str) -> Path | str:
    """The file, or why it cannot be had: that is remembered too, so that each test need not time out."""
    checksum = pinned("dashboards")[tag]
    address = (
        f"{source.rstrip('/')}/{tag}/{_FILE_NAME}" if source else f"{_REPOSITORY}/{tag}/{_IN_REPOSITORY}"
    )

    def fill(folder: Path) -> None:
        (folder / _FILE_NAME).write_bytes(_read(address))
        if (found := file_digest(folder / _FILE_NAME)) != checksum:
            raise ValueError(f"its checksum is {found}, not the pinned {checksum}")

    try:
        return cached(f"kuberay-dashboard-{tag}", checksum, fill).path / _FILE_NAME
    except (OSError, ValueError) as error:
        cause = type(error).__name__ if isinstance(error, requests.ConnectionError) else error
        return (
            f"KubeRay's dashboard {tag} cannot be had from {address} ({cause}); "
            f"set {SOURCE_VARIABLE} to a folder or URL that has {tag}/{_FILE_NAME}"
        )


def _read(address: str) -> bytes:
    if not address.startswith(("http://", "https://")):
        return Path(address).expanduser().read_bytes()
    response = requests.get(address, timeout=(5, 30))
    response.raise_for_status()
    return response.content
