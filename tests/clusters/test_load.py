import secrets
from dataclasses import replace

from raygate.kube.client import Kube
from raygate.supply import images, stand_in
from raygate.supply.platforms import HOST
from raygate.verdicts.deadlines import PODS_READY
from tests.support import until


def output_of(kube, image):
    spec = {"restartPolicy": "Never", "containers": [{"name": "own", "image": image}]}
    metadata = {"name": f"own-{secrets.token_hex(3)}", "namespace": "default"}
    kube.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    until(lambda: kube.get("Pod", **metadata)["status"]["phase"] in ("Succeeded", "Failed"), PODS_READY)
    output = kube.logs(metadata["name"], "default").strip()
    kube.delete("Pod", **metadata)
    return output


def test_pods_find_a_loaded_image_by_its_own_name_and_get_the_latest_load(kept, tmp_path):
    kube = Kube(kept.kubeconfig)
    for word in ("first", "second"):
        own = replace(stand_in.image(HOST), config={"Entrypoint": ["/usr/bin/bash", "-c", f"echo {word}"]})
        images.save(own, tmp_path / f"{word}.tar", "mine:dev")

    for word in ("first", "second", "first"):
        loaded = kept("load", tmp_path / f"{word}.tar")
        assert loaded.stdout == "docker.io/library/mine:dev\n", loaded.stderr
        assert output_of(kube, "mine:dev") == word

    assert kept("load", tmp_path / "second.tar", "--name", "example.invalid/other:1").returncode == 0
    assert output_of(kube, "example.invalid/other:1") == "second"


def test_loading_needs_an_environment(raygate):
    refused = raygate("load", "absent.tar")
    assert refused.returncode == 4
    assert "raygate up" in refused.stderr
