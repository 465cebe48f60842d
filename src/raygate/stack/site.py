"""One cluster as a run sees it: a place where components are ensured, by whichever process asks first."""

import hashlib
import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from raygate.clusters.cluster import Cluster
from raygate.host import locks
from raygate.host.files import write_atomically
from raygate.kube.client import Kube
from raygate.settings import Settings
from raygate.supply.images import Image
from raygate.supply.kuberay import OperatorSource
from raygate.verdicts.errors import BadInput, Broken, Lacking, Violation

if TYPE_CHECKING:
    from raygate.stack.workload import Workload

T = TypeVar("T")


class Site:
    def __init__(
        self, cluster: Cluster, settings: Settings, operator_source: OperatorSource, run: Path
    ) -> None:
        self.cluster = cluster
        self.settings = settings
        self.operator_source = operator_source
        self.run_folder = run
        self.workloads: dict[str, Workload] = {}
        """Those that this process uses, and so watches."""
        self._ledger = cluster.folder / "components"

    @property
    def kube(self) -> Kube:
        return self.cluster.kube

    def ensure(self, name: str, wanted: object, install: Callable[[], T], *, each_run: bool = False) -> T:
        """Calls `install`, under a lock, unless it was last called for the same `wanted`; returns its result.

        Both are JSON. With `each_run`, it is also called again by each run that reuses the environment.
        A failure is remembered for the rest of the run, so that a hundred tests do not each wait for it.
        """
        state = json.dumps([wanted, each_run and self.run_folder.name], sort_keys=True)
        fingerprint = hashlib.sha256(state.encode()).hexdigest()[:16]
        failure = self.run_folder / f"{self.cluster.name}-{name}-{fingerprint}.failure"
        self._ledger.mkdir(parents=True, exist_ok=True)
        with locks.locked(self._ledger / f"{name}.lock"):
            if failure.exists():
                raise pickle.loads(failure.read_bytes())
            record = self._record(name)
            if record.get("fingerprint") != fingerprint:
                self.forget(name)
                try:
                    record = {"fingerprint": fingerprint, "result": install()}
                except (BadInput, Broken, Lacking, Violation) as error:
                    write_atomically(failure, pickle.dumps(error))
                    raise
                write_atomically(self._ledger / f"{name}.json", json.dumps(record))
        result: T = record["result"]
        return result

    def has(self, name: str) -> bool:
        return bool(self._record(name))

    def forget(self, name: str) -> None:
        """Has the next `ensure` install again. Call it before changing what was installed."""
        (self._ledger / f"{name}.json").unlink(missing_ok=True)

    def _record(self, name: str) -> dict[str, Any]:
        path = self._ledger / f"{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def load(self, image: Image) -> str:
        """Gets the image to the nodes and into the report; returns the name by which pods ask for it."""
        self.record_use(image.name, image.version, image.digest, stand_in=image.stand_in)
        return self.ensure(f"image-{image.digest[7:23]}", image.reference, lambda: self.cluster.load(image))

    def record_use(self, name: str, version: str, digest: str = "", *, stand_in: bool = False) -> None:
        record_use(self.run_folder, name, version, digest, stand_in=stand_in)

    def check_alive(self) -> None:
        """Raises if the cluster, or a component that this process uses, has died."""
        self.cluster.check_alive()
        for workload in list(self.workloads.values()):
            workload.check_alive()


def record_use(
    run_folder: Path, name: str, version: str, digest: str = "", *, stand_in: bool = False
) -> None:
    """Names a program in the report's list of what ran."""
    described = json.dumps({"name": name, "version": version, "digest": digest, "stand_in": stand_in})
    path = run_folder / f"{hashlib.sha256(described.encode()).hexdigest()[:16]}.instrument"
    if not path.exists():
        write_atomically(path, described)
