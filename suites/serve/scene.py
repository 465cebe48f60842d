"""What the stories with real Ray share: their pods, their application, and a way to note each step."""

from contextlib import contextmanager
from functools import cached_property

import pytest

from raygate.kube.objects import name_of
from raygate.locations import FIXTURES
from raygate.ray import serve_service
from raygate.ray.resources import KINDS
from raygate.stack import real_ray
from raygate.verdicts import journal
from raygate.verdicts.deadlines import RECONCILED, SERVE_ANSWERS
from raygate.verdicts.errors import Violation, require_equal
from raygate.verdicts.waiting import wait_for, watching
from suites.serve.client import start_client
from suites.serve.clusters import SERVING_KINDS
from suites.serve.sights import Record, Sight
from suites.stories.lookout import look
from suites.stories.moments import settled

_APPLICATION = FIXTURES / "serve" / "whoami.py"

SHORTER_STORY = pytest.mark.xdist_group("shorter-real-ray")
"""These take turns, which leaves the other place for real Ray to the longest story from the start."""


def serve_config(replicas):
    deployment = {"name": "WhoAmI", "num_replicas": replicas}
    return {"applications": [{"name": "whoami", "import_path": "whoami:app", "deployments": [deployment]}]}


@contextmanager
def real_ray_scene(stage):
    """A violation ends the block quietly, and is kept in the scene's record."""
    real_ray.image(stage.site)
    with real_ray.turn(stage.site):
        scene = Scene(stage)
        try:
            with watching(scene.ray.cluster("any").give_up_on_hopeless_pods):
                yield scene
        except Violation as violation:
            scene.record.stopped_by = violation
        finally:
            journal.current().attachments |= real_ray.logs(stage.site, scene.ray.namespace)


class Scene:
    def __init__(self, stage):
        self.stage = stage
        self.kube = stage.kube
        self.ray = stage.new_ray()
        self.record = Record()

    @cached_property
    def client(self):
        return start_client(self.ray)

    def serving_template(self):
        """A pod of real Ray that can import the application."""
        metadata = {"name": "application", "namespace": self.ray.namespace}
        data = {_APPLICATION.name: _APPLICATION.read_text()}
        self.kube.apply([{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}])
        template = real_ray.template(self.stage.site)
        template["spec"]["volumes"].append({"name": "application", "configMap": {"name": "application"}})
        ray = template["spec"]["containers"][0]
        ray["volumeMounts"] = [*ray["volumeMounts"], {"name": "application", "mountPath": "/application"}]
        ray["env"].append({"name": "PYTHONPATH", "value": "/application"})
        return template

    def held_pods(self, count):
        """Waits for them."""

        def made():
            pods = [pod for pod in self.objects(["Pod"]) if pod["spec"].get("schedulingGates")]
            require_equal(len(pods), count, "pods-wrong", "the operator does not make the new pods")
            return pods

        return wait_for(made, RECONCILED)

    def release(self, pods):
        for pod in pods:
            self.kube.patch("Pod", name_of(pod), self.ray.namespace, {"spec": {"schedulingGates": None}})
            journal.note(f"pod {name_of(pod)} may start")

    def objects(self, kinds=(*KINDS, *SERVING_KINDS)):
        return [one for kind in kinds for one in self.kube.list(kind, self.ray.namespace)]

    def reach(self, step, owner, stands, answers=None, deadline=SERVE_ANSWERS):
        """Looks until the objects pass `stands`, and requests to the ClusterIP pass `answers`.

        The last sight is recorded either way, for the requirement that is about this step.
        """

        def reached():
            sight = Sight(owner.get(), self.objects())
            # Without requests there is nothing to judge, and the step counts as not reached.
            self.record.steps.pop(step, None)
            stands(sight)
            self.record.steps[step] = sight
            if answers:
                sight.replies = self.client.ask(_address(sight.service))
                answers(sight)
            return sight

        self.record.awaited = step
        sight = wait_for(reached, deadline)
        self.record.awaited = None
        journal.note(step)
        return sight

    def measure(self, step, config, stands=lambda moment: None):
        """Records the metrics and the panels as "<step>: measured", in a moment that passes `stands`."""

        def measured():
            moment = settled(self.stage, [self.ray.namespace])
            stands(moment)
            return moment

        moment = wait_for(measured, SERVE_ANSWERS)
        moment.panels = look(self.stage, config, [self.ray.namespace], step)
        self.record.steps[f"{step}: measured"] = moment


def _address(service):
    return f"{service['spec']['clusterIP']}:{serve_service.DEFAULT_PORT}"
