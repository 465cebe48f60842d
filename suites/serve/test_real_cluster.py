"""Real requests to real Ray, through the ClusterIP of an annotated RayCluster's Service."""

from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.verdicts.errors import require_equal
from suites.serve.plain_serving import through_all, through_the_head, through_the_head_or_refused
from suites.serve.scene import SHORTER_STORY

pytestmark = SHORTER_STORY


@requirement("SERVE-060")
def test_head_and_worker_both_answer(plain_serving):
    """Requests to an annotated cluster's ClusterIP are all answered, by the head and by the worker."""
    through_all(plain_serving["all serve"])


@requirement("SERVE-061")
def test_answers_go_on_when_a_worker_is_replaced(plain_serving):
    """While a worker is being replaced the head answers every request, and then the new one answers too."""
    through_the_head(plain_serving["the worker is gone"])

    before, after = plain_serving["all serve"], plain_serving["the worker is replaced"]
    through_all(after)
    survivors = {*map(name_of, before.pods("worker"))} & {*map(name_of, after.pods("worker"))}
    require_equal(survivors, set(), "pods-wrong", "the deleted worker still serves")


@requirement("SERVE-062")
def test_an_endpoint_without_a_proxy_refuses(plain_serving):
    """A worker with no Serve proxy is an endpoint that refuses connections, until it gets a replica."""
    through_the_head_or_refused(plain_serving["a worker has no proxy"])
    through_all(plain_serving["all serve"])
