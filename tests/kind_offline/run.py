"""Runs the suites on real kind, on a machine with no container engine and no registry.

    run.py [options of raygate run]
    run.py --inside COMMAND...      another command, such as a shell, beside the same engine

It needs root, Debian with mmdebstrap, and cgroup v1. Docker runs in namespaces of its own, with no way out,
and the node image goes under the pinned name, so raygate itself runs exactly as it does for a user.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import parts

import raygate.cli.run
from raygate.host.processes import tethered
from raygate.locations import state_dir
from raygate.settings import Settings
from raygate.supply import kubernetes, published, tools
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.errors import BadInput, Broken
from raygate.verdicts.waiting import NotYet, wait_for

CGROUPS = Path("/sys/fs/cgroup")
# A cgroup competes for the CPU as one process would, and ours holds whole clusters.
CPU_SHARES = 8 * 1024
RAYGATE = [sys.executable, "-m", "raygate"]
ON_KIND = ["--backend=kind", "--grafana=none"]
UNSHARE = [
    "unshare",
    "--net",
    "--mount",
    "--pid",
    "--ipc",
    "--uts",
    "--cgroup",
    "--mount-proc",
    "--kill-child",
]


def obstacle():
    if os.geteuid() != 0:
        return "it needs root"
    if not shutil.which("mmdebstrap"):
        return "it needs Debian's mmdebstrap: run `apt-get install mmdebstrap`"
    if (CGROUPS / "cgroup.controllers").exists():
        return "it needs cgroup v1; here, install Docker and use `raygate run --backend kind`"
    return None


@contextmanager
def own_cgroups():
    """New cgroups below those that we are in, so that the machine's limits still hold."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    folders = [
        CGROUPS / controllers.removeprefix("name=") / path[1:] / f"kind-offline-{os.getpid()}"
        for _, controllers, path in lines
        if controllers
    ]

    def remove():
        for folder in (Path(found) for top in folders for found, _, _ in os.walk(top, topdown=False)):
            try:
                folder.rmdir()
            except OSError as error:
                raise NotYet(error) from error

    try:
        for folder in folders:
            folder.mkdir()
            for inherited in (folder.parent / f"cpuset.{part}" for part in ("cpus", "mems")):
                with suppress(FileNotFoundError):
                    (folder / inherited.name).write_text(inherited.read_text())
            if (folder / "cpu.shares").exists():
                (folder / "cpu.shares").write_text(str(CPU_SHARES))
        yield folders
    finally:
        wait_for(remove, Deadline("the engine's processes to end", 60))


def run_beside_engine(command, settings, scratch):
    version = kubernetes.version(settings.kubernetes)
    node_image = settings.node_image or str(published.reference("kind-node", f"v{version}", settings))
    engine = [
        parts.HERE.absolute() / "engine.sh",
        parts.engine(),
        scratch,
        parts.node_files(version),
        node_image,
    ]

    with own_cgroups() as cgroups:

        def enter():
            for folder in cgroups:
                (folder / "cgroup.procs").write_text("0")

        # Its clusters die with the engine, so their records must not outlive it either.
        environment = os.environ | {"PYTHON": sys.executable, "RAYGATE_STATE_DIR": f"{scratch}/state"}
        with tethered([*UNSHARE, *engine, *command], env=environment, preexec_fn=enter) as process:
            return process.wait()


def prepare(arguments):
    """There is no network inside, so all that the run needs must be in the cache first."""
    filters = [f"-{flag}={given}" for flag in "km" if (given := getattr(arguments, flag))]
    options = Settings.parsed(arguments).arguments()
    return subprocess.call([*RAYGATE, "prepare", *arguments.suites, *filters, *ON_KIND, *options])


def main(words):
    if reason := obstacle():
        raise Broken(reason)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    raygate.cli.run.declare(parser)
    parser.add_argument("--inside", nargs=argparse.REMAINDER, help="a command in place of `raygate run`")
    arguments = parser.parse_args(words)
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    state_dir().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="kind-offline-", dir=state_dir()) as scratch:
        for name in [name for name in os.environ if name.startswith(("DOCKER_", "KIND_"))]:
            del os.environ[name]
        # No command here, inside or out, may find an engine or credentials of the user's.
        os.environ["DOCKER_HOST"] = "unix:///run/kind-offline.sock"
        os.environ["DOCKER_CONFIG"] = scratch
        os.environ["KIND_EXPERIMENTAL_PROVIDER"] = "docker"
        tools.program("kind")
        if not arguments.inside and (status := prepare(arguments)):
            return status
        command = arguments.inside or [*RAYGATE, "run", *ON_KIND, *words]
        return run_beside_engine(command, Settings.parsed(arguments), scratch)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (BadInput, Broken) as error:
        sys.exit(f"kind-offline: {error}")
    except KeyboardInterrupt:
        sys.exit(2)
