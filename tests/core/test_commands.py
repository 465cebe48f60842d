"""Bad input and a broken host: one message with the remedy, the right status, and no traceback."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from raygate.settings import Settings
from raygate.supply import conda, go, kuberay
from raygate.supply.platforms import HOST
from raygate.verdicts.errors import Broken
from tests.support import User

ONE = ("run", "metrics", "-k", "MET-001")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["run", "metricks"], 4, "no suite 'metricks'"),
        (["run", "--bakend", "kind"], 4, "unrecognized"),
        (["run", "--kuberay", "v1.99.0"], 4, "pinned ones are v1.4.0"),
        (["run", "--kuberay", "./nowhere"], 4, "no folder or file"),
        (["run", "--kuberay", "."], 4, "neither KubeRay's repository"),
        (["run", "--kuberay", "a/b:c", "--baseline", "v1.0.0"], 4, "is not pinned"),
        (["run", "--known-defects", "absent.yaml"], 4, "cannot read the known defects"),
        (["run", "--existing-cluster", "absent"], 4, "no usable kubeconfig"),
        ([*ONE, "--kubernetes", "new"], 4, "no version"),
        (["run", "-n", "-1"], 4, "no number of workers"),
        (["run", "--reuse"], 4, "raygate up"),
        (["run", "-k", "and and"], 4, "-k"),
        (["run", "-k", "NOTHING-999"], 5, "raygate list"),
        (["list", "-k", "NOTHING-999"], 5, "raygate list"),
    ],
)
def test_bad_input(raygate, words, status, message):
    ended = raygate(*words)
    said = ended.stdout + ended.stderr
    assert (ended.returncode, said.count(message), "Traceback" in said) == (status, 1, False), said
    assert not raygate.environments()


def test_without_go(tmp_path):
    user = User(tmp_path, PATH=tmp_path, RAYGATE_CACHE_DIR=tmp_path / "cache")
    for words in (ONE, ["doctor"]):
        ended = user(*words)
        assert (ended.returncode, "Install Go" in ended.stdout + ended.stderr) == (3, True), ended


def in_own_namespaces(raygate, preparation, *words):
    command = [
        "unshare",
        "-Urm",
        "sh",
        "-c",
        f'{preparation} && exec "$@"',
        "sh",
        sys.executable,
        "-m",
        "raygate",
    ]
    return subprocess.run(
        [*command, *words], cwd=raygate.folder, env=raygate.env, capture_output=True, text=True
    )


def test_user_namespaces_refused(raygate):
    ended = in_own_namespaces(
        raygate, "echo 0 >/proc/sys/user/max_user_namespaces", *ONE, "--backend=embedded"
    )
    said = ended.stdout + ended.stderr
    assert ended.returncode == 3, said
    assert "apparmor_restrict_unprivileged_userns" in said
    assert "--backend kind" in said


@pytest.mark.parametrize("variable", ["RAYGATE_CACHE_DIR", "RAYGATE_STATE_DIR"])
def test_full_disk(raygate, variable):
    small = raygate.folder / "small"
    small.mkdir()
    raygate.env[variable] = str(small)
    ended = in_own_namespaces(raygate, "mount -t tmpfs -o size=32k none small", *ONE)
    said = ended.stdout + ended.stderr
    assert (ended.returncode, "The disk is full" in said, "Traceback" in said) == (3, True, False), said


class WrongPackages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"not the package")

    def log_message(self, *_):
        pass


def test_a_download_that_is_not_the_pinned_one_is_refused(tmp_path, monkeypatch):
    real = {path: "0" * 64 for path in conda.files_of("stand-in", HOST) if "/socat-" in path}
    with pytest.raises(Broken, match=r"(?i)hash|sha256"):
        conda.install(real, tmp_path / "a", HOST, scratch=tmp_path)
    with pytest.raises(Broken, match="is pinned"):
        go.download(kuberay.MODULE, "v1.8.0", "h1:other")

    with ThreadingHTTPServer(("127.0.0.1", 0), WrongPackages) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("RAYGATE_CONDA_CHANNEL", f"http://127.0.0.1:{mirror.server_port}/conda-forge")
        with pytest.raises(Broken, match="Check the network"):
            conda.install(real, tmp_path / "b", HOST, scratch=tmp_path)
        mirror.shutdown()


def test_list_gives_every_requirement_one_statement_and_every_known_defect_a_requirement(raygate):
    from raygate.verdicts.known_defects import load_known_defects

    listed = {one["id"]: one for one in json.loads(raygate("list", "--json").stdout)}
    assert {id for defect in load_known_defects() for id in defect.requirement} <= set(listed)
    assert all(one["statement"].endswith(".") for one in listed.values())
    assert len({one["statement"] for one in listed.values()}) == len(listed)
    assert not raygate.environments()


def test_settings_survive_being_written_as_arguments(tmp_path):
    settings = Settings(kuberay="v1.4.0", dashboard=(tmp_path / "a b.json", tmp_path / "-c"), keep=True)
    assert Settings.from_arguments(settings.arguments()) == settings
