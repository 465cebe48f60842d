import re

from raygate.kube.objects import condition
from raygate.panels.expectations import head_pods
from raygate.panels.purposes import Purpose
from raygate.plugin import requirement
from raygate.verdicts import journal
from raygate.verdicts.errors import control
from suites.dashboard.choices import each_grafana, under_each_choice
from suites.dashboard.population import BYSTANDER, FIXED_NAME, PAUSED, STARTING, TWIN


def without_a_running_head(world):
    """The names of the clusters whose head pod is absent or has no Ready condition."""
    running = {name for (_, name), pod in head_pods(world.seen.objects).items() if condition(pod, "Ready")}
    return {one["metadata"]["name"] for one in world.seen.objects if one["kind"] == "RayCluster"} - running


@requirement("DASH-010")
def test_durations_are_right(dashboard, world):
    """The Provisioned Duration panel gives each provisioned RayCluster its owner and true duration."""
    for shown in under_each_choice(world, dashboard, Purpose.PROVISIONED_DURATION):
        (shown if len(shown.chosen) == 1 else shown.apart_from(TWIN)).require_rows()


@requirement("DASH-011")
@each_grafana
def test_namesakes_keep_their_own_durations(dashboard, world, version):
    """RayClusters of one name in two namespaces each have their own row and duration."""
    journal.judged_under("grafana", str(version))
    world.seen.shown(dashboard, Purpose.PROVISIONED_DURATION, "two namespaces", version).about(
        TWIN
    ).require_rows()


@requirement("DASH-012")
@each_grafana
def test_a_cluster_has_one_duration_row(dashboard, world, version):
    """The Provisioned Duration panel lists no RayCluster twice."""
    journal.judged_under("grafana", str(version))
    shown = world.seen.shown(dashboard, Purpose.PROVISIONED_DURATION, "one namespace", version)
    with control():
        shown.about(TWIN).require_rows()
    shown.require_no_repeats()


@requirement("DASH-020")
def test_unprovisioned_clusters_are_listed(dashboard, world):
    """The panel of unprovisioned RayClusters lists each of them once, and no provisioned one."""
    for shown in under_each_choice(world, dashboard, Purpose.UNPROVISIONED_CLUSTERS):
        shown.require_rows()
        shown.require_no_repeats()


@requirement("DASH-021")
def test_not_yet_is_not_said_of_a_suspended_cluster(dashboard, world):
    """A RayCluster that was provisioned and then suspended is not called "not yet" provisioned."""
    shown = world.seen.shown(dashboard, Purpose.UNPROVISIONED_CLUSTERS, "one namespace")
    wording = f"{shown.panel.title} {shown.panel.description}".strip()
    if shown.lists(PAUSED) and re.search(r"\byet\b", wording) and "suspend" not in wording.lower():
        shown.fail(
            "wording-wrong",
            'says "not yet" of a cluster that was provisioned and then suspended',
            found=wording,
        )


@requirement("DASH-022")
def test_only_unready_heads_are_listed(dashboard, world):
    """The panel of unready heads lists an unready head named `<cluster>-head`, and no ready head."""
    for shown in under_each_choice(world, dashboard, Purpose.UNREADY_HEADS):
        shown = shown.apart_from(STARTING, TWIN, BYSTANDER, *without_a_running_head(world))
        shown.require_rows()
        shown.require_no_repeats()


@requirement("DASH-023")
def test_unready_heads_are_listed_under_the_operators_names(dashboard, world):
    """The panel of unready heads lists a head that runs and is not ready, named as the operator names it."""
    for shown in under_each_choice(world, dashboard, Purpose.UNREADY_HEADS, ["two namespaces"]):
        with control():
            shown.about(FIXED_NAME).require_rows()
        shown.about(STARTING, TWIN).require_rows()


@requirement("DASH-024")
def test_absent_and_unscheduled_heads_are_listed(dashboard, world):
    """The panel of unready heads lists a RayCluster whose head pod is absent or unscheduled."""
    for shown in under_each_choice(world, dashboard, Purpose.UNREADY_HEADS, ["two namespaces"]):
        with control():
            shown.about(FIXED_NAME).require_rows()
        shown.about(*without_a_running_head(world)).require_rows()


@requirement("DASH-025")
def test_a_heads_namesake_is_not_listed(dashboard, world):
    """The panel of unready heads does not list another namespace's pod for having the name of a head."""
    for shown in under_each_choice(world, dashboard, Purpose.UNREADY_HEADS, ["two namespaces"]):
        shown.about(FIXED_NAME, BYSTANDER).require_rows()
