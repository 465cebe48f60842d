"""The field defaults and overrides that change what a panel says: names, units, hiding and mappings."""

import math
from dataclasses import replace
from typing import Any

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import Field, Frame, Names, format_labels
from raygate.dashboards.interpolation import Scope
from raygate.dashboards.matchers import field_matcher
from raygate.dashboards.model import FieldConfig
from raygate.dashboards.versions import Grafana

_READ = (
    "displayName",
    "unit",
    "noValue",
    "mappings",
    "custom.hidden",
    "custom.hideFrom",
    "custom.hideFrom.viz",
)


def apply_overrides(frames: list[Frame], config: FieldConfig, scope: Scope, grafana: Grafana) -> list[Frame]:
    custom = {f"custom.{name}": value for name, value in (config.defaults.get("custom") or {}).items()}
    defaults = {name: value for name, value in (config.defaults | custom).items() if name in _READ and value}
    # An override that only sets colours or widths cannot keep a panel from being evaluated.
    rules = [
        (field_matcher(override.matcher, grafana), settings)
        for override in config.overrides
        if (
            settings := {one["id"]: one.get("value") for one in override.properties if one.get("id") in _READ}
        )
    ]
    frames = [
        frame.having(replace(f, config=dict(f.config), remembered={}) for f in frame.fields)
        for frame in frames
    ]
    names = Names(frames)
    for frame in frames:
        for field in frame.fields:
            _set(field, frame, {k: v for k, v in defaults.items() if k not in field.config}, scope)
            for matches, settings in rules:
                if matches(field, frame, names):
                    _set(field, frame, settings, scope)
    return frames


def _set(field: Field, frame: Frame, settings: dict[str, Any], scope: Scope) -> None:
    field.config |= settings
    if "displayName" in settings:
        labels = field.labels or {}
        own = {f"__field.labels.{name}": value for name, value in labels.items()}
        own |= {"__field.name": field.name, "__field.labels": format_labels(labels)}
        own["__series.name"] = frame.name or field.config.get("displayNameFromDS") or field.name
        field.config["displayName"] = scope.having(macros=own).text(str(settings["displayName"] or ""))
        field.remembered.clear()


def is_hidden(field: Field, *, in_table: bool, grafana: Grafana) -> bool:
    hidden_from_picture = field.config.get("custom.hideFrom.viz") or (
        field.config.get("custom.hideFrom") or {}
    ).get("viz")
    if in_table:
        return bool(field.config.get("custom.hidden") or (hidden_from_picture and grafana >= (12, 2)))
    return bool(hidden_from_picture)


def words_for(value: Any, config: dict[str, Any]) -> str | None:
    """The text that a value mapping or `noValue` puts in the value's place, if any."""
    for mapping in config.get("mappings") or []:
        if (result := _mapped(value, mapping.get("type"), mapping.get("options") or {})) is not None:
            if result.get("text"):
                return str(result["text"])
            break
    return str(config["noValue"]) if config.get("noValue") and (js.is_blank(value) or value == "") else None


def _mapped(value: Any, kind: Any, options: dict[str, Any]) -> dict[str, Any] | None:
    result: dict[str, Any] = options.get("result") or {}
    if kind == "special":
        matched = {
            "null": js.is_blank(value),
            "nan": js.is_nan(value),
            "null+nan": js.is_blank(value) or js.is_nan(value),
            "true": js.text(value) == "true",
            "false": js.text(value) == "false",
            "empty": value == "",
        }
        return result if matched.get(options.get("match", "")) else None
    if js.is_blank(value):
        return None
    if kind == "value":
        return options.get(js.text(value))
    if kind == "range":
        low = -math.inf if options.get("from") is None else js.number(options["from"])
        high = math.inf if options.get("to") is None else js.number(options["to"])
        return result if low <= js.leading_number(value) <= high else None
    if kind == "regex" and isinstance(value, str):
        pattern = js.option_regex(options.get("pattern") or "")
        return {"text": pattern.replace(value, result.get("text") or "")} if pattern.matches(value) else None
    return None
