"""The tiny image that stands in for Ray in pods that only need to exist."""

from pathlib import Path

from raygate.locations import FIXTURES
from raygate.supply import userland
from raygate.supply.cache import cached
from raygate.supply.images import Image
from raygate.supply.platforms import Platform


def image(platform: Platform) -> Image:
    script = (FIXTURES / "images" / "stand-in-ray.sh").read_text()

    def fill(root: Path) -> None:
        userland.lay_out("stand-in", root, platform)
        (root / "usr/bin/ray").write_text(script)
        (root / "usr/bin/ray").chmod(0o755)

    files = cached(
        "stand-in", [userland.recipe("stand-in", platform), script], fill, "making the stand-in image"
    )
    config = {"Env": [userland.PATH], "Cmd": ["sleep", "infinity"]}
    return Image("ray-stand-in", "", files, platform, config, stand_in=True)
