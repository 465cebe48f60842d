"""What the rest of raygate knows of a cluster, whichever kind it is."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

from raygate.clusters.home import Home
from raygate.kube.client import Kube
from raygate.settings import Settings
from raygate.supply.cache import Entry
from raygate.supply.images import Image
from raygate.supply.platforms import Platform
from raygate.verdicts.requirements import Need

ENVIRONMENT_LABEL = "raygate.io/environment"


class Cluster(ABC):
    """A handle. Each process makes its own, so all that must be shared is kept in `folder`."""

    def __init__(self, home: Home, name: str, settings: Settings) -> None:
        self.home = home
        self.name = name
        self.settings = settings
        self.folder = home.clusters / name

    @property
    def kubeconfig(self) -> Path:
        return self.folder / "kubeconfig"

    @cached_property
    def kube(self) -> Kube:
        return Kube(self.kubeconfig, labels={ENVIRONMENT_LABEL: self.home.id}, private_folder=self.folder)

    @abstractmethod
    def prepare(self) -> None:
        """Fills the cache with what `start` needs."""

    @abstractmethod
    def start(self, crds: Entry | None) -> None:
        """Makes the cluster usable. Called once, under a lock, and `folder` exists.

        `crds` holds one JSON file for each CRD. They must be served, and known to the garbage collector.
        """

    @abstractmethod
    def load(self, image: Image, reference: str | None = None) -> str:
        """Gets an image to the nodes; returns the name by which a pod asks for it.

        Raises `Lacking` if there is no way. A cluster of our own can be told the name, in `reference`.
        """

    @property
    @abstractmethod
    def platform(self) -> Platform:
        """The nodes' platform. It may be asked before `start`, so that building need not wait."""

    @property
    @abstractmethod
    def version(self) -> str:
        """Of Kubernetes."""

    @property
    @abstractmethod
    def peer_url(self) -> str:
        """The API server as the pods of any of this environment's clusters reach it, with TLS verified."""

    @abstractmethod
    def lacks(self, need: Need) -> str | None:
        """Why the need cannot be met here, and how to get it. It may be asked before `start`."""

    @abstractmethod
    def check_alive(self) -> None:
        """Raises `Broken` if a part of the cluster has died. Every wait calls it, so it must be cheap."""

    @abstractmethod
    def logs(self) -> dict[str, str]:
        """The cluster's own logs by file name, as evidence."""

    def unique(self, name: str) -> str:
        """The name for a namespace or other cluster-wide object of ours, clear of anyone else's."""
        return name
