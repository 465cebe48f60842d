"""The `grafana` fixture."""

from collections.abc import Iterator

import pytest

from raygate.plugin.requirements import FIXTURE_NEEDS
from raygate.stack.grafana_api import GrafanaApi
from raygate.stack.monitoring import Monitoring
from raygate.verdicts.requirements import Need

FIXTURE_NEEDS["grafana"] = frozenset([Need.GRAFANA])


@pytest.fixture
def grafana(monitoring: Monitoring) -> Iterator[GrafanaApi]:
    """Grafana's API, with the cluster's Prometheus as its data source."""
    from raygate.stack.grafana import connected

    with connected(monitoring) as api:
        yield api
