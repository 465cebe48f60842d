import base64
import http.client
import http.server
import json
import os
import tarfile
import threading
from types import SimpleNamespace

import pytest

from raygate.settings import Settings
from raygate.supply import images, layers, published
from raygate.supply import registry as registries
from raygate.supply.cache import cached
from raygate.supply.platforms import Platform
from raygate.verdicts.errors import BadInput, Broken

AMD64, ARM64 = Platform("linux", "amd64"), Platform("linux", "arm64")


@pytest.fixture
def gateway(registry):
    """The registry behind a door that can ask for a password, or hang up halfway through a layer."""
    door = SimpleNamespace(password=None, cuts=False)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if door.password and self.headers["Authorization"] != f"Basic {door.password}":
                status, headers, body = 401, [("WWW-Authenticate", "Basic"), ("Content-Length", "0")], b""
            else:
                connection = http.client.HTTPConnection(registry.address)
                connection.request(self.command, self.path)
                answer = connection.getresponse()
                status, headers, body = answer.status, answer.getheaders(), answer.read()
                connection.close()
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body[:5000] if door.cuts else body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        door.address = f"127.0.0.1:{server.server_port}"
        yield door
        server.shutdown()


def pulled(reference, platform=AMD64, **settings):
    return published.pull("app", reference, Settings(**settings), platform)


@pytest.mark.parametrize(
    ("name", "version", "expected"),
    [
        ("kuberay", "v1.8.0", "quay.io/kuberay/operator:v1.8.0"),
        ("prometheus", "v0.315.1", "quay.io/prometheus/prometheus:v3.15.1"),
        ("prometheus", "v0.305.0", "quay.io/prometheus/prometheus:v3.5.0"),
        ("prometheus", "v0.300.1", "quay.io/prometheus/prometheus:v3.0.1"),
        ("prometheus", "v3.15.1", "quay.io/prometheus/prometheus:v3.15.1"),
        ("ray", "2.60.0", "docker.io/rayproject/ray:2.60.0-py311-cpu"),
    ],
)
def test_versions_become_the_projects_own_tags(name, version, expected):
    assert str(published.reference(name, version, Settings())) == expected


def test_a_release_comes_from_the_mirror_once_and_keeps_its_digest(registry, make_archive):
    name = f"{registry.address}/team/kuberay/operator:v1.8.0"
    registry.crane("push", make_archive({"app": b"release"}), name)
    digest = registry.crane("digest", name)
    settings = Settings(registry_mirror=f"http://{registry.address}/team/")

    cold = published.image("kuberay", "v1.8.0", settings, AMD64)
    registry.stop()
    warm = published.image("kuberay", "v1.8.0", settings, AMD64)

    assert warm == cold
    assert (warm.digest, warm.origin, warm.config["Entrypoint"]) == (digest, name, ["/app"])
    assert (layers.root_of(warm) / "app").read_bytes() == b"release"


def test_a_candidates_tag_is_followed_when_it_moves(registry, make_archive):
    name = f"{registry.address}/app:nightly"
    for content in (b"monday", b"tuesday"):
        registry.crane("push", make_archive({"app": content}), name)
        assert (layers.root_of(pulled(name)) / "app").read_bytes() == content


def test_the_nodes_platform_is_chosen(registry, make_archive):
    name = f"{registry.address}/app"
    for one in ("amd64", "arm64"):
        registry.crane("push", make_archive({"app": one.encode()}, architecture=one), f"{name}:{one}")
    registry.crane("index", "append", "-m", f"{name}:amd64", "-m", f"{name}:arm64", "-t", f"{name}:both")

    assert (layers.root_of(pulled(f"{name}:both", ARM64)) / "app").read_bytes() == b"arm64"
    with pytest.raises(BadInput, match="for linux/amd64, but the nodes are linux/arm64"):
        pulled(f"{name}:amd64", ARM64)
    with pytest.raises(BadInput, match="no image for the nodes' platform"):
        pulled(f"{name}:both", Platform("linux", "riscv64"))


