"""The scenarios on raygate's fixtures."""

import pytest

from benchmarks.peer_parts.scenarios import scenarios
from raygate.kube.client import kind_of
from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.verdicts.deadlines import PODS_READY
from raygate.verdicts.errors import Violation
from raygate.verdicts.waiting import wait_for


def contains(found, part):
    if isinstance(part, dict):
        return isinstance(found, dict) and all(contains(found.get(key), part[key]) for key in part)
    if isinstance(part, list):
        return isinstance(found, list) and len(found) == len(part) and all(map(contains, found, part))
    return found == part


SCRAPED = [name for name, steps in scenarios("any").items() if "scraped" in dict(steps)]


@pytest.mark.parametrize("name", [name for name in scenarios("any") if name not in SCRAPED])
@requirement("PEER-001")
def test_scenario(ray, name):
    """Each step of the scenario comes true."""
    play(ray, None, name)


@pytest.mark.parametrize("name", SCRAPED)
@requirement("PEER-002")
def test_scraped_scenario(ray, prometheus, name):
    """Each step of the scenario comes true, also in Prometheus."""
    play(ray, prometheus, name)


def play(ray, prometheus, name):
    def holds(verb, what):
        if verb == "scraped":
            found = prometheus.query(what.replace("$NAMESPACE", ray.namespace))
        else:
            found = contains(ray.kube.find(kind_of(what), name_of(what), ray.namespace), what)
        if not found:
            raise Violation("not-so", f"{name} does not come true", expected=what)

    for verb, what in scenarios(ray.stand_in_image)[name]:
        if verb == "create":
            ray.create_cluster(name_of(what), what["spec"], what["metadata"]["annotations"])
        elif verb == "patch":
            ray.cluster(name_of(what)).patch(what)
        else:
            wait_for(lambda verb=verb, what=what: holds(verb, what), PODS_READY)
