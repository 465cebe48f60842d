"""The Prometheus Operator and its config reloader, with the CRDs and the role that its module holds."""

import json
import re
from pathlib import Path

from raygate.kube.objects import Object, read_objects
from raygate.locations import PINS
from raygate.settings import Settings
from raygate.supply import go
from raygate.supply.cache import Entry, cached, file_digest
from raygate.supply.images import Image, program_image
from raygate.supply.platforms import Platform

_MODULE = "github.com/prometheus-operator/prometheus-operator"
_PINS = PINS / "prometheus-operator"
PROGRAMS = {"prometheus-operator": "operator", "prometheus-config-reloader": "prometheus-config-reloader"}
# All that its Prometheus controller watches. The others would only cost the API server seconds.
_CRDS = ("podmonitors", "probes", "prometheuses", "prometheusrules", "servicemonitors")


def _pin() -> tuple[str, str]:
    """The module's version and checksum."""
    pin: tuple[str, str] = re.findall(rf"{_MODULE} (v[\d.]+) (\S+)", (_PINS / "go.sum").read_text())[0]
    return pin


def image(name: str, settings: Settings, platform: Platform) -> Image:
    version, program = _pin()[0], PROGRAMS[name]
    if settings.images == "published":
        from raygate.supply import published

        return published.image(name, version, settings, platform)

    def fill(root: Path) -> None:
        go.build(_PINS, f"{_MODULE}/cmd/{program}", root / "bin" / program, platform)

    files = cached(name, [file_digest(_PINS / "go.mod"), platform], fill, f"compiling {name} {version}")
    return program_image(name, version, files, platform, f"/bin/{program}")


def crds() -> Entry:
    def convert(target: Path) -> None:
        for plural in _CRDS:
            crd = _example(f"prometheus-operator-crd/monitoring.coreos.com_{plural}.yaml")
            (target / f"{plural}.json").write_text(json.dumps(crd))

    return cached("prometheus-operator-crds", [_pin(), _CRDS], convert)


def rules() -> list[Object]:
    """Those of the operator's own ClusterRole."""

    def convert(target: Path) -> None:
        role = _example("rbac/prometheus-operator/prometheus-operator-cluster-role.yaml")
        (target / "rules.json").write_text(json.dumps(role["rules"]))

    return list(
        json.loads((cached("prometheus-operator-role", _pin(), convert).path / "rules.json").read_bytes())
    )


def _example(path: str) -> Object:
    return read_objects(go.download(_MODULE, *_pin()) / "example" / path)[0]
