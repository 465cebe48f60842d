"""A container image, kept in the cache, and its archive form."""

import hashlib
import io
import json
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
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
    """The root file system or, if the image is `packed`, its layers. `layers.root_of` takes either."""
    platform: Platform
    config: Mapping[str, Any]
    """The `config` of an OCI image: Entrypoint, Env, User and so on."""
    stand_in: bool = False
    packed: bool = False
    """Someone else built it. `files` holds `config.json` and, numbered from the lowest, `layers/*`."""
    origin: str = ""
    """The reference or the archive that a packed image came from."""
    origin_digest: str = ""
    """What the registry calls it; for one from an archive or an engine, its image id."""
    pullable: bool = False
    """A node with a network can pull `origin` by itself."""

    @property
    def layers(self) -> list[Path]:
        return sorted(self.files.path.glob("layers/*"))

    @property
    def digest(self) -> str:
        if self.origin_digest:
            return self.origin_digest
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


def save(image: Image, archive: Path, reference: str) -> None:
    """Writes what `docker save` would. A packed image keeps its own layers, and so its files' owners."""
    if image.packed:
        _write(archive, (image.files.path / "config.json").read_bytes(), image.layers, [reference])
        return
    with tempfile.TemporaryFile(dir=archive.parent) as layer:
        write_layer(image.files.path, layer)
        write_archive(image, layer, archive, reference)


def write_archive(image: Image, layer: IO[bytes], archive: Path, *references: str) -> None:
    """Writes what `docker save` would, for an image of that one layer."""
    layer.seek(0)
    layer_digest = hashlib.file_digest(layer, "sha256").hexdigest()  # type: ignore[call-overload]
    config = {
        "os": image.platform.system,
        "architecture": image.platform.architecture,
        "config": image.config,
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{layer_digest}"]},
    }
    _write(archive, json.dumps(config).encode(), [layer], references or [image.reference])


def _write(
    archive: Path, config: bytes, layers: Sequence[Path | IO[bytes]], references: Sequence[str]
) -> None:
    named = {f"layer{number}.tar": layer for number, layer in enumerate(layers)}
    manifest = [{"Config": "config.json", "RepoTags": references, "Layers": list(named)}]
    described = {
        "manifest.json": io.BytesIO(json.dumps(manifest).encode()),
        "config.json": io.BytesIO(config),
    }
    with tarfile.open(archive, "w", copybufsize=1 << 20) as tar:  # type: ignore[call-overload]
        for name, source in (described | named).items():
            with source.open("rb") if isinstance(source, Path) else nullcontext(source) as content:
                member = tarfile.TarInfo(name)
                member.size = content.seek(0, io.SEEK_END)
                content.seek(0)
                tar.addfile(member, content)
