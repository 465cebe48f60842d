"""Real images, and a real registry on loopback."""

import gzip
import hashlib
import io
import json
import re
import subprocess
import tarfile
from types import SimpleNamespace

import pytest

from raygate.host.processes import run, tethered
from raygate.supply import tools


def tar_of(members):
    """`members` maps a name to its bytes, or to attributes of a TarInfo with an optional `content`."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, described in members.items():
            attributes = {"content": described} if isinstance(described, bytes) else dict(described)
            content = attributes.pop("content", b"")
            member = tarfile.TarInfo(name)
            member.size = len(content)
            for key, value in attributes.items():
                setattr(member, key, value)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def sha256(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


@pytest.fixture
def make_archive(tmp_path):
    def make(*layers, names=("example.invalid/app:v1",), architecture="amd64", file="image.tar"):
        packed = {f"{number}.tar": tar_of(layer) for number, layer in enumerate(layers)}
        config = {
            "os": "linux",
            "architecture": architecture,
            "config": {"Entrypoint": ["/app"], "User": "1000"},
            "rootfs": {"type": "layers", "diff_ids": [sha256(layer) for layer in packed.values()]},
        }
        manifest = [{"Config": "config.json", "RepoTags": names, "Layers": list(packed)}]
        described = {
            "manifest.json": json.dumps(manifest).encode(),
            "config.json": json.dumps(config).encode(),
        }
        whole = tar_of(described | packed)
        (tmp_path / file).write_bytes(gzip.compress(whole) if file.endswith("gz") else whole)
        return tmp_path / file

    return make


@pytest.fixture(scope="session")
def crane_program():
    return tools.program("crane")


@pytest.fixture(autouse=True)
def private_machine(tmp_path, monkeypatch, crane_program):
    """An empty cache, and none of the user's engines or credentials."""
    monkeypatch.setenv("RAYGATE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("KIND_EXPERIMENTAL_PROVIDER", "no-engine")
    (tmp_path / "config.json").write_text("{}")
    monkeypatch.setattr(tools, "program", {"crane": crane_program}.get)


@pytest.fixture
def registry(crane_program):
    command = [crane_program, "registry", "serve", "--address=127.0.0.1:0"]
    with tethered(command, stderr=subprocess.PIPE) as server:
        port = int(re.search(r"serving on port (\d+)", server.stderr.readline())[1])

        def crane(*arguments):
            return run([crane_program, *arguments], doing="crane").strip()

        def stop():
            server.kill()
            server.wait()

        yield SimpleNamespace(address=f"127.0.0.1:{port}", crane=crane, stop=stop)
