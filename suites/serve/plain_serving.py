"""The story of a plain RayCluster that serves."""

from raygate.kube.objects import is_true, name_of
from raygate.plugin.stories import story
from raygate.stack import real_ray
from raygate.verdicts import journal
from raygate.verdicts.deadlines import RAY_READY
from raygate.verdicts.errors import Broken, Violation, require_equal
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import NotYet, wait_for
from suites.serve.clusters import held
from suites.serve.scene import real_ray_scene, serve_config


@story(needs=[Need.REAL_RAY, Need.CLUSTER_IP])
def plain_serving(stage):
    """An annotated cluster serves from its head, then from a worker too, and then that worker is replaced."""
    with real_ray_scene(stage) as scene:
        spec = real_ray.cluster_spec(stage.site, scene.serving_template(), workers=1)
        # The first replica must land on the head, so that the worker is left without a proxy.
        spec["workerGroupSpecs"][0]["template"] = held(spec["workerGroupSpecs"][0]["template"])
        cluster = scene.ray.create_cluster("plain", spec, {stage.settings.serve_annotation: "true"})
        first_worker = scene.held_pods(1)

        _deploy(cluster, replicas=1)
        scene.reach("the head serves", cluster, _ready(1), through_the_head, RAY_READY)

        scene.release(first_worker)
        scene.reach("a worker has no proxy", cluster, _ready(2), through_the_head_or_refused, RAY_READY)

        _deploy(cluster, replicas=2)
        scene.reach("all serve", cluster, _ready(2), through_all)

        scene.kube.delete("Pod", name_of(first_worker[0]), cluster.namespace)
        journal.note(f"pod {name_of(first_worker[0])} deleted")
        successor = scene.held_pods(1)
        scene.reach("the worker is gone", cluster, _ready(1), through_the_head)
        scene.release(successor)
        scene.reach("the worker is replaced", cluster, _ready(2), through_all, RAY_READY)
    return scene.record


def through_all(sight):
    __tracebackhide__ = True
    sight.require_answers_through(sight.pods())
    sight.require_replicas_in(sight.pods())


def through_the_head(sight):
    __tracebackhide__ = True
    sight.require_answers_through(sight.pods("head"))


def through_the_head_or_refused(sight):
    __tracebackhide__ = True
    sight.require_answers_through(sight.pods("head"), refusals_allowed=True)
    if not any(reply.is_refusal for reply in sight.replies):
        raise Violation("answers-wrong", "no request goes to the worker, though it is a ready endpoint")


def _ready(count):
    def stands(sight):
        ready = [pod for pod in sight.pods() if is_true(pod, "Ready")]
        require_equal(len(ready), count, "pods-wrong", f"real Ray does not get {count} ready pods")
        sight.require_ready_endpoints(ready)

    return stands


def _deploy(cluster, replicas):
    """As `serve deploy` does it. Unlike `serve run`, that has the proxies listen beyond loopback."""

    def accepted():
        heads = cluster.pods("head")
        require_equal(len(heads), 1, "pods-wrong", f"{cluster} gets no head")
        dashboard = cluster.kube.proxy_path("Pod", name_of(heads[0]), cluster.namespace, 8265)
        try:
            cluster.kube.connection.request(
                "PUT", f"{dashboard}/api/serve/applications/", body=serve_config(replicas)
            )
        except Broken as silence:
            raise NotYet(f"Ray's dashboard does not take the application: {silence}") from silence

    wait_for(accepted, RAY_READY)
    journal.note(f"application deployed with {replicas} replicas")
