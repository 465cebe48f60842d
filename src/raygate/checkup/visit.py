"""One look at the cluster and its Prometheus, and a second that rules out mere lag."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from raygate.checkup import inventory, scrapes
from raygate.checkup.inventory import Inventory, Key, key_of
from raygate.checkup.scrapes import Target
from raygate.dashboards.prometheus import Prometheus, Sample, selector
from raygate.host import progress
from raygate.kube.client import Kube
from raygate.ray.agreement import Discrepancy, Fault, discrepancies
from raygate.ray.series import FAMILIES
from raygate.stack.reconciles import slowest_reconciles
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.errors import Violation
from raygate.verdicts.waiting import wait_for

WINDOW_SECONDS = 0.2
"""Panels are evaluated over so short a time that they show the present only."""

_CACHE_LAG_SECONDS = 1
_DELIVERY_SECONDS = 7
"""For a scrape to end, and to arrive where it is written remotely."""
_CLOCK_SKEW_SECONDS = 60
_DISCOVERY_SECONDS = 30


@dataclass
class Visit:
    kube: Kube
    prometheus: Prometheus
    serve_annotation: str
    cluster: Inventory
    at: float
    """By Prometheus's clock, just before the cluster was read, so that no series is newer than its object."""
    unsettled: set[Key] = field(default_factory=set)
    """The objects that changed meanwhile, which cannot be judged."""
    fresh_after: float = 0
    """A target last scraped before this has fallen silent."""

    @classmethod
    def begin(cls, kube: Kube, prometheus: Prometheus, serve_annotation: str) -> "Visit":
        at = _now(prometheus)
        return cls(kube, prometheus, serve_annotation, inventory.read(kube, serve_annotation), at)

    @property
    def targets(self) -> list[Target]:
        """The operator's."""
        return [one for one in self._operator_targets if one.scraped_at >= self.fresh_after]

    @property
    def silent_targets(self) -> list[Target]:
        """The operator's. The last samples of a job that was removed pass for current for 5 minutes."""
        return [one for one in self._operator_targets if one.scraped_at < self.fresh_after]

    @property
    def state_metrics_are_silent(self) -> bool:
        times = [one.scraped_at for one in self._state_metrics_targets]
        return bool(times) and max(times) < self.fresh_after

    @cached_property
    def scraped(self) -> list[Sample]:
        """The operator's series as Prometheus has them."""
        silent = [one.address.items() for one in self.silent_targets]
        found = self.prometheus.query(selector(__name__=FAMILIES), self.at)
        return [one for one in found if not any(address <= one.labels.items() for address in silent)]

    @cached_property
    def samples(self) -> list[Sample]:
        """Each in its object's namespace, so that one wrong setting does not make every series missing."""
        return [
            Sample(one.labels | {"namespace": moved}, one.value)
            if (moved := one.labels.get("exported_namespace"))
            else one
            for one in self.scraped
        ]

    @cached_property
    def slowest(self) -> dict[str, float]:
        return slowest_reconciles(self.prometheus, self.at)

    @cached_property
    def discrepancies(self) -> list[Discrepancy]:
        found = discrepancies(self.cluster.ray, self.samples, uid=False, slowest=self.slowest)
        return [one for one in found if (one.namespace, one.name) not in self.unsettled]

    def needs_another(self, *, found_fault: bool) -> bool:
        """Whether a fault could be gone after the next scrape, or a scrape is overdue."""
        scraped = [one.scraped_at for one in [*self._operator_targets, *self._state_metrics_targets]]
        if self.at - min(scraped, default=self.at) > self._interval * 2:
            return True
        # A deleted object leaves no time behind.
        deleted = any(one.fault in (Fault.SERIES_EXTRA, Fault.DURATION_LEFT) for one in self.discrepancies)
        recent = self.cluster.age() < self._interval * 2 + _CLOCK_SKEW_SECONDS
        return found_fault and (deleted or recent or not all(one.is_up for one in self.targets))

    def again(self) -> "Visit":
        """After a scrape that began later than this visit, which then must show all that stood still."""
        wanted = _now(self.prometheus) + _CACHE_LAG_SECONDS
        if self._interval > 2:
            progress.say(f"waiting for the next scrape, to rule out lag (one every {self._interval:.0f} s)")
        only_operator = replace(self.cluster, ray=[], pods=[], network=[])
        is_new = only_operator.age() < self._interval * 2 + _DISCOVERY_SECONDS

        def scraped() -> None:
            # A panel's range is rounded down, and must not reach back before the scrape.
            then = replace(self, at=_now(self.prometheus) - 2 * WINDOW_SECONDS, fresh_after=wanted)
            undiscovered = is_new and not then.targets
            if then.at < wanted or undiscovered or then.silent_targets or then.state_metrics_are_silent:
                raise Violation("scrape-stale", "no new scrape")

        # If none comes, the checks say why.
        with suppress(Violation):
            wait_for(scraped, Deadline("a new scrape", self._interval * 2 + _DELIVERY_SECONDS))
        later = Visit.begin(self.kube, self.prometheus, self.serve_annotation)
        later.fresh_after = wanted
        known = {*map(key_of, self.cluster.ray), *map(_key_of_series, self.samples)}
        # One that came and went between the visits is in neither list.
        fleeting = set(map(_key_of_series, later.samples)) - known
        later.unsettled = later.cluster.changed_since(self.cluster) | fleeting
        return later

    @cached_property
    def _operator_targets(self) -> list[Target]:
        return scrapes.operator_targets(self.prometheus, self.cluster.operator_pods, self.at)

    @cached_property
    def _state_metrics_targets(self) -> list[Target]:
        return scrapes.state_metrics_targets(self.prometheus, self.at)

    @cached_property
    def _interval(self) -> float:
        return scrapes.interval(self.prometheus, [*self._operator_targets, *self._state_metrics_targets])


def _now(prometheus: Prometheus) -> float:
    return prometheus.query("time()")[0].value


def _key_of_series(sample: Sample) -> Key:
    return sample.labels.get("namespace", ""), sample.labels.get("name", "")
