import pytest

from raygate.ray import serve_service
from raygate.verdicts.errors import Violation


def made(kind, name, namespace="ns", owner=None, labels=None, **fields):
    references = [{"kind": "RayCluster", "name": "c", "uid": owner, "controller": True}] if owner else []
    metadata = {"name": name, "namespace": namespace, "uid": name, "ownerReferences": references}
    return {"kind": kind, "metadata": metadata | {"labels": labels or {}}, **fields}


def pod(name, address, ready="True", **more):
    status = {"phase": "Running", "podIP": address, "conditions": [{"type": "Ready", "status": ready}]}
    return made("Pod", name, status=status, **{"owner": "c", **more})


def endpoint(name, address, **conditions):
    return {"addresses": [address], "targetRef": {"name": name}, "conditions": conditions}


def port(name, number):
    return {"name": name, "port": number, "targetPort": number, "protocol": "TCP"}


class World:
    """A cluster that serves as it should, beside things that do not concern it."""

    def __init__(self):
        self.head = {}
        template = {"spec": {"containers": [self.head]}}
        self.cluster = made("RayCluster", "c", spec={"headGroupSpec": {"template": template}})
        self.spec = {"type": "ClusterIP", "selector": {"ray.io/cluster": "c"}, "ports": [port("serve", 8000)]}
        self.service = made("Service", "c-serve-svc", owner="c", spec=self.spec)
        self.endpoints = [
            endpoint("head", "10.0.0.1", ready=True),
            endpoint("worker", "10.0.0.2", ready=False),
        ]
        labels = {"kubernetes.io/service-name": "c-serve-svc"}
        self.objects = [
            self.service,
            made("EndpointSlice", "s", labels=labels, addressType="IPv4", endpoints=self.endpoints),
            made("EndpointSlice", "empty", labels=labels, addressType="IPv4", endpoints=None),
            made(
                "EndpointSlice",
                "s",
                "other",
                labels=labels,
                addressType="IPv4",
                endpoints=[endpoint("x", "x")],
            ),
            pod("head", "10.0.0.1"),
            pod("worker", "10.0.0.2", "False"),
            pod("unscheduled", None),
            pod("stranger", "10.0.0.3", owner="another"),
        ]

    def codes(self):
        return [one.code for one in serve_service.violations(self.cluster, self.objects)]


def test_a_right_service_has_no_violations():
    assert World().codes() == []


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda world: world.service["metadata"].update(namespace="other"), "service-missing"),
        (lambda world: world.service["metadata"]["ownerReferences"][0].update(uid="earlier"), "owner-wrong"),
        (lambda world: world.spec["selector"].update(more="yes"), "selector-wrong"),
        (lambda world: world.spec["ports"].append(port("dashboard", 8265)), "ports-wrong"),
        (lambda world: world.spec["ports"][0].update(targetPort=80), "ports-wrong"),
        (lambda world: world.head.update(ports=[{"name": "serve", "containerPort": 9000}]), "ports-wrong"),
        (lambda world: world.endpoints.pop(), "endpoints-wrong"),
        (lambda world: world.endpoints[1]["conditions"].update(ready=True), "endpoints-wrong"),
        (lambda world: world.endpoints.append(endpoint("stranger", "10.0.0.3")), "endpoints-wrong"),
    ],
)
def test_each_fault_has_its_code(spoil, code):
    world = World()
    spoil(world)
    assert world.codes() == [code]


def test_a_pod_on_its_way_out_counts_on_neither_side():
    world = World()
    world.objects.append(leaving := pod("leaving", "10.0.0.4"))
    leaving["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    world.endpoints.append(endpoint("leaving", "10.0.0.4", ready=False, terminating=True))
    assert world.codes() == []


def test_prefixed_ports_are_demanded_only_on_request():
    world = World()
    world.head["ports"] = [
        {"name": "serve", "containerPort": 8000},
        {"name": "serve-grpc", "containerPort": 9},
    ]
    assert world.codes() == []
    with pytest.raises(Violation, match="serve-grpc"):
        serve_service.require_ports(world.cluster, world.service, all_prefixed=True)


@pytest.mark.parametrize(("value", "asks"), [("true", True), ("True", False), (None, False)])
def test_only_true_asks(value, asks):
    metadata = {"annotations": {serve_service.ANNOTATION: value}} if value else {}
    assert serve_service.asks_for_service({"metadata": metadata}) is asks
