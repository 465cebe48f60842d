"""`raygate dashboard`: what each panel would show, and why a row or a panel is missing."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from raygate.cli import viewing
from raygate.dashboards.evaluation import Viewing, evaluate
from raygate.dashboards.files import load_dashboard
from raygate.dashboards.model import Dashboard, Panel
from raygate.dashboards.text import ROWS_SHOWN, evaluation_lines
from raygate.dashboards.timing import parse_duration
from raygate.dashboards.versions import Grafana
from raygate.verdicts.errors import BadInput
from raygate.verdicts.outcomes import ExitStatus


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a dashboard: plain, exported, wrapped or in a ConfigMap")
    viewing.declare(parser)
    add("--panel", action="append", default=[], metavar="ID|TITLE", help="only these panels; repeatable")
    add("--from", dest="time_from", metavar="TIME", help="such as now-1h (default: the dashboard's)")
    add("--to", dest="time_to", metavar="TIME", help="such as now, or an ISO 8601 time")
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


def main(arguments: argparse.Namespace) -> int:
    dashboard = load_dashboard(arguments.file.expanduser(), arguments.key)
    view, wanted = _viewing(arguments), _panel_filter(dashboard, arguments.panel)
    if arguments.rows < 0:
        raise BadInput("--rows cannot be negative")
    prometheus = viewing.connect(arguments)
    # One failure to connect is a clearer answer than one for each panel, and a quicker one.
    prometheus.query("1")
    evaluation = evaluate(dashboard, prometheus, view, wanted)
    if arguments.json:
        print(json.dumps(evaluation.as_json(with_series=arguments.series), allow_nan=False))
    else:
        print("\n".join(evaluation_lines(evaluation, arguments.rows, queries=arguments.queries)))
    return ExitStatus.FAILED if evaluation.faults else ExitStatus.OK


def _viewing(arguments: argparse.Namespace) -> Viewing:
    try:
        scrape_interval = parse_duration(arguments.scrape_interval)
    except ValueError as error:
        raise BadInput(f"--scrape-interval: {error}") from None
    return Viewing(
        variables=viewing.chosen_variables(arguments.var),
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
