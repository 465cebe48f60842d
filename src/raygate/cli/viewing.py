"""The options by which `dashboard` and `check` reach Prometheus and look at a dashboard."""

import argparse
import os
import ssl
from pathlib import Path

import requests

from raygate.dashboards.prometheus import Prometheus
from raygate.dashboards.versions import NEWEST
from raygate.verdicts.errors import BadInput

TOKEN_VARIABLE = "RAYGATE_PROMETHEUS_TOKEN"


def declare(parser: argparse.ArgumentParser) -> None:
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
    add(
        "--var",
        action="append",
        default=[],
        metavar="K=V",
        help="set a variable; repeat it for several values",
    )
    add(
        "--grafana-version", default=str(NEWEST), metavar="VERSION", help="whose joins (default: %(default)s)"
    )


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


def chosen_variables(words: list[str]) -> dict[str, list[str]]:
    variables: dict[str, list[str]] = {}
    for choice in words:
        name, equals, value = choice.partition("=")
        if not equals:
            raise BadInput(f"--var takes NAME=VALUE, not {choice!r}")
        variables.setdefault(name, []).append(value)
    return variables
