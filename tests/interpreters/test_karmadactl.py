from contextlib import closing

import pytest

from raygate.interpreters.cases import our_cases, read_cases
from raygate.interpreters.customizations import BUNDLED, Customization, Interpreter, bundled_customizations
from raygate.interpreters.karmadactl import Karmadactl
from raygate.interpreters.operations import RAY_KINDS, Operation, Question
from raygate.interpreters.pooling import after_answering
from raygate.settings import Settings
from raygate.supply import interpreters, karmada
from raygate.verdicts.errors import BadInput, Broken, Violation

CLUSTER = {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": "a"}}
HEALTH = Question(Operation.HEALTH, CLUSTER)


@pytest.fixture(scope="module")
def karmadactl():
    with closing(Karmadactl(karmada.karmadactl(karmada.resolve(None)))) as program:
        yield program


def only(operation, script):
    return Interpreter("RayCluster", (Customization("test", "RayCluster", {operation: script}),))


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("function InterpretHealth(", "syntax error"),
        ("function InterpretHealth(o) return o.status.ready end", "attempt to index"),
        ("function InterpretHealth() while true do end end", "deadline exceeded"),
        ("function InterpretHealth() return 1 end", "is not bool"),
        ("function Health() return true end", "not found function InterpretHealth"),
    ],
)
def test_a_failed_script_is_a_violation_with_karmadas_message(karmadactl, script, message):
    with pytest.raises(Violation, match=message) as raised:
        karmadactl.ask(only(Operation.HEALTH, script), HEALTH)
    assert raised.value.code == "script-failed"


def test_what_a_script_prints_is_not_its_answer(karmadactl):
    script = r'function InterpretHealth() print("---\n# [1/1] healthy:\ntrue\n: [") return false end'
    assert karmadactl.ask(only(Operation.HEALTH, script), HEALTH) == {"healthy": False}


def test_an_object_that_karmadactl_cannot_read_is_bad_input(karmadactl):
    question = Question(Operation.HEALTH, CLUSTER | {"metadata": {"name": 5}})
    with pytest.raises(BadInput, match=r"cannot read the case's desired object.*metadata\.name"):
        karmadactl.ask(only(Operation.HEALTH, "-- anything"), question)


def test_a_program_that_cannot_run_is_our_fault(tmp_path):
    with closing(Karmadactl(tmp_path / "absent")) as absent, pytest.raises(Broken, match="cannot run"):
        absent.ask(only(Operation.HEALTH, "-- anything"), HEALTH)


def test_a_reused_state_keeps_the_globals_of_the_earlier_call(karmadactl):
    script = "function ReflectStatus(o) first = first or o.status return first end -- the end"
    status = {"text": 'é "quoted"\n\\1', "list": [1.5, True], "zero": 0}
    earlier = Question(Operation.STATUS, CLUSTER | {"status": status})

    used = after_answering(only(Operation.STATUS, script), earlier)

    assert karmadactl.ask(used, Question(Operation.STATUS, CLUSTER | {"status": {"a": 1}})) == {
        "status": status
    }


def test_karmadas_own_cases_pass_on_its_own_scripts(karmadactl):
    folder = karmada.data(karmada.resolve(None))
    cases = read_cases(folder / BUNDLED)
    bundled = {kind: Interpreter(kind, bundled_customizations(folder, kind)) for kind in RAY_KINDS}

    assert {case.kind for case in cases} == set(RAY_KINDS)
    for case in cases:
        case.judge(karmadactl.ask(bundled[case.kind], case.question))


def test_the_pins_list_what_karmada_bundles():
    for source in interpreters.resolve(Settings()):
        assert source.operations == {one for one in Operation if source.interpreter.scripts(one)}


def test_several_dependency_scripts_all_run(karmadactl):
    script = 'function GetDependencies() return {{apiVersion = "v1", kind = "Secret", name = "%s"}} end'
    own = tuple(Customization(name, "RayCluster", {Operation.DEPENDENCY: script % name}) for name in "ab")

    answer = karmadactl.ask(Interpreter("RayCluster", own), Question(Operation.DEPENDENCY, CLUSTER))

    assert [one["name"] for one in answer["dependencies"]] == ["a", "b"]


def test_the_reference_counts_no_pods_for_a_cluster_that_was_suspended_when_idle(karmadactl):
    (reference,) = (
        source.interpreter
        for source in interpreters.resolve(Settings())
        if (source.subject.name, source.kind) == ("reference", "RayCluster")
    )
    cluster = our_cases("raycluster/pods")[0].resource
    idle = cluster | {"spec": cluster["spec"] | {"idleSuspend": True}}
    assert karmadactl.ask(reference, Question(Operation.REPLICA, idle)) == {"replica": 0, "requires": None}
