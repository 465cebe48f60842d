"""A node's own view of the machine: its files, its network, and the size that it shows the kubelet."""

import os
import re
import socket
from pathlib import Path

from pyroute2 import IPRoute

from raygate.clusters.embedded import layout, linux
from raygate.clusters.embedded.sandbox import kernel_version

_CPUS, _MEMORY_KIB = 256, 1 << 30


def isolate_network(network: layout.Network, hostname: str) -> None:
    hub = os.open("/proc/self/ns/net", os.O_RDONLY)
    linux.unshare(linux.NEW_NET | linux.NEW_UTS)
    own = os.open("/proc/self/ns/net", os.O_RDONLY)
    socket.sethostname(hostname)
    wire = f"node{network.index}"

    linux.enter(hub)
    with IPRoute() as links:
        links.link("add", ifname=wire, kind="veth", peer={"ifname": "eth0", "net_ns_fd": own})
        _bring_up(links, wire, f"{network.link(1)}/30")
        links.route("add", dst=network.pod_range, gateway=network.link(2))

    linux.enter(own)
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
    with IPRoute() as links:
        # A bridge without an address of its own takes its lowest port's, which changes as pods come and go.
        links.link("add", ifname="cni0", kind="bridge", address=f"02:00:00:00:00:{network.index + 1:02x}")
        _bring_up(links, "lo", f"{layout.API_SERVICE_ADDRESS}/32", f"{layout.API_ADVERTISED_ADDRESS}/32")
        _bring_up(links, "cni0", f"{network.node}/16")
        _bring_up(links, "eth0", f"{network.link(2)}/30")
        links.route("add", dst="0.0.0.0/0", gateway=network.link(1))


def _bring_up(links: IPRoute, name: str, *addresses: str) -> None:
    index = socket.if_nametoindex(name)
    for address, _, length in (one.partition("/") for one in addresses):
        links.addr("add", index=index, address=address, prefixlen=int(length))
    links.link("set", index=index, state="up")


def isolate_files(state: Path, cache: Path) -> None:
    """Leaves only the cluster's folder and memory writable, so that even real root cannot change the host."""
    linux.unshare(linux.NEW_MOUNT)
    # Opened first, since the mounts below may hide them.
    folders = {layout.STATE: os.open(state, os.O_PATH), layout.CACHE: os.open(cache, os.O_PATH)}
    linux.set_read_only("/", recursive=True)
    linux.set_read_only("/proc", False)
    for group in ("kernel", "vm", "fs"):
        linux.mount(f"/proc/sys/{group}", f"/proc/sys/{group}", flags=linux.BIND)
        linux.set_read_only(f"/proc/sys/{group}")

    for folder in ("/run", "/var/lib", "/var/log", "/sys/fs/cgroup"):
        linux.mount("tmpfs", folder, "tmpfs", options="mode=755")
    linux.mount("cgroup2", "/sys/fs/cgroup", "cgroup2")
    linux.set_read_only("/sys/fs/cgroup")

    for inside, descriptor in folders.items():
        inside.mkdir(parents=True)
        linux.mount(f"/proc/self/fd/{descriptor}", inside, flags=linux.BIND | linux.RECURSIVE)
    linux.set_read_only(layout.STATE, False)
    layout.CONTAINERD_ROOT.mkdir()
    # overlayfs in a user namespace needs extended attributes that tmpfs has only from Linux 6.6.
    if kernel_version() < (6, 6):
        (layout.STATE / "containerd").mkdir()
        linux.mount(layout.STATE / "containerd", layout.CONTAINERD_ROOT, flags=linux.BIND)
    linux.mount("", "/", flags=linux.RECURSIVE | linux.SHARED)


def show_bigger_machine() -> None:
    """For the kubelet alone: no limit is enforced here, so no pod should wait for room."""
    facade = Path("/run/raygate/machine")
    (facade / "nodes").mkdir(parents=True)
    for cpu in range(_CPUS):
        (facade / f"cpus/cpu{cpu}").mkdir(parents=True)
    (facade / "cpus/online").write_text(f"0-{_CPUS - 1}\n")
    memory = re.sub(r"(MemTotal:\s+)\d+", rf"\g<1>{_MEMORY_KIB}", Path("/proc/meminfo").read_text())
    (facade / "meminfo").write_text(memory)

    linux.unshare(linux.NEW_MOUNT)
    for top in ("/proc", "/sys"):
        linux.mount("", top, flags=linux.RECURSIVE | linux.SLAVE)
    real = {
        "nodes": "/sys/devices/system/node",
        "cpus": "/sys/devices/system/cpu",
        "meminfo": "/proc/meminfo",
    }
    for name, target in real.items():
        if Path(target).exists():
            linux.mount(facade / name, target, flags=linux.BIND)
