"""Authenticated HTTP to one API server."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
import urllib3
import yaml
from kubernetes import config
from kubernetes.client.configuration import Configuration
from kubernetes.client.rest import RESTClientObject

from raygate.host.keep_alive import retire_idle_connections
from raygate.verdicts.errors import BadInput, Broken

_TIMEOUT = urllib3.Timeout(connect=10, read=60)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Refused(Broken):
    """The API server answered with an error."""

    def __init__(self, status: int, reason: str, request: str = "") -> None:
        super().__init__(status, reason, request)
        self.status = status
        self.reason = reason
        self.request = request

    def __str__(self) -> str:
        return f"the API server refused {self.request} with {self.status}: {self.reason}"


class Connection:
    def __init__(self, kubeconfig: Path, private_folder: Path | None = None) -> None:
        """The library writes inline keys to files: in `private_folder`, they go with it even after a kill."""
        self._settings = Configuration()
        try:
            config.load_kube_config(  # type: ignore[no-untyped-call]
                str(kubeconfig),
                client_configuration=self._settings,
                persist_config=False,
                temp_file_path=private_folder and str(private_folder),
            )
        except (
            config.ConfigException,
            yaml.YAMLError,
            OSError,
            ValueError,
            TypeError,
            AttributeError,
        ) as error:
            raise BadInput(f"{kubeconfig} is no usable kubeconfig: {error}") from error
        self.url: str = self._settings.host.rstrip("/")
        if urlsplit(self.url).hostname in _LOOPBACK:
            self._settings.proxy = None
            _exempt_loopback_from_proxies()
        self._settings.connection_pool_maxsize = 16
        self._pool = RESTClientObject(self._settings).pool_manager
        retire_idle_connections(self._pool)

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        content_type: str = "application/json",
    ) -> bytes:
        given = urlencode({name: value for name, value in (query or {}).items() if value is not None})
        try:
            response = self._pool.request(
                method,
                f"{self.url}{path}?{given}" if given else self.url + path,
                body=None if body is None else json.dumps(body).encode(),
                headers={"Content-Type": content_type, **self._credentials()},
                timeout=_TIMEOUT,
                retries=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise Broken(f"the API server at {self.url} does not answer: {error}") from error
        if response.status >= 400:
            raise Refused(response.status, _reason(response.data), f"{method} {path}")
        return response.data

    def session(self) -> requests.Session:
        """For libraries that make their own requests through the API server's proxy."""
        session = requests.Session()
        session.verify = self._settings.verify_ssl and (self._settings.ssl_ca_cert or True)
        if self._settings.cert_file and self._settings.key_file:
            session.cert = (self._settings.cert_file, self._settings.key_file)
        session.headers.update(self._credentials())
        return session

    def execute(self, path: str, query: Sequence[tuple[str, Any]], timeout: float) -> tuple[int, str]:
        """Runs a pod's `exec` subresource; returns the exit status and all that was printed."""
        from kubernetes.client.exceptions import ApiException
        from kubernetes.stream.ws_client import websocket_call

        try:
            stream = websocket_call(  # type: ignore[no-untyped-call]
                self._settings,
                "GET",
                self.url + path,
                query_params=query,
                headers=self._credentials(),
                _preload_content=False,
            )
            stream.run_forever(timeout=timeout)
            if stream.is_open():
                stream.close()
                raise Broken(f"{path} did not end within {timeout:g} s")
            return stream.returncode, stream.read_all()
        except (ApiException, ValueError, TypeError) as error:
            raise Broken(f"{path} failed: {error}") from error

    def _credentials(self) -> dict[str, str]:
        token = self._settings.get_api_key_with_prefix("BearerToken")
        return {"authorization": token} if token else {}


def _exempt_loopback_from_proxies() -> None:
    """The WebSocket library behind `execute` takes this from the environment alone."""
    exempt = os.environ.get("no_proxy", os.environ.get("NO_PROXY", "")).split(",")
    os.environ["no_proxy"] = ",".join(filter(None, dict.fromkeys([*exempt, *_LOOPBACK])))


def _reason(body: bytes) -> str:
    try:
        return str(json.loads(body)["message"])
    except (ValueError, KeyError, TypeError):
        return body[:500].decode(errors="replace")
