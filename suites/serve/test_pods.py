"""The labels and probes by which Services tell pods apart."""

import json

import pytest

from raygate.kube.objects import describe
from raygate.plugin import requirement
from raygate.ray import builders
from raygate.ray.serve_service import SERVE_LABEL
from raygate.verdicts.errors import Violation, require_equal
from suites.serve.clusters import held, with_ports

PROXY_HEALTH = "/-/healthz"


def unprobed_spec(ray, port=None):
    """A head and a worker that never start, and get the operator's own probes."""
    templates = [held(ray.template()), held(ray.template())]
    for template in templates:
        del template["spec"]["containers"][0]["readinessProbe"]
        if port:
            with_ports(template, serve=port)
    return builders.cluster_spec(templates[0], builders.worker_group(templates[1], 1))


def readiness_probe(pod):
    __tracebackhide__ = True
    if probe := pod["spec"]["containers"][0].get("readinessProbe"):
        return probe
    raise Violation("probe-wrong", f"{describe(pod)} has no readiness probe, so it gets traffic too soon")


@requirement("SERVE-040")
def test_pods_carry_their_labels(clusters, ray):
    """An annotated cluster's pods are labelled with their cluster, type and group, and not ray.io/serve."""
    clusters.create("labelled", clusters.held_spec(workers=1))

    for pod, node_type, group in zip(
        clusters.head_and_worker(), ["head", "worker"], ["headgroup", "workers"], strict=True
    ):
        wanted = {
            "ray.io/cluster": "labelled",
            "ray.io/node-type": node_type,
            "ray.io/group": group,
            "ray.io/is-ray-node": "yes",
            "ray.io/identifier": f"labelled-{node_type}",
            "app.kubernetes.io/name": "kuberay",
            "app.kubernetes.io/created-by": "kuberay-operator",
            SERVE_LABEL: None,
        }
        found = {key: pod["metadata"]["labels"].get(key) for key in wanted}
        require_equal(found, wanted, "labels-wrong", f"{describe(pod)} has the wrong labels")


@requirement("SERVE-041")
def test_a_plain_clusters_readiness_is_rays_alone(clusters, ray):
    """The pods of an annotated cluster are probed for Ray's health alone, so it gets ready without Serve."""
    clusters.create("probed", unprobed_spec(ray))

    for pod in clusters.head_and_worker():
        if PROXY_HEALTH in json.dumps(probe := readiness_probe(pod)):
            raise Violation("probe-wrong", f"{describe(pod)} is not ready until Serve runs", found=probe)


@requirement("SERVE-042")
@pytest.mark.parametrize("port", [None, 9000], ids=["default-port", "own-port"])
def test_a_services_worker_is_probed_for_its_proxy(clusters, ray, port):
    """A RayService's worker, but not its head, is unready from the first failed check of its Serve proxy."""
    ray.create("RayService", "probed", {"rayClusterConfig": unprobed_spec(ray, port)})
    head, worker = map(readiness_probe, clusters.head_and_worker())

    found = {
        "worker checks": f":{port or 8000}{PROXY_HEALTH}" in json.dumps(worker),
        "after failures": worker["failureThreshold"],
        "head checks": PROXY_HEALTH in json.dumps(head),
    }
    wanted = {"worker checks": True, "after failures": 1, "head checks": False}
    require_equal(
        found, wanted, "probe-wrong", f"the pods are probed wrongly for {PROXY_HEALTH} on the serve port"
    )
