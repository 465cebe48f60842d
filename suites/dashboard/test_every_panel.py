"""What holds for all the panels that show Ray objects."""

import pytest

from raygate.dashboards.versions import OLDEST
from raygate.panels.purposes import COUNTS, OF_OBJECTS
from raygate.plugin import requirement
from raygate.verdicts import journal
from raygate.verdicts.errors import Violation
from suites.dashboard.choices import under_each_choice


@requirement("DASH-005")
@pytest.mark.parametrize("purpose", COUNTS)
def test_counts_are_right(dashboard, world, purpose):
    """The counts of RayClusters, RayServices and RayJobs are right in each chosen namespace."""
    for shown in under_each_choice(world, dashboard, purpose):
        shown.require_counts()


@requirement("DASH-006")
@pytest.mark.parametrize("purpose", OF_OBJECTS)
def test_only_the_chosen_namespace_is_shown(dashboard, world, purpose):
    """A panel shows nothing of a namespace that is not chosen."""
    columns = world.seen.shown(dashboard, purpose, "two namespaces").results[0].view.columns
    journal.observe(f"panel {purpose}", {"columns": columns})
    world.seen.shown(dashboard, purpose, "the namespace without pods").require_only_chosen_namespaces()


@requirement("DASH-007")
@pytest.mark.parametrize("purpose", OF_OBJECTS)
def test_the_present_is_shown(dashboard, world, purpose):
    """A panel shows the objects as they are now, however far back the time range reaches."""
    now = world.seen.shown(dashboard, purpose, "two namespaces", OLDEST)
    since = world.seen.shown(dashboard, purpose, "since the start")
    if past := sorted(since.readings - now.readings):
        since.fail("row-stale", "shows what is no longer so", "only the present", "; ".join(past))


@requirement("DASH-008")
def test_every_namespace_with_ray_objects_can_be_chosen(dashboard, world):
    """The namespace variable offers each namespace that has Ray objects, even one without pods."""
    variable = dashboard.namespace_variable
    if not variable:
        raise Violation("variable-missing", f"{dashboard.subject} has no variable that chooses the namespace")
    offered = world.seen.options(dashboard, variable, "one namespace")
    for namespace in world.namespaces:
        if namespace not in offered:
            code = "podless-option-missing" if namespace in world.namespaces[2:] else "option-missing"
            raise Violation(
                code, f"${variable.name} does not offer {namespace}", found=", ".join(sorted(offered))
            )
