"""What can be told without an engine. `tests/kind_offline` runs the real thing."""

import importlib.util

import pytest
import yaml

from raygate.clusters import kind, kind_config
from raygate.clusters.home import Home
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput, Broken

EDITED = """\
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking: {apiServerPort: 6443, podSubnet: 10.1.0.0/16}
nodes:
  - role: control-plane
    extraPortMappings: [{containerPort: 80, hostPort: 8080}]
    extraMounts: [{hostPath: data, containerPath: /data}, {hostPath: /srv, containerPath: /srv}]
  - {role: worker, image: "mine:1"}
"""


@pytest.fixture
def edited(tmp_path):
    (tmp_path / "kind.yaml").write_text(EDITED)
    return tmp_path / "kind.yaml"


@pytest.mark.parametrize(
    ("options", "images"),
    [
        ({}, ["docker.io/kindest/node:v1.34.3", "mine:1"]),
        ({"kubernetes": "1.33"}, ["docker.io/kindest/node:v1.33.4"] * 2),
        ({"kubernetes": "v1.32.5", "registry_mirror": "m.invalid"}, ["m.invalid/kindest/node:v1.32.5"] * 2),
        ({"node_image": "other:2"}, ["other:2"] * 2),
    ],
)
def test_options_come_before_the_file_and_the_file_before_the_pin(edited, options, images):
    config = kind_config.fitted(Settings(kind_config=edited, **options), first=True)
    assert [node["image"] for node in config["nodes"]] == images


def test_edits_are_kept_but_host_ports_go_to_the_first_cluster_only(edited, tmp_path):
    first, second = (kind_config.fitted(Settings(kind_config=edited), first=one) for one in (True, False))

    assert [mount["hostPath"] for mount in first["nodes"][0]["extraMounts"]] == [f"{tmp_path}/data", "/srv"]
    assert first["networking"] == yaml.safe_load(EDITED)["networking"]
    assert "extraPortMappings" in first["nodes"][0]
    assert second["networking"] == {"podSubnet": "10.1.0.0/16"}
    assert "extraPortMappings" not in second["nodes"][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_gives_the_same(edited, encoding):
    clean = kind_config.fitted(Settings(kind_config=edited), first=True)
    edited.write_text(EDITED, encoding, newline="\r\n")
    assert kind_config.fitted(Settings(kind_config=edited), first=True) == clean


@pytest.mark.parametrize("content", ["", "{", "- a", "kind: Pod", "kind: Cluster\nnodes: [worker]"])
def test_a_bad_file_is_named(edited, content):
    edited.write_text(content)
    with pytest.raises(BadInput, match=r"kind\.yaml is no kind configuration"):
        kind_config.fitted(Settings(kind_config=edited), first=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"kubernetes": "1.20"}, "whole version"), ({"kubernetes": "1.33", "node_image": "a"}, "give one")],
)
def test_an_unclear_version_is_refused(options, message):
    with pytest.raises(BadInput, match=message):
        kind_config.node_image(Settings(**options))


def test_a_missing_extra_or_engine_is_explained(tmp_path, monkeypatch):
    cluster = kind.KindCluster(Home(tmp_path), "main", Settings())
    monkeypatch.setenv("KIND_EXPERIMENTAL_PROVIDER", "no-engine")

    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(BadInput, match=r"GPL.*\[kind\]"):
        cluster.start(None)
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: True)
    with pytest.raises(Broken, match="neither is running"):
        cluster.start(None)
