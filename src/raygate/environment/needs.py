"""What each need means here: whether it can be met, and what must be built for it."""

from collections.abc import Collection
from pkgutil import resolve_name
from typing import Any

from raygate.environment.run import Run
from raygate.stack.installed_operator import has_metrics_off
from raygate.supply import kuberay
from raygate.verdicts.requirements import Need

_IMPLIED = {
    Need.UPGRADE: Need.OPERATOR_RESTART,
    Need.OPERATOR_RESTART: Need.EXCLUSIVE,
    Need.GRAFANA: Need.MONITORING,
    Need.PROMETHEUS_OPERATOR: Need.MONITORING,
    **dict.fromkeys([Need.EXCLUSIVE, Need.MONITORING, Need.REAL_RAY, Need.KUBERAY_APISERVER], Need.OPERATOR),
    **dict.fromkeys([Need.OPERATOR, Need.OWN_CLUSTER, Need.CLUSTER_IP], Need.CLUSTER),
}

# The module of `raygate.stack` that serves each need, in the order in which tests come to want them.
# It has `prepare(site)`, which fills the cache, and may have `lacks(site)`, which says why it cannot serve.
_COMPONENTS = {
    Need.CLUSTER: "base",
    Need.OPERATOR: "kuberay",
    Need.REAL_RAY: "real_ray",
    Need.MONITORING: "monitoring",
    Need.GRAFANA: "grafana",
    Need.KUBERAY_APISERVER: "kuberay_apiserver",
    Need.KARMADACTL: "karmadactl",
    Need.FEDERATION: "karmada",
}


def with_implied(needs: Collection[Need]) -> frozenset[Need]:
    implied = {_IMPLIED[need] for need in needs if need in _IMPLIED}
    return frozenset(needs) | (with_implied(implied) if implied else implied)


def without_implied(needs: Collection[Need]) -> frozenset[Need]:
    return frozenset(needs) - {_IMPLIED[need] for need in needs if need in _IMPLIED}


def lacking(run: Run, needs: Collection[Need]) -> str | None:
    """Why one of the needs cannot be met in this run, and how to get it."""
    return next(filter(None, (_lacks(run, need) for need in Need if need in needs)), None)


def _lacks(run: Run, need: Need) -> str | None:
    site, installed = run.site(), run.plan.operator_source.installed
    if need is Need.OPERATOR_RESTART and installed:
        return "it would restart an operator that this run did not install; use --backend embedded or kind"
    if need is Need.UPGRADE and not run.settings.upgrade_from:
        return "it builds a second operator; ask for it with --upgrade-from VERSION"
    if need is Need.PROMETHEUS_OPERATOR and run.settings.monitoring != "operator":
        return "it is about ServiceMonitors; ask for it with --monitoring operator"
    if need is Need.MONITORING and installed:
        namespace, name = installed
        if has_metrics_off(run.started_site().kube.get("Deployment", name, namespace)):
            return f"the operator {namespace}/{name} runs without --enable-metrics"
    lacks = getattr(_component(need), "lacks", None)
    return site.cluster.lacks(need) or (lacks and lacks(site))


def prepare(run: Run, needs: Collection[Need]) -> None:
    for need in _COMPONENTS:
        if need in needs and not _lacks(run, need):
            _component(need).prepare(run.site())
    if Need.UPGRADE in needs and not lacking(run, with_implied([Need.UPGRADE])):
        kuberay.image(kuberay.resolve(run.settings.upgrade_from), run.settings, run.site().cluster.platform)


def _component(need: Need) -> Any:
    return resolve_name(f"raygate.stack.{_COMPONENTS[need]}") if need in _COMPONENTS else None
