"""Times `raygate dashboard`, start-up included, against a real Prometheus on loopback."""

import json
import time
from functools import partial

from benchmarks.timing import measure
from tests.dashboards.builders import dashboard, graph, step, table
from tests.dashboards.local_prometheus import running, write
from tests.support import new_user

PANELS = 170
CLUSTERS = 5_000


def graphs(metric, count):
    """Each panel has two queries of its own, of three series each, over an hour."""
    panels = [
        graph(
            "",
            id=n,
            targets=[
                {"expr": f"rate({metric}_{n}_total[$__rate_interval])"},
                {"expr": f"{metric}_{n}_total"},
            ],
        )
        for n in range(count)
    ]
    return dashboard(*panels, time={"from": "now-1h", "to": "now"})


def clusters(transformation, count):
    queries = (f"max by (name) ({metric} < {count})" for metric in ("info", "seconds"))
    return dashboard(table(*queries, transformations=[transformation]))


JOIN = step("joinByField", byField="name", mode="inner")
CASES = {
    **{f"{count} panels, each with two range queries": graphs("load", count) for count in (17, PANELS)},
    f"{PANELS} panels, all empty and explained": graphs("absent", PANELS),
    **{f"a join of {count:,} rows": clusters(JOIN, count) for count in (500, CLUSTERS)},
    f"a merge of {CLUSTERS:,} rows": clusters(step("merge"), CLUSTERS),
}


def fill(url):
    now = time.time()
    samples = [(now - 15 * back, 1000 - 1.7 * back) for back in range(240, -1, -1)]
    series = [({"__name__": f"load_{n}_total", "pod": pod}, samples) for n in range(PANELS) for pod in "abc"]
    series += [
        ({"__name__": m, "name": f"c{n}"}, [(now, n)]) for m in ("info", "seconds") for n in range(CLUSTERS)
    ]
    write(url, series)


def main():
    with new_user() as user, running(user.folder) as url:
        fill(url)
        show = partial(user.do, "dashboard", "saved.json", "--prometheus", url, "--json", statuses=[0, 1])
        for name, saved in CASES.items():
            (user.folder / "saved.json").write_text(json.dumps(saved))
            measure(name, show)


if __name__ == "__main__":
    main()
