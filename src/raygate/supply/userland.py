"""A root file system made of conda-forge packages, with what scripts expect of any Linux."""

import shutil
from pathlib import Path

from raygate.host.files import remove_tree
from raygate.supply import conda
from raygate.supply.pins import pinned
from raygate.supply.platforms import Platform

PATH = "PATH=/usr/local/bin:/usr/bin:/bin"


def recipe(name: str, platform: Platform) -> object:
    """What determines the result of `lay_out`, for the cache."""
    return [pinned(f"conda/{name}")["specs"], conda.files_of(name, platform), platform]


def lay_out(name: str, root: Path, platform: Platform) -> None:
    """Installs the conda pin of that name under `root/usr`. It must have `bash` and `sysroot_linux-64`."""
    usr = root / "usr"
    specs = [spec.replace("linux-64", platform.conda) for spec in pinned(f"conda/{name}")["specs"]]
    files = conda.files_of(name, platform) or conda.solve(specs, platform)
    conda.install(files, usr, platform, scratch=root.parent, seen_at="/usr")

    # conda-forge's programs take the C library from the system, and its sysroot is the only one on offer.
    sysroot = next(usr.glob("*-conda-linux-gnu/sysroot"))
    (root / "lib64").mkdir()
    for library in [
        *(sysroot / "lib64").glob("*.so*"),
        *usr.glob("lib/libstdc++.so*"),
        *usr.glob("lib/libgcc_s.so*"),
    ]:
        if library.is_file():
            shutil.copy2(library, root / "lib64", follow_symlinks=False)
    for unneeded in [*usr.glob("*-conda*-linux-gnu"), usr / "conda-meta", usr / "include", usr / "share/doc"]:
        remove_tree(unneeded)

    (root / "lib").symlink_to("lib64")
    (root / "bin").symlink_to("usr/bin")
    if not (usr / "bin/sh").exists():
        (usr / "bin/sh").symlink_to("bash")
    (root / "tmp").mkdir()
    (root / "tmp").chmod(0o1777)
    (root / "etc").mkdir()
    (root / "etc/passwd").write_text("root:x:0:0:root:/tmp:/bin/bash\n")
    (root / "etc/group").write_text("root:x:0:\n")
    (root / "etc/nsswitch.conf").write_text("hosts: files dns\n")
