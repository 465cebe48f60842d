"""The graphs of the operator's own work, and the variables that choose the operator."""

import pytest

from raygate.panels.curves import require_some_curve, require_true_curves
from raygate.panels.purposes import OF_OPERATOR, Purpose
from raygate.plugin import requirement
from raygate.verdicts.errors import Violation, control
from suites.dashboard.population import BYSTANDER
from suites.dashboard.world import CONTROLLERS


@requirement("DASH-050")
@pytest.mark.parametrize("purpose", OF_OPERATOR)
def test_graphs_draw_true_curves(dashboard, world, purpose):
    """Queue depth, reconciliation rate and latency are drawn truly for each controller, in the right unit."""
    can_choose = dashboard.operator_variable("controller")
    for controller in CONTROLLERS:
        require_true_curves(
            world.seen.shown(dashboard, purpose, controller), controller, alone=bool(can_choose)
        )


@requirement("DASH-051")
def test_the_operator_can_be_chosen(dashboard, world):
    """The variables offer the operator's namespace, its pod and each of its controllers."""
    wanted = {"namespace": [world.operator_namespace], "pod": [world.operator_pod], "controller": CONTROLLERS}
    for label, values in wanted.items():
        if variable := dashboard.operator_variable(label):
            offered = world.seen.options(dashboard, variable, "raycluster")
            for value in sorted(set(values) - offered):
                raise Violation(
                    "option-missing", f"${variable.name} does not offer {value}", found=sorted(offered)
                )


@requirement("DASH-052")
@pytest.mark.parametrize("purpose", OF_OPERATOR)
def test_graphs_bear_several_namespaces(dashboard, world, purpose):
    """The operator's graphs keep their data when All or several namespaces are chosen, if that is offered."""
    with control():
        require_some_curve(
            world.seen.shown(dashboard, purpose, "raycluster"), "with the operator's namespace chosen"
        )
    variable = dashboard.operator_variable("namespace")
    for offered, look in [("include_all", "all operator namespaces"), ("multi", "two operator namespaces")]:
        if getattr(variable, offered, False):
            require_some_curve(world.seen.shown(dashboard, purpose, look), f"when ${variable.name} is {look}")


@requirement("DASH-053")
def test_operator_and_objects_are_shown_together(dashboard, world):
    """One choice shows both the operator and Ray objects that are in another namespace."""
    variable = dashboard.namespace_variable
    if variable and variable is dashboard.operator_variable("namespace") and not variable.multi:
        raise Violation(
            "panel-empty", f"${variable.name} takes one value, for both the operator and the objects"
        )
    shown = world.seen.shown(dashboard, Purpose.UNPROVISIONED_CLUSTERS, "operator and objects")
    with control():
        shown.require_rows()
    graph = world.seen.shown(dashboard, Purpose.RECONCILE_RATE, "operator and objects")
    require_some_curve(graph, "when the namespace of the RayClusters is chosen too")


@requirement("DASH-054")
def test_other_operators_are_not_offered(dashboard, world):
    """The choice of operator pod does not offer another program that uses controller-runtime."""
    variable = dashboard.operator_variable("pod")
    if variable and BYSTANDER in world.seen.options(dashboard, variable, "another operator's namespace"):
        raise Violation(
            "option-unexpected", f"${variable.name} offers a pod that is not KubeRay's", found=BYSTANDER
        )
