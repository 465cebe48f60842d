"""The certificates and kubeconfigs of one embedded cluster."""

import json
from pathlib import Path

from raygate.clusters.embedded import layout
from raygate.kube.pki import Authority

_SERVICE_NAMES = [
    "kubernetes",
    "kubernetes.default",
    "kubernetes.default.svc",
    "kubernetes.default.svc.cluster.local",
]


def write_credentials(folder: Path, name: str, network: layout.Network, host_port: int) -> None:
    authority = Authority(f"raygate-{name}")
    admin = authority.issue("raygate", group="system:masters")
    hosts = ["127.0.0.1", "localhost", network.node, layout.API_SERVICE_ADDRESS, *_SERVICE_NAMES]
    identities = {
        "admin": admin,
        "server": authority.issue("kube-apiserver", hosts=hosts),
        "service-accounts": authority.issue("service-accounts"),
    }
    (folder / "pki").mkdir()
    (folder / "pki/ca.crt").write_text(authority.certificate)
    for file_name, identity in identities.items():
        (folder / f"pki/{file_name}.crt").write_text(identity.certificate)
        (folder / f"pki/{file_name}.key").write_text(identity.key)
    for file_name, port in {"kubeconfig": host_port, "pki/kubeconfig": layout.API_PORT}.items():
        kubeconfig = authority.kubeconfig(f"raygate-{name}", f"https://127.0.0.1:{port}", admin)
        (folder / file_name).touch(0o600)
        (folder / file_name).write_text(json.dumps(kubeconfig, indent=2))
