import json
import time

import pytest

from raygate.cli.main import main
from raygate.dashboards.evaluation import Viewing, evaluate
from raygate.dashboards.files import read_dashboard
from raygate.dashboards.prometheus import Prometheus

from .builders import dashboard
from .local_prometheus import STALE, running, write


@pytest.fixture(scope="session")
def now():
    """The time of the last sample: a whole minute, so that steps fall on samples."""
    return time.time() // 60 * 60


@pytest.fixture(scope="session")
def url(tmp_path_factory, now):
    times = [now - 15 * back for back in range(40, -1, -1)]

    def steady(metric, value, **labels):
        return {"__name__": metric, **labels}, [(at, value) for at in times]

    def rising(metric, per_second, **labels):
        return {"__name__": metric, **labels}, [(at, per_second * (at - times[0])) for at in times]

    forgotten = [*((at, 30) for at in times[:9]), (times[9], STALE)]
    series = [
        steady("cluster_info", 1, namespace="n1", name="a"),
        steady("cluster_info", 1, namespace="n2", name="a"),
        steady("cluster_info", 1, namespace="n1", name="old"),
        steady("cluster_seconds", 10, namespace="n1", name="a"),
        steady("cluster_seconds", 99, namespace="n2", name="a"),
        ({"__name__": "cluster_seconds", "namespace": "n1", "name": "old"}, forgotten),
        steady("moved", 1, namespace="operator", exported_namespace="n1"),
        steady("odd", 1, text='say "hi"\x1b[2J', host="a.b:80"),
        steady("odd", 2, text="plain", host="axb:9"),
        rising("requests_total", 2, code="200"),
        rising("requests_total", 0.5, code="503"),
        *(steady("wait_bucket", count, le=le) for le, count in [("0.5", 1), ("10", 4), ("+Inf", 9)]),
    ]
    with running(tmp_path_factory.mktemp("prometheus")) as address:
        write(address, series)
        yield address


@pytest.fixture(scope="session")
def prometheus(url):
    return Prometheus(url)


@pytest.fixture
def view(prometheus, now):
    """Evaluates a dashboard's JSON."""
    return lambda saved, **viewing: evaluate(read_dashboard(saved), prometheus, Viewing(now=now, **viewing))


@pytest.fixture
def show(view):
    """Evaluates one panel."""
    return lambda panel, having=(), **viewing: view(dashboard(panel, variables=having), **viewing).panels[0]


@pytest.fixture
def command(tmp_path, url, now, capsys):
    """Runs `raygate dashboard` on some JSON or bytes, and gives its status, stdout and stderr."""

    def run(saved, *options, at=url):
        path = tmp_path / "dashboard.json"
        path.write_bytes(saved if isinstance(saved, bytes) else json.dumps(saved).encode())
        during = ["--from", str(int(now - 300)), "--to", str(int(now))]
        return main(["dashboard", str(path), "--prometheus", at, *during, *options]), *capsys.readouterr()

    return run
