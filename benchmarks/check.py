"""Times `raygate check`, start-up included, on an embedded cluster with 10 to 1,000 Ray objects."""

from functools import partial

from benchmarks.timing import measure
from raygate.environment.needs import with_implied
from raygate.environment.run import Plan, opened
from raygate.environment.stage import Stage
from raygate.ray.jobs import create_suspended_job
from raygate.ray.series import CLUSTER_INFO, JOB_STATUS
from raygate.ray.serve_service import ANNOTATION
from raygate.settings import Settings
from raygate.supply.dashboards import REFERENCE_FILE
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.errors import require_equal
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import wait_for
from tests.support import new_user

NAMESPACES = 10


def grow(stage, spaces, numbers):
    """Suspended, since a node holds only 250 pods. Three in ten are jobs, and one has a serve Service."""
    for number in numbers:
        ray, name = spaces[number // 10 % NAMESPACES], f"object-{number}"
        if number % 10 >= 7:
            create_suspended_job(ray, name)
        else:
            annotations = {ANNOTATION: "true"} if number % 10 == 0 else {}
            ray.create_cluster(name, ray.cluster_spec(suspend=True), annotations)

    def reconciled():
        series = f'count({CLUSTER_INFO} or {JOB_STATUS}{{deployment_status="Suspended"}})'
        found = [one.value for one in stage.prometheus.query(series)]
        require_equal(found, [numbers.stop], "slow", "the operator has not caught up")
        waiting = [one for one in stage.kube.list("RayCluster") if "status" not in one]
        require_equal(len(waiting), 0, "slow", "the operator has not caught up")

    wait_for(reconciled, Deadline("the operator to reconcile all", 900))


def main():
    needs = with_implied([Need.MONITORING])
    with (
        new_user() as user,
        opened(Plan.of(Settings())) as run,
        Stage(run, "benchmark", needs).opened() as stage,
    ):
        stage.leave_as_it_is = True
        where = (
            f"--existing-cluster={stage.site.cluster.kubeconfig}",
            "--prometheus=monitoring/prometheus:web",
        )
        check = partial(user.do, "check", *where)
        spaces, reference = [stage.new_ray() for _ in range(NAMESPACES)], f"--dashboard={REFERENCE_FILE}"
        for numbers in (range(10), range(10, 100), range(100, 1000)):
            grow(stage, spaces, numbers)
            measure(f"{numbers.stop} objects", check, reference)
        astray = {"spec": {"selector": {"tier": "gold"}}}
        stage.kube.patch("Service", "object-0-serve-svc", spaces[0].namespace, astray)
        measure("1000 objects, of which one is wrong", partial(check, statuses=[1]), reference)


if __name__ == "__main__":
    main()
