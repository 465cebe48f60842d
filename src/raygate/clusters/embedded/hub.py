"""The sandbox's first process. It starts the nodes, routes between them, and relays their API servers.

It is process 1 of a PID namespace: when it ends, the kernel removes every process, mount and interface.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from raygate.clusters.embedded import control, linux
from raygate.clusters.embedded.layout import API_PORT, Network
from raygate.clusters.home import Home
from raygate.host import locks

_indexes = count()


def _enter_sandbox() -> None:
    """Returns only in the new namespace's first process."""
    linux.become_root_of_new_namespaces(
        linux.NEW_PID | linux.NEW_NET | linux.NEW_MOUNT | linux.NEW_UTS | linux.NEW_IPC | linux.NEW_CGROUP
    )
    mounted, tell = os.pipe()
    if os.fork():
        os.close(tell)
        os._exit(0 if os.read(mounted, 1) else 1)
    linux.mount("", "/", flags=linux.RECURSIVE | linux.PRIVATE)
    linux.mount("proc", "/proc", "proc")
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
    os.write(tell, b".")


def _start_node(request: dict[str, Any], descriptors: list[int]) -> int:
    """Takes the node's control socket, and the socket on the host's loopback for its API server."""
    node_control, host_port = descriptors
    index = next(_indexes)
    arguments = [request["folder"], request["cache"], str(index), str(node_control)]
    subprocess.Popen(
        [sys.executable, "-P", "-m", "raygate.clusters.embedded.node", *arguments], pass_fds=[node_control]
    )
    os.close(node_control)
    _in_background(_relay, socket.socket(fileno=host_port), (Network(index).node, API_PORT))
    return index


def _in_background(work: Any, *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _relay(listener: socket.socket, target: tuple[str, int]) -> None:
    while True:
        with suppress(ConnectionError):
            _in_background(_connect, listener.accept()[0], target)


def _connect(client: socket.socket, target: tuple[str, int]) -> None:
    with suppress(OSError), client, socket.create_connection(target) as server:
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        upstream = threading.Thread(target=_copy, args=(client, server), daemon=True)
        upstream.start()
        _copy(server, client)
        upstream.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def main(arguments: list[str]) -> None:
    try:
        _enter_sandbox()
    except OSError as error:
        sys.exit(error.strerror)
    if arguments == ["--probe"]:
        return
    # Orphans, such as containerd's shims, become our children; this has the kernel reap them.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    locks.exit_when_released(Home(Path(arguments[0])).alive_lock)
    listener = socket.socket(fileno=int(arguments[1]))
    while True:
        control.answer(listener, _start_node)


if __name__ == "__main__":
    main(sys.argv[1:])
