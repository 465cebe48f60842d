import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from raygate.dashboards.prometheus import Prometheus, selector
from raygate.verdicts.errors import Broken

from .builders import dashboard, graph, joined, table, variable

GOOD, EMPTY = table("cluster_info", title="Clusters"), table("unheard_of", id=2, title="Nothing")


@pytest.fixture
def server():
    """Answers every request with `server.answer`, and keeps each one's Authorization header."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            stub.heard.append(self.headers["Authorization"])
            status, body = stub.answer
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stub:
        stub.heard, stub.url = [], f"http://127.0.0.1:{stub.server_port}"
        threading.Thread(target=stub.serve_forever, args=[0.01], daemon=True).start()
        yield stub
        stub.shutdown()


@pytest.mark.parametrize(
    ("panels", "status", "last_words"),
    [
        ([GOOD, EMPTY], 0, "2 panels: 1 ok, 1 empty"),
        ([EMPTY], 1, "no panel has data"),
        ([GOOD, table("sum(")], 1, "1 panel has an error"),
        ([joined()], 1, "joins dropped 1 row"),
    ],
)
def test_the_exit_status_and_its_reason(command, panels, status, last_words):
    found, out, _ = command(dashboard(*panels))
    assert found == status
    assert out.rstrip().endswith(last_words)


def test_variables_and_dropped_rows_are_printed_however_few_rows_are(command):
    saved = dashboard(joined(), variables=[variable("ns", "label_values(cluster_info, namespace)")])
    out = command(saved, "--rows", "1")[1]
    assert "$ns = n1 (of 2 options)" in out
    assert "and 3 more rows" in out
    assert "DROPPED by joinByField, from query A: name=old, namespace=n1" in out


def test_json_is_strict_and_follows_the_options(command):
    saved = dashboard(joined(), graph("1 / (sum(cluster_info) - 3)", "stat", id=2), EMPTY | {"id": 3})
    out = command(saved, "--json", "--grafana-version", "10.0.2", "--panel", "1", "--panel", "gRAPh")[1]
    join, stat = json.loads(out, parse_constant=pytest.fail)["panels"]
    assert {"id", "title", "status", "reason", "columns", "rows"} <= join.keys()
    assert (len(join["rows"]), stat["rows"][0][1]) == (1, "+Inf")


def test_labels_and_titles_cannot_steer_the_terminal(command):
    out = command(dashboard(table("odd", title="[red]\x1b]0;x\x07\n\ud800")))[1]
    assert "\x1b" not in out
    assert "[red]\\x1b]0;x\\x07\\n" in out
    assert 'say "hi"\\x1b[2J' in out


@pytest.mark.parametrize(
    "options",
    [
        ["--var", "nameless"],
        ["--panel", "absent"],
        ["--from", "yesterday"],
        ["--from", "now+1d"],
        ["--grafana-version", "9.5"],
        ["--scrape-interval", "often"],
        ["--prometheus", "localhost:9090"],
        ["--token-file", "/no/such/file"],
        ["--ca-cert", __file__],
        ["--client-key", __file__],
    ],
)
def test_a_bad_option_is_exit_4(command, options):
    status, out, error = command(dashboard(GOOD), *options)
    assert (status, out, error.count("\n")) == (4, "", 1)


def test_an_unreachable_prometheus_is_exit_3_without_its_password(command):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, error = command(dashboard(GOOD), at=f"http://me:secret@127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, "cannot reach Prometheus" in error, "secret" in error) == (3, True, False)


@pytest.mark.parametrize(
    "answer", [(401, "who?"), (503, "busy"), (200, "<html>"), (200, '{"status": "success"}')]
)
def test_a_server_that_is_no_prometheus_is_asked_once_with_the_token(command, server, answer):
    server.answer = answer
    assert command(dashboard(GOOD), "--token", "t0ken", at=server.url)[0] == 3
    assert server.heard == ["Bearer t0ken"]


def test_proxy_variables_do_not_divert_loopback(url, now, server, monkeypatch):
    server.answer = (502, "")
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    assert Prometheus(url).query("1", now)[0].value == 1
    with pytest.raises(Broken, match="502"):
        Prometheus(server.url).query("1")


def test_a_selector_matches_its_values_and_nothing_else(prometheus, now):
    for matching in ({"host": ["a.b:80", "a.b:9"]}, {"text": 'say "hi"\x1b[2J'}):
        assert [sample.value for sample in prometheus.query(selector("odd", **matching), now)] == [1]


def test_a_query_too_long_for_a_url_is_posted(prometheus, now):
    assert prometheus.query("1" + " " * 2_000_000, now)[0].value == 1
