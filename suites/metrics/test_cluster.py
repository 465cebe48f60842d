from raygate.dashboards.prometheus import selector
from raygate.plugin import requirement
from raygate.verdicts.deadlines import SERIES_AGREE
from raygate.verdicts.errors import require_equal
from raygate.verdicts.waiting import wait_for


@requirement("MET-001")
def test_cluster_has_one_info_series(ray, monitoring):
    """A RayCluster has one kuberay_cluster_info series."""
    cluster = ray.create_cluster("one")
    cluster.wait_until_provisioned()

    def listed():
        at = monitoring.wait_for_scrape()
        found = monitoring.prometheus.query(selector("kuberay_cluster_info", namespace=ray.namespace), at)
        require_equal([one.labels["name"] for one in found], ["one"], "series-missing", f"{cluster} has no series")

    wait_for(listed, SERIES_AGREE)
