"""Where raygate finds its data and keeps its files."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries the data inside the package; a checkout has it at the top.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]
SUITES = DATA / "suites"
FIXTURES = DATA / "fixtures"
PINS = FIXTURES / "pins"


def cache_dir() -> Path:
    """Programs and images, shared by all of the user's runs."""
    return Path(os.environ.get("RAYGATE_CACHE_DIR") or platformdirs.user_cache_dir("raygate")).resolve()


def state_dir() -> Path:
    """Running environments, with their credentials and logs."""
    return Path(os.environ.get("RAYGATE_STATE_DIR") or platformdirs.user_state_dir("raygate")).resolve()
