"""Small dashboards for the tests, in the classic JSON model."""


def table(*exprs, **more):
    targets = [{"expr": expr, "format": "table", "instant": True} for expr in exprs]
    return {"id": 1, "title": "Table", "type": "table", "targets": targets} | more


def graph(expr, kind="timeseries", target=None, **more):
    return {"id": 1, "title": "Graph", "type": kind, "targets": [{"expr": expr} | (target or {})]} | more


def step(kind, **options):
    return {"id": kind, "options": options}


def variable(name, query, **more):
    return {"name": name, "type": "query", "query": query} | more


def dashboard(*panels, variables=(), **more):
    time = {"from": "now-5m", "to": "now"}
    return {
        "title": "Test",
        "panels": list(panels),
        "templating": {"list": list(variables)},
        "time": time,
    } | more


def joined(mode="inner", **more):
    """Clusters joined with their durations by name alone."""
    panel = table("max by (namespace, name) (cluster_info)", "max by (namespace, name) (cluster_seconds)")
    return panel | {"transformations": [step("joinByField", byField="name", mode=mode)]} | more
