"""What a RayService does before any application runs, which needs no real Ray."""

from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.ray import builders
from raygate.ray.serve_service import SERVE_LABEL, service_name
from raygate.verdicts import journal
from raygate.verdicts.deadlines import PODS_READY, RECONCILED
from raygate.verdicts.errors import Broken, Violation, control, require_equal
from raygate.verdicts.waiting import wait_for
from suites.serve.clusters import with_ports

LONGEST_NAME = 47
# Like Serve's proxy, it has a health page. The page's status is whatever /tmp/status says.
STAND_IN_PROXY = r"""
cat >/tmp/answer <<'END'
read -r _ path _
while read -r header && [[ $header != $'\r' ]]; do :; done
[[ $path == /-/healthz ]] && status=$(</tmp/status) || status=404
printf 'HTTP/1.0 %s Status\r\nContent-Length: 0\r\n\r\n' "$status"
END
echo 200 >/tmp/status
exec socat TCP4-LISTEN:9000,fork,reuseaddr 'EXEC:bash /tmp/answer'
"""


@requirement("SERVE-043")
def test_a_service_that_cannot_serve_offers_nothing(clusters, ray, kube):
    """Until its applications run, a RayService has no serve Service, and its head is marked not to serve."""
    service = ray.create("RayService", "starting", {"rayClusterConfig": clusters.held_spec(workers=1)})
    pods = clusters.head_and_worker()
    with control():
        service.wait_for_condition("Ready", "False", RECONCILED)

    found = [pod["metadata"]["labels"].get(SERVE_LABEL) for pod in pods]
    require_equal(
        found, ["false", "true"], "labels-wrong", f"the head and the worker have the wrong {SERVE_LABEL}"
    )
    if kube.find("Service", service_name(service.name), ray.namespace):
        raise Violation("service-unexpected", f"{service} has a serve Service before anything runs")


@requirement("SERVE-044")
def test_the_heads_label_follows_its_proxy(clusters, ray, kube):
    """A RayService's head has ray.io/serve=true exactly while its proxy is healthy and it is not excluded."""
    # An unready head spares the operator its calls to a dashboard that is not there.
    template = with_ports(ray.template(ready=False), serve=9000)
    proxy = {"name": "proxy", "image": ray.stand_in_image, "command": ["bash", "-c", STAND_IN_PROXY]}
    template["spec"]["containers"].append(proxy)
    service = ray.create("RayService", "checked", {"rayClusterConfig": builders.cluster_spec(template)})

    def require_label(wanted, because, deadline=RECONCILED):
        def labelled():
            found = [pod["metadata"]["labels"].get(SERVE_LABEL) for pod in clusters.objects(["Pod"])]
            require_equal(found, [wanted], "labels-wrong", f"the head's {SERVE_LABEL} is wrong: {because}")

        journal.note(because)
        wait_for(labelled, deadline, service.give_up_on_hopeless_pods)

    require_label("true", "its proxy is healthy", PODS_READY)
    service.patch({"spec": {"excludeHeadPodFromServeSvc": True}})
    require_label("false", "it is excluded")
    service.patch({"spec": {"excludeHeadPodFromServeSvc": False}})
    require_label("true", "it is no longer excluded")

    (head,) = clusters.objects(["Pod"])
    status, output = kube.execute(
        name_of(head), ray.namespace, ["bash", "-c", "echo 503 >/tmp/status"], "proxy"
    )
    if status:
        raise Broken(f"the stand-in proxy could not be made unhealthy: {output}")
    require_label("false", "its proxy answers 503")


@requirement("SERVE-045")
def test_a_services_name_has_a_limit(clusters, ray):
    """A RayService named with 47 characters gets its pods; with 48 it gets a Warning event and no cluster."""
    spec = {"rayClusterConfig": clusters.held_spec(workers=1)}
    longest = ray.create("RayService", "a" * LONGEST_NAME, spec)
    clusters.head_and_worker()

    clusters.wait_for_warning(ray.create("RayService", "b" * (LONGEST_NAME + 1), spec))

    owners = [one["metadata"]["ownerReferences"][0]["name"] for one in clusters.objects(["RayCluster"])]
    require_equal(owners, [longest.name], "half-made", "a RayService is refused, yet it gets a cluster")
