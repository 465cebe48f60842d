"""Running pytest on the shipped suites, untouched by the user's own pytest configuration."""

import os
from collections.abc import Sequence

from raygate.locations import SUITES, cache_dir
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput

NAMES = ("metrics", "dashboard", "serve", "interpreter", "federation")


def run_pytest(
    settings: Settings, suites: Sequence[str] = (), more: Sequence[str] = (), plugins: Sequence[object] = ()
) -> int:
    """Returns the exit status."""
    if unknown := [name for name in suites if name not in NAMES]:
        raise BadInput(f"there is no suite {unknown[0]!r}; choose from {', '.join(NAMES)}")
    import pytest

    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    own = ["-c", str(SUITES / "suites.ini"), "-o", f"cache_dir={cache_dir() / 'pytest'}"]
    paths = [str(SUITES / name) for name in dict.fromkeys(suites)] or [str(SUITES)]
    return int(pytest.main([*own, *paths, *settings.arguments(), *more], list(plugins)))
