"""From bytes to the dashboards in them, through API replies, Kubernetes resources and ConfigMaps."""

import json
from collections.abc import Iterator
from typing import Any

from raygate.dashboards import limits
from raygate.verdicts.errors import BadInput


def parse(content: bytes) -> list[Any]:
    """The file's documents. It is YAML unless it starts as JSON does."""
    try:
        return [json.loads(content)]
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise BadInput("the file is empty") from None
        if error.doc.lstrip().startswith(("{", "[")):
            raise BadInput(f"bad JSON: {error}") from None
    except ValueError as error:
        raise BadInput(f"bad JSON: {error}; save it as UTF-8") from None
    return _parse_yaml(content)


def _parse_yaml(content: bytes) -> list[Any]:
    import yaml  # Most dashboards are JSON, and the command starts sooner without it.

    try:
        # The loader overflows the stack on deep nesting, and aliases can multiply a small file without end.
        size, size_of, opened = 0, dict[str | None, int](), []
        for event in yaml.parse(content, yaml.CSafeLoader):
            if isinstance(event, yaml.AliasEvent):
                size += size_of.get(event.anchor, limits.FILE_BYTES)
            elif isinstance(event, yaml.ScalarEvent):
                size_of[event.anchor] = len(event.value) + 1
                size += len(event.value) + 1
            elif isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, size))
                size += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, size_before = opened.pop()
                size_of[anchor] = size - size_before
            if len(opened) > limits.NESTING or size > limits.FILE_BYTES:
                raise BadInput("its YAML nests or repeats itself past the limit")
        return list(yaml.load_all(content, yaml.CSafeLoader))
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"it is neither JSON nor YAML: {' '.join(str(error).split())}") from None


def find_dashboards(documents: list[Any]) -> list[tuple[str, dict[str, Any]]]:
    """Each with a name that tells it from the others."""
    return list(_unwrap(documents, ""))


def _unwrap(node: Any, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(node, list):
        for item in node:
            yield from _unwrap(item, name)
    if not isinstance(node, dict):
        return
    metadata = node.get("metadata")
    name = str(metadata.get("name", name)) if isinstance(metadata, dict) else name
    if _is_dashboard(node):
        # A resource's name is the dashboard's uid.
        yield name or str(node.get("uid") or node.get("title") or ""), node
    elif node.get("kind") == "ConfigMap" and isinstance(node.get("data"), dict):
        for key, text in node["data"].items():
            if isinstance(text, str) and (str(key).endswith(".json") or text.lstrip().startswith("{")):
                yield from _embedded(text, f"{name}/{key}")
    elif isinstance(spec := node.get("spec"), dict):
        found = _embedded(spec["json"], name) if isinstance(spec.get("json"), str) else _unwrap(spec, name)
        yield from ((key, {"uid": name} | saved) for key, saved in found)
    else:
        yield from _unwrap(node.get("dashboard") or node.get("items"), name)


def _is_dashboard(node: dict[str, Any]) -> bool:
    lists = [node[key] for key in ("panels", "rows") if isinstance(node.get(key), list)]
    if lists:
        return all(isinstance(item, dict) for items in lists for item in items) and not _is_our_report(node)
    return isinstance(node.get("elements"), dict) and "layout" in node


def _is_our_report(node: dict[str, Any]) -> bool:
    return any("status" in panel and "rows" in panel for panel in node.get("panels") or [])


def _embedded(text: str, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        return _unwrap(json.loads(text.encode(errors="replace")), name)
    except ValueError as error:
        raise BadInput(f"bad JSON under {name}: {error}") from None
