import pytest
import yaml

from raygate.interpreters.cases import read_cases
from raygate.interpreters.operations import Operation
from raygate.verdicts.errors import BadInput, Violation

CLUSTER = {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": "a"}}
CASE = {"name": "well", "operation": "InterpretHealth", "observedObj": CLUSTER, "output": {"healthy": True}}


@pytest.fixture
def read(tmp_path):
    def read(*documents):
        (tmp_path / "cases.yaml").write_text(yaml.safe_dump_all(documents))
        return read_cases(tmp_path)

    return read


def test_a_failure_names_the_case_and_its_file(read):
    (case,) = read(CASE | {"operation": "interprethealth"})

    case.judge({"healthy": True})
    with pytest.raises(Violation, match=r"(?s)healthy is false, expected true.*'well' in .*cases\.yaml"):
        case.judge({"healthy": False})


def test_defaults_are_merged_and_null_removes_one(read):
    defaults = CASE | {"observedObj": CLUSTER | {"status": {"state": "ready", "reason": "none"}}}

    (case,) = read(
        {"defaults": defaults, "cases": [{"observedObj": {"status": {"state": None, "head": {}}}}]}
    )

    assert case.resource == CLUSTER | {"status": {"reason": "none", "head": {}}}


def test_a_case_may_be_for_several_operations(read):
    cases = read(CASE | {"operation": ["InterpretComponent", "InterpretReplica"], "output": {}, "pods": {}})
    assert [case.operation for case in cases] == [Operation.COMPONENT, Operation.REPLICA]


def test_cases_of_one_name_are_told_apart(read):
    assert [case.name for case in read(CASE, CASE)] == ["well", "well (2)"]


def test_an_unquoted_time_stays_text(tmp_path):
    path = tmp_path / "case.yaml"
    path.write_text(yaml.safe_dump(CASE).replace("name: a", "creationTimestamp: 2026-03-01T10:00:00Z"))
    assert read_cases(path)[0].resource["metadata"] == {"creationTimestamp": "2026-03-01T10:00:00Z"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"output": {}}, "'well': it expects nothing"),
        ({"output": {"healthy": "{{EXCLUDE}}"}}, "it expects nothing"),
        (
            {"output": {}, "operation": "InterpretStatus", "expect": {"status": {"head": {}}}},
            "expects nothing",
        ),
        ({"output": {"health": True}}, "InterpretHealth gives healthy, not health"),
        ({"outputs": {}}, "outputs: Extra inputs"),
        ({"operation": "Interpret"}, "operation: Input should be 'InterpretHealth'"),
        ({"desiredObj": CLUSTER}, "takes one object"),
        ({"operation": "Retain"}, "takes both"),
        ({"observedObj": CLUSTER | {"kind": "Deployment"}}, "must be of ray.io/v1"),
        ({"statusItems": [{"status": {}}]}, "clusterName: Field required"),
        ({"pods": {}}, "`pods` is for InterpretComponent"),
        ({"pods": {"headgroup": {"count": 1, "requests": {"cpu": "lots"}}}}, "not a Kubernetes quantity"),
        ({"expect": {"healthy": {"oneOf": 1}}}, "oneOf takes a list"),
        ({"observedObj": CLUSTER | {"spec": float("nan")}}, "cannot be written as JSON"),
    ],
)
def test_a_wrong_case_is_refused_with_the_cause(read, change, cause):
    with pytest.raises(BadInput, match=cause):
        read(CASE | change)


def test_a_place_with_no_cases_is_refused(tmp_path, read):
    with pytest.raises(BadInput, match="holds no cases"):
        read_cases(tmp_path)
    with pytest.raises(BadInput, match="No such file"):
        read_cases(tmp_path / "absent")
    with pytest.raises(BadInput, match="is no file of cases"):
        read(["a list"])
