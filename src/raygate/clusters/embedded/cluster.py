"""The embedded cluster: the order in which it starts, and loading images into it."""

import io
import secrets
import shutil
import socket
import tarfile
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from raygate.clusters.cluster import Cluster
from raygate.clusters.embedded import control, layout, programs, sandbox
from raygate.clusters.embedded.layout import DEATH_NOTICE, RUNNING_LOCK
from raygate.host import locks
from raygate.host.files import last_lines
from raygate.kube import crds as definitions
from raygate.kube.objects import is_true
from raygate.locations import cache_dir
from raygate.supply import kubernetes, layers, stand_in
from raygate.supply.cache import Entry, cached
from raygate.supply.images import Image, write_archive
from raygate.supply.platforms import HOST, Platform
from raygate.verdicts.deadlines import CLUSTER_READY
from raygate.verdicts.errors import Broken
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import NotYet, wait_for

_PAUSE = "raygate.invalid/pause:1"
_ETCD_DATA = "/var/lib/etcd"
# Everything else waits for these steps, and asking costs next to nothing.
_BOOTED = replace(CLUSTER_READY, longest_pause=0.02)


class EmbeddedCluster(Cluster):
    @property
    def platform(self) -> Platform:
        return HOST

    @property
    def version(self) -> str:
        return "v" + kubernetes.version(self.settings.kubernetes)

    @property
    def peer_url(self) -> str:
        return f"https://{layout.Network(int((self.folder / 'index').read_text())).node}"

    def lacks(self, need: Need) -> str | None:
        return programs.NO_NFT if need is Need.CLUSTER_IP and not programs.nft() else None

    def prepare(self) -> None:
        _ = self._programs, stand_in.image(HOST)

    def start(self, crds: Entry | None) -> None:
        hub = sandbox.hub(self.home)
        self.prepare()
        self._start_node(hub)
        self._start_api_server(crds)
        self._start_containerd()
        self._wait_for_api("/version")
        # The API server idles for a second before it calls itself ready, and these do not mind.
        self._start("kubelet", "kube-scheduler", "coredns", *(["kube-proxy"] if programs.nft() else []))
        self._wait_for_api("/readyz")
        # Any sooner, its garbage collector could miss the CRDs, and would look again only after 30 s.
        self._start("kube-controller-manager")
        wait_for(self._require_usable, _BOOTED, self.check_alive)

    def load(self, image: Image, reference: str | None = None) -> str:
        reference = reference or image.reference
        self._import(image, reference)
        return reference

    def check_alive(self) -> None:
        if (self.folder / DEATH_NOTICE).exists():
            raise Broken(f"in the {self.name} cluster, {(self.folder / DEATH_NOTICE).read_text()}")
        if not locks.is_held(self.folder / RUNNING_LOCK):
            raise Broken(
                f"the {self.name} cluster is gone\n{last_lines(self.logs().get('hub.log', ''))}".strip()
            )

    def logs(self) -> dict[str, str]:
        files = [*self.folder.glob("logs/*.log"), *self.home.path.glob("hub.log")]
        return {path.name: last_lines(path.read_text(errors="replace"), 300) for path in files}

    @cached_property
    def _programs(self) -> programs.Programs:
        return programs.Programs(self.version.removeprefix("v"))

    def _start_node(self, hub: Path) -> None:
        from raygate.clusters.embedded.credentials import write_credentials

        # Bound out here and handed in, since nothing in the sandbox can reach the host's network.
        with socket.create_server(("127.0.0.1", 0)) as port, control.listen(self._control) as listener:
            request = {"folder": str(self.folder), "cache": str(cache_dir())}
            network = layout.Network(control.ask(hub, request, [listener.fileno(), port.fileno()]))
            write_credentials(self.folder, self.name, network, port.getsockname()[1])
        (self.folder / "index").write_text(str(network.index))
        self._programs.configure(self.folder, network)

    def _start_api_server(self, crds: Entry | None) -> None:
        """Installing KubeRay's CRDs costs more than all the rest, so etcd starts from a snapshot of them."""
        started = False

        def take_snapshot(content: Path) -> None:
            nonlocal started
            self._start("etcd", "kube-apiserver")
            started = True
            self._wait_for_api("/readyz")
            definitions.serve(self.kube, definitions.read(crds.path) if crds else [])
            self._run("etcdctl", "snapshot", "save", layout.STATE / "etcd.db")
            shutil.move(self.folder / "etcd.db", content)

        flags = self._programs.command(self.folder, "kube-apiserver")
        inputs = [[entry.digest for entry in self._programs.entries], flags, crds and crds.digest]
        snapshot = cached("etcd-snapshot", inputs, take_snapshot).path / "etcd.db"
        if not started:
            self._run("etcdctl", "snapshot", "restore", programs.inside(snapshot), f"--data-dir={_ETCD_DATA}")
            self._start("etcd", "kube-apiserver")

    def _start_containerd(self) -> None:
        self._start("containerd")
        pause = replace(stand_in.image(HOST), config={"Entrypoint": ["/usr/bin/sleep", "infinity"]})
        self._wait_until_it_answers(lambda: self._run("ctr", "version"))
        self._import(pause, _PAUSE)

    def _wait_for_api(self, path: str) -> None:
        self._wait_until_it_answers(lambda: self.kube.connection.request("GET", path))

    def _wait_until_it_answers(self, ask: Callable[[], object]) -> None:
        def answers() -> None:
            try:
                ask()
            except Broken as error:
                raise NotYet(error) from error

        wait_for(answers, _BOOTED, self.check_alive)

    def _require_usable(self) -> None:
        if not any(
            is_true(node, "Ready") and not node["spec"].get("taints") for node in self.kube.list("Node")
        ):
            raise NotYet("the node is not ready")
        if not self.kube.find("ServiceAccount", "default", "default"):
            raise NotYet("the controller manager has not started")

    def _import(self, image: Image, reference: str) -> None:
        """Gives containerd a stub, and mounts the cached files over it: a real import costs many seconds."""
        files = layers.root_of(image)
        # New each time, since the mount hides the marker of an image that was imported before.
        marker = f"raygate-{secrets.token_hex(8)}"
        layer = io.BytesIO()
        with tarfile.open(fileobj=layer, mode="w") as tar:
            tar.addfile(tarfile.TarInfo(marker))
        write_archive(image, layer, self.folder / f"{marker}.tar", reference)
        self._run("ctr", "--namespace=k8s.io", "images", "import", "--local", layout.STATE / f"{marker}.tar")
        self._ask("fill_image", marker=marker, files=str(programs.inside(files)))

    def _start(self, *names: str) -> None:
        for name in names:
            command = self._programs.command(self.folder, name)
            self._ask("start", name=name, command=command, env=self._programs.environment)

    def _run(self, *command: str | Path) -> None:
        self._ask("run", command=[str(word) for word in command], env=self._programs.environment)

    @property
    def _control(self) -> Path:
        return self.folder / "node.sock"

    def _ask(self, do: str, **arguments: object) -> None:
        try:
            control.ask(self._control, {"do": do, **arguments})
        except Broken:
            self.check_alive()
            raise
