"""Clusters that kind makes in Docker or Podman.

This is the only module that uses pytest-kind, which is GPL. It does so in a process of its own, which also
gives the library what it lacks: a deadline, captured output, and a folder to write in that is not the user's.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from raygate.clusters import kind_config, late_crds
from raygate.clusters.home import Home
from raygate.clusters.remote import RemoteCluster
from raygate.host import engines, locks, progress
from raygate.host.files import last_lines, write_atomically
from raygate.host.processes import CommandFailed, run
from raygate.kube import crds as definitions
from raygate.kube.connection import Refused
from raygate.kube.objects import is_true, name_of
from raygate.supply import images, tools
from raygate.supply.cache import Entry
from raygate.supply.platforms import HOST, Platform
from raygate.verdicts.deadlines import CLUSTER_READY
from raygate.verdicts.errors import BadInput, Broken
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import NotYet, wait_for

_NO_LIBRARY = (
    "--backend kind needs pytest-kind, which is under the GPL and so is never installed unasked. "
    "In raygate's folder, run `pip install '.[kind]'`"
)
_NO_ENGINE = "kind needs Docker or Podman, and neither is running. Start one, or use --backend embedded"
_RECORD = "kind.json"
# They say which engine is meant, and a later `raygate down` may come from another shell.
_ENGINE_VARIABLES = ("DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINER_CONNECTION")
_CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
_CREATE_SECONDS = 1800  # It includes pulling the node image.
_COMMAND_SECONDS = 600


class KindCluster(RemoteCluster):
    @cached_property
    def platform(self) -> Platform:
        engine = engines.running()
        return Platform("linux", engines.architecture(engine) if engine else HOST.architecture)

    @property
    def peer_url(self) -> str:
        node = self.kube.list("Node", labels=_CONTROL_PLANE)[0]
        address = next(one["address"] for one in node["status"]["addresses"] if one["type"] == "InternalIP")
        return f"https://[{address}]:6443" if ":" in address else f"https://{address}:6443"

    def lacks(self, need: Need) -> str | None:
        return None

    def prepare(self) -> None:
        if not importlib.util.find_spec("pytest_kind"):
            raise BadInput(_NO_LIBRARY)
        kind_config.fitted(self.settings, first=True)
        tools.program("kind")

    def start(self, crds: Entry | None) -> None:
        self.prepare()
        self._claim_name()
        with progress.step(f"creating the kind cluster {self._kind_name}"):
            self._create()
            self._let_control_plane_take_pods()
            wanted = definitions.read(crds.path) if crds else []
            definitions.serve(self.kube, wanted)
            late_crds.wait_for_collector(self.kube, wanted, "default")
            wait_for(self._require_usable, CLUSTER_READY)

    def load(self, image: images.Image, reference: str | None = None) -> str:
        reference = reference or image.reference
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            archive = Path(scratch, "image.tar")
            images.save(image, archive, reference)
            _kind(self.folder, f"loading {reference}", "load", "image-archive", archive)
        return reference

    def logs(self) -> dict[str, str]:
        with tempfile.TemporaryDirectory(dir=self.home.path) as scratch:
            # It reports a failure if any one log is missing, and still writes the others.
            with suppress(CommandFailed, FileNotFoundError):
                _kind(self.folder, "exporting logs", "export", "logs", scratch)
            files: dict[str, Path] = {}
            for node in Path(scratch).glob("*/"):
                short = node.name.removeprefix(f"raygate-{self.home.id}-")
                files |= {f"{short}-{path.name}": path for path in node.glob("*.log")}
                # Other pods are the evidence of the tests that made them.
                for path in node.glob("pods/kube-system_*/*/*.log"):
                    pod = path.parents[1].name.split("_")[1].removesuffix(f"-{node.name}")
                    files[f"{short}-{pod}-{path.name}"] = path
            return {name: last_lines(path.read_text(errors="replace"), 300) for name, path in files.items()}

    @property
    def _kind_name(self) -> str:
        return f"raygate-{self.home.id}-{self.name}"

    def _claim_name(self) -> None:
        """Recorded before the cluster is made, so that a half-made one is deleted too."""
        engine = engines.running()
        if not engine:
            raise Broken(_NO_ENGINE)
        variables = {name: os.environ.get(name, "") for name in _ENGINE_VARIABLES}
        variables["KIND_EXPERIMENTAL_PROVIDER"] = engine
        with locks.locked(self.home.path / "kind.lock"):
            if (self.folder / _RECORD).exists():
                _delete(self.folder)
            listing = run([tools.program("kind"), "get", "clusters"], doing="asking kind", env=variables)
            # pytest-kind would adopt it, and we would then delete it.
            if self._kind_name in listing.split():
                raise Broken(f"a kind cluster named {self._kind_name} exists already; run again")
            config = kind_config.fitted(self.settings, first=not any(self.home.clusters.glob(f"*/{_RECORD}")))
            (self.folder / "kind-config.yaml").write_text(yaml.safe_dump(config))
            write_atomically(
                self.folder / _RECORD, json.dumps({"name": self._kind_name, "variables": variables})
            )

    def _create(self) -> None:
        files = self.kubeconfig, tools.program("kind"), self.folder / "kind-config.yaml"
        try:
            run(
                [sys.executable, "-P", "-m", __name__, self._kind_name, *files],
                doing="creating the kind cluster",
                cwd=self.folder,
                env=_record(self.folder)["variables"],
                timeout=_CREATE_SECONDS,
            )
        except CommandFailed as error:
            _, found, cause = error.output.partition("ERROR: failed to create cluster: ")
            if not found:
                raise
            headline, _, more = cause.partition("\n")
            raise Broken(
                f"kind could not create a cluster: {headline}\n{last_lines(more)}".strip()
            ) from error

    def _let_control_plane_take_pods(self) -> None:
        """kind does so only for a lone node, and fails there if a kubeadm patch has done it already."""

        def untaint() -> None:
            for node in self.kube.list("Node", labels=_CONTROL_PLANE):
                others = [taint for taint in node["spec"].get("taints", []) if taint["key"] != _CONTROL_PLANE]
                seen = {"resourceVersion": node["metadata"]["resourceVersion"]}
                try:
                    self.kube.patch(
                        "Node", name_of(node), None, {"metadata": seen, "spec": {"taints": others}}
                    )
                except Refused as refusal:
                    raise NotYet(refusal) if refusal.status == 409 else refusal from None

        wait_for(untaint, CLUSTER_READY)

    def _require_usable(self) -> None:
        for node in self.kube.list("Node"):
            if not is_true(node, "Ready"):
                raise NotYet(f"the node {name_of(node)} is not ready")
        if not self.kube.get("Deployment", "coredns", "kube-system").get("status", {}).get("readyReplicas"):
            raise NotYet("CoreDNS is not ready")
        if not self.kube.find("ServiceAccount", "default", "default"):
            raise NotYet("the controller manager has not started")


def tear_down(home: Home) -> None:
    for record in home.clusters.glob(f"*/{_RECORD}"):
        _delete(record.parent)


def _delete(folder: Path) -> None:
    # Without a kubeconfig of its own to edit, kind would edit the user's.
    _kind(folder, "deleting the kind cluster", "delete", "cluster", f"--kubeconfig={folder / 'kubeconfig'}")
    (folder / _RECORD).unlink()


def _record(folder: Path) -> dict[str, Any]:
    record: dict[str, Any] = json.loads((folder / _RECORD).read_bytes())
    return record


def _kind(folder: Path, doing: str, *arguments: str | Path) -> None:
    record = _record(folder)
    command = [tools.program("kind"), *arguments, f"--name={record['name']}"]
    run(command, doing=doing, env=record["variables"], timeout=_COMMAND_SECONDS)


def _create_through_library(name: str, kubeconfig: str, kind: str, config: str) -> None:
    import pytest_kind

    try:
        pytest_kind.KindCluster(name, Path(kubeconfig), kind_path=Path(kind)).create(config)
    except subprocess.CalledProcessError as error:
        # kind has said why.
        sys.exit(error.returncode)


if __name__ == "__main__":
    _create_through_library(*sys.argv[1:])
