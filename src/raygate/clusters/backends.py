"""The three kinds of cluster, by name. Each is imported only when it is used."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from raygate.clusters.home import Home
from raygate.settings import Settings

if TYPE_CHECKING:
    from raygate.clusters.cluster import Cluster

# The class, and the function that removes all that an environment made. That function is also called for
# an environment whose owner was killed, so it works from the files in the home alone.
_BACKENDS = {
    "embedded": ("embedded.cluster:EmbeddedCluster", "embedded.sandbox:wait_until_gone"),
    "kind": ("kind:KindCluster", "kind:tear_down"),
    "existing": ("existing:ExistingCluster", "existing:tear_down"),
}


def cluster(backend: str, home: Home, name: str, settings: Settings) -> "Cluster":
    kind: Callable[[Home, str, Settings], Cluster] = resolve_name(f"raygate.clusters.{_BACKENDS[backend][0]}")
    return kind(home, name, settings)


def tear_down(backend: str, home: Home) -> None:
    if home.clusters.exists():
        resolve_name(f"raygate.clusters.{_BACKENDS[backend][1]}")(home)
