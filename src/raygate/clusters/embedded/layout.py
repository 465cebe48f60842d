"""Addresses and paths inside the sandbox. They are private to it, so they never clash with the host's."""

from dataclasses import dataclass
from pathlib import Path

# The user's folders appear here, so their real paths may be long, hold spaces, or lie under /var/lib.
STATE = Path("/run/raygate/state")
CACHE = Path("/run/raygate/cache")

CONTAINERD_ROOT = Path("/var/lib/containerd")

# In a cluster's folder: what its node writes when a program dies, and what it holds while it lives.
DEATH_NOTICE = "died"
RUNNING_LOCK = "node.lock"

SERVICE_RANGE = "10.96.0.0/16"
API_SERVICE_ADDRESS = "10.96.0.1"
"""Also put on `lo`, so that pods find the API server without kube-proxy."""
API_ADVERTISED_ADDRESS = "10.238.0.1"
"""The same in every cluster, so that one etcd snapshot fits them all."""
API_PORT = 443


@dataclass(frozen=True)
class Network:
    """The addresses of the environment's nth cluster."""

    index: int

    @property
    def pod_range(self) -> str:
        return f"10.{240 + self.index}.0.0/16"

    @property
    def node(self) -> str:
        """The node's address, and the pods' gateway and name server."""
        return f"10.{240 + self.index}.0.1"

    def link(self, end: int) -> str:
        """An end of the wire between the hub (1) and the node (2)."""
        return f"10.239.{self.index}.{end}"
