"""Times a RayCluster of 10 and of 100 running stand-in pods, and a requirement that is judged beside it."""

import os
from functools import partial

from benchmarks.startup import ONE
from benchmarks.timing import measure
from raygate.environment.needs import with_implied
from raygate.environment.run import Plan, opened
from raygate.environment.stage import Stage
from raygate.ray import builders
from raygate.settings import Settings
from raygate.verdicts.requirements import Need
from tests.support import new_user


def provision(ray, pods):
    workers = builders.worker_group(ray.template(), pods - 1, maxReplicas=pods)
    ray.create_cluster("sized", builders.cluster_spec(ray.template(), workers)).wait_until_provisioned()


def main():
    for pods in (10, 100):
        with new_user() as user:
            user.do("up")
            os.environ["RAYGATE_STATE_DIR"] = str(user.state)
            needs = with_implied([Need.MONITORING])
            with opened(Plan.of(Settings(reuse=True))) as run, Stage(run, "sized", needs).opened() as stage:
                stage.leave_as_it_is = True
                measure(f"{pods} pods: provisioned", provision, stage.new_ray(), pods, runs=1)
                measure(f"{pods} pods: one requirement with --reuse", user.do, *ONE, "--reuse")
            measure(f"{pods} pods: raygate down", partial(user.do, "down"), runs=1)


if __name__ == "__main__":
    main()
