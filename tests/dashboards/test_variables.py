import pytest

from raygate.dashboards.interpolation import Option, Scope, Selection
from raygate.verdicts.errors import BadInput

from .builders import dashboard, graph, table, variable

NAMESPACES = "label_values(cluster_info, namespace)"


@pytest.mark.parametrize(
    ("saved", "options"),
    [
        (variable("v", NAMESPACES), ["n1", "n2"]),
        (variable("v", {"query": 'label_values(cluster_info{name="old",namespace!=""},namespace) '}), ["n1"]),
        (variable("v", "label_values(code)", sort=2), ["503", "200"]),
        (variable("v", "metrics(^cluster)"), ["cluster_info", "cluster_seconds"]),
        (variable("v", "label_names(requests)"), ["__name__", "code"]),
        (variable("v", "query_result(6 * 7)"), ["42"]),
        (variable("v", "query_result(count(cluster_info))", regex="/^{} (\\d+) \\d+$/"), ["3"]),
        (variable("v", "query_result(cluster_seconds > 50)", regex='/namespace="(?<value>\\w+)"/'), ["n2"]),
        (variable("v", 'requests_total{code="200"}'), ['requests_total{code="200"}']),
        (variable("v", "label_values(odd, host)", regex="/:(.*)/", sort=3), ["9", "80"]),
        (variable("v", "label_values(odd, host)", regex="/([a-z])/g"), ["a", "b", "x"]),
        (variable("v", "label_values(odd, host)", regex="axb"), []),
        (variable("v", "x\\,y, shown : z", type="custom"), ["x,y", "z"]),
        (variable("v", "1m,5m", type="interval", auto=True), ["10s", "1m", "5m"]),
    ],
)
def test_options(view, saved, options):
    assert [option.value for option in view(dashboard(variables=[saved])).variables["v"].options] == options


@pytest.mark.parametrize(
    ("settings", "given", "sent"),
    [
        ({}, None, "n1"),
        ({"current": {"value": "n2"}}, None, "n2"),
        ({"current": {"value": "gone"}}, None, "n1"),
        ({"current": {"value": "gone"}, "includeAll": True}, None, "(n1|n2)"),
        ({"current": {"value": ["gone", "n2"]}, "multi": True}, None, "n2"),
        ({"current": {"value": ["$__all"]}, "includeAll": True, "allValue": ".*"}, None, ".*"),
        ({"multi": True}, ["n2", "a.b"], "(n2|a\\\\.b)"),
        ({"includeAll": True, "current": {"value": "n2"}}, ["All"], "(n1|n2)"),
        ({}, ['x"} or up{a="'], 'x\\"} or up{a=\\"'),
    ],
)
def test_what_is_selected_and_how_it_is_escaped(show, settings, given, sent):
    having = [variable("v", NAMESPACES, **settings)]
    panel = show(table('cluster_info{namespace=~"$v"}'), having, variables={"v": given} if given else {})
    assert panel.queries[0].asked.request.expr == f'cluster_info{{namespace=~"{sent}"}}'


def test_a_variable_waits_for_one_that_is_listed_after_it(view):
    names = variable("name", 'label_values(cluster_info{namespace="$ns"}, name)', includeAll=True)
    saved = dashboard(variables=[names, variable("ns", NAMESPACES)])
    assert view(saved).variables["name"].values == ["a", "old"]
    assert view(saved, variables={"ns": ["n2"]}).variables["name"].values == ["a"]


def test_a_circle_stops_only_the_panels_that_use_it_until_a_value_cuts_it(view):
    circle = [
        variable(a, f'label_values(cluster_info{{{b}="${b}"}}, {a})')
        for a, b in [("name", "namespace"), ("namespace", "name")]
    ]
    saved = dashboard(table('cluster_info{name="$name"}'), table("cluster_info"), variables=circle)
    assert [panel.status for panel in view(saved).panels] == ["not-evaluated", "ok"]
    assert len(view(saved, variables={"namespace": ["n2"]}).panels[0].view.rows) == 2


def test_a_variable_with_a_bad_query_is_an_error_in_the_panels_that_use_it(show):
    panel = show(table('up{a="$v"}'), [variable("v", "label_values(sum(up), a)")])
    assert (panel.status, panel.reason[:12]) == ("error", "variable $v:")


@pytest.mark.parametrize(
    ("given", "cause"), [({"w": ["x"]}, "it has v"), ({"v": ["x", "y"]}, "takes one value")]
)
def test_a_wrong_choice_is_refused(view, given, cause):
    with pytest.raises(BadInput, match=cause):
        view(dashboard(variables=[variable("v", NAMESPACES)]), variables=given)


def test_a_regex_that_never_ends_is_refused(view):
    endless = variable("v", f'query_result(label_replace(vector(1), "a", "{"a" * 60}", "", ""))')
    with pytest.raises(BadInput, match="runs past the limit"):
        view(dashboard(variables=[endless | {"regex": "/(a|aa)+\\1$/"}]))


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("$v ${v} [[v]] ${v:unheard}", " ".join(["{a.b,c d}"] * 4)),
        ("$v_w $1 ${w:csv}", "$v_w $1 ${w:csv}"),
        ("${v:csv} [[v:pipe]]", "a.b,c d a.b|c d"),
        ("${v:regex}", "(a\\.b|c d)"),
        ("${v:singlequote} ${v:doublequote}", "'a.b','c d' \"a.b\",\"c d\""),
        ("${v:json}", '["a.b","c d"]'),
        ("${v:text}", "a.b + c d"),
        ("${v:percentencode}", "%7Ba.b%2Cc%20d%7D"),
        ("${v:queryparam}", "var-v=a.b&var-v=c%20d"),
        ("${__to:date:seconds} ${__to:date}", "90 1970-01-01T00:01:30.000Z"),
    ],
)
def test_formats(template, text):
    selection = Selection("v", [Option(value, value) for value in ("a.b", "c d")], is_pattern=True)
    assert Scope({"v": selection}, {"__to": "90000"}).text(template) == text


def test_a_repeat_over_all_uses_each_option_and_not_the_custom_value(view):
    panel = graph('count(cluster_info{namespace=~"$ns"})', "stat", repeat="ns", title="In $ns")
    shown = view(dashboard(panel, variables=[variable("ns", NAMESPACES, includeAll=True, allValue=".*")]))
    assert [(one.title, one.view.rows[0][1]) for one in shown.panels] == [("In n1", 2), ("In n2", 1)]


def test_repeats_past_the_limit_are_refused(view):
    many = [variable(name, ",".join(map(str, range(5000))), type="custom", includeAll=True) for name in "ab"]
    with pytest.raises(BadInput, match="25,000,000 panels"):
        view(dashboard({"type": "row", "repeat": "a"}, graph("up", repeat="b"), variables=many))


def test_ad_hoc_filters_reach_every_selector(show):
    filters = variable("f", "", type="adhoc", filters=[{"key": "namespace", "operator": "=", "value": "n2"}])
    panel = show(graph('sum(cluster_seconds{name=~"a|\\\\."}) + count(cluster_info)', "stat"), [filters])
    assert panel.view.rows[0][1] == 100
