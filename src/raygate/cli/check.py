"""`raygate check`: do a live cluster's Ray objects agree with its metrics, panels and Services?"""

import argparse
import re
import shlex
import time
from dataclasses import replace

from raygate.checkup.examination import Examination, unreachable
from raygate.checkup.rows import Viewer
from raygate.checkup.visit import Visit
from raygate.cli import viewing
from raygate.dashboards.prometheus import Prometheus
from raygate.dashboards.versions import Grafana
from raygate.kube.client import Kube
from raygate.panels.board import boards
from raygate.report.folder import ReportFolder
from raygate.report.model import Report, Result
from raygate.report.text import closing_lines, failure_text
from raygate.settings import Settings
from raygate.stack.installed_operator import source_of
from raygate.supply import kuberay
from raygate.verdicts.errors import BadInput, Broken
from raygate.verdicts.known_defects import load_known_defects
from raygate.verdicts.outcomes import Outcome, verdict_of
from raygate.verdicts.subjects import Subject

_OPTIONS = (
    *("existing_cluster", "dashboard", "panel_map", "baseline", "serve_annotation"),
    *("out", "known_defects", "require_all", "no_known_defects"),
)
_SERVICE = re.compile(r"([a-z0-9-]+)/((?:https?:)?[a-z0-9-]+):([a-z0-9-]+)((?:/[\w-]+)*)/?")


def declare(parser: argparse.ArgumentParser) -> None:
    Settings.declare(parser.add_argument, *_OPTIONS)
    viewing.declare(parser)
    parser.epilog = "--prometheus also takes NAMESPACE/SERVICE:PORT, which is reached through the API server."


def main(arguments: argparse.Namespace) -> int:
    started, settings = time.time(), Settings.parsed(arguments)
    if not settings.existing_cluster:
        raise BadInput("name the cluster to check: --existing-cluster KUBECONFIG")
    if len(settings.dashboard) > 1:
        raise BadInput("check takes one --dashboard: the one that people look at for this cluster")
    folder = ReportFolder(settings.out)
    folder.begin()
    try:
        subjects, results = _examine(Kube(settings.existing_cluster), settings, arguments)
    except Broken as error:
        subjects, results = [], unreachable(error)
    report = Report(
        verdict=verdict_of(
            (result.outcome for result in results),
            require_all=settings.require_all,
            no_known_defects=settings.no_known_defects,
        ),
        backend="existing",
        seconds=round(time.time() - started, 1),
        started=started,
        command=_command(settings, arguments),
        subjects=subjects,
        results=results,
    )
    folder.write(report)
    failures = [failure_text(one, subjects, settings.out) for one in results if one.outcome is Outcome.FAILED]
    print("\n\n".join([*failures, "\n".join(closing_lines(report, settings.out))]))
    return report.verdict.exit_status


def _examine(
    kube: Kube, settings: Settings, arguments: argparse.Namespace
) -> tuple[list[Subject], list[Result]]:
    # The user's mistakes are told before anything is asked of the cluster.
    variables, grafana = viewing.chosen_variables(arguments.var), Grafana.parse(arguments.grafana_version)
    defects = load_known_defects(settings.known_defects)
    boards(settings, kuberay.resolve(None, settings.baseline))

    visit = Visit.begin(kube, _prometheus(kube, arguments), settings.serve_annotation)
    found = [source_of(deployment, settings.baseline) for deployment, _ in visit.cluster.operators]
    source = found[0] if found else kuberay.of_image("none", settings.baseline)
    viewer = Viewer(boards(settings, source)[0], variables, grafana)
    results = Examination(visit, viewer, source.subject, defects).results()
    if visit.needs_another(found_fault=any(result.outcome is Outcome.FAILED for result in results)):
        results = Examination(visit.again(), viewer, source.subject, defects).results()
    return [source.subject, viewer.board.subject], results


def _prometheus(kube: Kube, arguments: argparse.Namespace) -> Prometheus:
    service = _SERVICE.fullmatch(arguments.prometheus)
    if not service:
        if "://" not in arguments.prometheus:
            raise BadInput(
                "--prometheus takes a URL, such as http://localhost:9090, or NAMESPACE/SERVICE:PORT"
            )
        return viewing.connect(arguments)
    if any(
        getattr(arguments, name) for name in ("token", "token_file", "client_cert", "client_key", "ca_cert")
    ):
        raise BadInput(
            "the API server passes no credentials on to a Service; give --prometheus a URL instead"
        )
    namespace, name, port, prefix = service.groups()
    path = kube.proxy_path("Service", name, namespace, port) + prefix
    return Prometheus(kube.connection.url + path, kube.connection.session())


def _command(settings: Settings, arguments: argparse.Namespace) -> str:
    """For the report, so without credentials."""
    address = re.sub(r"//[^/]*@", "//", arguments.prometheus)
    words = [*replace(settings, out=Settings.out).arguments(), *(f"--var={one}" for one in arguments.var)]
    return shlex.join(["raygate", "check", f"--prometheus={address}", *words])
