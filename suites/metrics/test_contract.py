"""Names, types and labels, which is what queries and alerts are written against."""

from dataclasses import dataclass

import pytest

from raygate.dashboards.prometheus import Sample, selector
from raygate.kube.objects import describe, name_of
from raygate.plugin import requirement, story
from raygate.ray import builders, stand_ins
from raygate.ray.agreement import TARGET_LABELS
from raygate.ray.jobs import create_job
from raygate.ray.series import CLUSTER_INFO, FAMILIES
from raygate.ray.services import create_service
from raygate.verdicts.errors import Violation, require_equal
from raygate.verdicts.journal import observe
from raygate.verdicts.requirements import Need
from suites.stories.moments import Moment, settled

CONTROLLERS = ("raycluster", "rayjob", "rayservice")
RECONCILES = "controller_runtime_reconcile_total"
LATENCY = "controller_runtime_reconcile_time_seconds_bucket"
RUNTIME_TYPES = {
    "controller_runtime_active_workers": "gauge",
    RECONCILES: "counter",
    LATENCY: "histogram",
    "workqueue_depth": "gauge",
}


@dataclass
class Exposition:
    moment: Moment
    types: dict[str, str]
    runtime_before: list[Sample]
    runtime: list[Sample]

    def require_type(self, metric, expected, samples):
        """Also records the metric for `raygate diff`."""
        __tracebackhide__ = True
        found = self.types.get(metric.removesuffix("_bucket"))
        labels = {name for one in samples for name in one.labels} - {"__name__", *TARGET_LABELS}
        observe(f"metric {metric}", {"type": found, "labels": sorted(labels)})
        if not samples:
            raise Violation("series-missing", f"the operator exposes no {metric}")
        require_equal(found, expected, "type-wrong", f"{metric} is no {expected}")


@story(needs=[Need.MONITORING])
def every_family(stage):
    """Just enough objects for all nine families to have a series, and all three controllers work."""

    def runtime(at):
        pods = [*map(name_of, stage.operator.pods())]
        chosen = selector(__name__=RUNTIME_TYPES, namespace=stage.operator.namespace, pod=pods)
        return stage.prometheus.query(chosen, at)

    before = runtime(stage.monitoring.wait_for_scrape())
    ray = stage.new_ray()
    job = create_job(ray, "job", activeDeadlineSeconds=2)
    service = create_service(ray, "service")
    pending = ray.create_cluster(
        "pending", builders.cluster_spec(stand_ins.unschedulable(ray.stand_in_image))
    )
    ray.create_cluster("provisioned").wait_until_provisioned()
    pending.wait_for_condition("RayClusterProvisioned", "False")
    service.wait_for_condition("Ready", "False")
    job.wait_for_status("Failed")

    moment = settled(stage, [ray.namespace])
    types = {metric: about["type"] for metric, about in stage.prometheus.metadata().items()}
    return Exposition(moment, types, before, runtime(moment.at))


@requirement("MET-040")
@pytest.mark.parametrize("metric", FAMILIES)
def test_family_is_a_gauge_with_its_labels(every_family, metric):
    """Each of the nine families is a gauge under its own name, with its labels, and uid from v1.5.0."""
    observe("kuberay_* families", sorted(name for name in every_family.types if name.startswith("kuberay_")))
    every_family.require_type(metric, "gauge", every_family.moment.series(metric))
    every_family.moment.require_agreement(metric)


@requirement("MET-041")
@pytest.mark.parametrize("metric", RUNTIME_TYPES)
def test_controller_runtime_family_covers_each_controller(every_family, metric):
    """Each controller-runtime family that the dashboard draws has its type and covers each controller."""
    samples = [one for one in every_family.runtime if one.labels["__name__"] == metric]
    every_family.require_type(metric, RUNTIME_TYPES[metric], samples)

    covered = {one.labels.get("controller") for one in samples} & set(CONTROLLERS)
    require_equal(covered, set(CONTROLLERS), "series-missing", f"{metric} lacks a controller")


@requirement("MET-042")
@pytest.mark.parametrize("controller", CONTROLLERS)
def test_reconciles_are_counted_and_timed(every_family, controller):
    """A controller's count of reconciles, and that of their latencies, rise when it handles an object."""
    for metric, only in [(RECONCILES, {}), (LATENCY, {"le": "+Inf"})]:
        wanted = {"__name__": metric, "controller": controller, **only}.items()
        before, after = (
            sum(one.value for one in samples if wanted <= one.labels.items())
            for samples in (every_family.runtime_before, every_family.runtime)
        )
        if after <= before:
            raise Violation(
                "value-wrong", f"{metric} does not rise for {controller}", f"over {before:g}", after
            )


@requirement("MET-043")
def test_owner_kind_names_the_owner(every_family):
    """kuberay_cluster_info names RayJob or RayService as the owner_kind of their clusters, and else None."""
    moment, kinds = every_family.moment, set()
    for cluster in moment.of_kind("RayCluster"):
        kind = next((owner["kind"] for owner in cluster["metadata"].get("ownerReferences", [])), "None")
        found = {one.labels.get("owner_kind") for one in moment.series(CLUSTER_INFO, name=name_of(cluster))}
        require_equal(found, {kind}, "label-wrong", f"{describe(cluster)} has a wrong owner_kind")
        kinds.add(kind)
    require_equal(kinds, {"None", "RayJob", "RayService"}, "cluster-missing", "an owner gets no RayCluster")
