from raygate.plugin import requirement
from suites.stories.moments import settled


@requirement("MET-001")
def test_provisioned_cluster_agrees_with_its_status(stage, ray, monitoring):
    """A provisioned RayCluster's info, provisioned condition and duration agree with its status."""
    ray.create_cluster("one").wait_until_provisioned()

    settled(stage, [ray.namespace]).require_agreement()
