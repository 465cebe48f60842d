"""The image of real Ray: conda-forge's Python with `ray[serve]` from locked wheels.

`python -m raygate.supply.ray_image VERSION` pins another Ray, by writing `fixtures/pins/ray.txt` again.
"""

import os
import re
import sys
import tempfile
import tomllib
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from raygate.host.files import remove_tree
from raygate.host.processes import CommandFailed, run
from raygate.locations import PINS
from raygate.settings import Settings
from raygate.supply import conda, userland
from raygate.supply.cache import cached
from raygate.supply.images import Image
from raygate.supply.platforms import HOST, Platform
from raygate.verdicts.errors import BadInput, Broken

_LOCK = PINS / "ray.txt"
_PYTHON = "3.11"
_COMMANDS = {"ray": "ray.scripts.scripts import main", "serve": "ray.serve.scripts import cli as main"}
_NEVER_IMPORTED = r"/(tests?|rllib|train|tune|idlelib|lib2to3)/"


def pinned_version() -> str:
    return str(re.findall(r"^ray==(\S+)", _LOCK.read_text(), re.MULTILINE)[0])


def version(settings: Settings) -> str:
    if settings.ray_version is None:
        return pinned_version()
    if not re.fullmatch(r"v?\d+\.\d+\.\d+(rc\d+)?", settings.ray_version):
        raise BadInput(f"--ray-version {settings.ray_version} is no version, such as {pinned_version()}")
    return settings.ray_version.removeprefix("v")


def image(settings: Settings, platform: Platform) -> Image:
    wanted = version(settings)
    if settings.images == "published":
        from raygate.supply import published

        return published.image("ray", wanted, settings, platform)
    lock = _LOCK if wanted == pinned_version() else _locked(wanted, platform)

    def fill(root: Path) -> None:
        userland.lay_out("ray", root, platform)
        _install(lock, root, platform)
        _compile(root, platform)

    recipe = [userland.recipe("ray", platform), lock.read_text(), _COMMANDS]
    files = cached(f"ray-{wanted}", recipe, fill, f"making the image of Ray {wanted}")
    return Image("ray", wanted, files, platform, {"Env": [userland.PATH], "WorkingDir": "/tmp"})


def _locked(wanted: str, platform: Platform) -> Path:
    def fill(folder: Path) -> None:
        (folder / _LOCK.name).write_text(_resolve(wanted, platform, folder.parent))

    return cached("ray-lock", [wanted, platform], fill, f"resolving Ray {wanted}").path / _LOCK.name


def _resolve(wanted: str, platform: Platform, scratch: Path) -> str:
    """Ray sets few upper bounds, and breaks on dependencies newer than itself: take those of its day."""
    wish = scratch / "ray.in"
    wish.write_text(f"ray[serve]=={wanted}\n")
    command = ["compile", str(wish), "--no-header", "--no-annotate"]
    try:
        ray_alone = tomllib.loads(_uv([*command, "--no-deps", "--format=pylock.toml"], platform, scratch))
    except Broken as error:
        if "No solution found" in str(error):
            raise BadInput(f"there is no Ray {wanted} for Python {_PYTHON} on {platform}") from error
        raise
    # Some mirrors keep no dates.
    released = ray_alone["packages"][0]["wheels"][0].get("upload-time")
    limit = [f"--exclude-newer={released + timedelta(days=1):%Y-%m-%d}"] if released else []
    return _uv([*command, "--generate-hashes", *limit], platform, scratch)


def _install(lock: Path, root: Path, platform: Platform) -> None:
    packages = root / f"usr/lib/python{_PYTHON}/site-packages"
    options = ["--require-hashes", "--no-deps", f"--requirement={lock}", f"--target={packages}"]
    _uv(["install", *options], platform, root.parent)
    # The scripts that uv writes name this machine's Python.
    remove_tree(packages / "bin")
    for name, entry in _COMMANDS.items():
        script = root / "usr/bin" / name
        script.write_text(f"#!/usr/bin/python\nimport sys\nfrom {entry}\nsys.exit(main())\n")
        script.chmod(0o755)


def _compile(root: Path, platform: Platform) -> None:
    """Or each pod would compile all that it imports. Hashes, since an image's layer keeps no file times."""
    prefix = (
        root / "usr" if platform == HOST else conda.packages("python", HOST, [f"python {_PYTHON}.*"]).path
    )
    # Some packages ship templates that are no valid Python, so the result of `compile_dir` means nothing.
    program = (
        "import compileall, py_compile, re, sys; "
        "compileall.compile_dir(sys.argv[1], force=True, quiet=2, workers=0, stripdir=sys.argv[2], "
        f"prependdir='/', rx=re.compile(re.escape(sys.argv[1]) + '.*{_NEVER_IMPORTED}'), "
        "invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)"
    )
    library = root / f"usr/lib/python{_PYTHON}"
    run([prefix / "bin/python", "-IB", "-c", program, library, root], doing="compiling Ray's bytecode")


def _uv(arguments: list[str], platform: Platform, scratch: Path) -> str:
    from uv import find_uv_bin

    machine = {"amd64": "x86_64", "arm64": "aarch64"}[platform.architecture]
    target = [f"--python-version={_PYTHON}", f"--python-platform={machine}-manylinux_2_28"]
    command = [find_uv_bin(), "pip", *arguments, *target, f"--python={sys.executable}", "--only-binary=:all:"]
    # Older and newer releases of uv have different names for trusting the system's certificates.
    environment = {"UV_CACHE_DIR": str(scratch / "uv"), "UV_SYSTEM_CERTS": "1", "UV_NATIVE_TLS": "1"}
    try:
        return run(command, doing="getting Ray's Python packages", cwd=scratch, env=environment | _mirror())
    except CommandFailed as error:
        raise Broken(f"{error}\nCheck the network, or name a mirror in UV_DEFAULT_INDEX.") from error


def _mirror() -> dict[str, str]:
    """uv does not read pip's settings, which is where most people name their mirror."""
    if os.environ.keys() & {"UV_DEFAULT_INDEX", "UV_INDEX_URL"}:
        return {}
    with suppress(CommandFailed):
        ask_pip = [sys.executable, "-m", "pip", "config", "get", "global.index-url"]
        return {
            "UV_DEFAULT_INDEX": os.environ.get("PIP_INDEX_URL") or run(ask_pip, doing="asking pip").strip()
        }
    return {}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        _LOCK.write_text(_resolve(sys.argv[1], Platform("linux", "amd64"), Path(temporary)))
