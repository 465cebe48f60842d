"""The story that most of the suite judges: a known population, seen under many choices."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass

from raygate.dashboards.prometheus import selector
from raygate.dashboards.variables import ALL
from raygate.dashboards.versions import NEWEST, OLDEST
from raygate.panels.purposes import OF_OPERATOR, Purpose
from raygate.panels.snapshot import Look, Snapshot, snapshot
from raygate.plugin import story
from raygate.ray.series import DURATIONS, FAMILIES
from raygate.verdicts.deadlines import SCRAPED, SERIES_AGREE
from raygate.verdicts.errors import Violation
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import NotYet, wait_for
from suites.dashboard.population import BYSTANDER, populate
from suites.stories.moments import glimpse

CHOICES = ("one namespace", "another namespace", "two namespaces", "all namespaces")
CONTROLLERS = ("raycluster", "rayjob", "rayservice")


@dataclass(frozen=True)
class World:
    seen: Snapshot
    namespaces: tuple[str, ...]
    """The last two have no pods."""
    operator_namespace: str
    operator_pod: str


@story(needs=[Need.MONITORING])
def world(stage):
    """Clusters, services and jobs in every state that stand-ins can reach."""
    started = stage.monitoring.wait_for_scrape()
    rays = [stage.new_ray() for _ in range(4)]
    here, there, _, podless = namespaces = tuple(ray.namespace for ray in rays)
    with ExitStack() as cleanup:
        populate(*rays, cleanup)
        _let_the_operator_catch_up(stage, namespaces)
        _working_pod(stage, namespace=there, pod=BYSTANDER)
        home, pod = stage.operator.namespace, _working_pod(stage, namespace=stage.operator.namespace)

        def graphs(chosen, controller="raycluster", objects=(), also=()):
            operator = {"namespace": chosen, "pod": [pod], "controller": [controller]}
            return Look(
                objects, operator=operator, purposes=[*OF_OPERATOR, *also], grafanas=[NEWEST], since=started
            )

        looks = {
            "one namespace": Look([here]),
            "another namespace": Look([there]),
            "two namespaces": Look([here, there]),
            "all namespaces": Look(namespaces, choose_all=True),
            "the namespace without pods": Look([podless], grafanas=[NEWEST]),
            "since the start": Look([here, there], grafanas=[OLDEST], since=started),
            **{controller: graphs([home], controller) for controller in CONTROLLERS},
            "all operator namespaces": graphs([ALL]),
            "two operator namespaces": graphs([home, here]),
            "operator and objects": graphs([home], objects=[here], also=[Purpose.UNPROVISIONED_CLUSTERS]),
            "another operator's namespace": Look(
                [], operator={"namespace": [there]}, purposes=[], grafanas=[NEWEST]
            ),
        }
        return World(snapshot(stage, namespaces, looks), namespaces, home, pod)


def _let_the_operator_catch_up(stage, namespaces):
    """Its series come from a cache. If they stay wrong, the requirements say what that spoils."""
    from_the_cache = [metric for metric in FAMILIES if metric not in DURATIONS]
    with suppress(Violation):
        wait_for(lambda: glimpse(stage, namespaces).require_agreement(*from_the_cache), SERIES_AGREE)


def _working_pod(stage, **labels):
    """The pod whose controllers run, which among an operator's replicas is the leader."""

    def scraped():
        found = stage.prometheus.query(selector("controller_runtime_active_workers", **labels))
        if not found:
            raise NotYet(f"Prometheus has no controller-runtime series with {labels}")
        return found[0].labels["pod"]

    return wait_for(scraped, SCRAPED)
