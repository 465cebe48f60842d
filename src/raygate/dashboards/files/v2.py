"""The v2 schema (alpha, beta and stable), put into the classic model's terms."""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

_VARIABLE_TYPES = {"TextVariable": "textbox"}
_SORTS = [
    "disabled",
    *(
        order + direction
        for order in ("alphabetical", "numerical", "alphabeticalCaseInsensitive", "natural")
        for direction in ("Asc", "Desc")
    ),
]


def from_v2(spec: Json) -> Json:
    time = spec.get("timeSettings") or {}
    panels = {name: _panel(element) for name, element in spec["elements"].items()}
    return {
        "uid": spec.get("uid"),
        "title": spec.get("title"),
        "time_from": time.get("from"),
        "time_to": time.get("to"),
        "variables": [_variable(variable) for variable in spec.get("variables") or []],
        "sections": list(_sections(spec["layout"]["spec"], panels, "", [])),
    }


def _repeat(spec: Json) -> str:
    return str((spec.get("repeat") or {}).get("value") or "")


def _sections(layout: Json, panels: dict[str, Json], title: str, repeats: list[str]) -> Iterator[Json]:
    items = layout.get("items") or layout.get("elements") or []
    own = [item["spec"] for item in items if "element" in item["spec"]]
    placed = [panels[item["element"]["name"]] | {"repeat": _repeat(item)} for item in own]
    yield {"title": title, "repeats": repeats, "panels": placed}
    for group in [*(layout.get("rows") or layout.get("tabs") or []), *items]:
        spec = group["spec"]
        if "element" not in spec:
            inner = spec["layout"]["spec"] if "layout" in spec else spec
            inner_title = " / ".join(filter(None, [title, spec.get("title")]))
            yield from _sections(inner, panels, inner_title, [*repeats, *filter(None, [_repeat(spec)])])


def _panel(element: Json) -> Json:
    spec = element["spec"]
    panel = {key: spec.get(key) for key in ("id", "title", "description", "libraryPanel")}
    if element.get("kind") == "LibraryPanel":
        return panel
    data, picture = (spec.get("data") or {}).get("spec") or {}, spec["vizConfig"]
    return {
        **(data.get("queryOptions") or {}),
        **picture.get("spec", {}),
        **panel,
        "type": picture.get("group") or picture.get("kind"),
        "datasource": "-- Mixed --",
        "targets": [_target(query["spec"]) for query in data.get("queries") or []],
        "transformations": [
            {"id": one.get("group") or one.get("kind"), **one["spec"]}
            for one in data.get("transformations") or []
        ],
    }


def _source(spec: Json) -> Any:
    query = spec["query"]
    if query.get("kind") != "DataQuery":
        return spec.get("datasource") or {"type": query.get("kind")}
    return {"type": query.get("group"), "uid": (query.get("datasource") or {}).get("name")}


def _target(spec: Json) -> Json:
    own = {"refId": spec.get("refId"), "hide": spec.get("hidden"), "datasource": _source(spec)}
    return {**spec["query"].get("spec", {}), **own}


def _variable(variable: Json) -> Json:
    kind, spec = variable["kind"], dict(variable["spec"])
    spec["type"] = _VARIABLE_TYPES.get(kind, kind.removesuffix("Variable").lower())
    spec["sort"] = _SORTS.index(spec["sort"]) if spec.get("sort") in _SORTS else 0
    if isinstance(spec.get("current"), str):
        spec["current"] = {"value": spec["current"]}
    if kind == "DatasourceVariable":
        spec["query"] = spec.get("pluginId")
    if kind == "QueryVariable":
        inner = spec["query"].get("spec") or {}
        spec |= {"datasource": _source(spec), "query": inner.get("query") or inner.get("__legacyStringValue")}
    return spec
