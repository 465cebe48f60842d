"""Docker from Debian's packages, and a node image from Debian and raygate's pins."""

import hashlib
import io
import json
import shutil
import tarfile
from pathlib import Path
from string import Template

from raygate.host.processes import run
from raygate.supply import conda, go, instruments, kubernetes
from raygate.supply.cache import cached, file_digest
from raygate.supply.platforms import HOST

HERE = Path(__file__).parent

ENGINE_PACKAGES = [
    *("docker.io", "containerd", "runc", "tini", "iptables", "libip4tc2", "libip6tc2", "libxtables12"),
    *("libmnl0", "libnftnl11", "libnetfilter-conntrack3", "libnfnetlink0"),
]
BASE_PACKAGES = "iptables,iproute2,conntrack,mount,procps,runc,tini"

# kubeadm's Corefile has lines that the pinned CoreDNS is too old for.
COREDNS = b"""#!/bin/sh
grep -v '^ *disable ' "$2" >/dev/shm/Corefile
exec /usr/local/bin/coredns -conf /dev/shm/Corefile
"""


def engine() -> Path:
    def fill(root):
        run(["apt-get", "download", *ENGINE_PACKAGES], doing="downloading Docker", cwd=root.parent)
        for package in root.parent.glob("*.deb"):
            run(["dpkg", "--extract", package, root], doing=f"unpacking {package.name}")
        for name in (f"{family}tables{job}" for family in ("ip", "ip6") for job in ("", "-save", "-restore")):
            (root / "usr/sbin" / name).symlink_to("xtables-nft-multi")

    return cached("offline-engine", ENGINE_PACKAGES, fill, "downloading Docker").path


def node_files(version: str) -> Path:
    """The node's root file system, for `docker import`."""
    base, etcd = _base(), _etcd()
    server, node, containerd = (
        kubernetes.server(version),
        conda.programs("node"),
        instruments.files("containerd"),
    )
    kubectl = conda.programs("kubectl")
    own = sorted(path for path in (HERE / "node").rglob("*") if path.is_file())

    def fill(folder):
        listing = [
            server.path / "bin/kubeadm",
            "config",
            "images",
            "list",
            f"--kubernetes-version=v{version}",
        ]
        names = {Path(name).name.split(":")[0]: name for name in run(listing, doing="kubeadm").split()}
        contents = {
            "pause": ({}, ["sleep", "infinity"]),
            "etcd": ({"usr/local/bin/etcd": etcd.path / "etcd"}, None),
            "coredns": (
                {"usr/local/bin/coredns": node.path / "bin/coredns", "coredns": COREDNS},
                ["/coredns"],
            ),
        }
        images = {
            name: contents.get(program) or ({f"usr/local/bin/{program}": server.path / "bin" / program}, None)
            for program, name in names.items()
        }
        _write_images(folder.parent / "images.tar", base.path / "base.tar", images)

        programs = [*containerd.path.glob("bin/*"), kubectl.path / "bin/kubectl"]
        programs += [server.path / "bin/kubeadm", server.path / "bin/kubelet"]
        files = {
            **{str(path.relative_to(HERE / "node")): path for path in own},
            **{f"usr/local/bin/{path.name}": path for path in programs},
            **{f"opt/cni/bin/{name}": node.path / "lib/cni" / name for name in ("ptp", "host-local")},
            "kind/version": f"v{version}\n".encode(),
            "kind/images.tar": folder.parent / "images.tar",
        }
        settings = "etc/containerd/config.toml"
        files[settings] = Template(files[settings].read_text()).substitute(pause=names["pause"]).encode()
        shutil.copy(base.path / "base.tar", folder / "node.tar")
        _append(folder / "node.tar", files)

    inputs = [[one.digest for one in (base, etcd, server, node, containerd, kubectl)], COREDNS.decode()]
    inputs += [file_digest(path) for path in own]
    return cached("offline-node", inputs, fill, "making the node image").path / "node.tar"


def _base():
    def fill(folder):
        command = ["mmdebstrap", "--variant=essential", f"--include={BASE_PACKAGES}"]
        command += [f"--dpkgopt=path-exclude=/usr/share/{part}/*" for part in ("doc", "man", "locale")]
        run([*command, "bookworm", folder / "base.tar"], doing="bootstrapping Debian")

    return cached("offline-base", BASE_PACKAGES, fill, "bootstrapping Debian")


def _etcd():
    """kubeadm needs a newer etcd than conda-forge has."""

    def fill(folder):
        go.build(HERE / "etcd", "go.etcd.io/etcd/server/v3", folder / "etcd", HOST)

    return cached("offline-etcd", file_digest(HERE / "etcd/go.mod"), fill, "compiling etcd")


def _write_images(archive, base, images):
    """One archive of the control plane's images, which all share the base as their first layer."""
    files, manifest, base_digest = {"base.tar": base}, [], file_digest(base)
    for name, (content, entrypoint) in images.items():
        key = hashlib.sha256(name.encode()).hexdigest()
        layer = archive.with_name(f"{key}.tar")
        _append(layer, {"name": name.encode(), **content})
        config = {
            "os": HOST.system,
            "architecture": HOST.architecture,
            "config": {"Entrypoint": entrypoint, "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin"]},
            "rootfs": {"type": "layers", "diff_ids": [base_digest, file_digest(layer)]},
        }
        files |= {layer.name: layer, f"{key}.json": json.dumps(config).encode()}
        manifest.append({"Config": f"{key}.json", "RepoTags": [name], "Layers": ["base.tar", layer.name]})
    _append(archive, files | {"manifest.json": json.dumps(manifest).encode()})


def _append(archive, files):
    with tarfile.open(archive, "a") as tar:
        for name, source in files.items():
            with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as content:
                member = tarfile.TarInfo(name)
                member.size, member.mode = content.seek(0, io.SEEK_END), 0o755
                content.seek(0)
                tar.addfile(member, content)
