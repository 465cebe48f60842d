"""Each diagnosis of `raygate check`, on a cluster that is really broken in that way."""

import base64
import threading
from pathlib import Path

import pytest
import yaml

from raygate.environment.needs import with_implied
from raygate.environment.run import Plan, opened
from raygate.environment.stage import Stage
from raygate.kube.objects import name_of
from raygate.ray.serve_service import ANNOTATION
from raygate.settings import Settings
from raygate.stack import discovery
from raygate.stack.kuberay import Setup
from raygate.supply.dashboards import REFERENCE_FILE
from raygate.verdicts.deadlines import PODS_READY, SCRAPED
from raygate.verdicts.requirements import Need
from tests.installs.production import Production
from tests.support import until

REFERENCE = ("--dashboard", REFERENCE_FILE)
OPERATORS = ("ray-system", "operator")
UNSELECTED = [{"op": "replace", "path": "/metadata/labels/release", "value": "another"}]


@pytest.fixture(scope="module")
def production(tmp_path_factory):
    plan = Plan.of(Settings(chart=Path(__file__).parent / "chart"))
    with opened(plan) as run, Stage(run, "check", with_implied([Need.MONITORING])).opened() as stage:
        stage.leave_as_it_is = True
        production = Production(stage, tmp_path_factory.mktemp("check"))
        production.ray = stage.new_ray()
        paused = production.ray.create_cluster("paused", production.ray.cluster_spec(suspend=True))
        paused.wait_for_condition("RayClusterSuspended")
        yield production


def has_ready_endpoint(cluster):
    labels = f"kubernetes.io/service-name={cluster.name}-serve-svc"
    slices = cluster.kube.list("EndpointSlice", cluster.namespace, labels)
    return any(endpoint["conditions"]["ready"] for one in slices for endpoint in one["endpoints"] or [])


@pytest.fixture
def cluster(production, request):
    """An annotated cluster that the present operator has provisioned."""
    name = request.node.name.removeprefix("test_").replace("_", "-")[:25].strip("-")
    cluster = production.ray.create_cluster(name, annotations={ANNOTATION: "true"})
    cluster.wait_until_provisioned()
    # What still changes during a check is rightly left unjudged, so let the cluster come to rest.
    until(lambda: cluster.status().get("state") == "ready" and has_ready_endpoint(cluster), PODS_READY)
    production.stage.monitoring.wait_for_scrape()
    yield cluster
    cluster.delete()


@pytest.fixture
def naive(tmp_path):
    """A dashboard that takes each series for an object, and has no times but the operator's."""
    queries = ["count by (namespace) (kuberay_cluster_info)", "kuberay_cluster_provisioned_duration_seconds"]
    panels = [
        {"id": id, "type": "table", "title": "Seconds", "targets": [{"refId": "A", "expr": query, **instant}]}
        for instant in [{"instant": True, "format": "table"}]
        for id, query in enumerate(queries, 1)
    ]
    (tmp_path / "naive.yaml").write_text(yaml.safe_dump({"title": "naive", "panels": panels}))
    return "--dashboard", tmp_path / "naive.yaml"


def test_a_sound_cluster_passes_under_a_role_that_can_only_read(production, cluster):
    assert {verb for one in production.role for rule in one.get("rules", []) for verb in rule["verbs"]} == {
        "get",
        "list",
    }
    assert production.check(*REFERENCE, "--require-all") == 0, production.with_outcome("failed")
    assert production.results["CHECK-030"]["message"].startswith("annotated clusters: 1")
    assert cluster.name in str(production.results["CHECK-020 provisioned-duration"]["panels"][0]["rows"])
    assert {"report.html", "junit.xml", "summary.md"} <= {
        one.name for one in (production.folder / "out").iterdir()
    }


def test_a_url_takes_a_token_or_a_client_certificate(production, tmp_path):
    # The API server stands in for a proxy that guards Prometheus.
    admin = yaml.safe_load(production.stage.site.cluster.kubeconfig.read_bytes())
    entries = admin["clusters"][0]["cluster"] | admin["users"][0]["user"]
    for name in ("certificate-authority", "client-certificate", "client-key"):
        (tmp_path / name).write_bytes(base64.b64decode(entries[f"{name}-data"]))
    url = production.stage.prometheus.url
    trusting = [*REFERENCE, "--ca-cert", tmp_path / "certificate-authority"]
    pair = ["--client-cert", tmp_path / "client-certificate", "--client-key", tmp_path / "client-key"]

    assert production.check(*trusting, *pair, prometheus=url) == 0
    assert production.check(*trusting, "--token", production.token, prometheus=url) == 0
    assert production.token not in (production.folder / "out/report.json").read_text()
    assert production.check(*trusting, prometheus=url) == 3
    assert "401" in production.advice("CHECK-001")


@pytest.mark.parametrize(
    ("options", "address"),
    [((), "prometheus:9090"), (("--token", "x"), "monitoring/prometheus:web"), (("--var", "nosuch=x"), None)],
)
def test_a_wrong_option_is_bad_input(production, options, address):
    assert production.check(*REFERENCE, *options, prometheus=address or "monitoring/prometheus:web") == 4


