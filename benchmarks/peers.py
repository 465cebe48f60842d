"""raygate beside kind and Chainsaw, warm. kind runs as in `make e2e-kind-offline`, so its part needs root."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.peer_parts import chainsaw
from benchmarks.peer_parts.timing import RUNS, Timing
from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.host.processes import run
from raygate.kube.client import Kube
from raygate.kube.objects import name_of
from raygate.locations import DATA
from raygate.settings import Settings
from raygate.stack.port_forward import kubectl
from raygate.supply import images, instruments, kuberay, stand_in
from raygate.supply.platforms import HOST
from tests.support import until

SCENARIOS = [sys.executable, "-m", "pytest", "-q", "benchmarks/peer_parts/test_scenarios.py", "-n=4"]
STACK = (
    "Namespace ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding ConfigMap Service Deployment"
)


def do(*command):
    return run(command, doing=shlex.join(map(str, command)), cwd=DATA)


def raygate(*words):
    return do(sys.executable, "-m", "raygate", *words)


def from_nothing(folder):
    ready, verdict = Timing("Ready cluster: raygate"), Timing("From nothing to a verdict: raygate")
    for _ in range(RUNS):
        with ready.run():
            raygate("up", "--bare")
        raygate("down")
        with verdict.run():
            do(*SCENARIOS, f"--out={folder}/out")
    print(ready, verdict, sep="\n", flush=True)


def already_up(folder, kube):
    ours, theirs = Timing("On a cluster that is up: raygate"), Timing("On a cluster that is up: Chainsaw")
    commands = {
        ours: [*SCENARIOS, "--reuse", f"--out={folder}/out"],
        theirs: [chainsaw.program(), "test", folder / "tests", *chainsaw.OPTIONS],
    }
    before = len(kube.list("Namespace"))
    for timing, command in [*commands.items()] * RUNS:
        with timing.run():
            do(*command)
        for namespace in map(name_of, kube.list("Namespace")):
            if namespace.startswith("chainsaw-"):
                kube.delete("Namespace", namespace)
        until(lambda: len(kube.list("Namespace")) == before)
    print(ours, theirs, sep="\n", flush=True)


def export_stack(folder, kube):
    """The peers get the very images and objects that raygate installed."""
    source = kuberay.resolve(None)
    shutil.copytree(kuberay.crds(source).path, folder / "crds")
    programs = [instruments.image(name, HOST) for name in ("prometheus", "kube-state-metrics")]
    for image in [stand_in.image(HOST), kuberay.image(source, Settings(), HOST), *programs]:
        images.save(image, folder / f"{image.name}.tar", image.reference)
    objects = [one for kind in STACK.split() for one in kube.list(kind, labels=ENVIRONMENT_LABEL)]
    for one in objects:
        one["metadata"] = {"name": name_of(one), "namespace": one["metadata"].get("namespace")}
        one["metadata"]["labels"] = {"peer": "true"}
        one.pop("status", None)
        for assigned in ("clusterIP", "clusterIPs"):
            one.get("spec", {}).pop(assigned, None)
    (folder / "stack.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))


def main():
    with tempfile.TemporaryDirectory(dir=DATA, prefix="artifacts-") as scratch:
        folder = Path(scratch)
        os.environ["RAYGATE_STATE_DIR"] = str(folder / "state")
        os.environ["PATH"] = f"{kubectl().parent}:{os.environ['PATH']}"
        chainsaw.program()
        chainsaw.write_tests(folder / "tests", stand_in.image(HOST).reference)
        try:
            os.environ["KUBECONFIG"] = shlex.split(raygate("up"))[1].removeprefix("KUBECONFIG=")
            kube = Kube(Path(os.environ["KUBECONFIG"]))
            export_stack(folder, kube)
            already_up(folder, kube)
        finally:
            raygate("down")
        from_nothing(folder)
        inside = [sys.executable, "-m", "benchmarks.peer_parts.on_kind", folder]
        return subprocess.call([sys.executable, "tests/kind_offline/run.py", "--inside", *inside], cwd=DATA)


if __name__ == "__main__":
    sys.exit(main())
