"""How long each thing may take. Only a failure waits this long, so they allow for a busy machine."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Deadline:
    awaited: str
    seconds: float
    longest_pause: float = 0.5
    """Between two looks."""


CLUSTER_READY = Deadline("the cluster to be ready", 180)
CRDS_SERVED = Deadline("the CRDs to be served", 120)
COMPONENT_READY = Deadline("a component to be ready", 180)
RECONCILED = Deadline("the operator to act", 60)
PODS_READY = Deadline("the pods to be ready", 120)
PODS_GONE = Deadline("the pods to go", 90)
ENDPOINTS_UPDATED = Deadline("the endpoints to follow", 60)
SCRAPED = Deadline("a scrape", 60)
SERIES_AGREE = Deadline("the series to agree with the objects", 20)
LEADER_ELECTED = Deadline("another replica to lead", 90)
RAY_READY = Deadline("real Ray to be ready", 300)
SERVE_ANSWERS = Deadline("Ray Serve to answer", 180)
JOB_FINISHED = Deadline("the Ray job to finish", 300)
PROPAGATED = Deadline("Karmada to propagate", 90)
