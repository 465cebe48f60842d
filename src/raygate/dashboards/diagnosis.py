"""Why a query returned nothing, or nothing for one key: found by asking Prometheus smaller questions."""

import threading
from collections.abc import Callable, Hashable
from datetime import UTC, datetime
from typing import Any, TypeVar

import promql_parser as ast

from raygate.dashboards.prometheus import Prometheus, QueryError, quoted
from raygate.dashboards.promql import Query, children
from raygate.dashboards.queries import Request

T = TypeVar("T")

_LOOK_BACK = "1h"
_FEW = 5
_FEW_SERIES = 50
"""With more than this, their history is not fetched to find the last sample."""
_COMPARISONS = ("==", "!=", ">", "<", ">=", "<=")


class Diagnoser:
    """Each question is asked once, as many panels are empty for one cause."""

    def __init__(self, prometheus: Prometheus) -> None:
        self._prometheus = prometheus
        self._answers: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def _ask(self, question: Callable[..., T], *arguments: Hashable) -> T:
        key = (question.__name__, arguments)
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._answers:
                self._answers[key] = question(*arguments)
        answer: T = self._answers[key]
        return answer

    def why_empty(self, request: Request, only: dict[str, str] | None = None) -> str:
        """`only` narrows the question to the series with these labels."""
        try:
            query = Query(request.expr)
            if only:
                query = Query(
                    query.with_matchers([f"{name}={quoted(value)}" for name, value in only.items()])
                )
            metrics = [selector.name for selector in query.selectors()]
            if metrics and all(name and not self._is_known(name) for name in metrics):
                return self._never_seen(*dict.fromkeys(metrics))
            if only and not self._is_empty(query, query.root, request):
                return ""
            return self._explain(query, query.root, request)
        except (QueryError, SyntaxError, ValueError):
            return "" if only else "it returned no series, and could not be taken apart to say why"

    def _is_known(self, metric: str) -> bool:
        return metric in self._ask(self._metric_names)

    def _metric_names(self) -> dict[str, None]:
        return dict.fromkeys(self._prometheus.label_values("__name__"))

    def _never_seen(self, *metrics: str) -> str:
        stem = metrics[0].removesuffix("_total")
        alike = [
            name for name in self._ask(self._metric_names) if name == stem or name.startswith(f"{stem}_")
        ]
        hint = f" (Prometheus has {_some(alike)})" if alike else ""
        return f"metric never seen: {_some(list(metrics))}{hint}"

    def _is_empty(self, query: Query, node: Any, request: Request) -> bool:
        if next(query.selectors(node), None) is None:
            return False
        expr = query.printed(node)
        if isinstance(node, ast.MatrixSelector | ast.SubqueryExpr):
            expr = f"last_over_time({expr})"
        if isinstance(node, ast.Call) and node.func.return_type == ast.ValueType.Scalar:
            return False
        if request.step is None:
            return not self._ask(self._prometheus.query, f"count({expr})", request.end)
        return not self._ask(
            self._prometheus.query_range, f"count({expr})", request.start, request.end, request.step
        )

    def _explain(self, query: Query, node: Any, request: Request) -> str:
        """Goes down to the innermost part that is empty although its own parts are not."""
        if isinstance(node, ast.VectorSelector):
            return self._explain_selector(query, node, request)
        operator = str(node.op) if isinstance(node, ast.BinaryExpr) else ""
        parts = children(node)[:1] if operator == "unless" else children(node)
        is_absent = isinstance(node, ast.Call) and node.func.name.startswith("absent")
        passes_through = isinstance(node, ast.ParenExpr | ast.MatrixSelector | ast.UnaryExpr)
        empty = [p for p in parts if passes_through or (not is_absent and self._is_empty(query, p, request))]
        if empty:
            causes = [
                self._explain(query, part, request) for part in (empty if operator == "or" else empty[:1])
            ]
            return "; ".join(dict.fromkeys(causes))
        if (
            operator
            and all(next(query.selectors(side), None) for side in children(node))
            and operator not in _COMPARISONS
        ):
            if operator == "unless":
                return f"every series is taken away by `unless {query.printed(node.rhs)}`"
            return f"no labels match across `{operator}` in {query.printed(node)}"
        if operator:
            return f"no series passes the comparison in {query.printed(node)}"
        if isinstance(node, ast.Call) and (
            window := next((a for a in parts if isinstance(a, ast.MatrixSelector)), None)
        ):
            return (
                f"too few samples: {node.func.name}() needs two within {ast.display_duration(window.range)}"
            )
        return f"its input has series, but {query.printed(node)} gives none"

    def _explain_selector(self, query: Query, selector: Any, request: Request) -> str:
        metric, matchers = selector.name or "", selector.matchers.matchers
        if metric and not self._is_known(metric):
            return self._never_seen(metric)
        whole = f"{metric}{{{','.join(query.printed(matcher) for matcher in matchers)}}}"
        if self._ask(self._prometheus.label_values, "__name__", whole):
            return self._gone(whole, request)
        for matcher in matchers if metric else []:
            written = query.printed(matcher)
            if self._ask(self._prometheus.label_values, "__name__", f"{metric}{{{written}}}"):
                continue
            labels = self._ask(self._prometheus.label_names, metric)
            if matcher.name not in labels:
                moved = f"exported_{matcher.name}"
                hint = (
                    f"it has {moved!r}"
                    if moved in labels
                    else f"it has {_some(labels[1:], 12) or 'no labels'}"
                )
                return f"label absent: {metric} has no label {matcher.name!r} ({hint})"
            values = self._ask(self._prometheus.label_values, matcher.name, metric)
            hint = _hint(query, matcher, labels)
            return f"no such value: no {metric} has {written} (it has {_some(values)}){hint}"
        return f"no such value: no series matches all of {whole} at once"

    def _gone(self, selector: str, request: Request) -> str:
        window, until = f"{selector}[{_LOOK_BACK}]", _clock(request.end)
        if len(self._ask(self._prometheus.series, selector)) > _FEW_SERIES:
            return f"series gone: {selector} has samples, but none at {until}"
        history = self._ask(self._prometheus.query_points, window, request.end)
        if not history:
            return f"series gone: {selector} has samples, but none in the hour before {until}"
        last = max(series.points[-1][0] for series in history)
        return f"series gone: the last sample of {selector} was at {_clock(last)}"


def _hint(query: Query, matcher: Any, labels: list[str]) -> str:
    value = query.literal(matcher.value)
    if matcher.op == ast.MatchOp.Equal and any(mark in value for mark in ("|", ".*", ".+", "\\.")):
        return "; a multi-value or All variable needs =~, not ="
    if f"exported_{matcher.name}" in labels:
        return f"; the scrape moved the series' own value to exported_{matcher.name}, as honor_labels is off"
    return ""


def _some(names: list[str], most: int = _FEW) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _clock(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"
