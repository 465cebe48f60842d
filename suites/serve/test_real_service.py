"""A RayService on real Ray: its Service, its traffic, its metrics and its panels."""

import pytest

from raygate.kube.objects import name_of
from raygate.panels.purposes import Purpose
from raygate.plugin import requirement
from raygate.ray import serve_service
from raygate.ray.series import SERVICE_INFO, SERVICE_READY, SERVICE_UPGRADING
from raygate.verdicts import journal
from raygate.verdicts.errors import Violation, require_equal
from suites.serve.service_life import (
    OWN_SERVICE,
    STEPS,
    require_conditions,
    through_the_replicas_pod,
    through_those_that_can_serve,
)


@requirement("SERVE-070")
def test_a_service_gets_ready(service_life):
    """A RayService gets Ready, with a serve Service that it controls and that selects its serving pods."""
    sight = service_life["ready"]
    journal.observe("serve Service of a RayService", serve_service.shape(sight.service))

    require_conditions(sight.owner, "ready")
    serve_service.require_owner(sight.owner, sight.service)
    serve_service.require_labels(sight.owner, sight.service)
    serve_service.require_selector(sight.cluster, sight.service, serving_only=True)
    serve_service.require_ports(sight.cluster, sight.service)
    serve_service.require_type(sight.cluster, sight.service)


@requirement("SERVE-071")
def test_only_pods_that_can_serve_get_requests(service_life):
    """A RayService's requests all go to the head or to the worker with a replica, never to an idle worker."""
    through_those_that_can_serve(service_life["ready"])


@requirement("SERVE-072")
def test_the_head_can_be_excluded(service_life):
    """With excludeHeadPodFromServeSvc, the head leaves the endpoints and the worker answers every request."""
    through_the_replicas_pod(service_life["the head is excluded"])


@requirement("SERVE-073")
def test_the_old_cluster_serves_during_an_upgrade(service_life):
    """Until the new cluster of an upgrade can serve, the old one answers every request."""
    before, during = service_life["ready"], service_life["upgrading"]

    require_equal(
        name_of(during.cluster), name_of(before.cluster), "switched-early", "the old cluster is dropped"
    )
    through_those_that_can_serve(during)


@requirement("SERVE-074")
def test_an_upgrade_moves_the_traffic(service_life):
    """After an upgrade the same ClusterIP leads to the new cluster, and to that alone."""
    before, after = service_life["ready"], service_life["upgraded"]

    if name_of(after.cluster) == name_of(before.cluster):
        raise Violation(
            "not-switched", "the old cluster is still the active one", found=name_of(after.cluster)
        )
    serve_service.require_selector(after.cluster, after.service, serving_only=True)
    found, wanted = (sight.service["spec"]["clusterIP"] for sight in (after, before))
    require_equal(found, wanted, "service-replaced", "the upgrade changes the Service's address")
    through_those_that_can_serve(after)


@requirement("SERVE-075")
def test_a_services_deleted_service_comes_back(service_life):
    """A RayService's serve Service that is deleted is made again, and serves."""
    sight = service_life["its Service was deleted"]

    serve_service.require_owner(sight.owner, sight.service)
    through_those_that_can_serve(sight)


@requirement("SERVE-076")
def test_a_service_may_name_its_service(service_life):
    """spec.serveService gives the Service its name and its type, but cannot change what it selects."""
    sight = service_life["it names its Service"]

    wanted = OWN_SERVICE["spec"]["type"]
    require_equal(sight.service["spec"]["type"], wanted, "type-wrong", "spec.serveService's type is ignored")
    serve_service.require_selector(sight.cluster, sight.service, serving_only=True)
    serve_service.require_ports(sight.cluster, sight.service)
    serve_service.require_labels(sight.owner, sight.service)


@requirement("SERVE-077")
@pytest.mark.parametrize("step", STEPS)
def test_metrics_follow_a_service(service_life, step):
    """The kuberay_service_* metrics follow a real RayService as it starts, serves and is upgraded."""
    service_life[f"{step}: measured"].require_agreement(SERVICE_INFO, SERVICE_READY, SERVICE_UPGRADING)


@requirement("SERVE-078")
@pytest.mark.parametrize("step", STEPS)
def test_panels_follow_a_service(service_life, dashboard, step):
    """The panels count a real RayService, and list it as unready or as upgrading exactly while it is."""
    panels = service_life[f"{step}: measured"].panels

    panels.shown(dashboard, Purpose.SERVICE_COUNT).require_counts()
    for purpose in (Purpose.UNREADY_SERVICES, Purpose.UPGRADING_SERVICES):
        panels.shown(dashboard, purpose).require_rows()
