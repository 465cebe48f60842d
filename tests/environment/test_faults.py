"""Whatever ends a run or breaks under it, the outcome is right, nothing stays, and the next run works."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from raygate.host.files import remove_tree
from raygate.locations import cache_dir
from raygate.supply import kuberay
from tests.support import User, until

ONE = ("run", "metrics", "-k", "MET-001")
SIGNALS = pytest.mark.parametrize(
    "ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda one: one.name
)

WAITING = """
@requirement("OWN-1")
def test_waits_for_what_never_comes(ray, monitoring):
    pathlib.Path("began").touch()
    def never():
        raise Violation("row-missing", "no row")
    wait_for(never, Deadline("a row", 600))
"""


@pytest.fixture(scope="module", autouse=True)
def _warm_cache(tmp_path_factory):
    assert User(tmp_path_factory.mktemp("warm"))(*ONE).returncode == 0


def end(user, process, ending):
    assert process.poll() is None, process.communicate()
    process.send_signal(ending)
    said = "".join(process.communicate(timeout=60))
    assert process.returncode == (-signal.SIGKILL if ending == signal.SIGKILL else 2), said
    assert "Traceback" not in said
    assert user.leaves_nothing()
    if ending != signal.SIGKILL:
        assert (user.report()["interrupted"], user.report()["verdict"]) == (True, "error")


@SIGNALS
def test_signal_during_a_download(tmp_path, ending):
    with socket.create_server(("127.0.0.1", 0)) as silent_mirror:
        channel = f"http://127.0.0.1:{silent_mirror.getsockname()[1]}/conda-forge"
        user = User(tmp_path, RAYGATE_CACHE_DIR=tmp_path / "cache", RAYGATE_CONDA_CHANNEL=channel)
        with user.started(*ONE) as process, silent_mirror.accept()[0]:
            end(user, process, ending)
    assert user("run", "metrics", "-k", "MET-001", "--kubernetes", "no").returncode == 4
    assert not list(tmp_path.glob("cache/staging/node@*"))


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """One that no cache has seen."""
    folder = tmp_path_factory.mktemp("checkout") / "ray-operator"
    shutil.copytree(kuberay.module_of("v1.8.0"), folder, copy_function=shutil.copyfile)
    (folder / "main.go").write_text((folder / "main.go").read_text() + f"// {folder}\n")
    yield folder
    remove_tree(folder.parent)


@SIGNALS
def test_signal_during_a_build(tmp_path, checkout, ending):
    user = User(tmp_path, GOCACHE=tmp_path / "go")
    with user.started(*ONE, "--kuberay", checkout) as process:
        until(lambda: "compile" in user.processes().values() or process.poll())
        end(user, process, ending)


@SIGNALS
@pytest.mark.parametrize("sign", ["raygate-*.tar", "logs/kubelet.log"], ids=["import", "boot"])
def test_signal_while_the_cluster_starts(raygate, sign, ending):
    with raygate.started(*ONE) as process:
        until(lambda: list(raygate.state.glob(f"environments/*/clusters/main/{sign}")) or process.poll())
        end(raygate, process, ending)


@SIGNALS
@pytest.mark.parametrize("workers", ["-n=1", "--raygate-workers=2"])
def test_signal_during_a_test_in_a_worker(raygate, workers, ending):
    suite = raygate.suite(WAITING + WAITING.replace("OWN-1", "OWN-2").replace("def test_", "def test_also_"))
    with raygate.started(*suite, workers, module="pytest") as process:
        until(lambda: (raygate.folder / "began").exists() or process.poll())
        end(raygate, process, ending)


@pytest.mark.parametrize(
    ("victim", "status", "outcome", "message"),
    [
        ("etcd", 3, "error", "etcd was killed by signal 9"),
        ("containerd", 3, "error", "containerd was killed by signal 9"),
        ("prometheus", 3, "error", "prometheus in Pod monitoring/"),
        ("manager", 1, "failed", "kuberay-operator in Pod ray-system/"),
    ],
)
def test_a_death_in_mid_run_is_reported_at_once_as_whose_fault_it_is(
    raygate, victim, status, outcome, message
):
    with raygate.started(*raygate.suite(WAITING), module="pytest") as process:
        until(lambda: (raygate.folder / "began").exists() or process.poll())
        [pid] = [pid for pid, name in raygate.processes().items() if name == victim]
        os.kill(pid, signal.SIGKILL)
        process.communicate(timeout=120)
    [result] = raygate.report()["results"]
    assert (process.returncode, result["outcome"]) == (status, outcome)
    assert message in result["message"]
    assert raygate.leaves_nothing()


def test_the_next_run_removes_what_a_killed_owner_left(raygate):
    assert raygate("up", "--bare").returncode == 0
    [owner] = [
        pid for pid in raygate.processes() if "environment.owner" in Path(f"/proc/{pid}/cmdline").read_text()
    ]
    os.kill(owner, signal.SIGKILL)
    until(lambda: not raygate.processes())
    assert raygate.environments()
    assert raygate(*ONE).returncode == 0
    assert raygate.leaves_nothing()


def test_two_runs_share_a_cold_cache_which_is_not_cleaned_under_them_and_mends_itself(tmp_path):
    cache = tmp_path / "cache"
    first, second = (User(tmp_path / name, RAYGATE_CACHE_DIR=cache) for name in ("first", "second"))
    for user in (first, second):
        user.folder.mkdir()
    with first.started(*ONE) as one, second.started(*ONE) as other:
        until(lambda: list(cache.glob("entries/*")) or one.poll())
        assert "in use" in first("clean").stderr
        said = "".join([*one.communicate(), *other.communicate()])
    assert (one.returncode, other.returncode) == (0, 0), said
    assert said.count("compiling the KubeRay operator v1.8.0 ...") == 1

    [operator] = cache.glob("entries/kuberay-v*/content/manager")
    os.truncate(operator, 1000)
    mended = first(*ONE)
    assert (mended.returncode, "is damaged" in mended.stderr) == (0, True), mended
    assert first.leaves_nothing() and second.leaves_nothing()
    assert first("clean").returncode == 0


def test_an_awkward_host(tmp_path):
    """No network, proxy variables, a space in the home folder, the cache under /var/lib, and no nft."""
    home = tmp_path / "my home"
    proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], "http://127.0.0.1:1")
    user = User(tmp_path, state=home / "state", HOME=home, RAYGATE_CACHE_DIR="/var/lib/the cache", **proxies)
    arrange = """
        mount -t tmpfs none /var/lib && mkdir "$RAYGATE_CACHE_DIR" &&
        mount --bind "$0" "$RAYGATE_CACHE_DIR" &&
        { ! test -e /usr/sbin/nft || mount --bind /dev/null /usr/sbin/nft; } &&
        "$1" -c 'import pyroute2; pyroute2.IPRoute().link("set", index=1, state="up")' && exec "$@"
    """
    suite = user.suite(AWKWARD)
    command = ["unshare", "-Urmn", "sh", "-c", arrange, cache_dir(), sys.executable, "-m", "pytest", *suite]
    ended = subprocess.run(command, cwd=tmp_path, env=user.env, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert user.outcomes() == {"OWN-1": "passed", "OWN-2": "not-run"}
    assert "apt-get install nftables" in ended.stdout


AWKWARD = """
@requirement("OWN-1")
def test_the_whole_stack(ray, monitoring):
    cluster = ray.create_cluster("one", ray.cluster_spec(ready=False))
    ray.set_ready(cluster.wait_for_pods(1, ready=False)[0], True)
    cluster.wait_until_provisioned()
    assert monitoring.prometheus.query("kuberay_cluster_info", monitoring.wait_for_scrape())

@requirement("OWN-2", needs=[Need.CLUSTER_IP])
def test_routing(): ...
"""
