"""What can be told from a dashboard's file alone."""

import re

import pytest

from raygate.dashboards.interpolation import Scope, Selection
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.sources import Sources, source_of
from raygate.panels.purposes import OF_OBJECTS, Purpose
from raygate.panels.shown import other_kind_named
from raygate.plugin import requirement
from raygate.verdicts.errors import Violation

CONDITION_LISTED = {
    Purpose.UNPROVISIONED_CLUSTERS: "false",
    Purpose.UNREADY_HEADS: "false",
    Purpose.UNREADY_SERVICES: "false",
    Purpose.UPGRADING_SERVICES: "true",
}


def require_chosen_source(dashboard, source, what):
    __tracebackhide__ = True
    variables = [one for one in dashboard.model.variables if one.type == "datasource"]
    scope = Scope().having(Selection(one.name, [], source_type=one.query) for one in variables)
    try:
        Sources(dashboard.model.inputs, "another-uid").require_ours(source, scope)
    except (NotEvaluated, PanelError):
        summary = f"{what} works only if Grafana's data source has the uid {source.uid!r}"
        raise Violation("datasource-fixed", summary, "the data source variable", source.uid) from None
    if variables and source.uid in ("", "default"):
        summary = f"{what} reads Grafana's default data source, whichever is chosen"
        raise Violation("datasource-fixed", summary, f"${variables[0].name}", "the default")


@requirement("DASH-001")
@pytest.mark.parametrize("purpose", Purpose)
def test_panel_exists_and_follows_the_data_source(dashboard, purpose):
    """There is a panel for each purpose, and it reads the data source that is chosen."""
    panel = dashboard.panel(purpose)
    for target in panel.targets:
        if target.expr and not target.hide:
            require_chosen_source(dashboard, source_of(panel, target), f'panel "{panel.title.strip()}"')


@requirement("DASH-002")
def test_variables_follow_the_data_source(dashboard):
    """Each variable takes its options from the data source that is chosen."""
    for variable in dashboard.model.variables:
        if variable.type == "query" and "prometheus" in (variable.datasource.type or "prometheus"):
            require_chosen_source(dashboard, variable.datasource, f"the variable ${variable.name}")


@requirement("DASH-003")
@pytest.mark.parametrize("purpose", OF_OBJECTS)
def test_title_names_the_right_kind(dashboard, purpose):
    """A panel's title does not name another kind of Ray object than the one that it shows."""
    title, kind = dashboard.panel(purpose).title.strip(), purpose.signs.kind
    if other := other_kind_named(title, kind):
        raise Violation("title-wrong", f'panel "{title}" shows {kind}s', kind, other)


@requirement("DASH-004")
@pytest.mark.parametrize("purpose", CONDITION_LISTED)
def test_wording_states_the_right_condition(dashboard, purpose):
    """A title or description that gives a condition's value gives the one that the panel lists."""
    panel, listed = dashboard.panel(purpose), CONDITION_LISTED[purpose]
    for part, text in [("title", panel.title), ("description", panel.description)]:
        stated = {value.lower() for value in re.findall(r"[(=]\s*(true|false)\b", text, re.IGNORECASE)}
        if stated and listed not in stated:
            summary = f'the {part} of panel "{panel.title.strip()}" says the opposite of what it lists'
            raise Violation("wording-wrong", summary, listed, text.strip())
