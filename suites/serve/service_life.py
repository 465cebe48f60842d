"""The story of a RayService, from its creation through an upgrade to its deletion."""

import json

from raygate.kube.objects import condition, describe, name_of
from raygate.plugin.stories import story
from raygate.ray import serve_service
from raygate.stack import real_ray
from raygate.verdicts import journal
from raygate.verdicts.deadlines import RAY_READY, RECONCILED
from raygate.verdicts.errors import Violation, require_equal
from raygate.verdicts.requirements import Need
from suites.serve.clusters import held
from suites.serve.scene import real_ray_scene, serve_config

NAME = "shop"
STEPS = {
    "starting": {"Ready": False, "UpgradeInProgress": False},
    "ready": {"Ready": True, "UpgradeInProgress": False},
    "upgrading": {"Ready": True, "UpgradeInProgress": True},
    "upgraded": {"Ready": True, "UpgradeInProgress": False},
}
OWN_SERVICE = {
    "metadata": {"name": "storefront"},
    "spec": {"type": "NodePort", "selector": {"app": "ignored"}},
}


@story(needs=[Need.REAL_RAY, Need.CLUSTER_IP, Need.MONITORING])
def service_life(stage, config):
    """A RayService starts, serves, and is upgraded. New pods are held back until each step has been seen."""
    with real_ray_scene(stage) as scene:
        pod = held(scene.serving_template())
        # The one replica fits on either worker but not on the head, so one worker gets no proxy.
        first = real_ray.cluster_spec(stage.site, pod, workers=2, head_cpus=0)
        spec = {"serveConfigV2": json.dumps(serve_config(1)), "rayClusterConfig": first}
        service = scene.ray.create("RayService", NAME, spec)

        def measure(step):
            scene.measure(
                step, config, lambda moment: require_conditions(*moment.of_kind("RayService"), step)
            )

        pods = scene.held_pods(3)
        measure("starting")
        scene.release(pods)
        scene.reach("ready", service, _serving("ready", 2), through_those_that_can_serve, RAY_READY)
        measure("ready")

        service.patch({"spec": {"excludeHeadPodFromServeSvc": True}})
        scene.reach("the head is excluded", service, _serving("ready", 1), through_the_replicas_pod)

        second = real_ray.cluster_spec(stage.site, pod) | {"workerGroupSpecs": None}
        service.patch({"spec": {"excludeHeadPodFromServeSvc": False, "rayClusterConfig": second}})
        journal.note("upgrade begun")
        pods = scene.held_pods(1)
        scene.reach("upgrading", service, _serving("upgrading", 2), through_those_that_can_serve)
        measure("upgrading")
        scene.release(pods)
        scene.reach("upgraded", service, _serving("upgraded", 1), through_those_that_can_serve, RAY_READY)
        measure("upgraded")

        scene.kube.delete("Service", serve_service.service_name(NAME), service.namespace)
        scene.reach("its Service was deleted", service, _serving("upgraded", 1), through_those_that_can_serve)
        service.patch({"spec": {"serveService": OWN_SERVICE}})
        scene.reach("it names its Service", service, lambda sight: sight.service, deadline=RECONCILED)
    return scene.record


def require_conditions(service, step):
    __tracebackhide__ = True
    found = {type: condition(service, type).get("status") for type in STEPS[step]}
    wanted = {type: str(value) for type, value in STEPS[step].items()}
    require_equal(
        found, wanted, "condition-wrong", f"{describe(service)} has the wrong conditions when {step}"
    )


def replicas_pods(sight):
    """By what the application itself says."""
    answering = {reply.replica_in for reply in sight.replies}
    return [pod for pod in sight.pods() if name_of(pod) in answering]


def through_those_that_can_serve(sight):
    """Ray runs a proxy on the head, and beside each replica."""
    __tracebackhide__ = True
    able = {name_of(pod): pod for pod in sight.pods("head") + replicas_pods(sight)}.values()
    sight.require_answers_through(able)
    sight.require_ready_endpoints(able)


def through_the_replicas_pod(sight):
    __tracebackhide__ = True
    sight.require_answers_through(replicas_pods(sight))
    sight.require_ready_endpoints([pod for pod in replicas_pods(sight) if pod in sight.pods("worker")])


def _serving(step, endpoints):
    def stands(sight):
        require_conditions(sight.owner, step)
        # A worker that has not started yet would be left out for that reason alone.
        if waiting := [name_of(pod) for pod in sight.pods() if pod["status"]["phase"] != "Running"]:
            raise Violation("pods-wrong", "pods of the active cluster do not start", found=waiting)
        summary = f"{describe(sight.service)} should have {endpoints} ready endpoints"
        if len(sight.ready_endpoints) != endpoints:
            raise Violation("endpoints-wrong", summary, found=sorted(sight.ready_endpoints))

    return stands
