"""Twelve scenarios as data, so that raygate and Chainsaw take exactly the same steps.

A step is ("create" | "patch" | "expect", part of an object), or ("scraped", a PromQL selector).
"""

from raygate.ray import builders

NAME = "sample"
SERVE = {"ray.io/enable-serve-service": "true"}


def cluster(**fields):
    return {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": NAME}} | fields


def service(kind="Service", **fields):
    metadata = {"name": f"{NAME}-serve-svc"} | fields.pop("metadata", {})
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata} | fields


def scenarios(image):
    pod = builders.stand_in_template(image)

    def new(annotations=None, workers=None, **head):
        spec = builders.cluster_spec(pod, *([] if workers is None else [builders.worker_group(pod, workers)]))
        spec["headGroupSpec"] |= head
        return "create", builders.ray_object("RayCluster", NAME, spec, annotations)

    def status(**fields):
        return "expect", cluster(status=fields)

    exists, ready = ("expect", service()), status(state="ready")
    owner = {"ownerReferences": [{"kind": "RayCluster", "name": NAME}]}
    annotated = cluster(metadata={"name": NAME, "annotations": SERVE})
    scaled = cluster(spec={"workerGroupSpecs": [builders.worker_group(pod, 1)]})
    head = {"addresses": [{"targetRef": {"kind": "Pod"}}]}
    return {
        "selector": [new(SERVE), ("expect", service(spec={"selector": {"ray.io/cluster": NAME}}))],
        "port": [new(SERVE), ("expect", service(spec={"ports": [{"name": "serve", "port": 8000}]}))],
        "owner": [new(SERVE), ("expect", service(metadata=owner))],
        "type": [new(SERVE, serviceType="NodePort"), ("expect", service(spec={"type": "NodePort"}))],
        "endpoints": [new(SERVE), ("expect", service("Endpoints", subsets=[head]))],
        "annotated-later": [new(), ready, ("patch", annotated), exists],
        "ready": [new(workers=1), status(state="ready", readyWorkerReplicas=1)],
        "scaled": [new(workers=0), ready, ("patch", scaled), status(readyWorkerReplicas=1)],
        "suspended": [new(), ready, ("patch", cluster(spec={"suspend": True})), status(state="suspended")],
        "info": [new(), ("scraped", 'kuberay_cluster_info{namespace="$NAMESPACE",owner_kind="None"}')],
        "provisioned": [
            new(),
            ready,
            ("scraped", 'kuberay_cluster_condition_provisioned{namespace="$NAMESPACE",condition="true"}'),
        ],
        "duration": [
            new(),
            ready,
            ("scraped", 'kuberay_cluster_provisioned_duration_seconds{namespace="$NAMESPACE"}'),
        ],
    }
