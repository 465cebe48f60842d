"""The story of two RayJobs that run to their ends."""

from raygate.plugin.stories import story
from raygate.ray.series import deployment_status
from raygate.stack import real_ray
from raygate.verdicts import journal
from raygate.verdicts.deadlines import JOB_FINISHED
from raygate.verdicts.errors import Violation
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import wait_for
from suites.serve.scene import real_ray_scene


@story(needs=[Need.REAL_RAY, Need.MONITORING])
def finished_jobs(stage, config):
    """One job succeeds on a cluster of its own. Another, which borrows that cluster, fails."""
    with real_ray_scene(stage) as scene:
        cluster = real_ray.cluster_spec(stage.site, real_ray.template(stage.site))
        good = scene.ray.create(
            "RayJob", "succeeding", {"entrypoint": "echo done", "rayClusterSpec": cluster}
        )
        borrowed = {"ray.io/cluster": _finished(good)["rayClusterName"]}
        spec = {"entrypoint": "exit 3", "submissionMode": "HTTPMode", "clusterSelector": borrowed}
        _finished(scene.ray.create("RayJob", "failing", spec))
        scene.measure("finished", config)
    return scene.record


def _finished(job):
    def ended():
        current = job.get()
        if deployment_status(current) not in ("Complete", "Failed", "ValidationFailed"):
            raise Violation("not-finished", f"{job} does not finish", found=deployment_status(current))
        return current["status"]

    status = wait_for(ended, JOB_FINISHED)
    journal.note(f"{job} is {status['jobDeploymentStatus']}")
    return status
