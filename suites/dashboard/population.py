"""The Ray objects that the panels are compared with: each state at least once, over four namespaces."""

import time

from raygate.ray import builders, stand_ins
from raygate.ray.jobs import create_job, create_suspended_job, held
from raygate.ray.series import provisioning_seconds
from raygate.ray.services import begin_endless_upgrade, create_service
from raygate.stack.monitoring import SCRAPE_LABEL
from raygate.verdicts.deadlines import PODS_READY
from raygate.verdicts.waiting import NotYet, wait_for

TWIN = "twin"
"""In two namespaces. The second is much slower to provision, and then its head stops being ready."""
STARTING = "starting"
"""Its head runs and is not ready, while its worker is."""
FIXED_NAME = "fixed-name"
"""Its unready head is called `<cluster>-head`, as all were before KubeRay v1.4.2."""
BYSTANDER = f"{FIXED_NAME}-head"
"""An unready pod in the other namespace, which belongs to another operator."""
PAUSED = "paused"
"""Provisioned, and then suspended."""
INVALID_JOB = "a-name-that-is-one-letter-longer-than-is-allowed"
DELETED_JOB = "deleted-job"

_TELLING_SECONDS = 7
"""A difference in duration that rounding and the operator's delay cannot account for."""
_OTHER_METRICS = r"""
while read -r line && [[ $line != $'\r' ]]; do :; done
printf 'HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n'
echo 'controller_runtime_active_workers{controller="certificates"} 0'
# These would add to the operator's own in a graph that did not choose its pod.
echo 'workqueue_depth{controller="raycluster"} 5'
echo 'controller_runtime_reconcile_total{controller="raycluster",result="success"}' "$EPOCHSECONDS"
"""


def populate(here, there, only_a_job, only_a_cluster, cleanup):
    """Each kind yields where it would wait, so that the three get on side by side."""
    create_suspended_job(only_a_job, "dormant")
    only_a_cluster.create_cluster("dormant", only_a_cluster.cluster_spec(suspend=True))
    kinds = [_clusters(here, there), _services(here, there), _jobs(here, there, cleanup)]
    while kinds:
        kinds = [steps for steps in kinds if next(steps, "done") != "done"]


def _clusters(here, there):
    def headed(ray, name, template, *workers):
        return ray.create_cluster(name, builders.cluster_spec(template, *workers))

    quick = headed(here, TWIN, stand_ins.answering(here.stand_in_image))
    slow = headed(there, TWIN, there.template(ready=False))
    created = time.monotonic()
    paused, deleted = here.create_cluster(PAUSED), here.create_cluster("deleted")
    starting = headed(here, STARTING, here.template(ready=False), builders.worker_group(here.template(), 1))
    fixed_name = headed(here, FIXED_NAME, here.template(ready=False) | {"metadata": {"name": BYSTANDER}})
    nowhere = stand_ins.unschedulable(there.stand_in_image)
    short_of_workers = headed(there, "short-of-workers", there.template(), builders.worker_group(nowhere, 1))
    unscheduled = headed(there, "unscheduled", nowhere)
    refused = there.template()
    refused["spec"]["serviceAccountName"] = "absent"
    headless = headed(there, "headless", refused)
    there.kube.create(_other_operator(there))
    yield

    quick_seconds = provisioning_seconds(quick.wait_until_provisioned())
    paused.wait_until_provisioned()
    paused.patch({"spec": {"suspend": True}})
    deleted.wait_until_provisioned()
    yield

    def slow_enough():
        if time.monotonic() - created < quick_seconds + _TELLING_SECONDS:
            raise NotYet("the twins' durations would be too close to tell apart")

    wait_for(slow_enough, PODS_READY)
    (head,) = slow.wait_for_pods(1, ready=False)
    there.set_ready(head, True)
    slow.wait_until_provisioned()
    there.set_ready(head, False)
    deleted.delete()
    yield

    paused.wait_for_condition("RayClusterSuspended")
    short_of_workers.wait_for_condition("HeadPodReady")
    fixed_name.wait_for_pods(1, ready=False)
    starting.wait_for_pods(2, ready=False)
    for cluster in (slow, unscheduled, headless):
        cluster.wait_for_condition("HeadPodReady", "False")


def _other_operator(ray):
    pod = ray.template(ready=False)
    listen = (
        "printenv ANSWER >/tmp/answer; exec socat TCP4-LISTEN:8080,reuseaddr,fork 'EXEC:bash /tmp/answer'"
    )
    pod["spec"]["containers"][0] |= {
        "name": "manager",
        "command": ["/bin/bash", "-c", listen],
        "env": [{"name": "ANSWER", "value": _OTHER_METRICS}],
        "ports": [{"name": "http", "containerPort": 8080}],
    }
    metadata = {"name": BYSTANDER, "namespace": ray.namespace, "labels": {SCRAPE_LABEL: "true"}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, **pod}


def _services(here, there):
    serving, upgrading = (create_service(here, name, runs=True) for name in ("serving", "upgrading"))
    stuck = [create_service(ray, "stuck") for ray in (here, there)]
    yield
    upgrading.wait_for_condition("Ready")
    begin_endless_upgrade(here, upgrading)
    yield
    serving.wait_for_condition("Ready")
    upgrading.wait_for_condition("UpgradeInProgress")
    for service in stuck:
        service.wait_for_condition("Ready", "False")


def _jobs(here, there, cleanup):
    on_twin = {"rayClusterSpec": None, "clusterSelector": {"ray.io/cluster": TWIN}}
    jobs = {
        "Running": create_job(here, "running", **on_twin),
        "Complete": create_job(here, "complete", **on_twin),
        "Waiting": create_job(here, "waiting", submissionMode="InteractiveMode", entrypoint=None, **on_twin),
        "Retrying": create_job(here, "retrying", runs=True, backoffLimit=1),
        "Suspending": create_job(here, "suspending", shutdownAfterJobFinishes=True),
        "Suspended": create_suspended_job(here, "suspended"),
        "Failed": create_job(there, "failed", activeDeadlineSeconds=_TELLING_SECONDS),
        "Initializing": create_job(there, "initializing"),
    }
    create_job(here, "initializing")
    create_job(here, INVALID_JOB)
    doomed = create_job(here, DELETED_JOB, activeDeadlineSeconds=1)
    for status in ("Suspending", "Retrying"):
        cleanup.enter_context(held(jobs[status].cluster()))
    jobs["Suspending"].patch({"spec": {"suspend": True}})
    yield

    for status, outcome in [("Retrying", "FAILED"), ("Complete", "SUCCEEDED")]:
        jobs[status].wait_for_status("Running")
        jobs[status].end_attempt(outcome)
    yield

    its_cluster = doomed.wait_for_status("Failed")["status"].get("rayClusterName")
    doomed.delete()
    if its_cluster:
        here.cluster(its_cluster).delete()
    for status, job in jobs.items():
        job.wait_for_status(status)
