"""What one test or story plays on: a cluster with the stack that it needs, and namespaces of its own."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from raygate.dashboards.prometheus import Prometheus
from raygate.environment import evidence
from raygate.environment.run import RUN_LABEL, Run, clear_namespace
from raygate.host import locks
from raygate.ray.resources import RayResources
from raygate.stack import base
from raygate.stack.kuberay import Operator
from raygate.stack.monitoring import Monitoring
from raygate.verdicts.deadlines import COMPONENT_READY
from raygate.verdicts.errors import Broken
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import NotYet, wait_for, watching


class Stage:
    def __init__(self, run: Run, label: str, needs: Collection[Need], cluster: str = "") -> None:
        self.run = run
        self.settings = run.settings
        self.site = run.started_site(cluster or run.site_for(needs).cluster.name)
        self.kube = self.site.kube
        self.operator = Operator(self.site)
        self.monitoring = Monitoring(self.site)
        self.namespaces: list[str] = []
        self.leave_as_it_is = False
        """Set for a person who wants to look around afterwards."""
        self._label = label.lower().replace("_", "-")[:30]
        self._needs = needs

    @property
    def prometheus(self) -> Prometheus:
        return self.monitoring.prometheus

    def new_namespace(self) -> str:
        name = f"{self._label}-{secrets.token_hex(3)}"
        metadata = {"name": name, "labels": {RUN_LABEL: self.run.id}}
        self.kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        self.namespaces.append(name)

        def admits_pods() -> None:
            if not self.kube.find("ServiceAccount", "default", name):
                raise NotYet(f"the namespace {name} has no service account")

        wait_for(admits_pods, COMPONENT_READY)
        return name

    def new_ray(self) -> RayResources:
        """Ray objects in a new namespace."""
        return RayResources(self.kube, self.new_namespace(), base.stand_in_image(self.site))

    def evidence(self) -> dict[str, str]:
        """Files by name: the objects, events and logs of this stage's namespaces, and the scrape."""
        return evidence.collect(
            self.site, self.namespaces, self.operator if Need.OPERATOR in self._needs else None
        )

    @contextmanager
    def opened(self) -> Iterator["Stage"]:
        exclusive = Need.EXCLUSIVE in self._needs
        with locks.reading_or_writing(self.site.cluster.folder / "stage.lock", writing=exclusive):
            self._ensure_stack()
            try:
                with watching(self.site.check_alive):
                    yield self
            finally:
                # A broken cluster is reported by the test itself.
                with suppress(Broken):
                    self._tidy(exclusive)

    def _ensure_stack(self) -> None:
        # Only what this stage uses is its concern, so one dead component spoils no other test.
        self.site.workloads.clear()
        parts: dict[Need, Operator | Monitoring] = {
            Need.OPERATOR: self.operator,
            Need.MONITORING: self.monitoring,
        }
        needed = [part for need, part in parts.items() if need in self._needs]
        for part in needed:
            part.install()
        for part in needed:
            part.wait_until_ready()

    def _tidy(self, exclusive: bool) -> None:
        if self.leave_as_it_is:
            return
        for namespace in self.namespaces:
            clear_namespace(self.site, namespace)
            # An environment that ends with the run takes its namespaces along, for no work at all.
            if self.run.plan.kept or self.settings.keep:
                self.kube.delete("Namespace", namespace)
        if exclusive:
            # The next stage waits for it.
            self.operator.install()
            if Need.MONITORING in self._needs:
                self.monitoring.install()
