"""A system and an architecture, as Go, images and conda-forge each spell them."""

import platform
import sys
from typing import NamedTuple


class Platform(NamedTuple):
    system: str
    architecture: str

    @property
    def conda(self) -> str:
        if self.architecture == "amd64":
            return "osx-64" if self.system == "darwin" else "linux-64"
        return "osx-arm64" if self.system == "darwin" else "linux-aarch64"

    def __str__(self) -> str:
        return f"{self.system}/{self.architecture}"


HOST = Platform(
    sys.platform, {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
)
