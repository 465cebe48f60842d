import pytest

from raygate.panels.purposes import Purpose
from raygate.plugin import requirement
from suites.dashboard.choices import under_each_choice


@requirement("DASH-030")
@pytest.mark.parametrize("purpose", [Purpose.UNREADY_SERVICES, Purpose.UPGRADING_SERVICES])
def test_services_are_listed_by_their_conditions(dashboard, world, purpose):
    """The panels of unready and of upgrading RayServices list each such service once, and no other."""
    for shown in under_each_choice(world, dashboard, purpose):
        shown.require_rows()
        shown.require_no_repeats()
