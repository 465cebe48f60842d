"""Durations against Prometheus's clock, which is finer than the whole seconds of status."""

from raygate.dashboards.prometheus import selector
from raygate.kube.objects import epoch_seconds
from raygate.plugin import requirement
from raygate.ray.jobs import create_job
from raygate.ray.series import CLUSTER_DURATION, DURATIONS, JOB_DURATION
from raygate.verdicts.errors import Violation
from suites.stories.moments import settled

CLOCK_SKEW_SECONDS = 0.25
"""The operator and Prometheus may be on different nodes."""


def first_seen(prometheus, sample, at):
    """When the first scrape that had the sample's series ended."""
    [series] = prometheus.query_points(f"{selector(**sample.labels)}[10m]", at)
    began = series.points[0][0]
    [scrape] = prometheus.query(selector("scrape_duration_seconds", pod=sample.labels["pod"]), began)
    return began + scrape.value


@requirement("MET-046")
def test_no_duration_ends_in_the_future(stage, ray, prometheus):
    """No duration is longer than the time that had passed when Prometheus first saw it."""
    job = create_job(ray, "timed", activeDeadlineSeconds=1)
    starts = {
        CLUSTER_DURATION: ray.create_cluster("timed").wait_until_provisioned()["metadata"][
            "creationTimestamp"
        ],
        JOB_DURATION: job.wait_for_status("Failed")["status"]["startTime"],
    }
    moment = settled(stage, [ray.namespace])
    moment.require_agreement(*DURATIONS)

    for metric, start in starts.items():
        for sample in moment.series(metric, name="timed"):
            longest = first_seen(prometheus, sample, moment.at) + CLOCK_SKEW_SECONDS - epoch_seconds(start)
            if sample.value > longest:
                raise Violation(
                    "value-wrong", f"{metric} is too long", f"{longest:.2f} at most", sample.value
                )
