"""One cluster's supervisor, inside the sandbox: it starts programs on request and reports any that dies."""

import os
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

from raygate.clusters.embedded import control, isolation, layout, linux
from raygate.host import locks
from raygate.host.files import last_lines, write_atomically


class Node:
    def __init__(self) -> None:
        self._programs: dict[str, subprocess.Popen[bytes]] = {}

    def handle(self, request: dict[str, Any], _descriptors: list[int]) -> object:
        return getattr(self, request.pop("do"))(**request)

    def start(self, name: str, command: list[str], env: dict[str, str]) -> None:
        prepare = isolation.show_bigger_machine if name == "kubelet" else None
        with _log(name).open("ab") as log:
            # Linux may share the CPU out by session. Each container has one, and would starve these in ours.
            self._programs[name] = subprocess.Popen(
                command, env=env, stdout=log, stderr=log, preexec_fn=prepare, start_new_session=True
            )

    def run(self, command: list[str], env: dict[str, str]) -> None:
        ended = subprocess.run(
            command, env=env, capture_output=True, text=True, errors="replace", timeout=120
        )
        if ended.returncode:
            raise RuntimeError(f"{Path(command[0]).name} failed:\n{last_lines(ended.stderr)}")

    def fill_image(self, marker: str, files: str) -> None:
        """Puts an image's cached files in place of the stub layer that holds `marker`.

        This leans on the layout of containerd's overlayfs snapshotter: check it when containerd's pin moves.
        """
        layers = list(layout.CONTAINERD_ROOT.glob(f"*.overlayfs/snapshots/*/fs/{marker}"))
        if not layers:
            raise RuntimeError(f"containerd did not unpack {marker}")
        # Keeps the cache from evicting the image while this node lives.
        locks.acquire(Path(files).parent, shared=True)
        linux.mount(files, layers[0].parent, flags=linux.BIND)

    def report_deaths(self) -> None:
        notice = layout.STATE / layout.DEATH_NOTICE
        for name, program in self._programs.items():
            if program.poll() is not None and not notice.exists():
                status = program.returncode
                how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
                log = last_lines(_log(name).read_text(errors="replace"))
                write_atomically(notice, f"{name} {how}. The end of its log:\n{log}")
                # Without etcd, every request would hang for a minute.
                if name == "etcd" and "kube-apiserver" in self._programs:
                    self._programs["kube-apiserver"].kill()


def _log(name: str) -> Path:
    return layout.STATE / "logs" / f"{name}.log"


def main(folder: str, cache: str, index: str, control_descriptor: str) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.umask(0o022)
    locks.acquire(Path(folder, layout.RUNNING_LOCK))
    isolation.isolate_network(layout.Network(int(index)), f"raygate-{Path(folder).name}")
    isolation.isolate_files(Path(folder), Path(cache))
    linux.ignore_chown()

    node, listener = Node(), socket.socket(fileno=int(control_descriptor))
    listener.set_inheritable(False)
    while True:
        if select.select([listener], [], [], 0.2)[0]:
            control.answer(listener, node.handle)
        node.report_deaths()


if __name__ == "__main__":
    main(*sys.argv[1:])
