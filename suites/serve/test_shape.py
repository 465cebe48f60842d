"""The Service of an annotated RayCluster, field by field."""

import pytest

from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.ray import serve_service
from raygate.verdicts import journal
from raygate.verdicts.deadlines import RECONCILED
from raygate.verdicts.errors import Violation, control, require_equal
from raygate.verdicts.waiting import wait_for
from suites.serve.clusters import is_at_least, with_ports

LONGEST_NAME = 53


@requirement("SERVE-020")
def test_the_name_is_never_cut(clusters):
    """The Service is named <cluster>-serve-svc, in full even for a cluster name of 53 characters."""
    names = ["a", "a".ljust(LONGEST_NAME, "x"), "b".ljust(LONGEST_NAME, "x")]

    for cluster in [clusters.create(name) for name in names]:
        service = clusters.service(cluster)
        serve_service.require_selector(cluster.get(), service)
        serve_service.require_labels(cluster.get(), service)


@requirement("SERVE-021")
@pytest.mark.parametrize("name", ["x" * (LONGEST_NAME + 1), "1st", "a.b"], ids=["long", "digit", "dot"])
def test_an_impossible_name_is_refused_aloud(clusters, name):
    """A cluster whose name cannot begin a Service's gets a Warning event, and neither pods nor Services."""
    cluster = clusters.create(name)

    clusters.wait_for_warning(cluster)

    made = [name_of(one) for one in clusters.objects(["Service", "Pod"])]
    require_equal(made, [], "half-made", f"{cluster} is refused, yet parts of it are made")


@requirement("SERVE-022")
def test_the_selector_is_the_cluster_alone(clusters):
    """The Service selects on ray.io/cluster, and on nothing else."""
    cluster = clusters.create("selected")
    service = clusters.service(cluster)
    journal.observe("serve Service", serve_service.shape(service))

    serve_service.require_selector(cluster.get(), service)


@requirement("SERVE-023")
def test_the_labels_name_the_cluster(clusters):
    """The Service's labels give the name and the kind of the cluster that it came from."""
    cluster = clusters.create("labelled")

    serve_service.require_labels(cluster.get(), clusters.service(cluster))


@requirement("SERVE-024")
@pytest.mark.parametrize("wanted", [None, "ClusterIP", "NodePort"], ids=["default", "ClusterIP", "NodePort"])
def test_the_type_is_the_heads(clusters, wanted):
    """The Service has the type in headGroupSpec.serviceType, by default ClusterIP, and is never headless."""
    spec = clusters.held_spec()
    spec["headGroupSpec"] |= {"serviceType": wanted} if wanted else {}
    cluster = clusters.create("typed", spec)

    serve_service.require_type(cluster.get(), clusters.service(cluster))


@requirement("SERVE-025")
def test_the_default_port_is_8000(clusters):
    """If the head declares no ports, the Service has one: `serve`, 8000."""
    cluster = clusters.create("portless")

    serve_service.require_ports(cluster.get(), clusters.service(cluster))


@requirement("SERVE-026")
def test_only_the_heads_serve_port_is_exposed(clusters, ray):
    """The Service exposes the port named `serve` of the head's first container, and none of Ray's others."""
    head = with_ports(
        ray.template(), gcs_server=6379, serve=9000, dashboard=8265, server=9001, self_serve=9002
    )
    sidecar = with_ports(ray.template(), serve=9003)["spec"]["containers"][0]
    head["spec"]["containers"].append(sidecar | {"name": "sidecar"})
    spec = clusters.held_spec(head)
    with_ports(spec["workerGroupSpecs"][0]["template"], serve=9004)
    cluster = clusters.create("custom", spec)

    serve_service.require_ports(cluster.get(), clusters.service(cluster))


@requirement("SERVE-027")
def test_further_serve_ports_are_exposed(clusters, ray, operator):
    """From v1.6.0, the Service also exposes each of the head's ports that is named `serve-*`."""
    head = with_ports(ray.template(), serve_grpc=9000, serve=8000, serve_admin=9001)
    cluster = clusters.create("several", clusters.held_spec(head))
    service = clusters.service(cluster)
    journal.observe("serve Service of a head with serve-* ports", serve_service.shape(service)["ports"])

    serve_service.require_ports(cluster.get(), service, all_prefixed=is_at_least(operator, "1.6.0"))


@requirement("SERVE-028")
def test_the_cluster_owns_the_service(clusters):
    """The Service is controlled by its RayCluster, and goes when the cluster is deleted."""
    cluster, neighbour = clusters.create("owner"), clusters.create("neighbour")
    serve_service.require_owner(cluster.get(), clusters.service(cluster))
    with control():
        spared = clusters.service(neighbour)

    cluster.delete()

    def gone():
        if clusters.service_now(cluster):
            raise Violation("service-left", f"the serve Service outlives {cluster}")

    wait_for(gone, RECONCILED)
    require_equal(
        clusters.service_now(neighbour), spared, "service-changed", "a neighbour's Service is touched"
    )
