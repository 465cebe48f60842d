"""The name of an image, completed as Docker and containerd complete it."""

import re
from typing import NamedTuple, Self

from raygate.verdicts.errors import BadInput

_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(
    rf"(?:(?P<registry>localhost|[\w-]+(?:\.[\w-]+)+|[\w.-]+:\d+|\[[\da-f:]+\](?::\d+)?)/)?"
    rf"(?P<path>{_PART}(?:/{_PART})*)(?::(?P<tag>\w[\w.-]{{0,127}}))?(?:@(?P<digest>sha256:[\da-f]{{64}}))?",
    re.ASCII,
)


class Reference(NamedTuple):
    registry: str
    path: str
    tag: str
    digest: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _REFERENCE.fullmatch(text)
        if not found or text.startswith("-"):
            raise BadInput(f"{text} is no image reference; one looks like quay.io/kuberay/operator:v1.8.0")
        registry, path = found["registry"] or "docker.io", found["path"]
        if registry == "docker.io" and "/" not in path:
            path = f"library/{path}"
        return cls(
            registry, path, found["tag"] or ("" if found["digest"] else "latest"), found["digest"] or ""
        )

    def at(self, registry: str) -> Self:
        """The same image in another registry, which may have a path of its own: `example.com/mirror`."""
        prefix = re.sub(r"^https?://", "", registry).rstrip("/")
        try:
            moved = self.parse(f"{prefix}/{self.path}")
        except BadInput:
            raise BadInput(f"{registry} is no registry; one looks like registry.example.com/team") from None
        return moved._replace(tag=self.tag, digest=self.digest)

    def __str__(self) -> str:
        return f"{self.registry}/{self.path}{self.tag and f':{self.tag}'}{self.digest and f'@{self.digest}'}"
