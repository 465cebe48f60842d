"""A connection that has idled may be closing, so it gets no request."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from raygate.dashboards.prometheus import Prometheus
from raygate.host import keep_alive
from raygate.kube.connection import Connection


class TellsThePort(BaseHTTPRequestHandler):
    """Answers as Prometheus would, with the port that the request came from."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        data = {"resultType": "scalar", "result": [0, str(self.client_address[1])]}
        body = json.dumps({"status": "success", "data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), TellsThePort) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def api_client(url, folder):
    kubeconfig = {
        "clusters": [{"name": "one", "cluster": {"server": url}}],
        "contexts": [{"name": "one", "context": {"cluster": "one"}}],
        "current-context": "one",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    connection = Connection(folder / "kubeconfig")
    return lambda: connection.request("GET", "/")


def prometheus_client(url, _):
    prometheus = Prometheus(url)
    return lambda: prometheus.query("1")


@pytest.mark.parametrize("client", [api_client, prometheus_client])
def test_a_connection_is_reused_until_it_has_idled(client, url, tmp_path, monkeypatch):
    ask, answers = client(url, tmp_path), []
    for now in (1000, 1020, 1040, 1099):
        monkeypatch.setattr(keep_alive, "monotonic", lambda now=now: now)
        answers.append(ask())

    assert answers[0] == answers[1] == answers[2] != answers[3]
