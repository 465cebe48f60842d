import pytest

from raygate.interpreters.pods import PodGroup, grouped, require_components, require_replicas
from raygate.verdicts.errors import Violation

SMALL = {"resourceRequest": {"cpu": "1", "memory": "2G"}}
LARGE = {"resourceRequest": {"cpu": "4", "memory": "8G"}}
PODS = {
    "headgroup": PodGroup.claimed(1, SMALL),
    "large": PodGroup.claimed(2, LARGE),
    "small": PodGroup.claimed(3, SMALL),
}


def code_of(judge, answer, pods=PODS):
    try:
        return judge(answer, pods)
    except Violation as violation:
        return violation.code


@pytest.mark.parametrize(
    ("components", "code"),
    [
        ([("ray-head", 1, SMALL), ("large", 2, LARGE), ("small", 3, SMALL)], None),
        ([("big", 2, LARGE), ("the-rest", 4, SMALL), ("idle", 0, None)], None),
        ([("ray-head", 1, SMALL), ("large", 2, LARGE)], "count-wrong"),
        ([("ray-head", 1, SMALL), ("large", 3, LARGE), ("small", 2, SMALL)], "request-wrong"),
        (
            [("a", 4, SMALL), ("b", 2, LARGE | {"nodeClaim": {"nodeSelector": {"a": "b"}}})],
            "node-claim-wrong",
        ),
        ([("ray-head", 1, SMALL), ("small", 2, LARGE), ("large", 3, SMALL)], "component-misnamed"),
        ([("a", 4, SMALL), ("a", 2, LARGE)], "name-duplicated"),
        ([("é" * 17, 4, SMALL), ("b", 2, LARGE)], "name-too-long"),
        ([("", 4, SMALL), ("b", 2, LARGE)], "name-missing"),
    ],
)
def test_components_must_add_up_to_the_pods(components, code):
    answer = [dict(zip(("name", "replicas", "replicaRequirements"), one, strict=True)) for one in components]
    assert code_of(require_components, {"components": answer}) == code


@pytest.mark.parametrize(
    ("count", "requires", "pods", "code"),
    [
        (6, SMALL, PODS, None),
        (6, LARGE, PODS, None),
        (5, LARGE, PODS, "count-wrong"),
        (6, None, PODS, "request-wrong"),
        (6, {"resourceRequest": {"cpu": "4", "memory": "2G"}}, PODS, "request-wrong"),
        (6, SMALL | {"nodeClaim": {"nodeSelector": {"a": "b"}}}, PODS, "node-claim-wrong"),
        (0, None, {}, None),
        (0, SMALL, {}, "never-propagated"),
    ],
)
def test_a_replica_is_like_the_head_or_like_the_largest(count, requires, pods, code):
    assert code_of(require_replicas, {"replica": count, "requires": requires}, pods) == code


def test_a_pod_needs_its_sidecars_throughout():
    def container(cpu, memory, **more):
        return {"resources": {"requests": {"cpu": cpu, "memory": memory}}, **more}

    spec = {
        "initContainers": [container("250m", "1G", restartPolicy="Always"), container("100m", "5G")],
        "containers": [container("1", "2G")],
        "tolerations": [{"key": "node.kubernetes.io/not-ready"}],
    }
    pod = {"metadata": {"labels": {"ray.io/group": "workers"}}, "spec": spec}

    expected = PodGroup.claimed(2, {"resourceRequest": {"cpu": "1250m", "memory": "6G"}})
    assert grouped([pod, pod]) == {"workers": expected}
