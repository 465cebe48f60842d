"""The links from the operator to Prometheus. Each function raises the cause and cure of a broken one."""

from collections import defaultdict

from raygate.checkup import scrapes
from raygate.checkup.inventory import key_of
from raygate.checkup.visit import Visit
from raygate.kube.objects import describe, name_of, namespace_of
from raygate.stack import discovery
from raygate.stack.installed_operator import has_metrics_off
from raygate.verdicts.errors import Violation

_TURN_ON = (
    "Cure: start the operator with --enable-metrics=true. The chart does by default (metrics.enabled), and "
    "the kustomize manifests do not. Clusters provisioned until then get no duration."
)


def operator_runs(visit: Visit) -> str:
    """A KubeRay operator runs in the cluster."""
    if not visit.cluster.operators:
        raise Violation(
            "operator-missing",
            "the cluster has no KubeRay operator",
            expected="a Deployment whose pods have the label app.kubernetes.io/component=kuberay-operator",
            detail="Cure: install KubeRay, or name the kubeconfig of the cluster that has it.",
        )
    for deployment, _ in visit.cluster.operators:
        if not deployment.get("status", {}).get("readyReplicas"):
            look = f"kubectl -n {namespace_of(deployment)} describe deployment {name_of(deployment)}"
            summary = f"{describe(deployment)} has no ready pod"
            raise Violation("operator-down", summary, detail=f"Cure: scale it up, or see why: {look}")
    return ", ".join(describe(deployment) for deployment, _ in visit.cluster.operators)


def operator_is_scraped(visit: Visit) -> str:
    """Prometheus has discovered the operator, and its scrapes succeed."""
    pods = visit.cluster.operator_pods
    # A job that scrapes a Service's name does not tell which pod answered.
    anonymous = any(
        not any(map(target.is_of, pods)) for target in visit.targets if "pod" not in target.labels
    )
    for _, own in visit.cluster.operators:
        if own and not anonymous and not any(target.is_of(pod) for target in visit.targets for pod in own):
            if visit.silent_targets and not discovery.has_plain_gap(visit.kube, own[0]):
                raise Violation(
                    "scrape-stale",
                    "Prometheus no longer scrapes the operator",
                    found=f"the last scrape is {visit.at - visit.silent_targets[0].scraped_at:.0f} s old",
                    detail="Cure: see whether Prometheus, or what forwards its samples, has fallen behind.",
                )
            raise discovery.undiscovered(visit.kube, own[0])
    for target in visit.targets:
        if not target.is_up:
            raise Violation(
                "scrape-failed",
                f"Prometheus cannot scrape the operator at {target.labels.get('instance')}",
                found=scrapes.last_error(visit.prometheus, target),
                detail="Cure: scrape /metrics on the operator's port 8080 by plain HTTP, and let Prometheus "
                "through any NetworkPolicy.",
            )
    return f"targets: {len(visit.targets)}"


def metrics_are_on(visit: Visit) -> str:
    """The operator exports its kuberay_* metrics."""
    for deployment, _ in visit.cluster.operators:
        if has_metrics_off(deployment):
            summary = (
                f"{describe(deployment)} runs without --enable-metrics, so it exports no kuberay_* series"
            )
            raise Violation("metrics-off", summary, detail=_TURN_ON)
    settled = [one for one in visit.cluster.ray if key_of(one) not in visit.unsettled]
    if settled and not visit.scraped and visit.targets and all(one.is_up for one in visit.targets):
        raise Violation(
            "metrics-off",
            "the operator is scraped, yet Prometheus has no kuberay_* series",
            detail="Cure: set enableMetrics: true in the operator's --config file if it has one. Otherwise "
            "look for relabelling that drops them, or a --watch-namespace that leaves the objects out.",
        )
    return ""


def objects_keep_their_namespace(visit: Visit) -> str:
    """A Ray object's series has the object's namespace, not the operator's."""
    for one in visit.scraped:
        namespace = one.labels.get("namespace", "")
        if one.labels.get("exported_namespace", namespace) != namespace:
            raise discovery.exported_namespace(namespace, one.labels["exported_namespace"])
    return ""


def targets_name_their_pod(visit: Visit) -> str:
    """The operator's series have the namespace and pod by which the dashboard picks them."""
    pods = visit.cluster.operator_pods
    for target in visit.targets:
        if (pod := next(filter(target.is_of, pods), None)) or "pod" not in target.labels:
            discovery.require_target_labels(target.labels, pod or pods[0])
    return ""


def pods_are_exported(visit: Visit) -> str:
    """Prometheus has kube-state-metrics' series for the pods, from which the dashboard takes namespaces."""
    settled = [
        pod for key, near in visit.cluster.around.items() if key not in visit.unsettled for pod in near
    ]
    wanted = {namespace_of(pod) for pod in settled if pod["kind"] == "Pod" and pod["status"].get("podIP")}
    for metric in ("kube_pod_info", "kube_pod_status_ready"):
        counted = visit.prometheus.query(f"count by (namespace, exported_namespace) ({metric})", visit.at)
        counted = [] if visit.state_metrics_are_silent else counted
        absent = sorted(wanted - {one.labels.get("namespace") for one in counted})
        if moved := [one.labels for one in counted if one.labels.get("exported_namespace") in absent]:
            raise Violation(
                "exported-namespace",
                f"{metric} puts every pod in the namespace of kube-state-metrics",
                found=moved[0],
                detail="Cure: set honorLabels: true where kube-state-metrics is scraped.",
            )
        if absent or not counted:
            raise Violation(
                "kube-state-metrics-missing",
                f"Prometheus has no {metric}" + (f" for the namespace {absent[0]}" if counted else ""),
                detail="The dashboard's choice of namespaces and its panel of unready heads stay empty.\n"
                "Cure: run kube-state-metrics with its pods collector for all namespaces, and scrape it with "
                "honorLabels: true. kube-prometheus-stack does both.",
            )
    return ""


def series_come_once(visit: Visit) -> str:
    """No Ray object is counted twice because several targets export it."""
    copies = defaultdict(list)
    for one in visit.samples:
        if one.labels["__name__"].endswith("_info"):
            copies[tuple(map(one.labels.get, ("__name__", "namespace", "name", "uid")))].append(one.labels)
    most = max(copies.values(), key=len, default=[])
    if len(most) < 2:
        return ""
    differing = sorted({name for labels in most for name in labels if len({c.get(name) for c in most}) > 1})
    if "instance" in differing:
        cause = f"{len(most)} replicas of the operator export each object"
        cure = "run one replica"
    else:
        cause = f"the operator is scraped {len(most)} times, under different {' and '.join(differing)} labels"
        cure = "keep one monitor or scrape job for it, have a pair of servers queried with deduplication"
    raise Violation(
        "series-doubled",
        f"{cause}, which multiplies counts and repeats rows",
        expected="one series for each object",
        found=f"{len(most)}, which differ in {', '.join(differing)}",
        detail=f"Cure: {cure}, or use a dashboard that merges the copies with max by (namespace, name), as "
        "raygate's reference dashboard does. This passes once --dashboard names such a one.",
    )
