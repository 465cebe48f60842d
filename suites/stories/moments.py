"""The Ray objects of some namespaces and the operator's series for them, both from the same moment."""

from dataclasses import dataclass, replace
from typing import Any

from raygate.dashboards.prometheus import Sample, selector
from raygate.kube.objects import Object
from raygate.ray.agreement import Fault, discrepancies, require_none
from raygate.ray.resources import KINDS
from raygate.ray.series import FAMILIES, has_uid, series_of
from raygate.stack.reconciles import slowest_reconciles
from raygate.verdicts.deadlines import RECONCILED, SERIES_AGREE
from raygate.verdicts.errors import Violation
from raygate.verdicts.waiting import NotYet, wait_for


@dataclass
class Moment:
    at: float
    """By Prometheus's clock."""
    objects: list[Object]
    samples: list[Sample]
    uid: bool
    slowest: dict[str, float]
    """The operator's longest reconcile of each kind."""
    panels: Any = None
    """What the dashboards showed, if a story looked."""
    lasting: frozenset[tuple[Fault, str]] = frozenset()
    """The faults, each with its metric, that outlasted the whole wait for this moment."""

    def series(self, metric, **labels):
        wanted = {"__name__": metric, **labels}.items()
        return [one for one in self.samples if all(one.labels.get(key, "") == value for key, value in wanted)]

    def of_kind(self, kind):
        return [one for one in self.objects if one["kind"] == kind]

    def discrepancies(self):
        return discrepancies(self.objects, self.samples, uid=self.uid, slowest=self.slowest)

    def require_agreement(self, *metrics, name=None, but=()):
        """In all metrics and objects, or in those given. The faults in `but` are another test's concern."""
        __tracebackhide__ = True
        require_none(
            [
                one
                for one in self.discrepancies()
                if one.metric in (metrics or FAMILIES) and name in (None, one.name) and one.fault not in but
            ]
        )


def settled(stage, namespaces, *, forgotten=(), but=(), earlier=(), release=None):
    """The first moment at which the series agree with the objects or, if none comes, the last one seen.

    It does not wait out the faults in `but`, nor again those that lasted at a story's `earlier` moments. Nor
    does it wait for the durations of the objects named in `forgotten`: an operator that can restore those has
    done so by the time that it has provisioned a later cluster. `release` is the operator's, if it is not the
    one under test.
    """
    lasting = frozenset(fault for moment in earlier for fault in moment.lasting)
    seen = []

    def awaited():
        return [
            one
            for one in seen[-1].discrepancies()
            if one.fault not in but
            and (one.fault, one.metric) not in lasting
            and not (one.fault is Fault.DURATION_MISSING and one.name in forgotten)
        ]

    def agree():
        seen.append(glimpse(stage, namespaces, release))
        require_none(awaited())

    try:
        wait_for(agree, SERIES_AGREE)
    except Violation as violation:
        # A crash or a failed scrape is no disagreement for a requirement to judge later.
        if violation.code not in list(Fault):
            raise
    return replace(seen[-1], lasting=frozenset((one.fault, one.metric) for one in awaited()))


def glimpse(stage, namespaces, release=None):
    """The next moment at which the objects stand still around a scrape, whatever the series say."""

    def objects():
        return [one for space in namespaces for kind in KINDS for one in stage.kube.list(kind, space)]

    def still():
        before = objects()
        at = stage.monitoring.wait_for_scrape()
        samples = stage.prometheus.query(selector(__name__=FAMILIES, namespace=namespaces), at)
        after = objects()
        if [*map(series_of, before)] != [*map(series_of, after)]:
            raise NotYet("the Ray objects keep changing")
        uid = has_uid(release or stage.operator.subject.baseline)
        return Moment(at, after, samples, uid, slowest_reconciles(stage.prometheus, at))

    return wait_for(still, RECONCILED)
