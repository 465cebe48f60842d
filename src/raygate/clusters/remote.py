"""What kind and existing clusters have in common: their programs are not our processes."""

import json
from functools import cached_property

from raygate.clusters.cluster import Cluster
from raygate.verdicts.errors import Broken


class RemoteCluster(Cluster):
    @cached_property
    def version(self) -> str:
        return str(json.loads(self.kube.connection.request("GET", "/version"))["gitVersion"])

    def check_alive(self) -> None:
        if not self.kubeconfig.exists() or not self.kubeconfig.stat().st_size:
            raise Broken(f"the {self.name} cluster did not start")
        self.kube.connection.request("GET", "/version")
