import json

import pytest
import yaml

from raygate.dashboards.files import load_dashboard, read_dashboard
from raygate.verdicts.errors import BadInput

from .builders import dashboard, graph, step, table, variable

PLAIN = dashboard(table("up", title="Größe"), uid="one")
TEXT = json.dumps(PLAIN, indent=2, ensure_ascii=False)


def config_map(**data):
    return {"kind": "ConfigMap", "metadata": {"name": "boards"}, "data": data}


@pytest.fixture
def load(tmp_path):
    def from_content(content, key=None):
        content = json.dumps(content) if isinstance(content, dict | list) else content
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_dashboard(tmp_path / "file", key)

    return from_content


SAVED_AS = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "API reply": {"dashboard": PLAIN, "meta": {}},
    "v1 resource": {"kind": "Dashboard", "metadata": {"name": "one"}, "spec": PLAIN},
    "operator resource": {"kind": "GrafanaDashboard", "spec": {"json": TEXT}},
    "ConfigMap in JSON": config_map(**{"a.json": TEXT}),
    "ConfigMap in YAML": yaml.safe_dump(config_map(**{"a.json": "\ufeff" + TEXT})),
    "list": {"kind": "List", "items": [{"kind": "Secret"}, config_map(board=TEXT, notes="text")]},
    "YAML stream": yaml.safe_dump_all([{"kind": "Namespace"}, config_map(board=TEXT)]).replace("\n", "\r\n"),
    "old rows": {**PLAIN, "panels": None, "rows": [{"panels": PLAIN["panels"]}]},
    "export": dashboard(table("${METRIC}", title="Größe"), uid="one")
    | {"__inputs": [{"name": "METRIC", "type": "constant", "value": "up"}]},
    "library panel": dashboard({"id": 1, "libraryPanel": {"uid": "x"}}, uid="one")
    | {"__elements": {"x": {"uid": "x", "model": table("up", title="Größe", id=7)}}},
}


@pytest.mark.parametrize("shape", SAVED_AS)
def test_every_shape_gives_the_plain_dashboard(load, shape):
    loaded, plain = load(SAVED_AS[shape]), read_dashboard(PLAIN)
    assert (loaded.uid, loaded.panels) == (plain.uid, plain.panels)


REFUSED = {
    "line 1 column 13": '{"panels": [,]}',
    "empty": " \n",
    "no Grafana dashboard": {"kind": "Deployment", "spec": {"replicas": 1}},
    "has no `panels`": "just some words",
    "neither JSON nor YAML": "a: [",
    "save it as UTF-8": TEXT.encode("latin-1"),
    "bad JSON under boards/a.json": config_map(**{"a.json": "{"}),
    "`targets` of panel 1": dashboard(table(targets="up")),
    "layout is malformed": dashboard({"type": "row", "panels": [1]}),
    "nested too deeply": "[" * 100_000,
    "nests or repeats": "- " * 100_000 + "x",
    "repeats itself": "a0: &a0 [x]\n"
    + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}x]\n" for i in range(12)),
    "limit of 20 MB": b" " * 20_000_001,
    "2,001 panels": dashboard(*[{}] * 2001),
    "boards/a, boards/b with --key": config_map(a=TEXT, b=TEXT),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(load, cause):
    with pytest.raises(BadInput) as refusal:
        load(REFUSED[cause])
    assert cause in str(refusal.value)


def test_a_key_picks_one_of_several(load):
    assert load(config_map(a=TEXT, b=json.dumps(PLAIN | {"uid": "two"})), "b").uid == "two"


def test_open_and_collapsed_rows_keep_their_panels_and_lose_saved_copies():
    loaded = read_dashboard(
        dashboard(
            graph("up", id=1),
            {"type": "row", "title": "Shut", "collapsed": True, "panels": [graph("up", id=2)]},
            {"type": "row", "title": "Open", "repeat": "pod"},
            graph("up", id=3),
            graph("up", id=4, repeatPanelId=3),
        )
    )
    found = [
        (section.title, section.repeats, [panel.id for panel in section.panels])
        for section in loaded.sections
    ]
    assert found == [("", [], [1]), ("Shut", [], [2]), ("Open", ["pod"], [3])]


@pytest.mark.parametrize("alpha", [True, False])
def test_the_v2_schema_shows_what_the_classic_one_does(view, alpha):
    def query(**spec):
        return (
            {"kind": "prometheus", "spec": spec}
            if alpha
            else {"kind": "DataQuery", "group": "prometheus", "spec": spec}
        )

    expr, rename = 'cluster_seconds{namespace="$ns"}', step("organize", renameByName={"Value": "seconds"})
    data = {
        "queries": [{"spec": {"refId": "A", "query": query(expr=expr, format="table", instant=True)}}],
        "transformations": [
            {"spec": rename} if alpha else {"group": "organize", "spec": {"options": rename["options"]}}
        ],
    }
    picture = {"kind": "table"} if alpha else {"kind": "VizConfig", "group": "table"}
    grid = {"spec": {"items": [{"spec": {"element": {"name": "p"}}}]}}
    namespaces = {
        "name": "ns",
        "includeAll": True,
        "query": query(query="label_values(cluster_info, namespace)"),
    }
    v2 = {
        "elements": {"p": {"kind": "Panel", "spec": {"id": 1, "data": {"spec": data}, "vizConfig": picture}}},
        "layout": {
            "spec": {"tabs": [{"spec": {"title": "In $ns", "repeat": {"value": "ns"}, "layout": grid}}]}
        },
        "variables": [{"kind": "QueryVariable", "spec": namespaces}],
    }
    classic = dashboard(
        {"type": "row", "title": "In $ns", "repeat": "ns"},
        table(expr, transformations=[rename]),
        variables=[variable("ns", "label_values(cluster_info, namespace)", includeAll=True)],
    )
    shown = [[(panel.row, panel.view) for panel in view(saved).panels] for saved in (v2, classic)]
    assert shown[0] == shown[1]
    assert [(row, seen.columns[-1], seen.rows[0][-1]) for row, seen in shown[0]] == [
        ("In n1", "seconds", 10),
        ("In n2", "seconds", 99),
    ]
