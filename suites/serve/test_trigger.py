"""What asks for a serve Service, and what does not."""

import pytest

from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.ray import serve_service
from raygate.verdicts import journal
from raygate.verdicts.deadlines import RECONCILED
from raygate.verdicts.errors import Violation, control
from raygate.verdicts.waiting import wait_for
from suites.serve.clusters import replicas


@requirement("SERVE-010")
def test_only_true_asks_for_a_service(clusters, ray):
    """A RayCluster gets no serve Service unless it has the annotation with exactly the value "true"."""
    values = ["false", "True", "1", "", "true "]
    others = {
        f"the annotation is {value!r}": ray.create_cluster(
            f"value-{number}", clusters.held_spec(), {clusters.annotation: value}
        )
        for number, value in enumerate(values)
    }
    others["it has no annotation"] = ray.create_cluster("plain", clusters.held_spec())
    with control():
        clusters.service(clusters.create("annotated"))

    for because, cluster in others.items():
        clusters.require_no_service(cluster, because)


@requirement("SERVE-011")
def test_the_annotation_may_be_added_later(clusters, ray):
    """Adding the annotation to an existing RayCluster, or changing it to "true", creates the Service."""
    earlier = ray.create_cluster("earlier", clusters.held_spec())
    clusters.require_no_service(earlier, "it has no annotation")
    later = ray.create_cluster("later", clusters.held_spec(), {clusters.annotation: "false"})
    clusters.require_no_service(later, "the annotation is 'false'")

    # The operator looks at a new cluster once more by itself. In this order, that cannot explain both.
    for cluster in (later, earlier):
        clusters.annotate(cluster)
        clusters.service(cluster)


@requirement("SERVE-012")
def test_other_keys_do_nothing(clusters, ray):
    """No other key asks for a Service, not even ray.io/enableAgentService, the one first proposed."""
    keys = sorted({"ray.io/enableAgentService", "ray.io/enableServeService"} - {clusters.annotation})
    cluster = ray.create_cluster("other-keys", clusters.held_spec(), dict.fromkeys(keys, "true"))
    with control():
        clusters.service(clusters.create("annotated"))

    clusters.require_no_service(cluster, f"it has only {' and '.join(keys)}")


@requirement("SERVE-013")
def test_a_removed_annotation_asks_for_nothing(clusters, ray, kube):
    """Once the annotation is removed, a Service that is deleted does not come back."""
    cluster = clusters.create("withdrawn")
    with control():
        service = clusters.service(cluster)

    clusters.annotate(cluster, None)
    cluster.patch(replicas(1))
    clusters.wait_until_reconciled(cluster)
    journal.observe(
        "serve Service after its annotation", "kept" if clusters.service_now(cluster) else "removed"
    )
    kube.delete("Service", name_of(service), ray.namespace)
    cluster.patch(replicas(2))

    clusters.require_no_service(cluster, "its annotation was removed")


@requirement("SERVE-014")
@pytest.mark.parametrize("kind", ["RayJob", "RayService"])
def test_an_owners_annotation_reaches_its_cluster(clusters, ray, kube, kind):
    """The annotation on a RayJob or a RayService gives its cluster a serve Service of its own."""
    specs = {
        "RayJob": {"entrypoint": "true", "rayClusterSpec": clusters.held_spec()},
        "RayService": {"rayClusterConfig": clusters.held_spec()},
    }
    owner = ray.create(kind, "owner", specs[kind], {clusters.annotation: "true"})

    def its_cluster():
        for cluster in kube.list("RayCluster", ray.namespace):
            return cluster
        raise Violation("cluster-missing", f"{owner} gets no RayCluster")

    cluster = wait_for(its_cluster, RECONCILED)
    service = clusters.service(ray.cluster(name_of(cluster)))

    serve_service.require_owner(cluster, service)
    serve_service.require_selector(cluster, service)
    serve_service.require_labels(cluster, service)
