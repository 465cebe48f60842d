import math

import pytest

from raygate.dashboards.prometheus import Sample
from raygate.ray import series
from raygate.ray.agreement import discrepancies, require_none
from raygate.verdicts.errors import Violation

IDENTITY = {"namespace": "space", "name": "one", "uid": "u1"}


def at(second):
    return f"2026-01-01T00:00:{second:02}Z"


def ray_object(kind, status=None, spec=None, **metadata):
    metadata = IDENTITY | {"creationTimestamp": at(0), "generation": 1} | metadata
    return {"kind": kind, "metadata": metadata, "spec": spec or {}, "status": status or {}}


def cluster(provisioned="True", **more):
    condition = {"type": "RayClusterProvisioned", "status": provisioned, "lastTransitionTime": at(10)}
    return ray_object("RayCluster", {"conditions": [condition]}, **more)


def job(state, **status):
    return ray_object("RayJob", {"jobDeploymentStatus": state, **status})


def sample(metric, value=1, **labels):
    """A label given as None is left out."""
    labels = {"__name__": metric, **IDENTITY, "pod": "operator-a", **labels}
    return Sample({name: text for name, text in labels.items() if text is not None}, value)


def cluster_samples(condition="true", seconds=10.4, **labels):
    return [
        sample(series.CLUSTER_INFO, owner_kind="None", **labels),
        sample(series.CLUSTER_PROVISIONED, condition=condition, **labels),
        *([] if seconds is None else [sample(series.CLUSTER_DURATION, seconds, **labels)]),
    ]


def faults(objects, samples, **options):
    return [one.fault for one in discrepancies(objects, samples, **options)]


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        (cluster_samples(), []),
        (cluster_samples(seconds=10), []),
        (cluster_samples(seconds=13), []),
        (cluster_samples(seconds=9.9), ["value-wrong"]),
        (cluster_samples(seconds=13.1), ["value-wrong"]),
        (cluster_samples(seconds=math.nan), ["value-wrong"]),
        (cluster_samples(seconds=None), ["duration-missing"]),
        (cluster_samples(condition="false"), ["label-wrong"]),
        (cluster_samples()[1:], ["series-missing"]),
        (cluster_samples(team="added by relabelling"), []),
        ([*cluster_samples(), *cluster_samples(seconds=None, pod="operator-b")], []),
        ([*cluster_samples(), *cluster_samples("false", None, pod="operator-b")], ["label-wrong"]),
        ([*cluster_samples(), sample(series.CLUSTER_INFO, owner_kind="None", copy="2")], ["series-extra"]),
        ([*cluster_samples(), sample(series.CLUSTER_INFO, name="other")], ["series-extra"]),
        ([*cluster_samples(), sample(series.CLUSTER_DURATION, 3, uid="u0")], ["duration-left"]),
        ([*cluster_samples(), sample("up")], []),
    ],
)
def test_provisioned_cluster(samples, expected):
    assert faults([cluster(), {"kind": "Pod"}], samples) == expected


@pytest.mark.parametrize(
    ("slowest", "seconds", "expected"),
    [
        ({"RayCluster": 4.5}, 15.5, []),
        ({"RayCluster": 4.5}, 15.6, ["value-wrong"]),
        ({"RayCluster": 4.5}, 9.9, ["value-wrong"]),
        ({"RayJob": 4.5}, 13.1, ["value-wrong"]),
    ],
)
def test_a_duration_may_be_longer_by_its_own_controllers_slowest_reconcile(slowest, seconds, expected):
    assert faults([cluster()], cluster_samples(seconds=seconds), slowest=slowest) == expected


def test_uid_may_be_absent_only_where_waived_and_is_never_wrong():
    assert faults([cluster()], cluster_samples(uid=None), uid=False) == []
    assert faults([cluster()], cluster_samples(uid=None)) == ["label-wrong"] * 3
    assert "label-wrong" in faults([cluster()], cluster_samples(uid="u0"), uid=False)
    assert [series.has_uid(release) for release in ("v1.4.2", "v1.5.0", "v1.10.0")] == [False, True, True]


def test_unprovisioned_cluster_may_have_a_duration_only_if_it_can_have_been_suspended():
    assert faults([cluster("False")], cluster_samples("false")) == ["series-extra"]
    assert faults([cluster("False")], cluster_samples("false", uid=None), uid=False) == ["duration-left"]
    for seconds in (4, None):
        assert faults([cluster("False", generation=2)], cluster_samples("false", seconds)) == []


def test_cluster_that_another_controller_provisioned_needs_no_duration():
    foreign = cluster(spec={"managedBy": "kueue.x-k8s.io/multikueue"})
    assert faults([foreign], cluster_samples(seconds=None)) == []


@pytest.mark.parametrize(
    ("one", "attempts"),
    [
        (job("Running", startTime=at(1)), []),
        (job("Retrying", failed=1, startTime=at(1)), [("0", "Retrying", 0, math.inf)]),
        (job("Running", failed=1, startTime=at(20)), [("0", "Retrying", 0, 23)]),
        (job("Failed", failed=1, startTime=at(1), endTime=at(8)), [("0", "Failed", 7, 10)]),
        (
            job("Complete", failed=1, startTime=at(20), endTime=at(25)),
            [("0", "Retrying", 0, 23), ("1", "Complete", 5, 8)],
        ),
        (job("ValidationFailed"), []),
    ],
)
def test_job_has_a_duration_for_each_attempt_that_ended(one, attempts):
    found = [each for each in series.series_of(one) if each.metric == series.JOB_DURATION]
    assert attempts == [
        (each.labels["retry_count"], each.labels["job_deployment_status"], each.least, each.most)
        for each in found
    ]


def test_new_job_has_an_empty_status_which_prometheus_drops():
    assert faults([ray_object("RayJob")], [sample(series.JOB_INFO), sample(series.JOB_STATUS)]) == []


def test_service_condition_that_is_unknown_reads_false():
    conditions = [{"type": "Ready", "status": "True"}, {"type": "UpgradeInProgress", "status": "Unknown"}]
    found = series.series_of(ray_object("RayService", {"conditions": conditions}))
    assert {one.metric: one.labels.get("condition") for one in found} == {
        series.SERVICE_INFO: None,
        series.SERVICE_READY: "true",
        series.SERVICE_UPGRADING: "false",
    }


def test_lost_duration_does_not_hide_a_graver_fault():
    with pytest.raises(Violation) as raised:
        require_none(discrepancies([cluster()], cluster_samples("false", None)))

    assert raised.value.code == "label-wrong"
    assert raised.value.summary == f"{series.CLUSTER_PROVISIONED} has a wrong label for RayCluster space/one"
    assert 'condition="true"' in raised.value.expected
    assert 'condition="false"' in raised.value.found
    assert f"{series.CLUSTER_DURATION} has no series" in raised.value.detail


def test_long_list_is_cut_short():
    clusters = [cluster(name=f"c{number}", uid=f"u{number}") for number in range(100)]
    with pytest.raises(Violation, match="and 279 more"):
        require_none(discrepancies(clusters, []))
