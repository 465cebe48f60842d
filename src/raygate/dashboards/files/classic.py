"""The classic JSON model: rows old and new, exports for sharing, and library panels."""

import re
from collections.abc import Callable
from typing import Any

from raygate.dashboards import limits
from raygate.dashboards.files.old_panels import migrated
from raygate.verdicts.errors import BadInput

Json = dict[str, Any]


def from_classic(saved: Json) -> Json:
    inputs = saved.get("__inputs") or []
    constants = {one["name"]: str(one.get("value", "")) for one in inputs if one.get("type") == "constant"}
    if constants:
        saved = _imported(saved, constants)
    elements = saved.get("__elements") or {}
    library = {
        one.get("uid"): one.get("model")
        for one in (elements.values() if isinstance(elements, dict) else elements)
    }
    sections = _sections(saved)
    for section in sections:
        section["panels"] = [migrated(_with_model(p, library)) for p in section["panels"] if not _is_copy(p)]
    time = saved.get("time") or {}
    return {
        "uid": saved.get("uid"),
        "title": saved.get("title"),
        "time_from": time.get("from"),
        "time_to": time.get("to"),
        "variables": (saved.get("templating") or {}).get("list"),
        "sections": sections,
        "inputs": {
            one["name"]: one.get("pluginId") or "" for one in inputs if one.get("type") == "datasource"
        },
    }


def _sections(saved: Json) -> list[Json]:
    sections: list[Json] = [{"panels": []}]
    open_panels = sections[0]["panels"]
    # Which open row a panel belongs to follows from where it is drawn, not from its place in the list.
    panels = saved.get("panels") or []
    if all(isinstance((panel.get("gridPos") or {}).get("y"), int) for panel in panels):
        panels = sorted(panels, key=lambda panel: (panel["gridPos"]["y"], panel["gridPos"].get("x") or 0))
    for entry in [*({**row, "type": "row"} for row in saved.get("rows") or []), *panels]:
        if entry.get("type") != "row":
            open_panels.append(entry)
            continue
        open_panels = list(entry.get("panels") or [])
        if not _is_copy(entry):
            repeats = [entry["repeat"]] if entry.get("repeat") else []
            sections.append({"title": entry.get("title"), "repeats": repeats, "panels": open_panels})
    return sections


def _is_copy(entry: Json) -> bool:
    return bool(entry.get("repeatPanelId") or entry.get("repeatRowId"))


def _with_model(panel: Json, library: dict[str, Json | None]) -> Json:
    if not panel.get("libraryPanel"):
        return panel
    model = library.get(panel["libraryPanel"].get("uid")) or (panel if panel.get("targets") else None)
    return model | {"id": panel.get("id"), "libraryPanel": None} if model else panel


def _imported(saved: Json, constants: dict[str, str]) -> Json:
    grown = 0

    def value_of(reference: re.Match[str]) -> str:
        nonlocal grown
        value = constants.get(reference[1], reference[0])
        if (grown := grown + len(value)) > limits.FILE_BYTES:
            raise BadInput("with its `__inputs` filled in, it would be larger than the limit")
        return value

    return dict(map_strings(saved, lambda text: re.sub(r"\$\{([^{}]+)\}", value_of, text)))


def map_strings(node: Any, change: Callable[[str], str]) -> Any:
    """A copy of some JSON with every string value changed."""
    if isinstance(node, dict):
        return {key: map_strings(value, change) for key, value in node.items()}
    if isinstance(node, list):
        return [map_strings(item, change) for item in node]
    return change(node) if isinstance(node, str) else node
