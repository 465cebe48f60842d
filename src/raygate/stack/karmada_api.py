"""Turning an empty Kubernetes API server into Karmada's: credentials, CRDs, servers and members."""

import base64
import json
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from raygate.kube import crds
from raygate.kube.client import Kube
from raygate.kube.connection import Refused
from raygate.kube.objects import Object, is_true, manifest, name_of
from raygate.kube.pki import Authority
from raygate.stack.site import Site
from raygate.supply import karmada
from raygate.verdicts.deadlines import COMPONENT_READY
from raygate.verdicts.waiting import NotYet, wait_for

API_PORT = 5443
CLUSTER = "cluster.karmada.io/v1alpha1/Cluster"
_AGGREGATED_PORT = 7443
_WEBHOOK_PORT = 8443
_MEMBER_NAMESPACE = "karmada-member"


def new_credentials() -> dict[str, str]:
    """The files of the servers' Secret. One certificate serves for all three servers."""
    authority = Authority("karmada")
    hosts = ["127.0.0.1", "karmada-aggregated-apiserver.karmada-system.svc"]
    server, proxy = authority.issue("karmada", hosts=hosts), authority.issue("front-proxy")
    admin = authority.issue("admin", group="system:masters")
    return {
        "ca.crt": authority.certificate,
        "tls.crt": server.certificate,
        "tls.key": server.key,
        "front-proxy.crt": proxy.certificate,
        "front-proxy.key": proxy.key,
        "service-accounts.key": authority.issue("service-accounts").key,
        "kubeconfig": json.dumps(authority.kubeconfig("karmada", f"https://127.0.0.1:{API_PORT}", admin)),
    }


def kubeconfig_for(credentials: dict[str, str], address: str) -> str:
    """The admin's kubeconfig, for a host and port that lead to the API server."""
    kubeconfig = json.loads(credentials["kubeconfig"])
    kubeconfig["clusters"][0]["cluster"] |= {"server": f"https://{address}", "tls-server-name": "127.0.0.1"}
    return json.dumps(kubeconfig)


def install(api: Kube, source: karmada.KarmadaSource, ray_crds: list[Object], authority: str) -> None:
    """Returns once the aggregated server and the webhook both answer through `api`."""
    namespaces = ("karmada-system", "karmada-cluster")
    api.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in namespaces)
    crds.serve(api, [*map(_only_v1, ray_crds), *crds.read(karmada.crds(source).path)])

    folder = karmada.data(source) / karmada.MANIFESTS
    api_service, service = _upstream(folder / "karmada-aggregated-apiserver-apiservice.yaml", authority)
    api_service["spec"]["service"]["port"] = _AGGREGATED_PORT
    service["spec"]["externalName"] = "localhost"
    api.apply([service, api_service])
    configurations = _upstream(folder / "webhook-configuration.yaml", authority)
    for client in (hook["clientConfig"] for one in configurations for hook in one["webhooks"]):
        client["url"] = f"https://127.0.0.1:{_WEBHOOK_PORT}{urlsplit(client['url']).path}"
    for hook in (hook for one in configurations for hook in one["webhooks"]):
        # Upstream's three seconds would fail a request on a busy machine.
        hook["timeoutSeconds"] = 30
    api.apply(configurations)

    def both_answer() -> None:
        try:
            api.list(CLUSTER)
            policy = api.create(manifest("karmada-policy", namespace="default")[0], dry_run=True)
        except Refused as refusal:
            raise NotYet(refusal) from refusal
        # A policy that the webhook has not labelled is never acted on, and nothing says so.
        if not policy["metadata"].get("labels"):
            raise NotYet("the API server does not call Karmada's webhook")

    wait_for(both_answer, COMPONENT_READY)


def _only_v1(crd: Object) -> Object:
    """Each version of a Ray kind costs the API server a second of CPU."""
    return crd | {
        "spec": crd["spec"] | {"versions": [v for v in crd["spec"]["versions"] if v["name"] == "v1"]}
    }


def _upstream(path: Path, authority: str) -> list[Object]:
    text = path.read_text().replace("{{caBundle}}", base64.b64encode(authority.encode()).decode())
    return [one for one in yaml.load_all(text, yaml.CSafeLoader) if one]


def join(api: Kube, member: Site) -> None:
    member.kube.apply(manifest("karmada-member", namespace=_MEMBER_NAMESPACE))

    def issued() -> Object:
        secret: Object = member.kube.get("Secret", "karmada", _MEMBER_NAMESPACE).get("data", {})
        if "token" not in secret:
            raise NotYet(f"the cluster {member.cluster.name} has issued no token for Karmada")
        return secret

    secret = wait_for(issued, COMPONENT_READY)
    access = {"url": member.cluster.peer_url, "token": secret["token"], "authority": secret["ca.crt"]}
    api.apply(manifest("karmada-cluster", name=member.cluster.name, **access))


def require_members_usable(api: Kube) -> None:
    """A binding that found no cluster is not tried again, so none may be made before this holds."""
    for cluster in api.list(CLUSTER):
        status = cluster.get("status", {})
        kinds = [one["kind"] for group in status.get("apiEnablements", []) for one in group["resources"]]
        if not is_true(cluster, "Ready") or cluster["spec"].get("taints") or "RayCluster" not in kinds:
            raise NotYet(f"Karmada cannot use the member {name_of(cluster)}: {status.get('conditions')}")
