"""What each order of clusters, monitoring and operator leaves of the series."""

from raygate.plugin import requirement
from raygate.ray.agreement import Fault
from raygate.ray.series import CLUSTER_DURATION, CLUSTER_INFO, JOB_DURATION
from raygate.verdicts.errors import control, require_equal
from raygate.verdicts.journal import observe
from suites.stories.orders import EARLY, EARLY_JOB, LATE


def require_recovery(moment):
    """All is as it should be, apart from the durations of objects that are older than the process."""
    __tracebackhide__ = True
    moment.require_agreement(but=[Fault.DURATION_MISSING])
    moment.require_agreement(name=LATE)


def require_early_duration(moment, before=None):
    __tracebackhide__ = True
    with control():
        moment.require_agreement(name=LATE)
        if before:
            before.require_agreement(name=EARLY)
    moment.require_agreement(CLUSTER_DURATION, name=EARLY)


@requirement("MET-050")
def test_cluster_older_than_monitoring_has_all_series(operator_restart):
    """A RayCluster that was provisioned before Prometheus started has all its series, the duration too."""
    operator_restart["late-monitoring"].require_agreement()


@requirement("MET-051")
def test_restarted_operator_describes_old_and_new_clusters(operator_restart):
    """After the operator restarts, an old RayCluster has its info and condition, and a new one everything."""
    require_recovery(operator_restart["operator-restarted"])


@requirement("MET-052")
def test_duration_survives_operator_restart(operator_restart):
    """A provisioned RayCluster keeps its duration when the operator restarts."""
    require_early_duration(operator_restart["operator-restarted"], operator_restart["late-monitoring"])


@requirement("MET-053")
def test_prometheus_restart_loses_nothing(prometheus_restart):
    """A Prometheus that restarts with no samples gets all of a RayCluster's series back."""
    with control():
        prometheus_restart["monitoring-first"].require_agreement()
    prometheus_restart["prometheus-restarted"].require_agreement()


@requirement("MET-054")
def test_no_series_while_metrics_are_off(metrics_turned_on):
    """With --enable-metrics=false the operator provisions clusters and exposes no kuberay_* series."""
    with control():
        metrics_turned_on["metrics-turned-on"].require_agreement(CLUSTER_INFO)
    exposed = {one.labels["__name__"] for one in metrics_turned_on["metrics-off"].samples}
    require_equal(exposed, set(), "series-extra", "the operator exposes series although its metrics are off")


@requirement("MET-055")
def test_metrics_turned_on_describe_old_and_new_clusters(metrics_turned_on):
    """Once metrics are turned on, an old RayCluster has its info and condition, and a new one everything."""
    require_recovery(metrics_turned_on["metrics-turned-on"])


@requirement("MET-056")
def test_duration_appears_when_metrics_are_turned_on(metrics_turned_on):
    """A RayCluster that was provisioned while metrics were off has its duration once they are on."""
    require_early_duration(metrics_turned_on["metrics-turned-on"])


@requirement("MET-057")
def test_two_replicas_do_not_contradict_each_other(leader_change):
    """With two replicas every series is exposed, and whatever either one exposes agrees with the objects."""
    moment = leader_change["two-replicas"]
    copies = {metric: len(moment.series(metric, name=EARLY)) for metric in (CLUSTER_INFO, CLUSTER_DURATION)}
    observe("copies of a series with two replicas", copies)
    moment.require_agreement()


@requirement("MET-058")
def test_new_leader_describes_old_and_new_objects(leader_change):
    """After a change of leader, old objects have their info and state, and a new RayCluster everything."""
    require_recovery(leader_change["leader-changed"])


@requirement("MET-059")
def test_duration_survives_leader_change(leader_change):
    """A provisioned RayCluster keeps its duration when another replica becomes the leader."""
    require_early_duration(leader_change["leader-changed"], leader_change["two-replicas"])


@requirement("MET-060")
def test_job_duration_survives_leader_change(leader_change):
    """A finished RayJob keeps its duration when another replica becomes the leader."""
    with control():
        leader_change["two-replicas"].require_agreement(name=EARLY_JOB)
    leader_change["leader-changed"].require_agreement(JOB_DURATION, name=EARLY_JOB)


@requirement("MET-061")
def test_upgraded_operator_describes_old_and_new_clusters(upgrade):
    """After an upgrade, an old RayCluster has its info and condition, and a new one everything."""
    require_recovery(upgrade["upgraded"])


@requirement("MET-062")
def test_duration_survives_upgrade(upgrade):
    """A provisioned RayCluster keeps its duration when the operator is upgraded."""
    require_early_duration(upgrade["upgraded"], upgrade["before-upgrade"])
