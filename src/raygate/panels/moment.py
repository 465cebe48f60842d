"""A short stretch of time in which the objects stood still and every scrape succeeded."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from raygate.dashboards.prometheus import selector
from raygate.environment.stage import Stage
from raygate.kube.objects import Object, name_of, namespace_of
from raygate.ray.resources import KINDS
from raygate.ray.series import deployment_status
from raygate.stack.monitoring import SCRAPE_SECONDS
from raygate.stack.reconciles import slowest_reconciles
from raygate.verdicts.deadlines import SCRAPED
from raygate.verdicts.waiting import NotYet, wait_for

_STEPS = 2
"""More than one, so that a table of range queries shows how it repeats rows."""


@dataclass(frozen=True)
class Moment:
    start: float
    end: float
    objects: list[Object]
    """The Ray objects and pods of the namespaces."""
    slowest: dict[str, float]
    """The operator's longest reconcile of each kind."""


def settle(stage: Stage, namespaces: Sequence[str]) -> Moment:
    """Its samples are all in, so a query about it gives the same answer whenever it is asked."""
    monitoring = stage.monitoring

    def quiet() -> Moment:
        before, scraped = _objects(stage, namespaces), monitoring.wait_for_scrape()
        # Grafana rounds a range down to its step, which must not reach back before the scrape.
        start = math.ceil(scraped / SCRAPE_SECONDS) * SCRAPE_SECONDS
        end = start + _STEPS * SCRAPE_SECONDS
        wait_for(lambda: _require_past(monitoring.now(), end), SCRAPED)
        monitoring.wait_for_scrape()
        objects = _objects(stage, namespaces)
        if changed := _states(before) ^ _states(objects):
            raise NotYet(f"the objects keep changing: {sorted(changed)}")
        # A scrape that times out on a busy machine makes all its series vanish until the next.
        ours = selector("up", namespace=[stage.operator.namespace, monitoring.namespace])
        if failed := stage.prometheus.query_range(f"{ours} == 0", start, end, SCRAPE_SECONDS):
            raise NotYet(f"scrapes of {failed[0].labels.get('pod')} keep failing")
        return Moment(start, end, objects, slowest_reconciles(stage.prometheus, end))

    return wait_for(quiet, SCRAPED)


def _require_past(now: float, moment: float) -> None:
    if now < moment:
        raise NotYet("Prometheus's clock has not reached the end of the window")


def _objects(stage: Stage, namespaces: Sequence[str]) -> list[Object]:
    return [
        one
        for namespace in namespaces
        for kind in (*KINDS, "Pod")
        for one in stage.kube.list(kind, namespace)
    ]


def _states(objects: list[Object]) -> set[str]:
    """All that a panel can depend on."""

    def state(one: Object) -> str:
        conditions = sorted(f"{c['type']}={c['status']}" for c in one.get("status", {}).get("conditions", []))
        return " ".join([one["kind"], namespace_of(one), name_of(one), deployment_status(one), *conditions])

    return set(map(state, objects))
