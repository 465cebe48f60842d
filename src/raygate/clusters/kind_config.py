"""The user's kind configuration, made to fit one cluster of an environment."""

from pathlib import Path
from typing import Any

import yaml

from raygate.locations import DATA
from raygate.settings import Settings
from raygate.supply import kubernetes, published
from raygate.verdicts.errors import BadInput


def node_image(settings: Settings) -> str:
    if settings.node_image:
        if settings.kubernetes:
            raise BadInput("--node-image and --kubernetes both choose the version; give one")
        return settings.node_image
    version = kubernetes.version(settings.kubernetes)
    if version.count(".") < 2:
        raise BadInput(
            f"Kubernetes {version} has no pinned release; give a whole version, such as {version}.0"
        )
    return str(published.reference("kind-node", f"v{version}", settings))


def fitted(settings: Settings, *, first: bool) -> dict[str, Any]:
    """Only the first cluster gets the host ports that the file asks for, since two cannot share them."""
    path = settings.kind_config or DATA / "kind-config.yaml"
    image = node_image(settings)
    try:
        config: dict[str, Any] = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        if config["kind"] != "Cluster":
            raise ValueError(f"its kind is {config['kind']}")
        config["nodes"] = config.get("nodes") or [{"role": "control-plane"}]
        for node in config["nodes"]:
            if settings.node_image or settings.kubernetes or not node.get("image"):
                node["image"] = image
            for mount in node.get("extraMounts") or []:
                mount["hostPath"] = str(Path(path.parent, mount["hostPath"]))
            if not first:
                node.pop("extraPortMappings", None)
        if not first:
            (config.get("networking") or {}).pop("apiServerPort", None)
    except (OSError, yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{path} is no kind configuration: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise BadInput(f"{path} is no kind configuration; start from raygate's kind-config.yaml") from error
    return config
