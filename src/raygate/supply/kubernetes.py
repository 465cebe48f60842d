"""Which Kubernetes a run gets, and its programs."""

import re

from raygate.locations import PINS
from raygate.supply import conda
from raygate.supply.cache import Entry
from raygate.supply.pins import pinned
from raygate.supply.platforms import HOST
from raygate.verdicts.errors import BadInput


def version(asked: str | None) -> str:
    """A minor version, such as 1.33, means its pinned release, if it has one."""
    wanted = (asked or pinned("versions")["kubernetes"]).removeprefix("v")
    if not re.fullmatch(r"1\.\d+(\.\d+)?", wanted):
        raise BadInput(f"--kubernetes {asked} is no version; give one like 1.33 or 1.33.4")
    pins = sorted((PINS / "conda").glob(f"kubernetes-{wanted}.*.yaml"))
    return pins[-1].stem.removeprefix("kubernetes-") if pins else wanted


def server(version: str) -> Entry:
    """The control plane, the kubelet, kube-proxy and kubeadm."""
    name = f"kubernetes-{version}"
    if (PINS / "conda" / f"{name}.yaml").exists():
        return conda.programs(name)
    return conda.packages(name, HOST, [f"kubernetes-{part} {version}.*" for part in ("server", "node")])