def test_objects_that_change_meanwhile_are_not_blamed(production):
    ray, done = production.stage.new_ray(), threading.Event()

    def churn():
        for number in range(10_000):
            ray.create_cluster(f"brief-{number}", ray.cluster_spec(suspend=True))
            production.kube.delete("RayCluster", f"brief-{number - 1}", ray.namespace)
            if done.wait(0.05):
                return

    churner = threading.Thread(target=churn)
    churner.start()
    try:
        until(lambda: production.kube.list("RayCluster", ray.namespace))
        assert production.check(*REFERENCE) == 0, production.with_outcome("failed")
    finally:
        done.set()
        churner.join()
        production.kube.delete("RayCluster", None, ray.namespace)


def test_wrong_endpoints(production, cluster):
    service, slices = f"{cluster.name}-serve-svc", "kubernetes.io/service-name"
    forged = {
        "apiVersion": "discovery.k8s.io/v1",
        "kind": "EndpointSlice",
        "metadata": {"name": "forged", "namespace": cluster.namespace, "labels": {slices: service}},
        "addressType": "IPv4",
        "endpoints": [{"addresses": ["192.0.2.1"]}],
    }
    production.kube.create(forged)
    assert production.check(*REFERENCE) == 1
    assert production.with_outcome("failed") == {"CHECK-030": "endpoints-wrong"}
    assert "192.0.2.1" in production.advice("CHECK-030")

    production.kube.delete("EndpointSlice", "forged", cluster.namespace)
    production.kube.patch("Service", service, cluster.namespace, {"spec": {"selector": {"tier": "gold"}}})
    assert production.check(*REFERENCE) == 1
    assert production.with_outcome("failed") == {"CHECK-030": "selector-wrong"}
    assert "delete the Service" in production.advice("CHECK-030")
    assert name_of(cluster.pods()[0]) in production.advice("CHECK-030")


def test_exported_namespace(production):
    dishonored = [{"op": "replace", "path": "/spec/endpoints/0/honorLabels", "value": False}]

    def moved():
        return production.stage.prometheus.query('kuberay_cluster_info{exported_namespace!=""}')

    with production.monitor_changed(*OPERATORS, dishonored):
        # Prometheus has loaded the monitor, but may not have scraped by it yet.
        until(moved, SCRAPED)
        assert production.check(*REFERENCE) == 1
    until(lambda: not moved(), SCRAPED)
    assert production.with_outcome("failed") == {"CHECK-004": "exported-namespace"}
    assert "honorLabels: true" in production.advice("CHECK-004")


def test_target_not_discovered(production):
    with production.monitor_changed(*OPERATORS, UNSELECTED):
        production.wait_for_silence('up{namespace="ray-system"}')
        assert production.check(*REFERENCE) == 1
    assert production.with_outcome("failed") == {"CHECK-002": "target-not-discovered"}
    assert "Label the monitor release=prometheus" in production.advice("CHECK-002")


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("/spec/selector/matchLabels/serves", "tea", "no ServiceMonitor selects Service ray-system/operator"),
        ("/spec/endpoints/0/port", "metrics", "names no port of Service ray-system/operator"),
    ],
)
def test_other_broken_links_are_named(production, path, value, cause):
    (pod,) = production.stage.operator.pods()
    assert not discovery.has_plain_gap(production.kube, pod)
    with production.monitor_changed(
        *OPERATORS, [{"op": "replace", "path": path, "value": value}], load=False
    ):
        assert cause in discovery.undiscovered(production.kube, pod).summary


def test_kube_state_metrics_missing(production):
    with production.monitor_changed("monitoring", "kube-state-metrics", UNSELECTED):
        production.wait_for_silence('up{job="kube-state-metrics"}')
        assert production.check(*REFERENCE) == 1
    assert production.with_outcome("failed")["CHECK-006"] == "kube-state-metrics-missing"
    production.stage.monitoring.wait_for_scrape()


def test_duration_lost_in_a_restart(production, cluster, naive):
    production.stage.operator.restart()
    production.stage.monitoring.wait_for_scrape()
    assert production.check(*naive) == 1
    failed = production.with_outcome("failed")
    assert failed == {"CHECK-011": "duration-missing", "CHECK-020 provisioned-duration": "row-missing"}
    assert "restart" in production.advice("CHECK-011") and cluster.name in production.advice("CHECK-011")

    # The cure that it names.
    assert production.check(*REFERENCE) == 0
    assert production.with_outcome("known-defect") == {"CHECK-011": "duration-missing"}


def test_series_doubled_by_replicas(production, naive):
    production.stage.operator.reconfigure(Setup(replicas=2))
    production.stage.monitoring.wait_for_scrape()
    assert production.check(*naive) == 1
    failed = production.with_outcome("failed")
    assert failed == {"CHECK-007": "series-doubled", "CHECK-020 cluster-count": "count-wrong"}
    assert "2 replicas" in production.advice("CHECK-007")
    assert production.check(*REFERENCE) == 0


def test_metrics_off(production):
    production.stage.operator.reconfigure(Setup(metrics=False))
    production.stage.monitoring.wait_for_scrape()
    assert production.check(*REFERENCE) == 1
    assert production.with_outcome("failed") == {"CHECK-003": "metrics-off"}
    assert "--enable-metrics=true" in production.advice("CHECK-003")
    production.stage.operator.reconfigure(Setup())
