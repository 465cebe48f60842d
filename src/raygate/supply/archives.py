"""Taking one image out of what `docker save`, `podman save` or a builder wrote."""

import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from raygate.supply.platforms import Platform
from raygate.supply.references import Reference
from raygate.verdicts.errors import BadInput

_NAME_ANNOTATIONS = ("io.containerd.image.name", "org.opencontainers.image.ref.name")
_MALFORMED = (FileNotFoundError, IsADirectoryError, ValueError, LookupError, TypeError, AttributeError)


def take(archive: Path, into: Path, platform: Platform) -> None:
    """Leaves `config.json`, `layers/*` and `names.json` in the folder; uses its parent for scratch."""
    opened = into.parent / "opened"
    try:
        _unpack(archive, opened)
        if (opened / "manifest.json").is_file():
            saved = _only(_json(opened / "manifest.json"))
            _keep(opened, saved["Config"], saved["Layers"], saved.get("RepoTags") or [], into)
        else:
            take_from_layout(opened, into, platform)
    except BadInput as error:
        raise BadInput(f"{archive} {error}") from error
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise BadInput(
            f"{archive} is no tar archive, or was cut short: write it with `docker save`"
        ) from error
    except _MALFORMED as error:
        raise BadInput(
            f"{archive} holds no whole image: write it with `docker save`, not `export`"
        ) from error


def _unpack(archive: Path, into: Path) -> None:
    """As plain files only. Debian 12's Python has no extraction filter that would make links safe."""
    with tarfile.open(archive) as tar:
        for member in tar:
            if content := tar.extractfile(member):
                path = _inside(into, member.name)
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)


def take_from_layout(layout: Path, into: Path, platform: Platform) -> None:
    top = _only(_json(layout / "index.json")["manifests"])
    manifest = _json(_inside(layout, _blob(top)))
    while "manifests" in manifest:
        fitting = [one for one in manifest["manifests"] if _platform(one) in (platform, None)]
        if not fitting:
            raise BadInput(f"has no image for {platform}")
        manifest = _json(_inside(layout, _blob(fitting[0])))
    # The second annotation may hold a bare tag, which names nothing.
    own_names = [name for name in _annotated_names(top) if ":" in name][:1]
    _keep(layout, _blob(manifest["config"]), [_blob(layer) for layer in manifest["layers"]], own_names, into)


def _annotated_names(descriptor: Any) -> list[str]:
    return [name for key in _NAME_ANNOTATIONS if (name := descriptor.get("annotations", {}).get(key))]


def tag_in(archive: Path) -> str:
    """Read without unpacking. Empty if there is none; what is wrong with an archive, `take` tells."""
    with suppress(tarfile.TarError, EOFError, zlib.error, *_MALFORMED), tarfile.open(archive) as tar:
        for member in tar:
            name = member.name.removeprefix("./")
            if name in ("manifest.json", "index.json") and (content := tar.extractfile(member)):
                listed = json.load(content)
                found = (
                    listed[0]["RepoTags"]
                    if name == "manifest.json"
                    else _annotated_names(listed["manifests"][0])
                )
                if found:
                    return str(found[0].rpartition(":")[2])
    return ""


def names(taken: Path) -> list[Reference]:
    """What the image was called when it was saved."""
    return [Reference.parse(name) for name in _json(taken / "names.json")]


def _keep(top: Path, config: str, layers: Sequence[str], own_names: Sequence[str], into: Path) -> None:
    if len(_json(_inside(top, config))["rootfs"]["diff_ids"] or []) != len(layers):
        raise BadInput("does not have the layers that its configuration lists")
    os.link(_inside(top, config), into / "config.json")
    (into / "layers").mkdir()
    for number, layer in enumerate(layers):
        os.link(_inside(top, layer), into / "layers" / f"{number:03}")
    (into / "names.json").write_text(json.dumps(own_names))


def _only(images: list[Any]) -> Any:
    if len(images) != 1:
        raise BadInput(f"holds {len(images)} images: save one to an archive")
    return images[0]


def _inside(top: Path, name: str) -> Path:
    path = (top / name).resolve()
    if not path.is_relative_to(top.resolve()):
        raise BadInput(f"refers to {name}, which is outside it")
    return path


def _blob(descriptor: Any) -> str:
    return "blobs/" + str(descriptor["digest"]).replace(":", "/")


def _platform(descriptor: Any) -> Platform | None:
    named = descriptor.get("platform")
    return Platform(named["os"], named["architecture"]) if named else None


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())
