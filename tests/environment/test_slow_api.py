"""A slow cluster is no fault of the operator's."""

import shlex
from pathlib import Path

from raygate.kube.client import Kube
from raygate.ray.resources import RayResources
from raygate.supply.dashboards import REFERENCE_FILE
from tests.support import until

DELAY_SECONDS = 4


def delay_status_writes(kube, image):
    """By a webhook that never answers, and that the API server then ignores."""
    silent = ["socat", "TCP4-LISTEN:8443,fork", "EXEC:sleep 60"]
    spec = {"containers": [{"name": "silent", "image": image, "command": silent}]}
    metadata = {"name": "silent", "namespace": "default"}
    kube.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    address = until(lambda: kube.get("Pod", "silent", "default")["status"].get("podIP"))
    rule = {
        "apiGroups": ["ray.io"],
        "apiVersions": ["*"],
        "resources": ["*/status"],
        "operations": ["UPDATE"],
    }
    webhook = {
        "name": "silent.raygate.io",
        "clientConfig": {"url": f"https://{address}:8443"},
        "rules": [rule],
        "failurePolicy": "Ignore",
        "timeoutSeconds": DELAY_SECONDS,
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    kube.create(kind | {"metadata": {"name": "silent"}, "webhooks": [webhook]})


def test_a_slow_status_write_makes_no_duration_wrong(raygate):
    started = raygate("up")
    kubeconfig = Path(shlex.split(started.stdout)[1].removeprefix("KUBECONFIG="))
    kube, image = Kube(kubeconfig), started.stderr.partition("stand-in image: ")[2].split()[0]
    delay_status_writes(kube, image)
    RayResources(kube, "default", image).create_cluster("for-check").wait_until_provisioned()

    ended = raygate("run", "--reuse", "-k", "MET-001 or DASH-015")
    assert ended.returncode == 0, ended.stdout
    assert {"MET-001", "DASH-015"} == set(raygate.outcomes())

    where = (f"--existing-cluster={kubeconfig}", "--prometheus=monitoring/prometheus:web")
    checked = raygate("check", *where, f"--dashboard={REFERENCE_FILE}")
    assert checked.returncode == 0, checked.stdout + checked.stderr
