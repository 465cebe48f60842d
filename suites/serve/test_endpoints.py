"""Which pods the Service of an annotated RayCluster sends connections to."""

from dataclasses import replace

from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.ray import builders
from raygate.verdicts import journal
from raygate.verdicts.deadlines import ENDPOINTS_UPDATED, PODS_READY
from raygate.verdicts.errors import Violation, control
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import wait_for
from suites.serve.client import start_client
from suites.serve.clusters import replicas, with_ports


@requirement("SERVE-001")
def test_endpoints_are_the_clusters_pods(clusters, ray):
    """An annotated RayCluster gets a Service whose endpoints are its head and the workers of every group."""
    relabelled = ray.template() | {"metadata": {"labels": {"app.kubernetes.io/name": "mine"}}}
    groups = [builders.worker_group(ray.template(), 1), builders.worker_group(relabelled, 1, "others")]
    cluster = clusters.create("serving", builders.cluster_spec(ray.template(), *groups))

    clusters.require_endpoints(cluster, ready=3)


@requirement("SERVE-002")
def test_endpoints_hold_no_other_clusters_pods(clusters, ray, stage):
    """The endpoints hold no pod of another cluster, not even of one of the same name in another namespace."""
    elsewhere = replace(clusters, ray=stage.new_ray())
    cluster = clusters.create("twin", ray.cluster_spec())
    twin = elsewhere.create("twin", ray.cluster_spec())
    ray.create_cluster("twin-b")

    with control():
        wait_for(lambda: _require_running(ray, 2), PODS_READY, cluster.give_up_on_hopeless_pods)

    elsewhere.require_endpoints(twin, ready=1)
    clusters.require_endpoints(cluster, ready=1)


def _require_running(ray, count):
    found = [name_of(pod) for pod in ray.kube.list("Pod", ray.namespace, fields="status.phase=Running")]
    if len(found) != count:
        raise Violation("pods-wrong", "the clusters do not get their pods", count, found)


@requirement("SERVE-003")
def test_endpoints_follow_scaling(clusters, ray):
    """The endpoints follow a worker group as it grows and as it shrinks to nothing."""
    spec = builders.cluster_spec(ray.template(), builders.worker_group(ray.template(), 0))
    cluster = clusters.create("scaled", spec)
    clusters.require_endpoints(cluster, ready=1)

    for workers in (2, 0):
        cluster.patch(replicas(workers))
        clusters.require_endpoints(cluster, ready=1 + workers)


@requirement("SERVE-004")
def test_endpoints_follow_readiness(clusters, ray):
    """A head or a worker is a ready endpoint exactly while its pod is ready."""
    cluster = clusters.create("wavering", ray.cluster_spec(workers=1, ready=False))
    clusters.require_endpoints(cluster, ready=0, unready=2)
    (head,), (worker,) = cluster.pods("head"), cluster.pods("worker")

    ray.set_ready(worker, True)
    clusters.require_endpoints(cluster, ready=1, unready=1)
    ray.set_ready(head, True)
    clusters.require_endpoints(cluster, ready=2)
    ray.set_ready(worker, False)
    clusters.require_endpoints(cluster, ready=1, unready=1)


@requirement("SERVE-005")
def test_endpoints_follow_replacement(clusters, ray, kube):
    """When the head or a worker is deleted, the pod that replaces it takes its place among the endpoints."""
    cluster = clusters.create("replaced", ray.cluster_spec(workers=1))
    clusters.require_endpoints(cluster, ready=2)

    for pod in [*cluster.pods("worker"), *cluster.pods("head")]:
        kube.delete("Pod", name_of(pod), ray.namespace)
        journal.note(f"pod {name_of(pod)} deleted")
        clusters.require_endpoints(cluster, ready=2)


@requirement("SERVE-006")
def test_endpoints_follow_suspension(clusters, ray):
    """A suspended cluster's Service has no endpoints, and has the new pods once the cluster is resumed."""
    cluster = clusters.create("paused", ray.cluster_spec())
    clusters.require_endpoints(cluster, ready=1)
    before = clusters.service(cluster)

    cluster.patch({"spec": {"suspend": True}})
    cluster.wait_for_condition("RayClusterSuspended")
    meanwhile = clusters.service_now(cluster)
    is_kept = bool(meanwhile) and meanwhile["metadata"]["uid"] == before["metadata"]["uid"]
    journal.observe("serve Service while suspended", "kept" if is_kept else "removed")
    if meanwhile:
        clusters.require_endpoints(cluster, ready=0)

    cluster.patch({"spec": {"suspend": False}})
    clusters.require_endpoints(cluster, ready=1)


@requirement("SERVE-007", needs=[Need.CLUSTER_IP])
def test_the_services_name_reaches_the_serve_port(clusters, ray, kube):
    """From another pod, a connection to the Service's name reaches the port that the head calls `serve`."""
    port = ray.template()["spec"]["containers"][0]["readinessProbe"]["tcpSocket"]["port"]
    cluster = clusters.create("reached", builders.cluster_spec(with_ports(ray.template(), serve=port)))
    client = start_client(ray)
    clusters.require_endpoints(cluster, ready=1)
    address = f"{name_of(clusters.service(cluster))}:{port}"

    wait_for(lambda: client.require_connection(address), ENDPOINTS_UPDATED)
