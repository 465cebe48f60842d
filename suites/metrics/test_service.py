"""The three RayService families, in each combination of the two conditions."""

import pytest

from raygate.plugin import requirement
from raygate.ray.series import SERVICE_INFO, SERVICE_READY, SERVICE_UPGRADING
from raygate.verdicts.errors import control

READY_AND_UPGRADING = {
    "ready": ("true", "false"),
    "upgrading": ("true", "true"),
    "upgrading-unready": ("false", "true"),
}


@requirement("MET-030")
@pytest.mark.parametrize("state", READY_AND_UPGRADING)
def test_conditions_follow_the_status(stand_in_service_life, state):
    """A RayService's two condition series follow Ready and UpgradeInProgress, and not its namesake's."""
    ready, upgrading = READY_AND_UPGRADING[state]
    stand_in_service_life.require(
        state, {SERVICE_READY: {"condition": ready}, SERVICE_UPGRADING: {"condition": upgrading}}
    )


@requirement("MET-031")
def test_deleted_service_leaves_no_series(stand_in_service_life):
    """Deleting a RayService removes its series, and nothing of its namesake."""
    with control():
        stand_in_service_life.require("ready", {SERVICE_INFO: {}})
    stand_in_service_life.require("deleted", {})
