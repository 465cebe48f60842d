"""Flattening an image's layers into a folder that belongs to the user, as the embedded node needs it."""

import os
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath

from raygate.supply.cache import cached
from raygate.supply.images import Image
from raygate.verdicts.errors import BadInput

_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_MOST_LINKS = 40


def root_of(image: Image) -> Path:
    """The image's root file system, in the cache."""
    if not image.packed:
        return image.files.path

    def fill(root: Path) -> None:
        for number, layer in enumerate(image.layers, 1):
            try:
                apply(layer, root)
            except (tarfile.TarError, EOFError, zlib.error, FileNotFoundError, NotADirectoryError) as error:
                raise BadInput(
                    f"layer {number} of {image.origin} is damaged, or is neither plain nor gzip: {error}"
                ) from error

    return cached(f"unpacked-{image.name}", image.files.digest, fill, f"unpacking {image.origin}").path


def apply(layer: Path, root: Path) -> None:
    """Lays one layer over `root`. Owners, devices and set-id bits are dropped."""
    written: set[Path] = set()
    with tarfile.open(layer, "r|*", bufsize=1 << 16) as tar:
        for member in tar:
            path = _locate(root, member.name)
            if path.name == _OPAQUE:
                _hide_lower(path.parent, written)
            elif path.name.startswith(_WHITEOUT):
                hidden = path.name.removeprefix(_WHITEOUT)
                if hidden not in ("", ".", "..") and path.with_name(hidden) not in written:
                    _remove(path.with_name(hidden))
            elif path != root:
                if path.parent not in written:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    written.update(path.parents)
                _write(tar, member, path, root)
                written.add(path)


def _write(tar: tarfile.TarFile, member: tarfile.TarInfo, path: Path, root: Path) -> None:
    if not (member.isdir() and _is_folder(path)):
        _remove(path)
    if member.isdir():
        path.mkdir(exist_ok=True)
        path.chmod(member.mode & 0o755 | 0o700)
    elif member.issym():
        path.symlink_to(member.linkname)
    elif member.islnk():
        os.link(_locate(root, member.linkname), path, follow_symlinks=False)
    elif content := member.isreg() and tar.extractfile(member):
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(member.mode & 0o755 | 0o600)
        # Python's compiled files are only valid beside sources of the same time.
        os.utime(path, (member.mtime, member.mtime))


def _locate(root: Path, name: str) -> Path:
    """Follows the links in all but the last part as a container would, so the result is within `root`."""
    ahead, here, links = list(PurePosixPath(name).parts), root, 0
    while ahead:
        part = ahead.pop(0)
        if part.startswith("/"):
            here = root
        elif part == "..":
            here = root if here == root else here.parent
        elif ahead and (here / part).is_symlink():
            ahead[:0] = (here / part).readlink().parts
            if (links := links + 1) > _MOST_LINKS:
                raise tarfile.TarError(f"{name} leads through a loop of links")
        else:
            here /= part
    return here


def _hide_lower(folder: Path, written: set[Path]) -> None:
    for child in list(folder.iterdir()) if _is_folder(folder) else []:
        if child in written:
            _hide_lower(child, written)
        else:
            _remove(child)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _remove(path: Path) -> None:
    if _is_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
