"""The count of RayClusters and the Provisioned Duration table, in each order of events."""

import pytest

from raygate.panels.purposes import COUNTS, OF_OBJECTS, Purpose
from raygate.panels.snapshot import CHOSEN, WITHOUT_OBJECT_TIMES
from raygate.plugin import requirement
from raygate.verdicts.errors import control
from raygate.verdicts.journal import note
from suites.stories.orders import EARLY_JOB, LATE


def require_every_cluster_listed(dashboard, moment, look=CHOSEN, *, forgotten=False):
    """`forgotten` says that the operator has lost a duration, which only the object itself still knows."""
    __tracebackhide__ = True
    may_be_blank = forgotten and (look == WITHOUT_OBJECT_TIMES or not dashboard.reads_object_times)
    if Purpose.CLUSTER_COUNT in dashboard.panels:
        with control():
            moment.panels.shown(dashboard, Purpose.CLUSTER_COUNT).require_counts()
    # The oldest Grafana first: a newer one may also repeat rows, which buries the missing one.
    for table in reversed(moment.panels.under_each_grafana(dashboard, Purpose.PROVISIONED_DURATION, look)):
        with control():
            table.about(LATE).require_rows()
        table.require_rows(blanks_allowed=may_be_blank)


@requirement("DASH-013")
def test_late_monitoring_loses_nothing(dashboard, operator_restart):
    """A RayCluster provisioned before monitoring was set up has its row and duration."""
    require_every_cluster_listed(dashboard, operator_restart["late-monitoring"])


@requirement("DASH-014")
def test_clusters_stay_listed_after_the_operator_restarts(dashboard, operator_restart):
    """After the operator restarts, the Provisioned Duration panel lists every RayCluster that is counted."""
    before = operator_restart["late-monitoring"].panels
    with control():
        before.shown(dashboard, Purpose.PROVISIONED_DURATION, in_report=False).require_rows()
    note(f"{dashboard.subject}: monitoring came late and lost nothing, as the panel listed the early cluster")
    note(
        f"{dashboard.subject}: viewed over 1 s after the restart, not from {dashboard.model.time_from}, "
        "because a range query shows a lost row until its last sample leaves the window"
    )
    require_every_cluster_listed(dashboard, operator_restart["operator-restarted"], forgotten=True)


@requirement("DASH-015")
@pytest.mark.parametrize("label", ["monitoring-first", "prometheus-restarted"])
def test_clusters_stay_listed_after_prometheus_restarts(dashboard, prometheus_restart, label):
    """A RayCluster provisioned under monitoring has its row and duration, also after Prometheus restarts."""
    require_every_cluster_listed(dashboard, prometheus_restart[label])


@requirement("DASH-016")
def test_clusters_from_before_metrics_are_listed(dashboard, metrics_turned_on):
    """The Provisioned Duration panel lists a RayCluster provisioned while the operator's metrics were off."""
    require_every_cluster_listed(dashboard, metrics_turned_on["metrics-turned-on"], forgotten=True)


@requirement("DASH-017")
def test_clusters_stay_listed_after_a_change_of_leader(dashboard, leader_change):
    """After a change of leader, the Provisioned Duration panel lists every provisioned RayCluster."""
    require_every_cluster_listed(dashboard, leader_change["leader-changed"], forgotten=True)


@requirement("DASH-018")
def test_clusters_stay_listed_after_an_upgrade(dashboard, upgrade):
    """After an upgrade, the Provisioned Duration panel lists every RayCluster that is counted."""
    require_every_cluster_listed(dashboard, upgrade["upgraded"], forgotten=True)


@requirement("DASH-019")
def test_clusters_are_listed_without_the_state_metrics_config(dashboard, operator_restart):
    """Without the kube-state-metrics config, an older RayCluster is listed, with no made-up time."""
    moment = operator_restart["operator-restarted"]
    require_every_cluster_listed(dashboard, moment, WITHOUT_OBJECT_TIMES, forgotten=True)


@requirement("DASH-046")
def test_finished_jobs_stay_listed_after_a_change_of_leader(dashboard, leader_change):
    """After another replica takes the lead, the Execution Duration panel still lists a finished RayJob."""
    with control():
        before = leader_change["two-replicas"].panels.shown(dashboard, Purpose.JOB_DURATION, in_report=False)
        before.about(EARLY_JOB).require_rows()
    for table in leader_change["leader-changed"].panels.under_each_grafana(dashboard, Purpose.JOB_DURATION):
        table.require_rows(blanks_allowed=not dashboard.reads_object_times)


@requirement("DASH-060")
@pytest.mark.parametrize("purpose", [one for one in OF_OBJECTS if one is not Purpose.UPGRADING_SERVICES])
def test_two_replicas_double_nothing(dashboard, leader_change, purpose):
    """With two replicas of the operator, no object is counted or listed twice."""
    for shown in leader_change["two-replicas"].panels.under_each_grafana(dashboard, purpose):
        if purpose in COUNTS:
            shown.require_counts()
        elif purpose is Purpose.JOBS_BY_STATUS:
            shown.require_status_counts()
        else:
            shown.require_no_repeats()
