"""One command's use of an environment, shared by its worker processes."""

import json
import os
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from raygate.clusters import backends
from raygate.clusters.choice import choose_backend
from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.clusters.home import Home
from raygate.environment.lifetime import Environment
from raygate.host import locks
from raygate.host.files import remove_tree
from raygate.kube.objects import is_terminating, name_of
from raygate.settings import Settings
from raygate.stack import base
from raygate.stack.installed_operator import operator_source
from raygate.stack.site import Site
from raygate.supply import cache, charts, kuberay
from raygate.supply.kuberay import OperatorSource
from raygate.verdicts.errors import BadInput, Broken
from raygate.verdicts.requirements import Need

MAIN, APART = "main", "exclusive"
RUN_LABEL = "raygate.io/run"


@dataclass(frozen=True)
class Plan:
    """What is to be tested, and where. Making one checks the options and starts nothing."""

    settings: Settings
    operator_source: OperatorSource
    kept: Environment | None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        # There is one kept environment, so keeping a second means using the first.
        kept = Environment.kept() if settings.reuse or settings.keep else None
        if settings.reuse and not kept:
            raise BadInput("there is no environment to reuse; start one with `raygate up`")
        settings = kept.adopt(settings) if kept else settings
        source = operator_source(settings, kept.home.id if kept else None)
        if settings.upgrade_from:
            kuberay.resolve(settings.upgrade_from)
        if chart := charts.chosen(settings, source):
            chart.check()
            # A chart is scraped through its own ServiceMonitor.
            settings = replace(settings, monitoring="operator")
        return cls(settings, source, kept)


@dataclass
class Run:
    plan: Plan
    home: Home
    backend: str
    id: str
    exclusive_cluster: str = MAIN
    """Where those play that need a cluster to themselves."""
    _sites: dict[str, Site] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    @property
    def folder(self) -> Path:
        """Locked by the command for as long as the run lasts."""
        return self.home.path / "runs" / self.id

    def set_exclusive_apart(self) -> bool:
        """Spares them the wait for other tests, if a second cluster is cheap and is not kept."""
        if self.backend == "embedded" and not (self.plan.kept or self.settings.keep):
            self.exclusive_cluster = APART
        return self.exclusive_cluster == APART

    def site_for(self, needs: Collection[Need]) -> Site:
        return self.site(self.exclusive_cluster if Need.EXCLUSIVE in needs else MAIN)

    def site(self, name: str = MAIN) -> Site:
        """The environment's cluster of that name, which may not have been started yet."""
        if name not in self._sites:
            cluster = backends.cluster(self.backend, self.home, name, self.settings)
            self._sites.setdefault(name, Site(cluster, self.settings, self.plan.operator_source, self.folder))
        return self._sites[name]

    def started_site(self, name: str = MAIN) -> Site:
        site = self.site(name)
        base.ensure(site)
        site.ensure("tidy", None, lambda: self._remove_namespaces_of_ended_runs(site), each_run=True)
        return site

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker makes its own connections."""
        return Run, (self.plan, self.home, self.backend, self.id, self.exclusive_cluster)

    def instruments(self) -> list[dict[str, Any]]:
        used = [json.loads(path.read_bytes()) for path in self.folder.glob("*.instrument")]
        return sorted(used, key=lambda one: (one["name"], one["version"]))

    def _remove_namespaces_of_ended_runs(self, site: Site) -> None:
        for namespace in site.kube.list(
            "Namespace", labels=f"{RUN_LABEL},{ENVIRONMENT_LABEL}={self.home.id}"
        ):
            made_by = self.folder.with_name(namespace["metadata"]["labels"][RUN_LABEL])
            if not is_terminating(namespace) and not locks.is_held(made_by):
                clear_namespace(site, name_of(namespace))
                site.kube.delete("Namespace", name_of(namespace))


def clear_namespace(site: Site, namespace: str) -> None:
    """Deleting a namespace takes seconds to begin, and its objects must not linger in metrics meanwhile."""
    for kind in ("RayService", "RayJob", "RayCluster", "Job", "Pod"):
        site.kube.delete(kind, None, namespace)


@contextmanager
def opened(plan: Plan) -> Iterator[Run]:
    """Starts an environment, or attaches to the kept one, for the length of the block."""
    cache.sweep()
    environment = plan.kept or Environment.start(choose_backend(plan.settings), plan.settings)
    run = Run(plan, environment.home, environment.backend, secrets.token_hex(3))
    try:
        run.folder.mkdir(parents=True)
        held = locks.acquire(run.folder)
        try:
            yield run
        finally:
            os.close(held)
            if plan.settings.keep and _is_worth_keeping(run):
                environment.keep()
            remove_tree(run.folder)
    finally:
        environment.leave()


def _is_worth_keeping(run: Run) -> bool:
    started = [run.site(folder.name) for folder in run.home.clusters.glob("*")]
    with suppress(Broken):
        for site in started:
            site.cluster.check_alive()
        return bool(started) and all(site.has("cluster") for site in started)
    return False
