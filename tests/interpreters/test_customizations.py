import json

import pytest
import yaml

from raygate.interpreters.customizations import Customization, Interpreter, read_customizations
from raygate.interpreters.operations import Operation
from raygate.locations import FIXTURES
from raygate.verdicts.errors import BadInput

REFERENCE = FIXTURES / "interpreters" / "raycluster.yaml"
TEXT = REFERENCE.read_text()
POLICY = "apiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\nmetadata: {name: ray}\n"


def manifest(name="mine", kind="RayCluster", operation=Operation.HEALTH):
    return yaml.safe_dump(Customization(name, kind, {operation: f"-- {name}"}).manifest())


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "interpreter.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_customizations(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(TEXT.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
        pytest.param(TEXT.encode("utf-16"), id="powershell"),
        pytest.param(f"---\n# Nothing here.\n---\n{POLICY}---\n{TEXT}---\n", id="several documents"),
        pytest.param(f"{manifest(kind='FlinkDeployment')}---\n{TEXT}", id="beside another kind's"),
        pytest.param(json.dumps({"kind": "List", "items": [yaml.safe_load(TEXT)]}), id="kubectl get"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == read_customizations(REFERENCE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no Kubernetes object"),
        ("function InterpretHealth() return true end", "holds no Kubernetes object"),
        (POLICY, "is no ResourceInterpreterCustomization: it holds PropagationPolicy"),
        ("a: [b", "is not valid YAML: .* line 1"),
        (b"\x80\x81", "is not valid YAML"),
        (manifest(kind="Deployment"), "targets no Ray kind: spec.target names ray.io/v1 Deployment"),
        (manifest().replace("ray.io/v1", "ray.io/v1alpha1"), "targets no Ray kind"),
        (manifest().replace("healthInterpretation", "healthInterpreter"), "write healthInterpretation$"),
        (manifest().replace("luaScript", "script"), "no text at .*healthInterpretation.luaScript"),
        (manifest().replace("customizations", "scripts"), "no scripts under spec.customizations"),
        (manifest(name=""), "no metadata.name"),
        (f"{manifest('one')}---\n{manifest('two')}", "one and two each define healthInterpretation"),
        pytest.param("#" * 5_000_000, "larger than the limit", id="huge"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(BadInput, match="No such file"):
        read_customizations(tmp_path / "absent.yaml")


def test_dependency_scripts_add_up(read):
    both = "---\n".join(manifest(name, operation=Operation.DEPENDENCY) for name in ("one", "two"))
    interpreter = Interpreter("RayCluster", read(both)["RayCluster"])
    assert interpreter.scripts(Operation.DEPENDENCY) == ["-- one", "-- two"]


def test_each_operation_falls_back_on_its_own():
    own = Customization("own", "RayCluster", {Operation.HEALTH: "mine"})
    bundled = Customization("bundled", "RayCluster", {Operation.HEALTH: "a", Operation.AGGREGATE: "b"})
    interpreter = Interpreter("RayCluster", (own,), (bundled,))

    found = [
        (interpreter.source(operation), interpreter.scripts(operation))
        for operation in (Operation.HEALTH, Operation.AGGREGATE, Operation.REPLICA)
    ]

    assert found == [("own", ["mine"]), ("bundled", ["b"]), ("absent", [])]
