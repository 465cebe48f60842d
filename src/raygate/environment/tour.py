"""Telling a person how to look around in a kept environment."""

import shlex
import shutil

from raygate.environment.run import Run
from raygate.stack.monitoring import Monitoring
from raygate.stack.port_forward import kubectl


def how_to_look_around(run: Run) -> list[str]:
    started = [run.site(folder.name) for folder in sorted(run.home.clusters.glob("*"))]
    program = "kubectl" if shutil.which("kubectl") else str(kubectl())
    lines = []
    for site in started:
        command = shlex.join([program, f"--kubeconfig={site.cluster.kubeconfig}"])
        lines.append(f"look around: {command} get rayclusters,pods -A")
        if site.has("monitoring"):
            forward = f"{command} -n {Monitoring(site).namespace} port-forward service/prometheus 9090"
            lines.append(f"Prometheus:  http://localhost:9090, while this runs: {forward}")
    return [*lines, "test in it:  raygate run --reuse", "end it:      raygate down"]
