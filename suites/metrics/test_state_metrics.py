"""The kube-state-metrics series that the dashboards read beside the operator's own."""

from raygate.dashboards.prometheus import selector
from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.ray.jobs import create_job
from raygate.ray.series import execution_seconds, provisioning_seconds
from raygate.verdicts.deadlines import SERIES_AGREE
from raygate.verdicts.errors import require_equal
from raygate.verdicts.waiting import wait_for


def require_answer(monitoring, query, value):
    __tracebackhide__ = True

    def answered():
        found = [one.value for one in monitoring.prometheus.query(query, monitoring.wait_for_scrape())]
        code = "value-wrong" if found else "series-missing"
        require_equal(found, [value], code, f"{query} does not agree with the object")

    wait_for(answered, SERIES_AGREE)


@requirement("MET-044")
def test_head_pod_is_traced_to_its_cluster(ray, monitoring):
    """kube_pod_info traces a head pod to its RayCluster, and kube_pod_status_ready follows its readiness."""
    cluster = ray.create_cluster("traced", ray.cluster_spec(ready=False))
    [head] = cluster.wait_for_pods(1, ready=False)
    pod = {"namespace": ray.namespace, "pod": name_of(head)}
    unready = selector("kube_pod_status_ready", condition="false", **pod)

    owned = selector("kube_pod_info", created_by_kind="RayCluster", created_by_name=cluster.name, **pod)
    require_answer(monitoring, f"{unready} and on (pod) {owned}", 1)

    ray.set_ready(head, True)
    cluster.wait_for_pods(1)
    require_answer(monitoring, unready, 0)


@requirement("MET-045")
def test_object_times_give_both_durations(ray, monitoring):
    """The times that kube-state-metrics reads from a RayCluster and a RayJob give their durations exactly."""
    job = create_job(ray, "timed", activeDeadlineSeconds=1)
    provisioned = ray.create_cluster("timed").wait_until_provisioned()
    failed = job.wait_for_status("Failed")

    def time_of(metric, **labels):
        return f"max({selector(metric, namespace=ray.namespace, name='timed', **labels)})"

    turned = time_of(
        "kube_raycluster_condition_last_transition_time", type="RayClusterProvisioned", status="True"
    )
    require_answer(
        monitoring, f"{turned} - {time_of('kube_raycluster_created')}", provisioning_seconds(provisioned)
    )
    ran = f"{time_of('kube_rayjob_end_time')} - {time_of('kube_rayjob_start_time')}"
    require_answer(monitoring, ran, execution_seconds(failed))
