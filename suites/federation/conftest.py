import pytest

from raygate.environment.federation import federated
from raygate.plugin.requirements import FIXTURE_NEEDS
from raygate.plugin.stories import once
from raygate.verdicts.requirements import Need
from suites.federation.life import play

FIXTURE_NEEDS["federated_life"] = frozenset([Need.FEDERATION])


@pytest.fixture
def federated_life(run, source):
    """The story under this interpreter, by default with MultiplePodTemplatesScheduling off, as in Karmada."""

    def life(gate="gate-off"):
        def played():
            with federated(run, source.customizations, components=gate == "gate-on") as federation:
                return play(federation, whole=gate == "gate-off")

        return once(run, f"federation-{source.subject.name}-{gate}", played)

    return life
