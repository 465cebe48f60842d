"""The fixtures that every suite builds on."""

from collections.abc import Iterator

import pytest

from raygate.dashboards.prometheus import Prometheus
from raygate.environment import needs as run_needs
from raygate.environment.run import Run
from raygate.environment.stage import Stage
from raygate.kube.client import Kube
from raygate.plugin.requirements import FIXTURE_NEEDS, STORIES, TRIAL
from raygate.plugin.session import plan_of, run_of
from raygate.ray.resources import RayResources
from raygate.settings import Settings
from raygate.stack.kuberay import Operator
from raygate.stack.monitoring import Monitoring
from raygate.verdicts.errors import Lacking
from raygate.verdicts.requirements import Need

STAGES = pytest.StashKey[list[Stage]]()
"""The running test's stages, which are checked and give evidence when it ends."""


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if TRIAL in item.stash:
        reason = run_needs.lacking(run_of(item.config), item.stash[TRIAL].requirement.needs)
        if reason:
            raise Lacking(reason)


@pytest.fixture(scope="session")
def settings(pytestconfig: pytest.Config) -> Settings:
    """The run's options."""
    return plan_of(pytestconfig).settings


@pytest.fixture(scope="session")
def run(pytestconfig: pytest.Config) -> Run:
    """The run and its environment, with no cluster started."""
    return run_of(pytestconfig)


@pytest.fixture
def stage(request: pytest.FixtureRequest, run: Run) -> Iterator[Stage]:
    """The cluster, with all that the test needs installed and ready."""
    # Stories come first: one may need the cluster to itself, which this test's own hold would prevent.
    for name in (name for name in request.fixturenames if name in STORIES):
        request.getfixturevalue(name)
    if trial := request.node.stash.get(TRIAL, None):
        label, needs = trial.requirement.id, trial.requirement.needs
    else:
        by_fixture = {need for name in request.fixturenames for need in FIXTURE_NEEDS.get(name, ())}
        label, needs = "test", run_needs.with_implied(by_fixture | {Need.CLUSTER})
    with Stage(run, label, needs).opened() as opened:
        request.node.stash.setdefault(STAGES, []).append(opened)
        yield opened


@pytest.fixture
def kube(stage: Stage) -> Kube:
    """The API server, with objects as plain JSON."""
    return stage.kube


@pytest.fixture
def operator(stage: Stage) -> Operator:
    """The KubeRay operator under test."""
    return stage.operator


@pytest.fixture
def ray(stage: Stage, operator: Operator) -> RayResources:
    """Ray objects in the test's own namespace. `stage.new_ray()` gives another."""
    return stage.new_ray()


@pytest.fixture
def monitoring(stage: Stage) -> Monitoring:
    """Prometheus and kube-state-metrics."""
    return stage.monitoring


@pytest.fixture
def prometheus(monitoring: Monitoring) -> Prometheus:
    """For queries."""
    return monitoring.prometheus
