"""What a story with real Ray saw, and the comparisons that requirements make with it."""

import copy
from collections import Counter
from dataclasses import dataclass, field

from raygate.kube.objects import Object, describe, name_of
from raygate.ray import serve_service
from raygate.verdicts.errors import Violation, require_equal
from suites.serve.client import Reply


@dataclass
class Sight:
    """A RayCluster or a RayService, the objects around it, and the replies to a round of requests."""

    owner: Object
    objects: list[Object]
    replies: list[Reply] = field(default_factory=list)

    @property
    def service(self):
        return serve_service.require_service(self.owner, self.objects)

    @property
    def cluster(self):
        """The one that should serve."""
        if self.owner["kind"] == "RayCluster":
            return self.owner
        active = self.owner.get("status", {}).get("activeServiceStatus", {}).get("rayClusterName")
        for one in self.objects:
            if (one["kind"], name_of(one)) == ("RayCluster", active):
                return one
        raise Violation("cluster-missing", f"{describe(self.owner)} has no active cluster", found=active)

    def pods(self, node_type=None):
        """Of the cluster that should serve."""
        pods = serve_service.pods_of(self.cluster, self.objects)
        return [pod for pod in pods if node_type in (None, pod["metadata"]["labels"]["ray.io/node-type"])]

    @property
    def ready_endpoints(self):
        return serve_service.ready_pod_names(self.service, self.objects)

    def require_ready_endpoints(self, pods):
        __tracebackhide__ = True
        summary = f"the ready endpoints of {describe(self.service)} are not the pods that should serve"
        require_equal(self.ready_endpoints, set(map(name_of, pods)), "endpoints-wrong", summary)

    def require_answers_through(self, pods, *, refusals_allowed=False):
        """Every request was answered, each of those pods took some, and no other pod did."""
        __tracebackhide__ = True
        names = {one["status"].get("podIP"): name_of(one) for one in self.objects if one["kind"] == "Pod"}
        judged = [reply for reply in self.replies if not (refusals_allowed and reply.is_refusal)]
        found = Counter(reply.failure or names.get(reply.entered_at, reply.entered_at) for reply in judged)
        wanted = sorted(map(name_of, pods))
        if not found or sorted(found) != wanted:
            summary = f"requests to {describe(self.service)} are not answered by the right pods"
            raise Violation("answers-wrong", summary, f"answers through {wanted}", dict(found) or "none")

    def require_replicas_in(self, pods):
        __tracebackhide__ = True
        found = {reply.replica_in for reply in self.replies}
        require_equal(found, set(map(name_of, pods)), "answers-wrong", "the wrong pods work out the answers")


@dataclass
class Record:
    """By the name of each step. A story stops at its first violation, but its earlier steps still count."""

    steps: dict = field(default_factory=dict)
    stopped_by: Violation | None = None
    awaited: str | None = None
    """The step that the story was waiting for when it stopped."""

    def __getitem__(self, step):
        __tracebackhide__ = True
        if step in self.steps:
            return self.steps[step]
        unreached = copy.copy(self.stopped_by)
        unreached.in_control |= step != self.awaited
        unreached.detail += f'\nSo the story did not come as far as "{step}".'
        raise unreached
