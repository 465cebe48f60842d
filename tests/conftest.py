import shlex
from pathlib import Path

import pytest

from tests.support import User


@pytest.fixture(scope="session", autouse=True)
def _own_state_folder(tmp_path_factory):
    """No test may find, or end, an environment that the developer keeps."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAYGATE_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def raygate(tmp_path):
    """`raygate("run", ...)` runs the command in the test's folder, with a state folder of its own."""
    user = User(tmp_path)
    yield user
    if user.environments():
        user("down")


@pytest.fixture(scope="session")
def kept(tmp_path_factory):
    """A user whose `raygate up` is running, shared by the tests. It has `kubeconfig` too."""
    user = User(tmp_path_factory.mktemp("kept"))
    started = user("up")
    assert started.returncode == 0, started.stderr
    user.kubeconfig = Path(shlex.split(started.stdout)[1].removeprefix("KUBECONFIG="))
    yield user
    user("down")
