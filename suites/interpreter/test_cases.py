"""The cases of `fixtures/cases/`, and the user's own."""

from raygate.interpreters.operations import PROPOSED, Operation
from raygate.plugin import requirement
from raygate.plugin.interpreters import for_cases, for_interpreters, topic, users_cases
from raygate.verdicts import journal
from raygate.verdicts.errors import Lacking, Violation


@requirement("INTERP-001")
@for_interpreters()
def test_no_operation_is_lost(source):
    """An interpreter has a script for every operation that its baseline had one for."""
    found = {str(operation): source.interpreter.source(operation) for operation in Operation}
    journal.observe(f"{source.kind} operations", sorted(name for name in found if found[name] != "absent"))
    if source.kind == "RayCluster":
        journal.current().operations |= {str(operation): found[operation] for operation in PROPOSED}

    if lost := sorted(name for name in source.baseline_operations if found[name] == "absent"):
        summary = f"{source.kind} has no script for {', '.join(lost)}, which its baseline had"
        raise Violation("operation-lost", summary, ", ".join(sorted(source.baseline_operations)), found)


@requirement("INTERP-002")
@for_cases(topic("proposal"), kinds=["RayCluster"])
def test_the_proposals_own_object(scripts, case):
    """The RayCluster of Karmada's PR 6766 gives the values that were shown for it."""
    case.judge(scripts.ask(case.question))


@requirement("INTERP-003")
@for_cases(topic("health"))
def test_health(scripts, case):
    """InterpretHealth is true for an object that works, and false for one that has failed or not started."""
    case.judge(scripts.ask(case.question))


@requirement("INTERP-004")
@for_cases(topic("pods", Operation.COMPONENT))
def test_components(scripts, case):
    """InterpretComponent gives the number and the needs of the pods, under names that a binding takes."""
    case.judge(scripts.ask(case.question))


@requirement("INTERP-005")
@for_cases(topic("pods", Operation.REPLICA))
def test_replicas(scripts, case):
    """InterpretReplica counts every pod, with the needs of the head or of the largest."""
    case.judge(scripts.ask(case.question))


@requirement("INTERP-006")
@for_cases(topic("reflection"), kinds=["RayCluster"])
def test_reflection(scripts, case):
    """InterpretStatus loses nothing of a member's status."""
    case.judge(scripts.ask(case.question))


@requirement("INTERP-007")
@for_cases(topic("aggregation"))
def test_aggregation(scripts, case):
    """AggregateStatus sums the members, and reports nothing as well that is not so on all of them."""
    case.judge(scripts.ask(case.question))


@requirement("INTERP-008")
@for_cases(topic("dependencies"))
def test_dependencies(scripts, case):
    """InterpretDependency names exactly the objects that the pods refer to."""
    case.judge(scripts.ask(case.question))


@requirement("INTERP-009")
@for_cases(
    lambda kind, plan: [case for case in users_cases(plan.settings) if case.kind == kind], unanswered=True
)
def test_users_case(scripts, case):
    """Each case under --cases gives what it expects."""
    if not scripts.has(case.operation):
        raise Lacking(
            f"this interpreter has no {case.operation} for {case.kind}; name one that has with --interpreter"
        )
    case.judge(scripts.ask(case.question))
