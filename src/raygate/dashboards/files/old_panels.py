"""`graph`, `singlestat` and the old table, in the form that Grafana gives them when it loads them."""

from typing import Any

Json = dict[str, Any]

_TABLE_TRANSFORMS = {
    "table": "merge",
    "timeseries_aggregations": "reduce",
    "timeseries_to_columns": "seriesToColumns",
    "timeseries_to_rows": "seriesToRows",
}


def migrated(panel: Json) -> Json:
    match panel.get("type"):
        case "graph":
            axis = (panel.get("yaxes") or [{}])[0]
            return panel | {"fieldConfig": {"defaults": {"unit": axis.get("format")}}}
        case "singlestat" | "grafana-singlestat-panel" | "grafana-piechart-panel":
            return panel | _single_value(panel)
        case "table" | "table-old" if "styles" in panel and not (panel.get("options") or {}).get(
            "showHeader"
        ):
            return panel | _table(panel)
    return panel


def _single_value(panel: Json) -> Json:
    reducer = panel.get("valueName") or "avg"
    column = panel.get("tableColumn")
    mappings = [
        {"type": "special", "options": {"match": "null", "result": one}}
        if one.get("value") == "null"
        else {"type": "value", "options": {str(one.get("value")): one}}
        for one in panel.get("valueMaps") or []
    ]
    reduce = {
        "calcs": ["lastNotNull" if reducer == "name" else reducer],
        "fields": column and f"/^{column}$/",
    }
    return {
        "options": {"reduceOptions": reduce},
        "fieldConfig": {"defaults": {"unit": panel.get("format"), "mappings": mappings}},
    }


def _table(panel: Json) -> Json:
    transformations = list(panel.get("transformations") or [])
    if transform := _TABLE_TRANSFORMS.get(panel.get("transform", "")):
        reducers = [column.get("value") for column in panel.get("columns") or []]
        transformations.append({"id": transform, "options": {"reducers": reducers}})
    defaults, overrides = {}, []
    for style in panel["styles"] or []:
        pattern = style.get("pattern") or ""
        if pattern == "/.*/":
            defaults = {"unit": style.get("unit")}
            continue
        settings = {
            "displayName": style.get("alias"),
            "unit": style.get("unit"),
            "custom.hidden": style.get("type") == "hidden",
        }
        overrides.append(
            {
                "matcher": {"id": "byRegexp" if pattern.startswith("/") else "byName", "options": pattern},
                "properties": [{"id": name, "value": value} for name, value in settings.items() if value],
            }
        )
    config = {"defaults": defaults, "overrides": overrides}
    return {"type": "table", "transformations": transformations, "fieldConfig": config}
