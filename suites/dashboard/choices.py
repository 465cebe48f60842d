"""Going through the ways in which the world's panels were looked at."""

import pytest

from raygate.panels.snapshot import GRAFANAS
from suites.dashboard.world import CHOICES

each_grafana = pytest.mark.parametrize("version", GRAFANAS, ids=lambda version: f"grafana-{version}")


def under_each_choice(world, dashboard, purpose, choices=CHOICES):
    """The panel under each choice of namespace, and each Grafana's rules."""
    __tracebackhide__ = True
    for choice in choices:
        yield from world.seen.under_each_grafana(dashboard, purpose, choice)
