"""Grafana's HTTP API."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import requests

from raygate.dashboards.prometheus import Series
from raygate.dashboards.timing import TimeRange, parse_duration
from raygate.verdicts.errors import Broken, Lacking, Violation

Json = dict[str, Any]

SOURCE_UID = "prometheus"
SCRAPE_INTERVAL = 1
"""The data source's setting, in seconds."""
_SOURCE = {"type": "prometheus", "uid": SOURCE_UID}
_REFUSALS = (400, 412, 422)


@dataclass(frozen=True)
class Answer:
    """What Grafana sent to Prometheus for one query, and what came back."""

    expr: str = ""
    step: float | None = None
    series: tuple[Series, ...] = ()
    error: str = ""


class GrafanaApi:
    def __init__(self, url: str, password: str) -> None:
        self.url = url
        self._session = requests.Session()
        self._session.auth = ("admin", password)
        # It is on loopback, so the user's proxy and .netrc have no say.
        self._session.trust_env = False

    def connect(self, prometheus_url: str) -> None:
        """Adds the data source, unless it is there, and sees that Prometheus answers through it."""
        settings = {"name": "Prometheus", "access": "proxy", "url": prometheus_url, "isDefault": True}
        interval = {"jsonData": {"timeInterval": f"{SCRAPE_INTERVAL}s"}}
        self._call("POST", "/api/datasources", _SOURCE | settings | interval, tolerated=(409,))
        _, health = self._call("GET", f"/api/datasources/uid/{SOURCE_UID}/health", tolerated=(400,))
        if health.get("status") != "OK":
            raise Broken(f"Grafana's data source does not work: {health.get('message')}")

    def import_dashboard(self, saved: Json) -> Json:
        """Imports it as a person would, and returns what Grafana then serves."""
        if "elements" in saved:
            raise Lacking(
                "Grafana's import takes classic dashboards only; export this one in the classic model"
            )
        inputs = [
            one | {"value": SOURCE_UID} if one.get("type") == "datasource" else one
            for one in saved.get("__inputs") or []
        ]
        body = {"dashboard": saved | {"id": None}, "overwrite": True, "inputs": inputs}
        status, reply = self._call("POST", "/api/dashboards/import", body, tolerated=_REFUSALS)
        if status in _REFUSALS:
            found = f"HTTP {status}: {reply.get('message')}"
            raise Violation("import-refused", "Grafana refuses to import the dashboard", "HTTP 200", found)
        _, stored = self._call("GET", f"/api/dashboards/uid/{quote(reply['uid'], safe='')}")
        return dict(stored["dashboard"])

    def query(self, query: Json, time_range: TimeRange) -> Answer:
        """`query` is as a browser sends it: its variables are filled in, and its macros are not."""
        body = {
            "from": str(round(time_range.start * 1000)),
            "to": str(round(time_range.end * 1000)),
            "queries": [query | {"refId": "A", "datasource": _SOURCE}],
        }
        _, reply = self._call("POST", "/api/ds/query", body, tolerated=(400,))
        try:
            return _answer(reply["results"]["A"])
        except (LookupError, TypeError, ValueError) as error:
            raise Broken(f"Grafana's answer to a query has an unknown shape: {str(reply)[:300]}") from error

    def _call(
        self, method: str, path: str, body: Json | None = None, tolerated: tuple[int, ...] = ()
    ) -> tuple[int, Json]:
        try:
            response = self._session.request(method, self.url + path, json=body, timeout=(5, 60))
            if response.ok or response.status_code in tolerated:
                return response.status_code, response.json()
        except requests.RequestException as error:
            raise Broken(f"Grafana gave no answer to {method} {path}: {error}") from error
        raise Broken(f"Grafana answered {method} {path} with {response.status_code}: {response.text[:300]}")


def _answer(result: Json) -> Answer:
    if result.get("error"):
        return Answer(error=result["error"])
    frames = result["frames"]
    expr, _, step = frames[0]["schema"]["meta"]["executedQueryString"].rpartition("\nStep: ")
    # An empty result is one frame without fields.
    series = tuple(_series(frame) for frame in frames if frame["schema"].get("fields"))
    return Answer(expr.removeprefix("Expr: "), parse_duration(step), series)


def _series(frame: Json) -> Series:
    """NaN and the infinities all come as null, and all become NaN."""
    times, values = frame["data"]["values"]
    points = [
        (at / 1000, float("nan" if value is None else value)) for at, value in zip(times, values, strict=True)
    ]
    return Series(frame["schema"]["fields"][1].get("labels") or {}, points)
