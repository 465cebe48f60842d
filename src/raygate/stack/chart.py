"""The operator as a Helm release."""

import json
from typing import Any

import yaml

from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.host.files import last_lines
from raygate.host.processes import CommandFailed, run
from raygate.kube.client import kind_of
from raygate.kube.objects import Object, name_of
from raygate.stack.discovery import SERVICE_MONITOR
from raygate.stack.prometheus_operator import RECREATED_LABEL, SCRAPE_INTERVAL, selected_labels
from raygate.stack.workload import Workload
from raygate.supply import charts
from raygate.supply.charts import Chart
from raygate.verdicts.errors import Violation

# In Helm's output, these blame the cluster or our rights in it. Anything else that fails is the chart.
_NOT_THE_CHART = ("cluster unreachable", "is forbidden: User", "cannot be imported", "connection refused")


class Release:
    """The release, and all that the chart names after it, has the name of `workload`."""

    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._site = workload.site

    def install(self, chart: Chart, image: str, *, metrics: bool, elect: bool) -> None:
        site, name, namespace = self._site, self._workload.name, self._workload.namespace
        fixed = self._fixed(chart, image, metrics=metrics, elect=elect)
        values = []
        for number, text in enumerate([json.dumps(self._defaults(chart)), *chart.values, json.dumps(fixed)]):
            (site.cluster.folder / f"values-{number}.yaml").write_text(text)
            values.append(f"--values=values-{number}.yaml")
        site.kube.delete(SERVICE_MONITOR, None, namespace, RECREATED_LABEL)
        # A Helm that was killed leaves a record that would block every later one.
        site.kube.delete("Secret", None, namespace, "owner=helm,status in (pending-install,pending-upgrade)")
        options = ["--install", "--skip-crds", "--force-conflicts", "--history-max=2", "--output=json"]
        try:
            answer = self._helm("upgrade", name, str(chart.folder.absolute()), *options, *values)
        except CommandFailed as failure:
            if not failure.output or any(sign in failure.output for sign in _NOT_THE_CHART):
                raise
            raise Violation(
                "chart-invalid", "Helm cannot install the chart", detail=last_lines(failure.output)
            ) from failure
        made = [one for one in yaml.load_all(json.loads(answer)["manifest"], yaml.CSafeLoader) if one]
        self._mark_as_ours(made)
        self._require_our_image(made, image)

    def uninstall(self) -> None:
        self._helm("uninstall", self._workload.name, "--ignore-not-found")

    def _defaults(self, chart: Chart) -> dict[str, Any]:
        """What the user's values may change."""
        labels = {} if chart.given_labels else dict.fromkeys(chart.label_keys, selected_labels(self._site))
        return {
            "metrics": {"serviceMonitor": {"enabled": True, **labels}},
            # The chart's own settings would add ten seconds to every start, and throttle fast scrapes.
            "readinessProbe": {"initialDelaySeconds": 0, "periodSeconds": 1, "failureThreshold": 25},
            "resources": {"limits": {"cpu": None}},
        }

    def _fixed(self, chart: Chart, image: str, *, metrics: bool, elect: bool) -> dict[str, Any]:
        # The chart joins the two with a colon, which also suits "name@sha256:digest".
        repository, _, tag = image.rpartition(":")
        monitor = {"interval": SCRAPE_INTERVAL}
        if chart.given("metrics", "serviceMonitor", "namespace"):
            monitor["namespace"] = self._workload.namespace
        return {
            "fullnameOverride": self._workload.name,
            "image": {"repository": repository, "tag": tag, "pullPolicy": "IfNotPresent"},
            "leaderElectionEnabled": elect,
            "metrics": {"serviceMonitor": monitor} | ({} if metrics else {"enabled": False}),
        }

    def _mark_as_ours(self, made: list[Object]) -> None:
        """By this label, a cluster that stays is rid of them at the end."""
        label = {"metadata": {"labels": {ENVIRONMENT_LABEL: self._site.cluster.home.id}}}
        for one in made:
            namespace = one["metadata"].get("namespace") or self._workload.namespace
            self._site.kube.patch(kind_of(one), name_of(one), namespace, label)

    def _require_our_image(self, made: list[Object], image: str) -> None:
        """Otherwise some other operator would be tested in the candidate's name."""
        found = {
            name_of(one): one["spec"]["template"]["spec"]["containers"][0].get("image")
            for one in made
            if one["kind"] == "Deployment"
        }
        if found.get(self._workload.name) != image:
            raise Violation(
                "chart-value-ignored",
                "the chart does not follow the values fullnameOverride, image.repository and image.tag",
                expected={self._workload.name: image},
                found=found or "no Deployment",
            )

    def _helm(self, *words: str) -> str:
        cluster = self._site.cluster
        self._site.record_use("helm", charts.helm_version())
        access = [f"--kubeconfig={cluster.kubeconfig}", f"--namespace={self._workload.namespace}"]
        # The user's own Helm settings could lead to another cluster, or add plugins.
        own = {f"HELM_{part}_HOME": str(cluster.folder / "helm") for part in ("CACHE", "CONFIG", "DATA")}
        unset = ("APISERVER", "CONTEXT", "TOKEN", "CAFILE", "ASUSER", "ASGROUPS")
        own |= {f"HELM_KUBE{name}": "" for name in unset} | {"HELM_DRIVER": "secret", "HELM_PLUGINS": ""}
        own["KUBECACHEDIR"] = str(cluster.folder / "kubectl")
        return run(
            [charts.helm(), *words, *access],
            doing=f"helm {words[0]}",
            cwd=cluster.folder,
            env=own,
            timeout=300,
        )
