"""Random panels: frames in the shapes of a Prometheus source, and transformations of their fields."""

import math

from raygate.dashboards.frames import Names
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.prometheus import Series
from raygate.dashboards.queries import PanelQuery, Request
from raygate.dashboards.shaping import shape
from raygate.dashboards.transformations import transform
from raygate.dashboards.versions import Grafana
from tests.oracle.comparison import frames_of, our_answer, packed

# Few values, so that keys repeat; some shared between labels, numeric, or alike but for case.
LABELS = {
    "name": ["a", "b", "c-1", "c_1", "B", "ray"],
    "namespace": ["n1", "n2", "ray"],
    "code": ["200", "503", "7"],
    "pod": ["p-10", "p-9", "é"],
}
REDUCERS = [
    "lastNotNull",
    "last",
    "firstNotNull",
    "first",
    "min",
    "max",
    "mean",
    "median",
    "variance",
    "stdDev",
    "sum",
    "count",
    "countAll",
    "range",
    "delta",
    "step",
    "diff",
    "diffperc",
    "logmin",
    "allIsZero",
    "allIsNull",
    "changeCount",
    "distinctCount",
    "allValues",
    "uniqueValues",
    "p50",
    "p95",
]


def make_case(random, version):
    """A case that raygate claims to evaluate, and how many it declined on the way."""
    declined = 0
    while True:
        case = {"version": version, "frames": _frames(random), "transformations": [], "overrides": []}
        try:
            for _ in range(random.choice([1, 2, 2, 3])):
                case["transformations"].append(_transformation(random, _Fields(random, case)))
            if random.random() < 0.2:
                matcher = {"id": "byName", "options": _Fields(random, case).one()}
                case["overrides"] = [
                    {"matcher": matcher, "properties": [{"id": "displayName", "value": "X"}]}
                ]
            our_answer(case)
        except (NotEvaluated, PanelError):
            declined += 1
        else:
            return case, declined


def _frames(random):
    as_table, steps = random.random() < 0.6, random.choice([1, 1, 2, 4])
    labels = ["name", *random.sample(["namespace", "code", "pod"], random.randint(0, 2))]
    queries, results = [], []
    for ref_id in "ABC"[: random.choice([1, 2, 2, 2, 3])]:
        legend = random.choice(["", "__auto", "{{name}}", "total"])
        queries.append(
            PanelQuery(ref_id, Request("expr", 0, 0), "table" if as_table else "time_series", legend)
        )
        metric = {"__name__": f"metric_{ref_id}"} if random.random() < 0.4 else {}
        found = {}
        for _ in range(random.choice([0, 1, 2, 2, 3, 4])):
            own = metric | {
                name: random.choice(LABELS[name]) for name in sorted(labels) if random.random() < 0.93
            }
            times = [15.0 * (i + 1) for i in range(steps) if i == steps - 1 or random.random() < 0.85]
            found[str(own)] = Series(own, [(at, _value(random)) for at in times])
        results.append(list(found.values()))
    return [
        {"refId": frame.ref_id, "length": frame.length, "fields": [_saved(field) for field in frame.fields]}
        for frame in shape(queries, results)
    ]


def _value(random):
    odd = random.random() < 0.04
    return random.choice([math.nan, math.inf] if odd else [0.0, 1.0, 1.0, 2.5, 10.0, -3.0, 99.0])


def _saved(field):
    labels = {} if field.labels is None else {"labels": field.labels}
    return {
        "name": field.name,
        "type": field.type,
        "config": field.config,
        "values": packed(field.values),
    } | labels


class _Fields:
    """Picks among the names that a user would see at this point, and now and then one that is not there."""

    def __init__(self, random, case):
        frames, _ = transform(frames_of(case), case["transformations"], Grafana.parse(case["version"]))
        names = Names(frames)
        self.random = random
        self.known = [(names.of(field, frame), field) for frame in frames for field in frame.fields]

    def one(self, of_type=None):
        fitting = [(name, field) for name, field in self.known if of_type in (None, field.type)]
        if not fitting or self.random.random() < 0.05:
            return self.random.choice(["absent", "Value"])
        shown, field = self.random.choice(fitting)
        return shown if self.random.random() < 0.85 else field.name

    def some(self, of_type=None):
        return list(dict.fromkeys(self.one(of_type) for _ in range(self.random.randint(0, 3))))


