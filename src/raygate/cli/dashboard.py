"""`raygate dashboard`: what each panel would show, and why a row or a panel is missing."""

import argparse
import json
import os
import ssl
from collections.abc import Callable
from pathlib import Path

import requests

from raygate.dashboards.evaluation import Viewing, evaluate
from raygate.dashboards.files import load_dashboard
from raygate.dashboards.model import Dashboard, Panel
from raygate.dashboards.prometheus import Prometheus
from raygate.dashboards.text import ROWS_SHOWN, evaluation_lines
from raygate.dashboards.timing import parse_duration
from raygate.dashboards.versions import NEWEST, Grafana
from raygate.verdicts.errors import BadInput
from raygate.verdicts.outcomes import ExitStatus

TOKEN_VARIABLE = "RAYGATE_PROMETHEUS_TOKEN"


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a dashboard: plain, exported, wrapped or in a ConfigMap")
    declare_prometheus(parser)
    add(
        "--var",
        action="append",
        default=[],
        metavar="K=V",
        help="set a variable; repeat it for several values",
    )
    add("--panel", action="append", default=[], metavar="ID|TITLE", help="only these panels; repeatable")
    add("--from", dest="time_from", metavar="TIME", help="such as now-1h (default: the dashboard's)")
    add("--to", dest="time_to", metavar="TIME", help="such as now, or an ISO 8601 time")
    add(
        "--grafana-version", default=str(NEWEST), metavar="VERSION", help="whose joins (default: %(default)s)"
    )
    add(
        "--scrape-interval",
        default="15s",
        metavar="DURATION",
        help="the data source's (default: %(default)s)",
    )
    add(
        "--datasource-uid", metavar="UID", help="Grafana's uid for it; a panel that names another is an error"
    )
    add("--key", metavar="NAME", help="which dashboard, if the file holds several")
    add("--rows", type=int, default=ROWS_SHOWN, metavar="N", help="rows printed per panel; 0 for all")
    add("--queries", action="store_true", help="print each query as it was sent")
    add("--json", action="store_true", help="print JSON, with every row")
    add("--series", action="store_true", help="with --json, add every point of the graphs")


def declare_prometheus(parser: argparse.ArgumentParser) -> None:
    """The options that `connect` reads."""
    add = parser.add_argument
    add("--prometheus", required=True, metavar="URL", help="such as http://localhost:9090")
    add(
        "--token",
        "--bearer-token",
        help=f"a bearer token; ${TOKEN_VARIABLE} keeps it out of the process list",
    )
    add("--token-file", type=Path, metavar="FILE", help="read the bearer token from this file")
    add("--client-cert", type=Path, metavar="FILE", help="a client certificate for Prometheus, in PEM")
    add("--client-key", type=Path, metavar="FILE", help="its key, unless that file holds it too")
    add("--ca-cert", type=Path, metavar="FILE", help="trust this authority for Prometheus's certificate")


def connect(arguments: argparse.Namespace) -> Prometheus:
    session = requests.Session()
    try:
        token = arguments.token_file.read_text("utf-8-sig") if arguments.token_file else arguments.token
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot read the token in {arguments.token_file}: {error}") from error
    if token := (token or os.environ.get(TOKEN_VARIABLE, "")).strip():
        if not (token.isascii() and token.isprintable()):
            raise BadInput("the bearer token must be one line of ASCII")
        session.headers["Authorization"] = f"Bearer {token}"
    _use_certificates(session, arguments.client_cert, arguments.client_key, arguments.ca_cert)
    return Prometheus(arguments.prometheus, session)


def _use_certificates(session: requests.Session, *files: Path | None) -> None:
    cert, key, authority = (str(path.expanduser()) if path else None for path in files)
    if key and not cert:
        raise BadInput("--client-key needs --client-cert")
    try:
        # Loading them here names a bad file; later it would look like a fault of the network.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if authority:
            context.load_verify_locations(authority)
        if cert:
            context.load_cert_chain(cert, key, password="")
    except OSError as error:
        raise BadInput(
            f"cannot use {', '.join(filter(None, [cert, key, authority]))} for TLS: {error}"
        ) from error
    session.cert, session.verify = (cert, key) if cert and key else cert, authority or True


def main(arguments: argparse.Namespace) -> int:
    dashboard = load_dashboard(arguments.file.expanduser(), arguments.key)
    viewing, wanted = _viewing(arguments), _panel_filter(dashboard, arguments.panel)
    if arguments.rows < 0:
        raise BadInput("--rows cannot be negative")
    prometheus = connect(arguments)
    # One failure to connect is a clearer answer than one for each panel, and a quicker one.
    prometheus.query("1")
    evaluation = evaluate(dashboard, prometheus, viewing, wanted)
    if arguments.json:
        print(json.dumps(evaluation.as_json(with_series=arguments.series), allow_nan=False))
    else:
        print("\n".join(evaluation_lines(evaluation, arguments.rows, queries=arguments.queries)))
    return ExitStatus.FAILED if evaluation.faults else ExitStatus.OK


def chosen_variables(words: list[str]) -> dict[str, list[str]]:
    variables: dict[str, list[str]] = {}
    for choice in words:
        name, equals, value = choice.partition("=")
        if not equals:
            raise BadInput(f"--var takes NAME=VALUE, not {choice!r}")
        variables.setdefault(name, []).append(value)
    return variables


def _viewing(arguments: argparse.Namespace) -> Viewing:
    try:
        scrape_interval = parse_duration(arguments.scrape_interval)
    except ValueError as error:
        raise BadInput(f"--scrape-interval: {error}") from None
    return Viewing(
        variables=chosen_variables(arguments.var),
        grafana=Grafana.parse(arguments.grafana_version),
        time_from=arguments.time_from,
        time_to=arguments.time_to,
        scrape_interval=scrape_interval,
        datasource_uid=arguments.datasource_uid,
    )


def _panel_filter(dashboard: Dashboard, choices: list[str]) -> Callable[[Panel], bool]:
    """Each choice is an id, or else a whole title, or else a part of a title."""
    chosen: set[int] = set()
    for choice in choices:
        words = choice.strip().casefold()
        found = (
            [panel for panel in dashboard.panels if str(panel.id) == words]
            or [panel for panel in dashboard.panels if panel.title.strip().casefold() == words]
            or [panel for panel in dashboard.panels if words in panel.title.casefold()]
        )
        if not found:
            raise BadInput(f"no panel has the id {choice!r}, or that in its title")
        chosen.update(map(id, found))
    return lambda panel: not choices or id(panel) in chosen
