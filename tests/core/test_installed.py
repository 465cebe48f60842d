"""raygate in an environment of its own, which has only what the package declares."""

import os
import shutil
import subprocess
import sys

import pytest
import uv

from raygate.locations import DATA, PINS
from tests.support import User


def do(*command, cwd):
    env = os.environ | {"UV_SYSTEM_CERTS": "1"}
    ended = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


@pytest.fixture
def source(tmp_path):
    """A copy of the working tree, with a mark in a suite that shows which copy ran."""
    copy = tmp_path / "source"
    shutil.copytree(DATA, copy, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "artifacts*"))
    suite = copy / "suites/metrics/test_cluster.py"
    suite.write_text(suite.read_text().replace('"""A provisioned', '"""Installed: a provisioned'))
    return copy


def wheel(source):
    do(sys.executable, "-m", "hatchling", "build", "--target=wheel", "--directory=../wheels", cwd=source)
    [built] = source.parent.glob("wheels/*.whl")
    return built


def git_url(source):
    author = ["-c", "user.name=raygate", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "--message=A copy"]):
        do("git", *author, *words, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_it_runs_its_suites_whatever_pytest_configuration_is_there(tmp_path, source, package):
    environment = tmp_path / "environment"
    do(uv.find_uv_bin(), "venv", f"--python={sys.executable}", environment, cwd=tmp_path)
    install = ["pip", "install", f"--python={environment}", f"--constraint={PINS / 'python.txt'}"]
    do(uv.find_uv_bin(), *install, package(source), cwd=tmp_path)
    shutil.rmtree(source)
    assert not list(environment.glob("lib/*/site-packages/raygate/**/__pycache__"))
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    (tmp_path / "conftest.py").write_text("raise SystemExit('the user\\'s own conftest was read')\n")

    user = User(tmp_path, PYTHONPATH="", PYTEST_ADDOPTS="--nor-this")
    command = [environment / "bin/raygate", "run", "-k", "MET-001 or MET-040"]
    ended = subprocess.run(command, cwd=tmp_path, env=user.env, capture_output=True, text=True)
    assert (ended.returncode, user.outcomes()) == (0, {"MET-001": "passed", "MET-040": "passed"}), ended
    assert user.report()["results"][0]["statement"].startswith("Installed:")
