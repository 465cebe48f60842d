"""The Go programs that we measure with. They share one module, so client-go is compiled once for all."""

import re
from pathlib import Path
from typing import NamedTuple

from raygate.locations import PINS
from raygate.supply import go
from raygate.supply.cache import Entry, cached, file_digest
from raygate.supply.images import Image, program_image
from raygate.supply.platforms import HOST, Platform

_MODULE = PINS / "instruments"
_TAGS = "no_btrfs no_zfs no_devmapper no_aufs no_tracing remove_all_sd enable_kubernetes_sd".split()  # noqa: SIM905


class _Instrument(NamedTuple):
    module: str
    packages: dict[str, str]
    """From a program's path, which is the one in the project's published image, to its package."""


_INSTRUMENTS = {
    "containerd": _Instrument(
        "github.com/containerd/containerd/v2",
        {f"bin/{name}": f"/cmd/{name}" for name in ("containerd", "containerd-shim-runc-v2", "ctr")},
    ),
    "prometheus": _Instrument("github.com/prometheus/prometheus", {"bin/prometheus": "/cmd/prometheus"}),
    "kube-state-metrics": _Instrument("k8s.io/kube-state-metrics/v2", {"kube-state-metrics": ""}),
}


def files(name: str, platform: Platform = HOST) -> Entry:
    instrument = _INSTRUMENTS[name]

    def fill(root: Path) -> None:
        for path, package in instrument.packages.items():
            go.build(_MODULE, instrument.module + package, root / path, platform, tags=_TAGS)

    inputs = [file_digest(_MODULE / "go.mod"), instrument, _TAGS, platform]
    return cached(name, inputs, fill, f"compiling {name} {version(name)}")


def version(name: str) -> str:
    """The version of the instrument's Go module."""
    return str(
        re.findall(rf"{re.escape(_INSTRUMENTS[name].module)} (v\S+)", (_MODULE / "go.mod").read_text())[0]
    )


def program(name: str) -> Path:
    """The instrument, to run on this machine."""
    return files(name).path / next(iter(_INSTRUMENTS[name].packages))


def image(name: str, platform: Platform) -> Image:
    path = next(iter(_INSTRUMENTS[name].packages))
    return program_image(name, version(name), files(name, platform), platform, f"/{path}")
