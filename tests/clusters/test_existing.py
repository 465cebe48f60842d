"""raygate as a guest in an embedded cluster that has other people's objects, and no Ray of its own."""

import base64
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from raygate.clusters import backends
from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.clusters.embedded import sandbox
from raygate.clusters.home import Home
from raygate.environment.lifetime import Environment
from raygate.host.processes import tethered
from raygate.kube import crds
from raygate.kube.client import Kube, kind_of
from raygate.settings import Settings
from raygate.supply import stand_in
from raygate.supply.cache import Entry
from raygate.verdicts.deadlines import COMPONENT_READY
from raygate.verdicts.errors import BadInput, Broken, Lacking
from raygate.verdicts.waiting import NotYet, wait_for

CRD, ROLES = "CustomResourceDefinition", "rbac.authorization.k8s.io/v1"

GUEST = """
import signal, sys
from pathlib import Path
from raygate.clusters import backends
from raygate.environment.lifetime import Environment
from raygate.settings import Settings

# A shell's background job would inherit an order to ignore it.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings = Settings(existing_cluster=Path(sys.argv[1]))
cluster = backends.cluster("existing", Environment.start("existing", settings).home, "main", settings)
cluster.folder.mkdir(parents=True)
cluster.start(None)
metadata = {"name": "guest", "namespace": "default"}
cluster.kube.create({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})
print(cluster.home.path, flush=True)
sys.stdin.read()
"""


def new(version, kind, name, namespace=None, **metadata):
    return {
        "apiVersion": version,
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace, **metadata},
    }


