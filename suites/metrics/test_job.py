"""The three RayJob families, in each deployment status."""

import pytest

from raygate.kube.objects import epoch_seconds, name_of
from raygate.plugin import requirement
from raygate.ray.jobs import create_job
from raygate.ray.series import JOB_DURATION, JOB_STATUS
from raygate.verdicts.errors import Violation, control, require_equal
from raygate.verdicts.journal import observe
from suites.metrics.lives import LEFTOVERS, NAME, TELLING_SECONDS
from suites.stories.moments import settled


def shown_as(status):
    return {JOB_STATUS: {"deployment_status": status}}


@requirement("MET-020")
@pytest.mark.parametrize("status", ["Initializing", "Suspending", "Suspended"])
def test_job_that_has_not_run_has_no_duration(suspended_job_life, status):
    """A RayJob that is starting or is suspended shows that status, and has no duration."""
    suspended_job_life.require(status, shown_as(status))


@requirement("MET-021")
def test_resumed_job_counts_from_its_resumption(suspended_job_life):
    """A resumed RayJob that passes its deadline shows Failed, with a duration that omits the suspension."""
    suspended_job_life.require("Failed", shown_as("Failed"))


@requirement("MET-022")
def test_running_job_has_no_duration(job_life):
    """A running RayJob shows Running, and has no duration yet."""
    job_life.require("Running", shown_as("Running"))


@requirement("MET-023")
def test_failed_attempt_has_a_duration(job_life):
    """A RayJob that will be retried shows Retrying, with the failed attempt's duration as retry 0."""
    job_life.require("Retrying", shown_as("Retrying"))

    # Status has no end for an attempt that is retried, but the story knows between which times it fell.
    moment = job_life["Retrying"]
    job = next(one for one in moment.of_kind("RayJob") if one["status"]["jobDeploymentStatus"] == "Retrying")
    longest = moment.at + 1 - epoch_seconds(job["status"]["startTime"])
    for seconds in job_life.durations("Retrying", JOB_DURATION):
        if not TELLING_SECONDS <= seconds <= longest:
            summary = f"{JOB_DURATION} has a wrong value for the first attempt of {name_of(job)}"
            raise Violation("value-wrong", summary, f"{TELLING_SECONDS} to {longest:.1f}", seconds)


@requirement("MET-024")
def test_each_attempt_keeps_its_own_duration(job_life):
    """A RayJob that succeeds when retried shows Complete, with a duration for each attempt alone."""
    job_life.require("Complete", shown_as("Complete"))

    before, after = (job_life.durations(at, JOB_DURATION, retry_count="0") for at in ("Retrying", "Complete"))
    require_equal(after, before, "value-changed", f"the duration of the first attempt of {NAME} changes")


@requirement("MET-025")
def test_deleting_a_job_spares_the_others(job_life):
    """Deleting a RayJob removes its info and status, and nothing of its namesake or its neighbour."""
    job_life.require("deleted", {})


@requirement("MET-026")
def test_deleted_job_leaves_no_duration(job_life):
    """A deleted RayJob's durations go with it, those of every attempt."""
    observe(f"after deletion: {JOB_DURATION}", job_life.fate("deleted", JOB_DURATION))
    with control():
        job_life.require("Complete", {JOB_DURATION: {}})
    job_life["deleted"].require_agreement(JOB_DURATION)


@requirement("MET-027")
def test_job_that_runs_out_of_retries(stage, ray, monitoring):
    """A RayJob that fails every attempt has a Retrying duration for each but the last, which is Failed."""
    job = create_job(ray, "doomed", runs=True, backoffLimit=2)
    for failures in range(3):
        job.wait_for_status("Running", failures=failures)
        job.end_attempt("FAILED")
    job.wait_for_status("Failed", failures=3)

    settled(stage, [ray.namespace], but=LEFTOVERS).require_agreement(but=LEFTOVERS)


@requirement("MET-028")
def test_interactive_job_is_waiting(stage, ray, monitoring):
    """An interactive RayJob that nobody has submitted shows Waiting, and has no duration."""
    job = create_job(ray, "interactive", runs=True, submissionMode="InteractiveMode", entrypoint=None)
    job.wait_for_status("Waiting")

    settled(stage, [ray.namespace]).require_agreement()
