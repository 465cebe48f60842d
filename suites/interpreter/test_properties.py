"""What holds for any input. The members are drawn from fixed seeds, so every run is the same."""

from dataclasses import replace

import pytest

from raygate.interpreters.aggregates import (
    COUNT_FIELDS,
    aggregating,
    as_alone,
    condition_statuses,
    readiness,
    require_one_condition_per_type,
    require_whole_conditions,
    status_of,
    sums,
)
from raygate.interpreters.cases import our_cases
from raygate.interpreters.comparison import EXCLUDED, QUANTITY_FIELDS, require_match
from raygate.interpreters.members import SEEDS, seeded_statuses
from raygate.interpreters.operations import Operation
from raygate.interpreters.pooling import after_answering
from raygate.plugin import requirement
from raygate.plugin.interpreters import for_interpreters
from raygate.verdicts.errors import require_equal

for_cluster_aggregation = for_interpreters(Operation.AGGREGATE, kinds=["RayCluster"])
for_kinds_with_conditions = for_interpreters(Operation.AGGREGATE, kinds=["RayCluster", "RayService"])


def aggregates(scripts, choose=list):
    """For each seed: a name, the members that `choose` makes of its statuses, and their aggregate."""
    chosen = [choose(seeded_statuses(seed)) for seed in SEEDS]
    answers = scripts.ask_all([aggregating(members) for members in chosen])
    for seed, members, answer in zip(SEEDS, chosen, answers, strict=True):
        yield f"the aggregate for seed {seed}", members, status_of(answer)


def merged_conditions(scripts):
    cases = our_cases(f"{scripts.kind.lower()}/aggregation")
    return map(
        status_of, scripts.ask_all([case.question for case in cases if case.name.startswith("conditions")])
    )


@requirement("INTERP-010")
@for_kinds_with_conditions
def test_one_condition_per_type(scripts):
    """An aggregate holds one condition of each type, as the CRD demands."""
    for status in merged_conditions(scripts):
        require_one_condition_per_type(status)


@requirement("INTERP-011")
@for_kinds_with_conditions
def test_conditions_are_whole(scripts):
    """Each condition of an aggregate has the fields that the CRD demands."""
    for status in merged_conditions(scripts):
        require_whole_conditions(status)


@requirement("INTERP-012")
@for_cluster_aggregation
def test_one_member_aggregates_to_itself(scripts):
    """The aggregate of one member is that member's status."""
    for what, (member,), status in aggregates(scripts, lambda statuses: statuses[:1]):
        require_match(status, as_alone(member), "member-altered", what)


@requirement("INTERP-013")
@for_cluster_aggregation
def test_sums_add_up(scripts):
    """The counts and quantities of an aggregate are the sums of the members'."""
    for what, members, status in aggregates(scripts):
        require_match(status, sums(members), "sum-wrong", what)


@requirement("INTERP-014")
@for_cluster_aggregation
@pytest.mark.parametrize("field", ["state", "conditions"])
def test_ready_takes_every_member(scripts, field):
    """An aggregate is ready when every member is, and never while one is not."""
    for what, members, status in aggregates(scripts):
        expected = {name: value for name, value in readiness(members).items() if name == field}
        require_match(status, expected, "readiness-wrong", what)


@requirement("INTERP-015")
@for_cluster_aggregation
@pytest.mark.parametrize("aspect", ["numbers", "state", "conditions"])
def test_order_of_members_does_not_matter(scripts, aspect):
    """The order of the members decides at most whose head, endpoints and wording an aggregate quotes."""
    fields = {"numbers": [*COUNT_FIELDS, *QUANTITY_FIELDS, "lastUpdateTime"], "state": ["state"]}
    backwards = list(aggregates(scripts, lambda statuses: statuses[::-1]))

    for (what, _, status), (_, _, other) in zip(aggregates(scripts), backwards, strict=True):
        what = f"with the members reversed, {what}"
        if aspect == "conditions":
            require_equal(
                condition_statuses(other), condition_statuses(status), "order-matters", f"{what} differs"
            )
        else:
            require_match(other, {name: status.get(name) for name in fields[aspect]}, "order-matters", what)


# For each kind: a topic, the case that is asked first, and the one that is asked next.
IN_TURN = {
    "RayCluster": [
        ("health", "ready", "provisioning-not-reported"),
        ("health", "ready", "head-not-reported"),
        ("health", "replica-failure-creating", "ready"),
        ("pods", "several-groups", "head-only"),
        ("pods", "autoscaler", "several-groups"),
        ("reflection", "every-field", "no-status"),
        ("aggregation", "conditions-one-failure", "state-none-ready"),
        ("dependencies", "templates", "none"),
    ],
    "RayJob": [
        ("aggregation", "one-failed", "all-running"),
        ("dependencies", "templates", "outside-templates-redis"),
    ],
    "RayService": [("aggregation", "one-application-unhealthy", "sums"), ("pods", "several-groups", "hosts")],
}


@requirement("INTERP-016")
@for_interpreters()
def test_a_script_remembers_nothing(scripts):
    """An answer does not depend on the call before it, although a live Karmada keeps a script's globals."""
    for name, first, second in IN_TURN[scripts.kind]:
        cases = {(case.name, case.operation): case for case in our_cases(f"{scripts.kind.lower()}/{name}")}
        for operation in (one for one in Operation if (second, one) in cases and scripts.has(one)):
            question = cases[second, operation].question
            fresh = scripts.ask(question)
            used = replace(
                scripts, interpreter=after_answering(scripts.interpreter, cases[first, operation].question)
            )
            what = f"after the case {first}, {operation} of {second}"
            require_match(used.ask(question), without_clock(fresh), "remembers", what, exact=True)


def without_clock(value):
    """A script may stamp its answer with the time."""
    if isinstance(value, dict):
        stamps = ("lastUpdateTime", "lastTransitionTime")
        return {key: EXCLUDED if key in stamps else without_clock(item) for key, item in value.items()}
    return [without_clock(item) for item in value] if isinstance(value, list) else value
