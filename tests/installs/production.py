"""A cluster installed as people install theirs, and `raygate check` run on it under the documented Role."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import yaml

from raygate.cli.main import main
from raygate.stack.discovery import SERVICE_MONITOR
from raygate.verdicts.deadlines import SCRAPED
from tests.support import until

_DOCS = Path(__file__).parents[2] / "docs/check.md"


class Production:
    def __init__(self, stage, folder):
        self.stage, self.kube, self.folder = stage, stage.kube, folder
        self.kubeconfig = folder / "reader.kubeconfig"
        self.role = list(yaml.safe_load_all(re.search(r"```yaml\n(.*?)```", _DOCS.read_text(), re.S)[1]))
        self.kube.apply(self.role)
        path = f"{self.kube.path('ServiceAccount', 'raygate-check', 'monitoring')}/token"
        self.token = json.loads(self.kube.connection.request("POST", path, body={}))["status"]["token"]
        access = yaml.safe_load(stage.site.cluster.kubeconfig.read_bytes())
        access["users"][0]["user"] = {"token": self.token}
        self.kubeconfig.write_text(yaml.safe_dump(access))

    def check(self, *options, prometheus="monitoring/prometheus:web"):
        """The exit status. `self.results` then has the report's, by id and case."""
        where = [
            "--existing-cluster",
            self.kubeconfig,
            "--prometheus",
            prometheus,
            "--out",
            self.folder / "out",
        ]
        status = main(["check", *map(str, [*where, *options])])
        report = self.folder / "out/report.json"
        results = json.loads(report.read_bytes())["results"] if report.exists() else []
        self.results = {f"{one['requirement']} {one['case']}".strip(): one for one in results}
        return status

    def with_outcome(self, outcome):
        return {id: one["code"] for id, one in self.results.items() if one["outcome"] == outcome}

    def advice(self, id):
        return "\n".join(self.results[id][part] for part in ("message", "found", "detail"))

    def wait_for_silence(self, up):
        until(lambda: not self.stage.prometheus.query(f"{up}[2s]"), SCRAPED)

    @contextmanager
    def monitor_changed(self, namespace, name, change, *, load=True):
        """A JSON patch holds on a ServiceMonitor, and Prometheus follows it, for the length of the block."""
        before, server = self.kube.get(SERVICE_MONITOR, name, namespace), self.stage.monitoring.server
        self.kube.patch(SERVICE_MONITOR, name, namespace, change)
        if load:
            server.load_monitors()
        try:
            yield
        finally:
            restored = {"metadata": {"labels": before["metadata"]["labels"]}, "spec": before["spec"]}
            self.kube.patch(SERVICE_MONITOR, name, namespace, restored)
            server.load_monitors()
