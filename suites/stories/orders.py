"""The orders in which clusters, monitoring and the operator can come and go.

Each story needs the cluster to itself, and returns its moments by label. Where a duration can be lost, one
cluster is provisioned before the event and one after it: the second shows that a duration can appear.
"""

from raygate.kube.objects import name_of
from raygate.plugin import story
from raygate.ray.jobs import create_job
from raygate.ray.series import CLUSTER_DURATION, provisioning_seconds
from raygate.ray.services import create_service
from raygate.stack.kuberay import Setup
from raygate.supply import kuberay
from raygate.verdicts.journal import note
from raygate.verdicts.requirements import Need
from suites.stories import leadership
from suites.stories.lookout import look
from suites.stories.moments import glimpse, settled

EARLY, LATE, EARLY_JOB = "early", "late", "early-job"


class _Telling:
    """One namespace, and the moments recorded in it so far."""

    def __init__(self, stage, config):
        self.stage, self.config = stage, config
        self.ray = stage.new_ray()
        self.moments = {}

    def provision(self, name):
        self.ray.create_cluster(name).wait_until_provisioned()

    def record(self, label, *, with_panels=True, **how):
        namespaces = [self.ray.namespace]
        moment = self.moments[label] = settled(self.stage, namespaces, earlier=self.moments.values(), **how)
        for cluster in moment.objects:
            if (seconds := provisioning_seconds(cluster)) is not None:
                found = moment.series(CLUSTER_DURATION, name=name_of(cluster))
                told = f"{found[0].value:.1f} s" if found else "no duration"
                note(f"{name_of(cluster)} took {seconds:g} s by its status; Prometheus has {told}")
        if with_panels:
            moment.panels = look(self.stage, self.config, namespaces, label)


@story(needs=[Need.MONITORING, Need.OPERATOR_RESTART])
def operator_restart(stage, config):
    """A cluster is provisioned, monitoring starts late, the operator restarts, and a second follows."""
    telling = _Telling(stage, config)
    stage.monitoring.stop()
    telling.provision(EARLY)
    stage.monitoring.start()
    telling.record("late-monitoring")

    stage.operator.restart()
    telling.provision(LATE)
    telling.record("operator-restarted", forgotten=[EARLY])
    return telling.moments


@story(needs=[Need.MONITORING, Need.EXCLUSIVE])
def prometheus_restart(stage, config):
    """Monitoring comes first, a cluster is provisioned, and Prometheus restarts with no samples."""
    telling = _Telling(stage, config)
    stage.monitoring.wait_for_scrape()
    telling.provision(EARLY)
    telling.record("monitoring-first")

    stage.monitoring.restart_prometheus()
    telling.record("prometheus-restarted")
    return telling.moments


@story(needs=[Need.MONITORING, Need.OPERATOR_RESTART])
def metrics_turned_on(stage, config):
    """A cluster is provisioned while the operator's metrics are off, and a second once they are on."""
    telling = _Telling(stage, config)
    stage.operator.reconfigure(Setup(metrics=False))
    telling.provision(EARLY)
    telling.moments["metrics-off"] = glimpse(stage, [telling.ray.namespace])

    stage.operator.reconfigure(Setup())
    telling.provision(LATE)
    telling.record("metrics-turned-on", forgotten=[EARLY])
    return telling.moments


@story(needs=[Need.MONITORING, Need.OPERATOR_RESTART])
def leader_change(stage, config):
    """Two replicas run while a cluster is provisioned and a job fails. Then the standby takes over."""
    telling = _Telling(stage, config)
    leadership.release_lease(stage.operator)
    stage.operator.reconfigure(Setup(replicas=2))
    job = create_job(telling.ray, EARLY_JOB, activeDeadlineSeconds=1)
    create_service(telling.ray, "pending")
    telling.provision(EARLY)
    job.nudge()
    job.wait_for_status("Failed")
    telling.record("two-replicas")

    leadership.hand_over(stage.operator)
    telling.provision(LATE)
    telling.record("leader-changed", forgotten=[EARLY, EARLY_JOB])
    return telling.moments


@story(needs=[Need.MONITORING, Need.UPGRADE])
def upgrade(stage, config):
    """A cluster is provisioned under the release of --upgrade-from, and a second after the upgrade."""
    telling = _Telling(stage, config)
    previous = kuberay.resolve(stage.settings.upgrade_from)
    stage.operator.reconfigure(Setup(source=previous))
    telling.provision(EARLY)
    telling.record("before-upgrade", with_panels=False, release=previous.release)

    stage.operator.reconfigure(Setup())
    telling.provision(LATE)
    telling.record("upgraded", forgotten=[EARLY])
    return telling.moments
