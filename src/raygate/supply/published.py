"""Images that someone else built: from a registry, a container engine or a saved archive."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from raygate.host import engines, progress
from raygate.settings import Settings
from raygate.supply import archives, registry
from raygate.supply.cache import Entry, cached, file_digest
from raygate.supply.images import Image
from raygate.supply.pins import pinned
from raygate.supply.platforms import Platform
from raygate.supply.references import Reference
from raygate.verdicts.errors import BadInput

_ARCHIVE_SUFFIXES = (".tar", ".tgz", ".gz", ".xz", ".bz2")


def reference(name: str, version: str, settings: Settings) -> Reference:
    """Where the project's own image is. An empty `version` means the one in `published.yaml`."""
    pin = pinned("published")[name]
    pattern, replacement = pin.get("tag", ["^", ""])
    tag = re.sub(pattern, replacement, version or pin["version"], count=1)
    original = Reference.parse(f"{pin['repository']}:{tag}")
    return original.at(settings.registry_mirror) if settings.registry_mirror else original


def image(name: str, version: str, settings: Settings, platform: Platform) -> Image:
    """The project's own image. A release never changes, so only the first run asks the registry."""
    source = reference(name, version, settings)
    resolved = cached(
        f"digest-{name}", str(source), lambda to: (to / "digest").write_text(registry.digest(source))
    )
    digest = (resolved.path / "digest").read_text()
    return _from_registry(name, version or source.tag, source, digest, settings, platform)


def pull(name: str, reference_or_archive: str, settings: Settings, platform: Platform) -> Image:
    """Like `docker run`, it takes what a running engine already has, and only then asks the registry."""
    path = Path(reference_or_archive).expanduser()
    if path.is_file():
        return _from_archive(name, path.absolute(), platform)
    if reference_or_archive.startswith(("/", ".", "~")) or path.suffix in _ARCHIVE_SUFFIXES:
        raise BadInput(f"{reference_or_archive} is no file")
    source = Reference.parse(reference_or_archive)
    if not source.digest and (found := engines.find_image(reference_or_archive)):
        return _from_engine(name, source, *found, platform)
    digest = source.digest or registry.digest(source)
    return _from_registry(name, source.tag, source, digest, settings, platform)


def _from_registry(
    name: str, version: str, source: Reference, digest: str, settings: Settings, platform: Platform
) -> Image:
    exact = source._replace(digest=digest)
    nodes_pull = bool(settings.existing_cluster and not settings.push_to)

    def fill(folder: Path) -> None:
        if nodes_pull:
            (folder / "config.json").write_text(registry.config(exact, platform))
        else:
            registry.download(exact, platform, folder.parent / "download")
            archives.take_from_layout(folder.parent / "download", folder, platform)

    files = cached(f"pulled-{name}", [digest, platform, nodes_pull], fill, f"pulling {source}")
    return _packed(name, version, files, platform, origin=str(source), origin_digest=digest, pullable=True)


def _from_engine(name: str, source: Reference, engine: str, image_id: str, platform: Platform) -> Image:
    def saved(folder: Path) -> Path:
        engines.save_image(engine, image_id, folder.parent / "saved.tar")
        return folder.parent / "saved.tar"

    progress.say(f"using the {source} that {engine} already has")
    return _packed(name, source.tag, _taken(name, image_id, saved, platform), platform, origin=str(source))


def _from_archive(name: str, archive: Path, platform: Platform) -> Image:
    files = _taken(name, file_digest(archive), lambda _: archive, platform)
    version = next((one.tag for one in archives.names(files.path)), "")
    return _packed(name, version, files, platform, origin=str(archive))


def _taken(name: str, identity: str, archive: Callable[[Path], Path], platform: Platform) -> Entry:
    return cached(f"saved-{name}", [identity, platform], lambda to: archives.take(archive(to), to, platform))


def _packed(name: str, version: str, files: Entry, platform: Platform, **origin: Any) -> Image:
    described = json.loads((files.path / "config.json").read_bytes())
    built_for = Platform(described.get("os"), described.get("architecture"))
    if built_for != platform:
        raise BadInput(f"{origin['origin']} is an image for {built_for}, but the nodes are {platform}")
    origin.setdefault("origin_digest", file_digest(files.path / "config.json"))
    return Image(name, version, files, platform, described.get("config") or {}, packed=True, **origin)
