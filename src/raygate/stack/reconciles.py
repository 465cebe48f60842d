"""How slow the operator has been, by its own controllers' histograms."""

from raygate.dashboards.prometheus import Prometheus, selector
from raygate.ray.resources import KINDS

_KIND_OF = {kind.lower(): kind for kind in KINDS}


def slowest_reconciles(prometheus: Prometheus, at: float) -> dict[str, float]:
    """By kind, the seconds that no reconcile of a running operator has exceeded."""
    buckets = selector("controller_runtime_reconcile_time_seconds_bucket", controller=_KIND_OF)
    found = prometheus.query(f"max by (controller) (histogram_quantile(1, {buckets}) > 0)", at)
    return {_KIND_OF[one.labels["controller"]]: one.value for one in found}
