"""The operator's own graphs, compared with curves that we work out from the same samples."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from raygate.dashboards.prometheus import Prometheus, Series, selector
from raygate.dashboards.queries import Request
from raygate.dashboards.results import Line, PanelResult
from raygate.panels.purposes import Purpose
from raygate.panels.reading import PER_SECOND, PLAIN, seconds_in
from raygate.panels.shown import Shown

_WINDOW = re.compile(r"\[\s*(\d\w*)\s*\]")
_RESULTS = re.compile(r"requeue_after|requeue|success|error")


def true_curves(
    prometheus: Prometheus, purpose: Purpose, result: PanelResult, pods: Sequence[str]
) -> list[Series]:
    """Over the panel's own steps and window. Each curve's label `way` says how it was worked out."""
    if not result.queries:
        return []
    request = result.queries[0].asked.request
    window = next(iter(_WINDOW.findall(request.expr)), "1m")
    series = selector(purpose.signs.reads, pod=pods)
    if purpose is Purpose.QUEUE_DEPTH:
        ways = {"": f"sum by (controller) ({series})"}
    elif purpose is Purpose.RECONCILE_RATE:
        ways = {way: f"sum by (controller, result) ({way}({series}[{window}]))" for way in ("rate", "irate")}
    else:
        buckets = f"sum by (controller, le) (rate({series}[{window}]))"
        quantiles = {quantile for line in result.view.lines if (quantile := _quantile(line, result))}
        ways = {str(quantile): f"histogram_quantile({quantile}, {buckets})" for quantile in quantiles}
    return [
        Series(one.labels | {"way": way}, one.points)
        for way, expr in ways.items()
        for one in _answer(prometheus, expr, request)
    ]


def _answer(prometheus: Prometheus, expr: str, like: Request) -> list[Series]:
    if like.step is None:
        return prometheus.query_points(expr, like.end)
    return prometheus.query_range(expr, like.start, like.end, like.step)


def _quantile(line: Line, result: PanelResult) -> float | None:
    """The one that its legend, or else the title, names."""
    for text in (line.name, result.title):
        if found := re.search(r"(?:\bp|\b0\.)(\d{1,3})\b|\b(\d\d)(?:th|%)|median", text, re.IGNORECASE):
            return float(f"0.{found[1] or found[2] or 5}")
    return None


def require_some_curve(shown: Shown, why: str) -> None:
    __tracebackhide__ = True
    shown.require_evaluated()
    if not any(result.view.rows for result in shown.results):
        shown.fail("panel-empty", f"is empty {why}")


def require_true_curves(shown: Shown, chosen: str, *, alone: bool) -> None:
    """A line for the chosen controller, and every line under a legend that says truly what it is.

    `alone` says that the dashboard has a choice of controller, so that others should not be drawn.
    """
    __tracebackhide__ = True
    require_some_curve(shown, "although the operator is at work")
    drawn = set()
    for result, truth in zip(shown.results, shown.true_curves, strict=True):
        for (controller, outcome, quantile), points in _curves(shown, result, truth).items():
            drawn.add(controller)
            # The queues are few enough to be shown together, whichever controller is chosen.
            if alone and controller != chosen and shown.purpose is not Purpose.QUEUE_DEPTH:
                shown.fail("line-unexpected", f"draws {controller}, which is not chosen", chosen)
            fitting = [
                one
                for one in truth
                if one.labels.get("controller") == controller
                and outcome in ("", one.labels.get("result"))
                and quantile in ("", one.labels["way"])
            ]
            ways = [_summed(fitting, way) for way in dict.fromkeys(one.labels["way"] for one in fitting)]
            if not any(_is_close(points, way) for way in ways):
                name = " ".join(filter(None, [controller, outcome, quantile]))
                shown.fail(
                    "value-wrong", f"draws the wrong curve for {name}", _peak(*ways[:1]), _peak(points)
                )
    if chosen not in drawn:
        shown.fail("line-missing", f"has no line for {chosen}", chosen, sorted(drawn))


def _curves(
    shown: Shown, result: PanelResult, truth: list[Series]
) -> dict[tuple[str, ...], dict[float, float]]:
    """In seconds or per second, summed by the controller, result and quantile that their legends name."""
    __tracebackhide__ = True
    known = {one.labels.get("controller", "") for one in truth}
    curves: dict[tuple[str, ...], dict[float, float]] = defaultdict(lambda: defaultdict(float))
    names = [line.name for line in result.view.lines]
    for line in result.view.lines:
        # A graph of one controller need not repeat its name in each legend.
        alone = len({other.labels.get("controller") for other in result.view.lines}) == 1
        named = [name for name in known if name and name in line.name] or [
            line.labels.get("controller", "")
        ] * alone
        quantile = _quantile(line, result) if shown.purpose is Purpose.RECONCILE_LATENCY else ""
        if (
            not named
            or quantile is None
            or (names.count(line.name) > 1 and shown.purpose is not Purpose.QUEUE_DEPTH)
        ):
            shown.fail(
                "legend-wrong",
                f"has a line, {line.name!r}, whose legend does not say what it is",
                found=line.labels,
            )
        outcome = next(iter(_RESULTS.findall(line.name)), "")
        curve, scale = curves[named[0], outcome, str(quantile)], _scale(shown, line)
        for at, value in line.points:
            curve[round(at or result.queries[0].asked.request.end, 3)] += scale * (value or 0)
    return curves


def _scale(shown: Shown, line: Line) -> float:
    __tracebackhide__ = True
    if shown.purpose is Purpose.RECONCILE_LATENCY:
        scale = seconds_in(line.unit, shown.panel.title, shown.panel.description)
    else:
        scale = (PER_SECOND if shown.purpose is Purpose.RECONCILE_RATE else PLAIN).get(line.unit)
    if scale is None:
        shown.fail(
            "unit-wrong", f"shows {shown.purpose.signs.shows} in the wrong unit", found=line.unit or "none"
        )
    return scale


def _summed(curves: list[Series], way: str) -> dict[float, float]:
    total: dict[float, float] = defaultdict(float)
    for curve in curves:
        for at, value in curve.points if curve.labels["way"] == way else []:
            total[round(at, 3)] += value
    return total


def _is_close(drawn: dict[float, float], true: dict[float, float]) -> bool:
    """A graph may leave out the points at which nothing happened."""

    def plain(value: float) -> float:
        return 0 if math.isnan(value) else value

    times = drawn if len(drawn) == 1 else {*drawn, *true}
    return all(math.isclose(plain(drawn.get(at, 0)), plain(true.get(at, 0)), rel_tol=1e-6) for at in times)


def _peak(points: dict[float, float] | None = None) -> str:
    values = [value for value in (points or {}).values() if not math.isnan(value)]
    return f"a peak of {max(values):.4g}" if values else "no curve"
