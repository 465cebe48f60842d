"""From Prometheus's series to the frames that Grafana's data source hands to a panel."""

import re

from raygate.dashboards import javascript as js
from raygate.dashboards.frames import TIME, VALUE, Field, Frame, format_labels
from raygate.dashboards.prometheus import Series
from raygate.dashboards.queries import PanelQuery


def shape(queries: list[PanelQuery], results: list[list[Series]]) -> list[Frame]:
    """Time series come first, then tables, then heatmaps, each in the order of their queries."""
    tables = sum(query.format == "table" for query in queries)
    frames: dict[str, list[Frame]] = {"time_series": [], "table": [], "heatmap": []}
    for query, result in zip(queries, results, strict=True):
        if query.format == "table" and (result or tables > 1):
            frames["table"].append(_table(query, result, f"{VALUE} #{query.ref_id}" if tables > 1 else VALUE))
        elif not result:
            frames["table" if query.format == "table" else "time_series"].append(Frame([], query.ref_id))
        elif query.format == "heatmap":
            frames["heatmap"] += _heatmaps(query, result)
        else:
            frames["time_series"] += [_time_series(query, series) for series in result]
    return [frame for group in frames.values() for frame in group]


def _legend(query: PanelQuery, labels: dict[str, str]) -> str:
    if query.legend == "__auto" and labels:
        return ""
    if query.legend and query.legend != "__auto":
        legend = re.sub(r"\{\{([^{}]+)\}\}", lambda found: labels.get(found[1].strip(), ""), query.legend)
    else:
        others = {name: value for name, value in labels.items() if name != "__name__"}
        legend = labels.get("__name__", "") + (format_labels(others) if others or not labels else "")
    return query.request.expr if legend == "{}" else legend


def _time_series(query: PanelQuery, series: Series) -> Frame:
    times = Field(TIME, "time", [round(at * 1000) for at, _ in series.points])
    values = Field(
        series.labels.get("__name__", VALUE), "number", [v for _, v in series.points], series.labels
    )
    if legend := _legend(query, series.labels):
        values.config["displayNameFromDS"] = legend
    return Frame([times, values], query.ref_id)


def _table(query: PanelQuery, result: list[Series], value_name: str) -> Frame:
    labels = dict.fromkeys(name for series in result for name in sorted(series.labels))
    samples = sorted(
        ((at, value, s.labels) for s in result for at, value in s.points), key=lambda row: row[0]
    )
    fields = [
        Field(TIME, "time", [round(at * 1000) for at, _, _ in samples]),
        *(Field(name, "string", [found.get(name, "") for _, _, found in samples]) for name in labels),
        Field(value_name, "number", [value for _, value, _ in samples]),
    ]
    return Frame(fields, query.ref_id)


def _heatmaps(query: PanelQuery, result: list[Series]) -> list[Frame]:
    """One frame for each histogram: its buckets in order, no longer cumulative."""
    histograms: dict[str, list[Series]] = {}
    for series in result:
        others = {name: value for name, value in series.labels.items() if name != "le"}
        histograms.setdefault(format_labels(others) if "le" in series.labels else "", []).append(series)
    frames = []
    for buckets in histograms.values():
        buckets.sort(key=lambda series: js.number(series.labels.get("le", "").replace("Inf", "Infinity")))
        times = sorted({at for series in buckets for at, _ in series.points})
        fields, below = [Field(TIME, "time", [round(at * 1000) for at in times])], dict[float, float]()
        for series in buckets:
            own, field = dict(series.points), _time_series(query, series).fields[1]
            field.values = [own[at] - below.get(at, 0) if at in own else js.UNDEFINED for at in times]
            fields.append(field)
            below = own
        frames.append(Frame(fields, query.ref_id))
    return frames
