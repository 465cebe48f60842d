"""Finding the operator that an existing cluster already runs."""

from dataclasses import replace

from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.kube.client import Kube
from raygate.kube.objects import Object, describe, name_of
from raygate.settings import Settings
from raygate.supply import kuberay
from raygate.supply.kuberay import OperatorSource
from raygate.verdicts.errors import BadInput

# Both the Helm chart and the kustomize manifests set it.
SELECTOR = "app.kubernetes.io/component=kuberay-operator"


def operator_source(settings: Settings, environment_id: str | None) -> OperatorSource:
    """The operator under test. One that the given environment installed is ours to replace."""
    kube = Kube(settings.existing_cluster) if settings.existing_cluster else None
    selector = f"{SELECTOR},{ENVIRONMENT_LABEL}!={environment_id or 'none'}"
    found = kube.list("Deployment", labels=selector) if kube else []
    if not found:
        return kuberay.resolve(settings.kuberay, settings.baseline)
    deployment = found[0]
    if settings.kuberay or settings.chart:
        raise BadInput(
            f"the cluster already runs KubeRay ({describe(deployment)}), and two operators would fight. "
            "Leave out --kuberay and --chart to test that one"
        )
    source = kuberay.of_image(_container(deployment)["image"], settings.baseline)
    return replace(source, installed=(deployment["metadata"]["namespace"], name_of(deployment)))


def has_metrics_off(deployment: Object) -> bool:
    """False also when a configuration file hides the answer."""
    container = _container(deployment)
    words = [word.lstrip("-").lower() for word in container.get("command", []) + container.get("args", [])]
    return not any(
        word in ("enable-metrics", "enable-metrics=true") or word.startswith("config") for word in words
    )


def _container(deployment: Object) -> Object:
    container: Object = deployment["spec"]["template"]["spec"]["containers"][0]
    return container
