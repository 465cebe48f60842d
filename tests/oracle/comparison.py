"""Runs a case through raygate, in the form in which grafana.cjs answers."""

import math

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import Field, Frame, Names
from raygate.dashboards.interpolation import Scope
from raygate.dashboards.model import FieldConfig
from raygate.dashboards.overrides import apply_overrides
from raygate.dashboards.transformations import transform
from raygate.dashboards.versions import Grafana


def packed(value):
    if isinstance(value, list):
        return [packed(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": js.text(value)}
    return None if value is js.UNDEFINED else value


def frames_of(case):
    def field(saved):
        values = [float(v["number"]) if isinstance(v, dict) else v for v in saved["values"]]
        return Field(saved["name"], saved["type"], values, saved.get("labels"), dict(saved["config"]))

    return [Frame([field(one) for one in frame["fields"]], frame["refId"]) for frame in case["frames"]]


def our_answer(case):
    """For each frame, each field's display name and values."""
    grafana = Grafana.parse(case["version"])
    frames, _ = transform(frames_of(case), case["transformations"], grafana)
    frames = apply_overrides(frames, FieldConfig(overrides=case["overrides"]), Scope(), grafana)
    names = Names(frames)
    return [[[names.of(field, frame), packed(field.values)] for field in frame.fields] for frame in frames]


def same(ours, theirs):
    """Equal but for rounding."""
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if js.is_number(ours) and js.is_number(theirs):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
    return type(ours) is type(theirs) and ours == theirs
