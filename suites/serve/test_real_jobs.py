"""RayJobs that really run, and their durations."""

from raygate.kube.objects import name_of
from raygate.panels.purposes import Purpose
from raygate.plugin import requirement
from raygate.ray.series import JOB_DURATION, JOB_INFO, JOB_STATUS
from raygate.verdicts.errors import control, require_equal
from suites.serve.scene import SHORTER_STORY

pytestmark = SHORTER_STORY


def require_true_ends(moment):
    __tracebackhide__ = True
    jobs = {name_of(job): job for job in moment.of_kind("RayJob")}
    for name, wanted in {"succeeding": ("Complete", "SUCCEEDED"), "failing": ("Failed", "FAILED")}.items():
        status = jobs[name]["status"]
        found = status["jobDeploymentStatus"], status.get("jobStatus")
        require_equal(
            found, wanted, "status-wrong", f"the {name} RayJob ends wrongly: {status.get('message')}"
        )
        times = sorted(status.keys() & {"startTime", "endTime"})
        require_equal(times, ["endTime", "startTime"], "status-wrong", f"the {name} RayJob lacks a time")


@requirement("SERVE-080")
def test_jobs_end_as_their_programs_do(finished_jobs):
    """A real RayJob whose program succeeds ends Complete, and one whose program fails ends Failed."""
    require_true_ends(finished_jobs["finished: measured"])


@requirement("SERVE-081")
def test_metrics_time_real_jobs(finished_jobs):
    """The metrics give the outcome and true duration of a RayJob that succeeded and of one that failed."""
    moment = finished_jobs["finished: measured"]
    with control():
        require_true_ends(moment)

    moment.require_agreement(JOB_INFO, JOB_STATUS, JOB_DURATION)


@requirement("SERVE-082")
def test_panels_time_real_jobs(finished_jobs, dashboard):
    """The panels give both jobs their outcomes and true durations, and flag only the failed one."""
    moment = finished_jobs["finished: measured"]
    with control():
        require_true_ends(moment)

    for purpose in (Purpose.JOB_DURATION, Purpose.TROUBLED_JOBS):
        moment.panels.shown(dashboard, purpose).require_rows()
    moment.panels.shown(dashboard, Purpose.JOBS_BY_STATUS).require_status_counts()
