"""Karmada with two member clusters that each run KubeRay, and a namespace in all three."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import yaml

from raygate.environment.run import Run
from raygate.environment.stage import Stage
from raygate.host import locks
from raygate.host.threads import side_by_side
from raygate.interpreters.customizations import Customization
from raygate.kube.client import Kube
from raygate.kube.objects import Object, manifest
from raygate.ray.resources import RayResources
from raygate.stack import base
from raygate.stack.karmada import Karmada
from raygate.stack.kuberay import Operator
from raygate.verdicts import journal
from raygate.verdicts.errors import Broken
from raygate.verdicts.requirements import Need

# Clusters of their own, so that a test that restarts the main cluster's operator holds nothing up here.
MEMBERS = ("member1", "member2")
BINDING = "work.karmada.io/v1alpha2/ResourceBinding"
_POLICY = "policy.karmada.io/v1alpha1/PropagationPolicy"


@dataclass(frozen=True)
class Federation:
    """A RayCluster that is created through `karmada` is copied whole to every member."""

    karmada: RayResources
    members: dict[str, RayResources]

    def binding(self, name: str) -> Object:
        """That of the RayCluster; empty if there is none."""
        return self.karmada.kube.find(BINDING, f"{name}-raycluster", self.karmada.namespace) or {}

    def warnings(self) -> list[Object]:
        """Karmada's events. Those about a Work are in a namespace of its member's, and name ours."""
        namespace = self.karmada.namespace
        events = self.karmada.kube.list("Event", fields="type=Warning")
        return [
            one for one in events if one["metadata"]["namespace"] == namespace or namespace in one["message"]
        ]


@contextmanager
def federated(run: Run, customizations: Sequence[Customization], *, components: bool) -> Iterator[Federation]:
    """Customizations of one kind conflict, so one block runs at a time. `components` is the gate."""
    with locks.locked(run.home.path / "federation.lock"), ExitStack() as held:
        karmada = Karmada(run.site(MEMBERS[0]))
        _start_members(run, karmada)
        needs = {Need.CLUSTER, Need.OPERATOR}
        stages = [held.enter_context(Stage(run, "federation", needs, name).opened()) for name in MEMBERS]
        api = held.enter_context(karmada.connected([stage.site for stage in stages]))
        karmada.interpret_with(api, customizations, components=components)

        namespace = f"federation-{secrets.token_hex(3)}"
        api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
        held.callback(_clear, api, namespace)
        api.apply(manifest("karmada-policy", namespace=namespace))
        members = {}
        for stage in stages:
            stage.namespaces.append(namespace)
            members[stage.site.cluster.name] = RayResources(
                stage.kube, namespace, base.stand_in_image(stage.site)
            )
        federation = Federation(RayResources(api, namespace, members[MEMBERS[0]].stand_in_image), members)
        try:
            yield federation
        finally:
            journal.current().attachments |= _evidence(federation, karmada, stages)
            for stage in stages:
                stage.site.check_alive()


def _start_members(run: Run, karmada: Karmada) -> None:
    def start(name: str) -> None:
        site = run.started_site(name)
        if site is karmada.site:
            karmada.install()
        Operator(site).install()

    side_by_side(start, MEMBERS)


def _clear(api: Kube, namespace: str) -> None:
    """Karmada would put back the copies that the stages remove."""
    with suppress(Broken):
        api.delete("RayCluster", None, namespace)
        api.delete("Namespace", namespace)


def _evidence(federation: Federation, karmada: Karmada, stages: list[Stage]) -> dict[str, str]:
    files = {
        f"{stage.site.cluster.name}-{name}": text
        for stage in stages
        for name, text in stage.evidence().items()
    }
    api, namespace = federation.karmada.kube, federation.karmada.namespace
    with suppress(Broken):
        files |= karmada.controllers.logs()
        objects = [one for kind in ("RayCluster", _POLICY, BINDING) for one in api.list(kind, namespace)]
        files["karmada-objects.yaml"] = yaml.dump_all(objects, Dumper=yaml.CSafeDumper)
        files["karmada-warnings.txt"] = "\n".join(
            f"{one['reason']}: {one['message']}" for one in federation.warnings()
        )
    return files
