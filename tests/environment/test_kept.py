"""One kept environment, as a user sees it."""

import shlex
import ssl
import stat
import subprocess
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from raygate.kube.client import Kube
from raygate.stack.port_forward import kubectl
from tests.support import User


def test_kubectl_works_from_the_users_shell(kept):
    def run(words):
        command = [
            kubectl(),
            "--kubeconfig",
            kept.kubeconfig,
            "--cache-dir",
            kept.folder,
            *shlex.split(words),
        ]
        return subprocess.run(command, capture_output=True, text=True)

    image = kept("up").stderr.partition("stand-in image: ")[2].split()[0]
    overrides = '{"spec": {"securityContext": {"runAsUser": 1000}, "terminationGracePeriodSeconds": 0}}'
    run(f"run shell --image={image} --overrides='{overrides}' -- bash -c 'echo hello; sleep infinity'")
    assert run("wait pod/shell --for=condition=Ready --timeout=120s").returncode == 0
    assert run("logs shell").stdout == "hello\n"
    assert run("exec shell -- bash -c ': >/dev/tcp/kubernetes.default/443 && exit 7'").returncode == 7
    assert run("delete pod shell").returncode == 0


def test_only_the_api_server_listens_on_the_host_and_it_wants_a_certificate(kept):
    sockets = set()
    for pid in kept.processes():
        with suppress(OSError):
            sockets |= {str(link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [
        line.split()
        for name in ("tcp", "tcp6")
        for line in Path("/proc/net", name).read_text().splitlines()[1:]
    ]
    listening = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]
    url = Kube(kept.kubeconfig).connection.url
    assert listening == [f"0100007F:{urlsplit(url).port:04X}"]

    anonymous = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
    )
    with pytest.raises(urllib.error.HTTPError, match="401"):
        anonymous.open(f"{url}/api")


def test_the_state_is_private_and_the_host_is_read_only_to_the_cluster(kept):
    [environment] = kept.environments()
    assert stat.S_IMODE(environment.stat().st_mode) == 0o700
    [kubelet] = [pid for pid, name in kept.processes().items() if name == "kubelet"]
    for path in (
        kept.folder / "written",
        Path("/proc/sys/kernel/panic"),
        Path("/sys/fs/cgroup/cgroup.procs"),
    ):
        with pytest.raises(OSError, match=r"Read-only file system|Permission denied"):
            Path(f"/proc/{kubelet}/root{path}").open("a").close()


def test_a_run_reuses_it_and_removes_what_it_made(kept):
    before = kept.processes()
    assert kept("run", "metrics", "-k", "MET-001", "--reuse").returncode == 0
    assert {pid for pid, name in before.items() if name in ("etcd", "manager", "prometheus")} <= set(
        kept.processes()
    )
    assert not Kube(kept.kubeconfig).list("RayCluster", labels="raygate.io/environment")


def test_it_cannot_become_another_kind_of_cluster(kept):
    ended = kept("run", "--reuse", "--kubernetes", "1.33")
    assert (ended.returncode, "raygate down" in ended.stdout + ended.stderr) == (4, True)


STORY = """
@story()
def played(stage):
    with open("plays", "a") as plays:
        plays.write("once")
    return {"seen": 1}

@pytest.mark.parametrize("case", range(4))
@requirement("OWN-1")
def test_reads_the_record(played, case):
    assert played == {"seen": 1}

@requirement("OWN-2")
def test_fails_beside_a_cluster(ray):
    ray.create_cluster("witness").wait_until_provisioned()
    raise Violation("wrong", "it is wrong")
"""


def test_a_story_is_played_once_and_a_failure_comes_with_evidence(kept, tmp_path):
    user = User(tmp_path, state=kept.state)
    assert user(*user.suite(STORY), "--reuse", "-n", "2", module="pytest").returncode == 1
    assert (tmp_path / "plays").read_text() == "once"
    evidence = {
        path.name.split("-")[-1]: path.read_text() for path in tmp_path.glob("artifacts/evidence/OWN-2/*/*")
    }
    assert "RayClusterProvisioned" in evidence["objects.yaml"]
    assert "CreatedHeadPod" in evidence["events.txt"]
    assert 'kuberay_cluster_info{name="witness"' in evidence["scrape.txt"]
