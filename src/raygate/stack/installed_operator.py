"""Finding the operator that an existing cluster already runs."""

import re
from dataclasses import replace

from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.kube.client import Kube
from raygate.kube.objects import Object, describe, name_of
from raygate.settings import Settings
from raygate.supply import kuberay
from raygate.supply.kuberay import OperatorSource
from raygate.verdicts.errors import BadInput

# The chart puts these on the pods only, and lets values override them.
_SIGNS = ("app.kubernetes.io/component", "app.kubernetes.io/name")


def operators(kube: Kube, labels: str | None = None) -> list[Object]:
    """Their Deployments, in all namespaces."""

    def is_operator(deployment: Object) -> bool:
        of_pods = deployment["spec"]["template"]["metadata"].get("labels", {})
        return "kuberay-operator" in [*map(of_pods.get, _SIGNS), _container(deployment)["name"]]

    return list(filter(is_operator, kube.list("Deployment", labels=labels)))


def operator_source(settings: Settings, environment_id: str | None) -> OperatorSource:
    """The operator under test. One that the given environment installed is ours to replace."""
    kube = Kube(settings.existing_cluster) if settings.existing_cluster else None
    found = operators(kube, f"{ENVIRONMENT_LABEL}!={environment_id or 'none'}") if kube else []
    if not found:
        return kuberay.resolve(settings.kuberay, settings.baseline)
    deployment = found[0]
    if settings.kuberay or settings.chart:
        raise BadInput(
            f"the cluster already runs KubeRay ({describe(deployment)}), and two operators would fight. "
            "Leave out --kuberay and --chart to test that one"
        )
    return source_of(deployment, settings.baseline)


def source_of(deployment: Object, baseline: str | None) -> OperatorSource:
    source = kuberay.of_image(_container(deployment)["image"], baseline)
    return replace(source, installed=(deployment["metadata"]["namespace"], name_of(deployment)))


def has_metrics_off(deployment: Object) -> bool:
    """False also when a configuration file hides the answer."""
    container = _container(deployment)
    words = [word.lstrip("-").lower() for word in container.get("command", []) + container.get("args", [])]
    return not any(
        word in ("enable-metrics", "enable-metrics=true") or word.startswith("config") for word in words
    )


def watched_namespaces(deployment: Object) -> list[str]:
    """Empty if it watches all."""
    found = re.search(r"-watch-namespace[= ](\S*)", " ".join(_container(deployment).get("args", [])))
    return list(filter(None, found[1].split(","))) if found else []


def _container(deployment: Object) -> Object:
    container: Object = deployment["spec"]["template"]["spec"]["containers"][0]
    return container
