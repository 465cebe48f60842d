import re

from raygate.panels.purposes import Purpose
from raygate.plugin import requirement
from suites.dashboard.choices import under_each_choice
from suites.dashboard.population import DELETED_JOB, INVALID_JOB
from suites.dashboard.world import CHOICES


@requirement("DASH-040")
def test_job_durations_are_right(dashboard, world):
    """The Execution Duration panel gives each finished RayJob one row, with its outcome and true duration."""
    for shown in under_each_choice(world, dashboard, Purpose.JOB_DURATION):
        shown.apart_from(DELETED_JOB).require_rows()
        shown.require_no_repeats()


@requirement("DASH-041")
def test_deleted_jobs_are_listed_if_promised(dashboard, world):
    """The Execution Duration panel keeps a deleted RayJob if, and only if, its description promises that."""
    shown = world.seen.shown(dashboard, Purpose.JOB_DURATION, "one namespace")
    if not re.search(r"(includ|also|even)[^.]*deleted", shown.panel.description, re.IGNORECASE):
        shown.about(DELETED_JOB).require_rows()
    elif not shown.lists(DELETED_JOB):
        shown.fail(
            "wording-wrong", "promises deleted RayJobs, and has no row for one", shown.panel.description
        )


@requirement("DASH-042")
def test_jobs_are_counted_by_status(dashboard, world):
    """The chart of deployment statuses counts each RayJob of the chosen namespaces once, under its status."""
    # With All it would also count other people's jobs, which cannot be told from ours.
    for shown in under_each_choice(world, dashboard, Purpose.JOBS_BY_STATUS, CHOICES[:-1]):
        shown.require_status_counts()


@requirement("DASH-043")
def test_every_slice_has_a_name(dashboard, world):
    """The chart of deployment statuses gives each slice a telling name, even for RayJobs with no status."""
    shown = world.seen.shown(dashboard, Purpose.JOBS_BY_STATUS, "one namespace")
    for entry in shown.all_entries:
        if not any(re.fullmatch(r"(?!(Value|RayJob)$)[^{}]+", text) for _, text in entry.texts):
            shown.fail("legend-wrong", "has a slice that is named after no status", "a status", entry)


@requirement("DASH-044")
def test_troubled_jobs_are_listed(dashboard, world):
    """The table of troubled RayJobs lists those that are failed, retrying, suspended or waiting."""
    for shown in under_each_choice(world, dashboard, Purpose.TROUBLED_JOBS):
        shown.apart_from(INVALID_JOB).require_rows()
        shown.require_no_repeats()


@requirement("DASH-045")
def test_an_invalid_job_is_listed(dashboard, world):
    """The table of troubled RayJobs lists one whose status is ValidationFailed."""
    for shown in under_each_choice(world, dashboard, Purpose.TROUBLED_JOBS, ["one namespace"]):
        shown.about(INVALID_JOB).require_rows()
