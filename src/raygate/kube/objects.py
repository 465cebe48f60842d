"""Reading Kubernetes objects and manifests."""

from datetime import datetime
from pathlib import Path
from string import Template
from typing import Any

import yaml

from raygate.locations import FIXTURES

Object = dict[str, Any]


def name_of(one: Object) -> str:
    return str(one["metadata"]["name"])


def namespace_of(one: Object) -> str:
    return str(one["metadata"]["namespace"])


def describe(one: Object) -> str:
    """For messages: "RayCluster namespace/name"."""
    return f"{one['kind']} {'/'.join(filter(None, [one['metadata'].get('namespace'), name_of(one)]))}"


def condition(one: Object, type: str) -> Object:
    """The status condition of that type; empty if there is none."""
    return next((found for found in one.get("status", {}).get("conditions", []) if found["type"] == type), {})


def is_true(one: Object, condition_type: str) -> bool:
    return condition(one, condition_type).get("status") == "True"


def is_terminating(one: Object) -> bool:
    return "deletionTimestamp" in one["metadata"]


def epoch_seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def read_objects(path: Path) -> list[Object]:
    return [one for one in yaml.load_all(path.read_bytes(), yaml.CSafeLoader) if one]


def manifest(name: str, /, **values: Any) -> list[Object]:
    """The objects of `fixtures/manifests/<name>.yaml`, with each `${key}` filled in.

    Values go in after parsing, so they stay data. A string that is only `${key}` takes the value's own type.
    """

    def filled(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: filled(value) for key, value in node.items()}
        if isinstance(node, list):
            return [filled(item) for item in node]
        if isinstance(node, str):
            whole = node.startswith("${") and node[2:-1] in values
            return values[node[2:-1]] if whole else Template(node).safe_substitute(values)
        return node

    return [filled(one) for one in read_objects(FIXTURES / "manifests" / f"{name}.yaml")]
