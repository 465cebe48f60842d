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
from benchmarks.peer_parts.scenarios import scenarios
from benchmarks.peer_parts.test_scenarios import play
from benchmarks.timing import RUNS, Timing, measure
from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.environment.needs import with_implied
from raygate.environment.run import Plan, opened
from raygate.environment.stage import Stage
from raygate.host.processes import run
from raygate.host.threads import side_by_side
from raygate.kube.client import Kube
from raygate.kube.objects import name_of
from raygate.locations import DATA
from raygate.settings import Settings
from raygate.stack.port_forward import kubectl
from raygate.supply import images, instruments, kuberay, stand_in
from raygate.supply.platforms import HOST
from raygate.verdicts.requirements import Need
from tests.support import until

SCENARIOS = [
    sys.executable,
    "-m",
    "pytest",
    "-q",
    "benchmarks/peer_parts/test_scenarios.py",
    "--raygate-workers=auto",
]
STACK = (
    "Namespace ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding ConfigMap Service Deployment"
)


def do(*command):
    return run(command, doing=shlex.join(map(str, command)), cwd=DATA)


def raygate(*words):
    return do(sys.executable, "-m", "raygate", *words)


def from_nothing(folder):
    measure("Ready cluster: raygate", raygate, "up", "--bare", afterwards=lambda: raygate("down"))
    measure("From nothing to a verdict: raygate", do, *SCENARIOS, f"--out={folder}/out")


def already_up(folder, kube):
    """In turns, each on a cluster that is rid of the last one's namespaces."""
    ours, theirs, floor = (
        Timing(f"On a cluster that is up: {who}") for who in ("raygate", "Chainsaw", "the steps alone")
    )
    before = set(map(name_of, kube.list("Namespace")))

    def clear():
        for namespace in set(map(name_of, kube.list("Namespace"))) - before:
            kube.delete("Namespace", namespace)
        until(lambda: len(kube.list("Namespace")) == len(before))

    for _ in range(RUNS):
        with ours.run():
            do(*SCENARIOS, "--reuse", f"--out={folder}/out")
        clear()
        with theirs.run():
            do(chainsaw.program(), "test", folder / "tests", *chainsaw.OPTIONS)
        clear()
        steps_alone(floor)
        clear()
    for timing in (ours, theirs, floor):
        timing.show()


def steps_alone(timing):
    """What no tool can beat: no start-up, namespaces made beforehand, and no report."""
    needs = with_implied([Need.MONITORING])
    with opened(Plan.of(Settings(reuse=True))) as reused, Stage(reused, "floor", needs).opened() as stage:
        places = {name: stage.new_ray() for name in scenarios("any")}
        with timing.run():
            side_by_side(lambda name: play(places[name], stage.prometheus, name), places)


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
