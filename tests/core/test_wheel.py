import subprocess
import sys
import zipfile

from raygate.locations import DATA
from tests.support import User


def test_the_wheel_runs_its_suites_outside_the_checkout_whatever_pytest_configuration_is_there(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=DATA, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "__pycache__" in name]
        archive.extractall(tmp_path / "site")
    # A mark in the installed suite shows that it ran, and not the checkout's.
    suite = tmp_path / "site/raygate/data/suites/metrics/test_cluster.py"
    suite.write_text(suite.read_text().replace('"""A provisioned', '"""Installed: a provisioned'))
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    (tmp_path / "conftest.py").write_text("raise SystemExit('the user\\'s own conftest was read')\n")

    user = User(tmp_path, PYTHONPATH=tmp_path / "site", PYTEST_ADDOPTS="--nor-this")
    ended = user("run", "metrics", "-k", "MET-001")
    assert (ended.returncode, user.outcomes()) == (0, {"MET-001": "passed"}), ended
    assert user.report()["results"][0]["statement"].startswith("Installed:")