def definition(kind, description="ours"):
    schema = {"openAPIV3Schema": {"type": "object", "description": description}}
    spec = {
        "group": "ray.io",
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": f"{kind.lower()}s"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    return new("apiextensions.k8s.io/v1", CRD, f"{kind.lower()}s.ray.io") | {"spec": spec}


def now(kube, one):
    return kube.find(kind_of(one), one["metadata"]["name"], one["metadata"].get("namespace"))


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    if obstacle := sandbox.obstacle():
        pytest.skip(obstacle)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAYGATE_STATE_DIR", str(tmp_path_factory.mktemp("host")))
        environment = Environment.start("embedded", Settings())
    try:
        cluster = backends.cluster("embedded", environment.home, "main", Settings())
        cluster.folder.mkdir(parents=True)
        cluster.start(None)
        yield cluster
    finally:
        environment.leave()


@pytest.fixture
def owner(host):
    """The cluster as its owner uses it, with no label of ours."""
    return Kube(host.kubeconfig)


@pytest.fixture
def start_guest(host, tmp_path):
    def start(*kinds, kubeconfig=host.kubeconfig):
        home = Home(tmp_path / secrets.token_hex(4))
        guest = backends.cluster("existing", home, "main", Settings(existing_cluster=kubeconfig))
        guest.folder.mkdir(parents=True)
        for kind in kinds:
            (guest.folder / f"{kind}.json").write_text(json.dumps(definition(kind)))
        guest.start(Entry(guest.folder, ""))
        return guest

    return start


def test_all_that_we_made_goes_and_nothing_else(owner, start_guest):
    crds.serve(owner, [definition("RayJob", "theirs")])
    another_run = {ENVIRONMENT_LABEL: "another"}
    theirs = [
        owner.get(CRD, "rayjobs.ray.io"),
        owner.create(new("v1", "Namespace", "raygate-probes", labels=another_run)),
        owner.create(new("v1", "ConfigMap", "theirs", "kube-system")),
        owner.create(new(ROLES, "ClusterRole", "kuberay-operator")),
    ]

    guest = start_guest("RayJob", "RayCluster", "RayService")
    namespace, held = guest.unique("test"), ["ray.io/finalizer"]
    ours = [
        owner.get(CRD, "rayclusters.ray.io"),
        guest.kube.create(new("v1", "Namespace", namespace)),
        guest.kube.create(new("ray.io/v1", "RayJob", "held", namespace, finalizers=held)),
        owner.create(new("ray.io/v1", "RayCluster", "made-by-the-operator", namespace, finalizers=held)),
        guest.kube.create(new(ROLES, "Role", "ours", "kube-system")),
        guest.kube.create(new(ROLES, "ClusterRole", guest.unique("kuberay-operator"))),
    ]
    theirs.append(owner.create(new("ray.io/v1", "RayService", "latecomer", "default", finalizers=held)))
    backends.tear_down("existing", guest.home)

    assert [now(owner, one) for one in theirs] == theirs
    assert [now(owner, one) for one in ours] == [None] * len(ours)
    assert not owner.get(CRD, "rayservices.ray.io")["metadata"].get("labels")


def test_no_operator_is_installed_over_other_peoples_ray_objects(owner, start_guest):
    crds.serve(owner, [definition("RayCronJob")])
    owner.create(new("ray.io/v1", "RayCronJob", "nightly", "default"))

    with pytest.raises(BadInput, match="RayCronJob default/nightly but no KubeRay operator"):
        start_guest("RayCronJob")


@pytest.mark.parametrize(
    ("ending", "owner_too"), [(signal.SIGINT, False), (signal.SIGKILL, False), (signal.SIGKILL, True)]
)
def test_an_ended_run_leaves_nothing(host, owner, tmp_path, monkeypatch, ending, owner_too):
    monkeypatch.setenv("RAYGATE_STATE_DIR", str(tmp_path))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with tethered([sys.executable, "-c", GUEST, host.kubeconfig], **pipes) as run:
        home = Home(tmp_path / run.stdout.readline().strip())
        if owner_too:
            os.kill(json.loads(home.state_file.read_bytes())["owner"], signal.SIGKILL)
        assert owner.find("Secret", "guest", "default")
        run.send_signal(ending)
        run.wait()
    if owner_too:
        assert owner.find("Secret", "guest", "default")
        subprocess.run([sys.executable, "-m", "raygate", "down"], check=True)

    def cleaned_up():
        if home.path.exists():
            raise NotYet("the environment's folder is still there")

    wait_for(cleaned_up, COMPONENT_READY)
    assert not owner.find("Secret", "guest", "default")


def test_clean_up_reaches_the_same_cluster_after_a_change_of_context(host, owner, start_guest, tmp_path):
    config = yaml.safe_load(host.kubeconfig.read_bytes())
    cluster = config["clusters"][0]["cluster"]
    (tmp_path / "ca.crt").write_bytes(base64.b64decode(cluster.pop("certificate-authority-data")))
    cluster["certificate-authority"] = "ca.crt"
    config["users"].append({"name": "production", "user": {"token": "not-for-raygate"}})
    (tmp_path / "config").write_text(yaml.safe_dump(config))

    guest = start_guest(kubeconfig=tmp_path / "config")
    ours = guest.kube.create(new("v1", "ConfigMap", "switched", "default"))
    (tmp_path / "config").write_text(yaml.safe_dump(config | {"current-context": "production"}))
    backends.tear_down("existing", guest.home)

    assert not now(owner, ours)
    assert "not-for-raygate" not in guest.kubeconfig.read_text()


def test_a_cluster_out_of_reach_is_reported_with_the_label_to_look_for(start_guest):
    guest = start_guest()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        gone = f"https://127.0.0.1:{closed.getsockname()[1]}"
        guest.kubeconfig.write_text(guest.kubeconfig.read_text().replace(guest.kube.connection.url, gone))

        with pytest.raises(Broken, match=f"{ENVIRONMENT_LABEL}={guest.home.id}"):
            backends.tear_down("existing", guest.home)


def test_an_image_must_be_published_or_on_the_nodes(host, start_guest):
    guest = start_guest()
    loaded = stand_in.image(guest.platform)
    unknown = replace(loaded, config={})
    digest = "sha256:" + "1" * 64
    public = replace(unknown, origin="example.invalid/app:v1", origin_digest=digest, pullable=True)

    host.load(loaded)
    assert guest.load(loaded) == loaded.reference
    assert guest.load(public) == f"example.invalid/app:v1@{digest}"
    with pytest.raises(Lacking, match="--push-to"):
        guest.load(unknown)
