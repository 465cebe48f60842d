"""The programs of an embedded cluster: where they come from, and how each is configured."""

import os
import shutil
from pathlib import Path
from string import Template

import yaml

from raygate.clusters.embedded import layout
from raygate.locations import FIXTURES, cache_dir
from raygate.supply import conda, instruments, kubernetes

_CONFIGURATION = FIXTURES / "embedded"
_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

NO_NFT = "routing to a ClusterIP needs nft: run `sudo apt-get install nftables`"


def nft() -> str | None:
    # An ordinary user's PATH often lacks the sbin folders.
    return shutil.which("nft", path=f"{os.environ.get('PATH', '')}:{_SYSTEM_PATH}")


def inside(cached: Path) -> Path:
    return layout.CACHE / cached.relative_to(cache_dir())


class Programs:
    """Making one fills the cache with all that a cluster runs."""

    def __init__(self, version: str) -> None:
        node = conda.programs("node")
        self.entries = [kubernetes.server(version), instruments.files("containerd"), node]
        self._libraries = inside(node.path / "lib")

    def configure(self, folder: Path, network: layout.Network) -> None:
        """Writes the configuration files into the cluster's folder."""
        values = {
            "state": layout.STATE,
            "node": network.node,
            "pod_range": network.pod_range,
            "service_range": layout.SERVICE_RANGE,
            "advertised": layout.API_ADVERTISED_ADDRESS,
            "libraries": self._libraries,
        }
        for template in (path for path in _CONFIGURATION.rglob("*") if path.is_file()):
            target = folder / "etc" / template.relative_to(_CONFIGURATION)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(Template(template.read_text()).safe_substitute(values))
        (folder / "etc/runc").chmod(0o755)
        (folder / "logs").mkdir()

    def command(self, folder: Path, name: str) -> list[str]:
        flags = yaml.load((folder / "etc/commands.yaml").read_bytes(), yaml.CSafeLoader)
        return [name, *flags[name]]

    @property
    def environment(self) -> dict[str, str]:
        ours = [str(inside(entry.path / "bin")) for entry in self.entries]
        path = [*ours, _SYSTEM_PATH, *([str(Path(found).parent)] if (found := nft()) else [])]
        return {"PATH": ":".join(path), "TMPDIR": "/run", "HOME": "/run"}
