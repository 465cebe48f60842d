"""The HTTP client for Prometheus, and the quoting that its selectors need."""

import copy
import ipaddress
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

import requests
from prometheus_api_client.prometheus_connect import PrometheusConnect
from requests.adapters import HTTPAdapter

from raygate.host.keep_alive import retire_idle_connections
from raygate.verdicts.errors import BadInput, Broken

CONNECTIONS = 8
"""How many requests one client makes side by side."""
_CONNECT_AND_READ_SECONDS = (5, 60)
# Common proxies refuse a request line over 8 kB, and percent-encoding can triple a query.
_LONGEST_QUERY_IN_URL = 2500
_EPOCH = datetime.fromtimestamp(0, UTC)


class QueryError(Broken):
    """Prometheus answered, and refused this one query."""


@dataclass(frozen=True)
class Sample:
    labels: dict[str, str]
    value: float


@dataclass(frozen=True)
class Series:
    labels: dict[str, str]
    points: list[tuple[float, float]]
    """Seconds since the epoch and the value, oldest first."""


def selector(metric: str = "", /, **labels: str | Iterable[str]) -> str:
    """`selector("up", job="a", pod=["x", "y"])` is `up{job="a",pod=~"x|y"}`, whatever the values hold."""
    matchers = [
        f"{name}={quoted(value)}"
        if isinstance(value, str)
        else f"{name}=~{quoted('|'.join(map(_literal_pattern, value)))}"
        for name, value in labels.items()
    ]
    return f"{metric}{{{','.join(matchers)}}}" if matchers else metric


def quoted(text: str) -> str:
    """The text as a PromQL string."""
    return json.dumps(text, ensure_ascii=False)


def _literal_pattern(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


class Prometheus:
    """`session` carries client certificates or a token. `url` may have a path, such as a service proxy's.

    Nothing is retried. A refused query raises `QueryError`, and any other trouble raises `Broken`.
    """

    def __init__(self, url: str, session: requests.Session | None = None) -> None:
        self.url = url.rstrip("/")
        transport = _Transport(self.url, session or requests.Session())
        self._api = PrometheusConnect(self.url, session=transport)
        # Replaces the library's adapter, which retries behind the caller's back.
        adapter = HTTPAdapter(pool_maxsize=CONNECTIONS)
        retire_idle_connections(adapter.poolmanager)
        transport.mount(self.url, adapter)

    def remembering(self) -> "Prometheus":
        """A client that asks each question only once, for looking at a past time in many ways."""
        twin = copy.copy(self)
        for question in ("query_points", "query_range", "series", "label_values", "label_names"):
            setattr(twin, question, cache(getattr(self, question)))
        return twin

    def query(self, expr: str, at: float | None = None) -> list[Sample]:
        """The newest value of each series. A scalar is one sample without labels."""
        return [Sample(series.labels, series.points[-1][1]) for series in self.query_points(expr, at)]

    def query_points(self, expr: str, at: float | None = None) -> list[Series]:
        """An instant query with its timestamps; `up[1m]` gives the samples as they were scraped."""
        return _as_series(self._api.custom_query(expr, _times(time=at)))

    def query_range(self, expr: str, start: float, end: float, step: float) -> list[Series]:
        # The library rounds its own arguments to whole seconds, but lets `params` replace them.
        exact = _times(start=start, end=end)
        return _as_series(self._api.custom_query_range(expr, _EPOCH, _EPOCH, f"{step:.3f}", exact))

    def series(
        self, match: str, start: float | None = None, end: float | None = None
    ) -> list[dict[str, str]]:
        """The label sets that match a selector. Prometheus may include some from just outside the times."""
        since = datetime.fromtimestamp(start or 0, UTC)
        until = datetime.now(UTC) if end is None else datetime.fromtimestamp(end, UTC)
        return list(self._api.get_series(since, until, {"match[]": match}))

    def label_values(
        self, label: str, match: str | None = None, start: float | None = None, end: float | None = None
    ) -> list[str]:
        params = {"match[]": match, **_times(start=start, end=end)}
        return list(self._api.get_label_values(quote(label, safe=""), params) or [])

    def label_names(
        self, match: str | None = None, start: float | None = None, end: float | None = None
    ) -> list[str]:
        return list(self._api.get_label_names({"match[]": match, **_times(start=start, end=end)}) or [])

    def targets(self) -> list[dict[str, Any]]:
        """The active targets, as Prometheus describes them."""
        return list(self._api.get_targets(state="active")["activeTargets"])

    def metadata(self) -> dict[str, dict[str, str]]:
        """Each metric family's `type`, `help` and `unit`."""
        return {entry.pop("metric_name"): entry for entry in self._api.get_metric_metadata("")}


def _times(**times: float | None) -> dict[str, str]:
    return {name: f"{seconds:.3f}" for name, seconds in times.items() if seconds is not None}


def _as_series(result: list[Any]) -> list[Series]:
    if result and not isinstance(result[0], dict):
        result = [{"metric": {}, "value": result}]
    try:
        return [
            Series(
                one["metric"],
                [(float(at), float(value)) for at, value in one.get("values") or [one["value"]]],
            )
            for one in result
        ]
    except (KeyError, ValueError):
        raise NotNumbers("the result is a string or a native histogram, not plain numbers") from None


class NotNumbers(QueryError):
    """The query is valid, but its result is of a kind that this client does not read."""


class _Transport(requests.Session):
    """What the library's session lacks: timeouts, typed errors, and long queries in the body."""

    def __init__(self, url: str, credentials: requests.Session) -> None:
        super().__init__()
        try:
            parts = urlsplit(url)
            valid = (
                parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.query
            )
        except ValueError:
            valid = False
        self._shown_url = re.sub(r"//[^/]*@", "//", url)
        if not valid:
            raise BadInput(f"{self._shown_url!r} is no Prometheus URL; give one like http://localhost:9090")
        self.headers, self.auth, self.cert = credentials.headers, credentials.auth, credentials.cert
        # Reading the environment once spares each request the work, and keeps .netrc from replacing a token.
        environment = credentials.merge_environment_settings(url, {}, None, credentials.verify, None)
        self.trust_env = False
        self.verify = environment["verify"]
        self.proxies = {} if _is_loopback(parts.hostname or "") else dict(environment["proxies"])

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        params: Mapping[str, Any] = options.get("params") or {}
        if len(params.get("query", "")) > _LONGEST_QUERY_IN_URL:
            method, options = "POST", options | {"params": None, "data": params}
        options["timeout"] = _CONNECT_AND_READ_SECONDS
        try:
            response = super().request(method, url, **options)
        except UnicodeError as error:
            raise QueryError(f"the query is not valid Unicode: {error}") from None
        except requests.RequestException as error:
            raise Broken(f"cannot reach Prometheus at {self._shown_url}: {_root_cause(error)}") from error
        # The library parses the reply, so the usual one is not parsed twice.
        if response.status_code == 200 and response.content.startswith(b'{"status":"success","data":'):
            return response
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if isinstance(answer, dict) and answer.get("status") == "success" and "data" in answer:
            return response
        if isinstance(answer, dict) and answer.get("errorType") and response.status_code not in (401, 403):
            raise QueryError(str(answer.get("error")))
        raise Broken(
            f"{self._shown_url} did not answer as Prometheus does: HTTP {response.status_code} "
            f"{response.reason}, {response.text.strip()[:200]!r}"
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _root_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