def _transformation(random, fields):
    pick = random.choice

    def maybe(**options):
        return {name: value for name, value in options.items() if random.random() < 0.5}

    def reducers():
        return random.sample(REDUCERS, random.randint(1, 2))

    def join():
        key = pick(["name", "name", "name", "Time", fields.one("string"), None])
        return {"mode": pick(["inner", "inner", "outer", "outerTabular"])} | ({"byField": key} if key else {})

    def names_or_pattern():
        return maybe(names=fields.some(), pattern=pick(["/name/", "Value.*", "/^n/i", "(pod|code)"]))

    def value_filter():
        test = pick(
            [
                "isNull",
                "isNotNull",
                "equal",
                "notEqual",
                "greater",
                "lowerOrEqual",
                "between",
                "regex",
                "substring",
                "notSubstring",
            ]
        )
        value = (
            pick(["a", "^c", "ray", "200"])
            if test in ("regex", "substring", "notSubstring")
            else pick([1, "1", "a", 0])
        )
        return {
            "fieldName": fields.one(),
            "config": {"id": test, "options": {"value": value, "from": 0, "to": 11}},
        }

    def operand():
        name = pick([fields.one("number"), fields.one("number"), "100"])
        return pick(
            [name, name, {"fixed": "2"}, {"matcher": {"id": "byName", "options": fields.one("number")}}]
        )

    def calculation():
        every = {"matcher": {"id": "byType", "options": "number"}}
        left = every if random.random() < 0.1 else operand()
        window = {
            "reducer": pick(["mean", "stdDev"]),
            "windowSizeMode": "fixed",
            "windowSize": pick([1, 2, 3]),
        }
        binary = {"mode": "binary", "binary": {"left": left, "operator": pick("+-*/"), "right": operand()}}
        return maybe(alias="Result", replaceFields=True, timeSeries=False) | pick(
            [
                binary,
                binary,
                {
                    "mode": "reduceRow",
                    "reduce": {"reducer": pick(REDUCERS)} | maybe(include=fields.some("number")),
                },
                {"mode": "index"},
                {
                    "mode": "unary",
                    "unary": {"operator": pick(["abs", "ln", "floor"]), "fieldName": fields.one()},
                },
                {"mode": "cumulativeFunctions", "cumulative": {"reducer": pick(["sum", "mean"])}},
                {"mode": "windowFunctions", "window": window | maybe(windowAlignment="centered")},
            ]
        )

    def groups():
        aggregated = {
            name: {"operation": "aggregate", "aggregations": reducers()} for name in fields.some("number")
        }
        return {"fields": aggregated | {name: {"operation": "groupby"} for name in fields.some("string")}}

    options = {
        "joinByField": join,
        "seriesToColumns": join,
        "merge": dict,
        "organize": lambda: maybe(
            excludeByName={name: random.random() < 0.8 for name in fields.some()},
            indexByName={name: random.randint(0, 4) for name in fields.some()},
            renameByName={name: pick(["Renamed", "name", ""]) for name in fields.some()},
            includeByName={name: True for name in fields.some() if random.random() < 0.3},
        ),
        "filterFieldsByName": lambda: maybe(include=names_or_pattern(), exclude=names_or_pattern()),
        "groupBy": groups,
        "calculateField": calculation,
        "sortBy": lambda: {"sort": [{"field": fields.one()} | maybe(desc=True)]},
        "labelsToFields": lambda: maybe(
            keepLabels=["name", "code"], valueLabel="name", mode=pick(["columns", "rows"])
        ),
        "reduce": lambda: {"reducers": reducers()} | maybe(mode="reduceFields", labelsToFields=True),
        "filterByValue": lambda: (
            {"filters": [value_filter() for _ in range(random.randint(1, 2))]}
            | maybe(type="exclude", match="all")
        ),
        "renameByRegex": lambda: {
            "regex": pick(["Value #(.*)", "/a(.)/g", "(.*) 1"]),
            "renamePattern": "<$1>",
        },
        "limit": lambda: maybe(limitField=pick([1, 2, "3"])),
        "seriesToRows": dict,
        "filterByRefId": lambda: {pick(["include", "exclude"]): pick(["A", "A|C", "/B/"])},
        "concatenate": dict,
        "convertFieldType": lambda: {
            "conversions": [
                {"targetField": fields.one(), "destinationType": pick(["number", "string", "boolean"])}
            ]
        },
        "groupingToMatrix": lambda: (
            {
                "rowField": fields.one("string"),
                "columnField": fields.one("string"),
                "valueField": fields.one("number"),
            }
            | maybe(emptyValue="null")
        ),
    }
    kind = pick([*options, *["joinByField"] * 5, *["organize"] * 3, "merge", "calculateField", "groupBy"])
    only = {"filter": {"id": "byRefId", "options": pick("AB")}} if random.random() < 0.05 else {}
    return {"id": kind, "options": options[kind]()} | only
