"""The options of a run, declared once for both `raygate` and plain `pytest`."""

import argparse
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self


def _option(help: str, default: Any = None, **argument: Any) -> Any:
    return field(default=default, metadata={"help": help, **argument})


def _path(text: str) -> Path:
    return Path(text).expanduser().absolute()


def _version_or_path(text: str) -> str:
    """A path is made absolute, so that a kept environment finds it from any folder."""
    return str(_path(text)) if not is_version(text) and _path(text).exists() else text


def is_version(text: str) -> bool:
    return re.fullmatch(r"v?\d+\.\d+\.\d+(-[\w.-]+)?", text) is not None


def _file(help: str, metavar: str = "FILE") -> Any:
    return _option(help, metavar=metavar, type=_path)


def _files(help: str, metavar: str = "FILE") -> Any:
    return _option(f"{help}; repeatable", (), metavar=metavar, type=_path, action="append")


def _switch(help: str) -> Any:
    return _option(help, False, action="store_true")


@dataclass(frozen=True)
class Settings:
    """Each field is the option of the same name, with dashes for underscores."""

    backend: str | None = _option(
        "where to run (default: embedded, or kind where that cannot run)", choices=("embedded", "kind")
    )
    existing_cluster: Path | None = _file("run on the cluster that this kubeconfig names", "KUBECONFIG")
    kubernetes: str | None = _option("the Kubernetes version, for embedded and kind", metavar="VERSION")
    node_image: str | None = _option("kind's node image", metavar="IMAGE")
    kind_config: Path | None = _file("kind's configuration (default: kind-config.yaml)")

    kuberay: str | None = _option(
        "a KubeRay version, checkout, image reference or archive", metavar="X", type=_version_or_path
    )
    karmada: str | None = _option("a Karmada version or checkout", metavar="X", type=_version_or_path)
    baseline: str | None = _option("the release whose known defects a candidate inherits", metavar="VERSION")
    upgrade_from: str | None = _option("also test the upgrade from this KubeRay release", metavar="VERSION")
    dashboard: tuple[Path, ...] = _files("test this dashboard in place of the defaults")
    panel_map: Path | None = _file("names or waives the panels of a forked dashboard")
    interpreter: tuple[Path, ...] = _files("test this interpreter in place of the defaults")
    cases: tuple[Path, ...] = _files("more interpreter cases", "DIR")
    serve_annotation: str = _option(
        "the annotation that asks for a serve Service", "ray.io/enable-serve-service", metavar="KEY"
    )
    ray_version: str | None = _option("the version of real Ray", metavar="VERSION")

    images: str = _option("compile from source, or pull", "built", choices=("built", "published"))
    registry_mirror: str | None = _option("pull published images from this registry", metavar="REGISTRY")
    push_to: str | None = _option("the registry that takes images to an existing cluster", metavar="REGISTRY")
    grafana: str | None = _option(
        "Grafana's image (default: pinned on kind, else none)", metavar="IMAGE|none"
    )
    monitoring: str = _option(
        "Prometheus as a plain Deployment, or under its operator", "plain", choices=("plain", "operator")
    )
    chart: Path | None = _file("install KubeRay from this Helm chart", "DIR")
    helm_values: tuple[Path, ...] = _files("values for the chart")

    out: Path = _option("the folder for reports and evidence", Path("artifacts"), metavar="DIR", type=_path)
    known_defects: tuple[Path, ...] = _files("your own known defects, beside ours")
    require_all: bool = _switch("a requirement that is not run fails the run")
    no_known_defects: bool = _switch("a known defect fails the run")
    keep: bool = _switch("leave the environment up afterwards")
    reuse: bool = _switch("run in the environment that `raygate up` or --keep left")

    @classmethod
    def declare(cls, add_argument: Callable[..., object], *names: str) -> None:
        """Declares the named options, or all, through argparse's or pytest's function for that."""
        for option in fields(cls):
            if not names or option.name in names:
                add_argument(_flag(option.name), dest=f"raygate_{option.name}", **option.metadata)

    @classmethod
    def parsed(cls, namespace: argparse.Namespace) -> Self:
        given: dict[str, Any] = {}
        for option in fields(cls):
            if (value := getattr(namespace, f"raygate_{option.name}", None)) is not None:
                given[option.name] = tuple(value) if isinstance(value, list) else value
        return cls(**given)

    @classmethod
    def from_arguments(cls, arguments: list[str]) -> Self:
        parser = argparse.ArgumentParser()
        cls.declare(parser.add_argument)
        return cls.parsed(parser.parse_args(arguments))

    def arguments(self) -> list[str]:
        """The command-line words that give these settings again."""
        return list(self._words())

    def _words(self) -> Iterator[str]:
        for option in fields(self):
            value = getattr(self, option.name)
            if value is True:
                yield _flag(option.name)
            elif value != option.default:
                for one in value if isinstance(value, tuple) else [value]:
                    yield f"{_flag(option.name)}={one}"


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