def test_other_users_files_are_ours_when_unpacked_and_theirs_when_passed_on(registry, make_archive, tmp_path):
    layer = {"home/ray/key": {"content": b"private", "uid": 1000, "gid": 100, "mode": 0o4400}}
    registry.crane("push", make_archive(layer), f"{registry.address}/ray:1")
    image = pulled(f"{registry.address}/ray:1")

    unpacked = (layers.root_of(image) / "home/ray/key").stat()
    assert (unpacked.st_uid, unpacked.st_mode & 0o7777) == (os.getuid(), 0o600)

    registry.crane("export", registries.push(image, f"{registry.address}/theirs"), tmp_path / "files.tar")
    with tarfile.open(tmp_path / "files.tar") as tar:
        assert (tar.getmember("home/ray/key").uid, tar.getmember("home/ray/key").mode) == (1000, 0o4400)


def test_a_built_image_is_pushed_under_a_tag_of_its_content(registry):
    files = cached("program", None, lambda root: (root / "manager").write_text("built"))
    image = images.program_image("kuberay", "v1", files, AMD64, "/manager")

    name = registries.push(image, f"{registry.address}/team")

    assert name == f"{registry.address}/team/kuberay:{image.digest[7:19]}"
    assert registries.push(image, f"{registry.address}/team") == name
    assert pulled(name).config == image.config
    assert (layers.root_of(pulled(name)) / "manager").read_text() == "built"


def test_layers_are_left_to_nodes_that_pull_for_themselves(registry, make_archive, tmp_path):
    registry.crane("push", make_archive({"app": b"large"}), f"{registry.address}/app:1")

    assert not pulled(f"{registry.address}/app:1", existing_cluster=tmp_path).layers
    assert pulled(f"{registry.address}/app:1", existing_cluster=tmp_path, push_to="example.invalid").layers


def test_a_missing_tag_is_named(registry, make_archive):
    registry.crane("push", make_archive({"app": b""}), f"{registry.address}/app:1")
    with pytest.raises(BadInput, match=f"there is no image {registry.address}/app:2"):
        pulled(f"{registry.address}/app:2")


def test_a_cut_connection_is_an_error_and_spoils_nothing(registry, gateway, make_archive):
    content = os.urandom(100_000)
    registry.crane("push", make_archive({"app": content}), f"{registry.address}/app:1")

    gateway.cuts = True
    with pytest.raises(Broken, match="Check the network"):
        pulled(f"{gateway.address}/app:1")
    gateway.cuts = False

    assert (layers.root_of(pulled(f"{gateway.address}/app:1")) / "app").read_bytes() == content


def test_the_users_docker_login_is_used(registry, gateway, make_archive, tmp_path):
    registry.crane("push", make_archive({"app": b"private"}), f"{registry.address}/app:1")
    gateway.password = base64.b64encode(b"user:password").decode()

    with pytest.raises(BadInput, match=f"docker login {gateway.address}"):
        pulled(f"{gateway.address}/app:1")
    (tmp_path / "config.json").write_text(
        json.dumps({"auths": {gateway.address: {"auth": gateway.password}}})
    )

    assert pulled(f"{gateway.address}/app:1").layers


def test_an_oci_archive_is_read_with_its_name(registry, make_archive, tmp_path):
    name = f"{registry.address}/app:v7"
    registry.crane("push", make_archive({"app": b"oci"}), name)
    registry.crane("pull", "--format=oci", "--annotate-ref", name, tmp_path / "layout")
    with tarfile.open(tmp_path / "oci.tar", "w") as tar:
        tar.add(tmp_path / "layout", ".")

    image = pulled(str(tmp_path / "oci.tar"))

    assert (image.version, (layers.root_of(image) / "app").read_bytes()) == ("v7", b"oci")
