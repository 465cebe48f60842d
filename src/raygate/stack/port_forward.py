"""A loopback port that leads to a pod, for programs whose own credentials must pass."""

import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from raygate.host.processes import tethered
from raygate.stack.site import Site
from raygate.supply import conda
from raygate.verdicts.errors import Broken


def kubectl() -> Path:
    return conda.programs("kubectl").path / "bin/kubectl"


@contextmanager
def forwarded(site: Site, namespace: str, target: str, port: int) -> Iterator[int]:
    """`target` is as kubectl takes it, such as `service/grafana`. The way ends with the pod."""
    access = [f"--kubeconfig={site.cluster.kubeconfig}", f"--cache-dir={site.cluster.folder / 'kubectl'}"]
    command = [
        str(kubectl()),
        *access,
        "-n",
        namespace,
        "port-forward",
        "--address=127.0.0.1",
        target,
        f":{port}",
    ]
    with tethered(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert process.stdout is not None
        said = ""
        while not (listening := re.search(r"127\.0\.0\.1:(\d+) ->", said)):
            line = process.stdout.readline()
            if not line:
                raise Broken(f"forwarding a port to {namespace}/{target} failed: {said}")
            said += line
        # kubectl logs every connection, and would block once the pipe was full.
        threading.Thread(target=process.stdout.read, daemon=True).start()
        yield int(listening[1])
