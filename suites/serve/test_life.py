"""What happens to the Service, and to the cluster, when things are deleted, edited or in the way."""

import re

import pytest

from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.ray import serve_service
from raygate.verdicts import journal
from raygate.verdicts.deadlines import RECONCILED, Deadline
from raygate.verdicts.errors import Violation, control, require_equal
from raygate.verdicts.waiting import wait_for
from suites.serve.clusters import replicas, with_ports

EVENT_WRITTEN = Deadline("an event of a reconcile that has ended", 2)


def _wait_for_head(cluster):
    __tracebackhide__ = True
    summary = f"{cluster} gets no head"
    wait_for(lambda: require_equal(len(cluster.pods()), 1, "pods-wrong", summary), RECONCILED)


@requirement("SERVE-030")
def test_a_deleted_service_comes_back(clusters, ray, kube):
    """A serve Service that is deleted is made again, as it was."""
    cluster = clusters.create("persistent")
    with control():
        first = clusters.service(cluster)
        clusters.wait_until_reconciled(cluster)

    # The operator looks at a new cluster again by itself, which could explain one return but not three.
    for _ in range(3):
        kube.delete("Service", name_of(first), ray.namespace)
        journal.note("serve Service deleted")
        again = clusters.service(cluster)

    serve_service.require_owner(cluster.get(), again)
    summary = "the Service comes back in another shape"
    require_equal(serve_service.shape(again), serve_service.shape(first), "service-changed", summary)


@requirement("SERVE-031")
def test_the_service_keeps_its_address(clusters, ray, kube):
    """The Service keeps its identity and its ClusterIP when it or the cluster's spec is edited."""
    cluster = clusters.create("edited", clusters.held_spec(with_ports(ray.template(), serve=8000)))
    before = clusters.service(cluster)

    kube.patch("Service", name_of(before), ray.namespace, {"spec": {"sessionAffinity": "ClientIP"}})
    port = "/spec/headGroupSpec/template/spec/containers/0/ports/0/containerPort"
    cluster.patch([{"op": "replace", "path": port, "value": 9000}, *replicas(1)])
    clusters.wait_until_reconciled(cluster)

    after = clusters.service(cluster)
    # Whether an operator should undo edits, or follow the spec, is its own choice.
    is_kept = after["spec"]["sessionAffinity"] == "ClientIP"
    journal.observe("serve Service after an edit", "edit kept" if is_kept else "edit undone")
    follows = after["spec"]["ports"] != before["spec"]["ports"]
    journal.observe("serve Service after the head's port changes", "updated" if follows else "left as it is")
    found, wanted = ((one["metadata"]["uid"], one["spec"]["clusterIP"]) for one in (after, before))
    require_equal(found, wanted, "service-replaced", f"the serve Service of {cluster} is replaced")


@requirement("SERVE-032")
def test_someone_elses_service_is_left_alone(clusters, ray, kube):
    """A Service that already has the name is neither changed nor adopted, and the cluster gets its pods."""
    metadata = {"name": serve_service.service_name("late"), "namespace": ray.namespace}
    spec = {"selector": {"app": "other"}, "ports": [{"name": "web", "port": 80}]}
    foreign = kube.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec})

    cluster = clusters.create("late")
    clusters.wait_until_reconciled(cluster)

    _wait_for_head(cluster)
    require_equal(
        clusters.service_now(cluster), foreign, "service-changed", "another's Service is taken over"
    )


@requirement("SERVE-033")
@pytest.mark.parametrize("when", ["at-creation", "later"])
def test_a_missing_serve_port_does_not_silently_stop_the_cluster(clusters, ray, when):
    """An annotated cluster whose head has ports, but none named `serve`, gets its pods or is told why."""
    spec = clusters.held_spec(with_ports(ray.template(), gcs_server=6379, dashboard=8265))
    unannotated = ray.create_cluster("running", spec)
    with control():
        clusters.wait_until_reconciled(unannotated)
        _wait_for_head(unannotated)

    if when == "later":
        cluster, wanted = unannotated, 2
        clusters.annotate(cluster)
        cluster.patch(replicas(1))
    else:
        cluster, wanted = clusters.create("new", spec), 1
    clusters.wait_until_reconciled(cluster)

    def has_pods_or_a_reason():
        status = cluster.status()
        said = [status.get("reason", ""), *(one["message"] for one in status["conditions"])]
        said += clusters.warnings(cluster)
        # Our namespace's name has the word in it too.
        is_told = any(
            re.search(r"\bserve\b", text.replace(ray.namespace, ""), re.IGNORECASE) for text in said
        )
        if len(cluster.pods()) != wanted and not is_told:
            raise Violation(
                "stopped-silently",
                f"{cluster} no longer gets its pods, and nothing says why",
                f"{wanted} pods, or an event or a condition that names the serve port",
                f"{len(cluster.pods())} pods; {'; '.join(filter(None, said)) or 'no message'}",
            )

    wait_for(has_pods_or_a_reason, EVENT_WRITTEN)
