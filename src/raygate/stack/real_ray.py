"""Real Ray as a component: its image, pods that are as light as Ray can be, and its own logs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from raygate.host import locks
from raygate.kube.objects import Object, name_of
from raygate.ray import builders
from raygate.stack.site import Site
from raygate.supply import ray_image
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.errors import Broken
from raygate.verdicts.waiting import NotYet, wait_for

AT_ONCE = 2
"""How many tests or stories may run real Ray on one cluster. The embedded node enforces no memory limits."""

_TURN = Deadline("a turn to run real Ray", 1800)
_LOG_READER = "logs"
_TAIL_LOGS = """
cd /tmp/ray && tail --verbose --lines=60 \
  session_2*/logs/{gcs_server.*,raylet.*,dashboard.*,dashboard_agent.*,job-driver-*,serve/*.log} 2>/dev/null
"""
_SPARING = {
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # It would judge the whole machine's memory, and kill our workers for what others use.
    "RAY_memory_monitor_refresh_ms": "0",
}


def prepare(site: Site) -> None:
    ray_image.image(site.settings, site.cluster.platform)


def image(site: Site) -> str:
    """Loads it; returns the name by which pods ask for it."""
    return site.load(ray_image.image(site.settings, site.cluster.platform))


@contextmanager
def turn(site: Site) -> Iterator[None]:
    """Waits until fewer than `AT_ONCE` others run real Ray."""

    def take() -> int:
        for number in range(AT_ONCE):
            with suppress(BlockingIOError):
                return locks.acquire(site.cluster.folder / f"real-ray-{number}.lock", wait=False)
        raise NotYet("others still run it")

    held = wait_for(take, _TURN)
    try:
        yield
    finally:
        os.close(held)


def template(site: Site) -> Object:
    """A pod that gets the operator's own command and probes."""
    shared = {"image": image(site), "volumeMounts": [{"name": "ray-logs", "mountPath": "/tmp/ray"}]}
    ray = {
        "name": "ray",
        "env": [{"name": name, "value": value} for name, value in _SPARING.items()],
        "resources": {"requests": {"cpu": "100m", "memory": "512Mi"}},
    }
    # Ray logs to files, and nothing can be run in a container that keeps crashing.
    reader = {"name": _LOG_READER, "command": ["bash", "-c", "trap exit TERM; sleep infinity & wait"]}
    return {
        "spec": {
            "containers": [ray | shared, reader | shared],
            "volumes": [{"name": "ray-logs", "emptyDir": {}}],
            "terminationGracePeriodSeconds": 5,
        }
    }


def cluster_spec(site: Site, pod: Object, *, workers: int = 0, head_cpus: int = 1) -> Object:
    """Each worker has one CPU for Ray to give out."""
    # Left alone, Ray sizes its object store by the machine's memory.
    every = {"object-store-memory": str(80 << 20), "include-log-monitor": "0"}
    groups = (
        [builders.worker_group(pod, workers, rayStartParams=every | {"num-cpus": "1"})] if workers else []
    )
    spec = builders.cluster_spec(pod, *groups, rayVersion=ray_image.version(site.settings))
    head = {"num-cpus": str(head_cpus), "no-monitor": "true"}
    spec["headGroupSpec"]["rayStartParams"] = every | head
    return spec


def logs(site: Site, namespace: str) -> dict[str, str]:
    """The end of Ray's own log files in each pod made from `template`, by file name, as evidence."""
    files = {}
    for pod in site.kube.list("Pod", namespace, "ray.io/is-ray-node=yes", "status.phase=Running"):
        with suppress(Broken):
            _, text = site.kube.execute(name_of(pod), namespace, ["bash", "-c", _TAIL_LOGS], _LOG_READER)
            files[f"{namespace}-{name_of(pod)}-ray-files.log"] = text
    return files
