"""Making annotated clusters, and reading what the operator has made of them."""

import re
from dataclasses import dataclass

from packaging.version import Version

from raygate.kube.objects import name_of
from raygate.ray import builders, serve_service
from raygate.ray.resources import RayResources
from raygate.verdicts.deadlines import ENDPOINTS_UPDATED, PODS_READY, RECONCILED
from raygate.verdicts.errors import Violation, require_equal
from raygate.verdicts.waiting import wait_for

SERVING_KINDS = ("Service", "EndpointSlice", "Pod")


def held(template):
    """Its pods exist, but cost nothing: they start only once their gate is removed."""
    return template | {"spec": template["spec"] | {"schedulingGates": [{"name": "raygate.io/held"}]}}


def with_ports(template, **ports):
    """Underscores in a port's name stand for dashes."""
    declared = [{"name": name.replace("_", "-"), "containerPort": number} for name, number in ports.items()]
    template["spec"]["containers"][0]["ports"] = declared
    return template


def replicas(count):
    return [{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": count}]


def is_at_least(operator, release):
    """A candidate is as new as its own version says or, failing that, as its baseline."""
    own = re.match(r"v?\d+\.\d+\.\d+", operator.subject.version)
    return Version(own[0] if own else operator.subject.baseline) >= Version(release)


@dataclass(frozen=True)
class Clusters:
    """What the `clusters` fixture is: those of one namespace."""

    ray: RayResources
    annotation: str

    def held_spec(self, head=None, workers=0):
        """For requirements about the Service alone."""
        group = builders.worker_group(held(self.ray.template()), workers)
        return builders.cluster_spec(held(head or self.ray.template()), group)

    def create(self, name, spec=None):
        """With the annotation."""
        return self.ray.create_cluster(name, spec or self.held_spec(), {self.annotation: "true"})

    def annotate(self, cluster, value="true"):
        cluster.patch({"metadata": {"annotations": {self.annotation: value}}})

    def objects(self, kinds=SERVING_KINDS):
        return [one for kind in kinds for one in self.ray.kube.list(kind, self.ray.namespace)]

    def service_now(self, cluster):
        return self.ray.kube.find("Service", serve_service.service_name(cluster.name), cluster.namespace)

    def service(self, cluster):
        """Waits for it."""
        __tracebackhide__ = True
        owner = cluster.get()
        return wait_for(lambda: serve_service.require_service(owner, self.objects(["Service"])), RECONCILED)

    def head_and_worker(self):
        """Waits for the namespace's only two pods."""
        __tracebackhide__ = True

        def both():
            pods = sorted(self.objects(["Pod"]), key=lambda pod: "-worker-" in name_of(pod))
            require_equal(len(pods), 2, "pods-wrong", "the cluster does not get a head and a worker")
            return pods

        return wait_for(both, RECONCILED)

    def wait_for_warning(self, one):
        __tracebackhide__ = True

        def warned():
            if not self.warnings(one):
                raise Violation("warning-missing", f"{one} gets no Warning event")

        wait_for(warned, RECONCILED)

    def warnings(self, one):
        about = f"involvedObject.name={one.name},type=Warning"
        return [event["message"] for event in self.ray.kube.list("Event", one.namespace, fields=about)]

    def wait_until_reconciled(self, cluster):
        """Status is written last, so the operator has by then done all that it will for this spec."""
        __tracebackhide__ = True

        def reconciled():
            current = cluster.get()
            wanted = sum(group["replicas"] for group in current["spec"].get("workerGroupSpecs", []))
            status = current.get("status", {})
            if not status.get("conditions") or status.get("desiredWorkerReplicas", 0) != wanted:
                raise Violation("not-reconciled", f"the operator does not act on {cluster}", found=status)

        wait_for(reconciled, RECONCILED)

    def require_no_service(self, cluster, because):
        """Of any name, apart from the head's."""
        __tracebackhide__ = True
        self.wait_until_reconciled(cluster)
        found = [
            name_of(one)
            for one in self.objects(["Service"])
            if one["spec"].get("selector", {}).get(serve_service.CLUSTER_LABEL) == cluster.name
            and name_of(one) != f"{cluster.name}-head-svc"
        ]
        require_equal(found, [], "service-unexpected", f"{cluster} has a serve Service, though {because}")

    def require_endpoints(self, cluster, *, ready, unready=0):
        """Waits until the cluster has that many pods, and they are the endpoints. Returns the ready ones."""
        __tracebackhide__ = True
        service, owner = self.service(cluster), cluster.get()

        def pods_stand():
            pods = serve_service.pods_of(owner, self.objects(["Pod"]))
            states = [pod["status"].get("containerStatuses", [{}])[0] for pod in pods]
            found = sorted(state["ready"] for state in states if "running" in state.get("state", {}))
            wanted = [False] * unready + [True] * ready
            summary = f"{cluster} does not get {ready} ready and {unready} unready pods"
            require_equal((len(pods), found), (len(wanted), wanted), "pods-wrong", summary)

        def endpoints_follow():
            objects = self.objects(["EndpointSlice", "Pod"])
            serve_service.require_endpoints(service, objects, serve_service.pods_of(owner, objects))
            names = serve_service.ready_pod_names(service, objects)
            require_equal(len(names), ready, "endpoints-wrong", f"{cluster} has too few ready endpoints")
            return names

        wait_for(pods_stand, PODS_READY, cluster.give_up_on_hopeless_pods)
        return wait_for(endpoints_follow, ENDPOINTS_UPDATED)
