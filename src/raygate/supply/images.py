"""A container image, kept as an unpacked folder, and its archive form."""

import hashlib
import io
import json
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from raygate.supply.cache import Entry
from raygate.supply.platforms import Platform

UNPRIVILEGED = "65532:65532"


@dataclass(frozen=True)
class Image:
    name: str
    version: str
    files: Entry
    platform: Platform
    config: Mapping[str, Any]
    """The `config` of an OCI image: Entrypoint, Env, User and so on."""
    stand_in: bool = False

    @property
    def digest(self) -> str:
        described = json.dumps([self.files.digest, self.config], sort_keys=True)
        return f"sha256:{hashlib.sha256(described.encode()).hexdigest()}"

    @property
    def reference(self) -> str:
        # No registry can answer for .invalid, so a node never pulls a stranger's image under our name.
        return f"raygate.invalid/{self.name}:{self.digest[7:19]}"


def program_image(name: str, version: str, files: Entry, platform: Platform, program: str) -> Image:
    """The image of one static program, which is at the absolute path `program` within `files`."""
    return Image(name, version, files, platform, {"Entrypoint": [program], "User": UNPRIVILEGED})


def write_layer(folder: Path, layer: IO[bytes]) -> None:
    def normalised(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = member.mtime = 0
        member.uname = member.gname = ""
        # The user's umask must not hide files from a container that runs as someone else.
        member.mode |= 0o555 if member.mode & 0o100 else 0o444
        return member

    with tarfile.open(fileobj=layer, mode="w") as tar:
        for top in sorted(folder.iterdir()):
            tar.add(top, top.name, filter=normalised)


def write_archive(image: Image, layer: IO[bytes], archive: Path, *references: str) -> None:
    """Writes what `docker save` would, for an image of that one layer."""
    layer.seek(0)
    layer_digest = hashlib.file_digest(layer, "sha256").hexdigest()  # type: ignore[arg-type]
    config = {
        "os": image.platform.system,
        "architecture": image.platform.architecture,
        "config": image.config,
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{layer_digest}"]},
    }
    manifest = [
        {"Config": "config.json", "RepoTags": references or [image.reference], "Layers": ["layer.tar"]}
    ]
    members: dict[str, IO[bytes]] = {
        "manifest.json": io.BytesIO(json.dumps(manifest).encode()),
        "config.json": io.BytesIO(json.dumps(config).encode()),
        "layer.tar": layer,
    }
    with tarfile.open(archive, "w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = content.seek(0, io.SEEK_END)
            content.seek(0)
            tar.addfile(member, content)
