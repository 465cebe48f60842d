"""The route that people's clusters take: a ServiceMonitor, selected by a Prometheus under its operator."""

from raygate.dashboards.prometheus import selector
from raygate.kube.objects import name_of
from raygate.plugin import requirement
from raygate.ray.series import CLUSTER_INFO
from raygate.stack import discovery
from raygate.verdicts import journal
from raygate.verdicts.deadlines import SERIES_AGREE
from raygate.verdicts.errors import Violation, control, require_equal
from raygate.verdicts.requirements import Need
from raygate.verdicts.waiting import wait_for
from suites.stories.moments import settled

ROUTE = [Need.PROMETHEUS_OPERATOR]


@requirement("MON-001", needs=ROUTE)
def test_operator_is_discovered_once(operator, monitoring):
    """A ServiceMonitor that Prometheus selects makes each pod of the operator one target."""
    monitoring.wait_for_scrape()
    targets = monitoring.monitors.operator_targets()
    require_equal(
        sorted(one["labels"].get("pod", "") for one in targets),
        sorted(map(name_of, operator.pods())),
        "target-repeated",
        "the operator's pods are not scraped once each, so sums over their series are wrong",
    )
    journal.observe("target labels", sorted(targets[0]["labels"]))


@requirement("MON-002", needs=ROUTE)
def test_objects_keep_their_namespace(ray, operator, monitoring):
    """Through the ServiceMonitor, a Ray object's series has the object's namespace, not the operator's."""
    cluster = ray.create_cluster(ray.namespace, ray.cluster_spec(suspend=True))

    def scraped():
        at = monitoring.wait_for_scrape()
        for sample in monitoring.prometheus.query(selector(CLUSTER_INFO, name=cluster.name), at):
            return sample.labels
        raise Violation("series-missing", f"{CLUSTER_INFO} has no series for {cluster}")

    if wait_for(scraped, SERIES_AGREE).get("namespace") != ray.namespace:
        raise discovery.exported_namespace(operator.namespace, ray.namespace)


@requirement("MON-003", needs=ROUTE)
def test_controller_series_name_their_pod(operator, monitoring):
    """The controllers' series have the operator's namespace and pod, by which the dashboard picks them."""
    metric = "controller_runtime_active_workers"

    def scraped():
        at = monitoring.wait_for_scrape()
        instances = [one["labels"]["instance"] for one in monitoring.monitors.operator_targets()]
        for sample in monitoring.prometheus.query(selector(metric, instance=instances), at):
            return sample.labels
        raise Violation("series-missing", f"Prometheus has no {metric} from the operator")

    labels = wait_for(scraped, SERIES_AGREE)
    pods = {name_of(pod): pod for pod in operator.pods()}
    discovery.require_target_labels(labels, pods.get(labels.get("pod")) or pods.popitem()[1])


@requirement("MON-004", needs=[*ROUTE, Need.EXCLUSIVE])
def test_late_monitor_loses_nothing(stage, ray, monitoring):
    """A ServiceMonitor applied after a RayCluster was provisioned gives all its series, the duration too."""
    with monitoring.monitors.operator_unmonitored():
        ray.create_cluster("early").wait_until_provisioned()
        with control():
            found = monitoring.prometheus.series(selector(CLUSTER_INFO, namespace=ray.namespace))
            require_equal(found, [], "series-extra", "the operator is scraped without its ServiceMonitor")
    settled(stage, [ray.namespace]).require_agreement()
