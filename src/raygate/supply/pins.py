"""The pinned versions in `fixtures/pins/`."""

from functools import cache
from typing import Any

import yaml

from raygate.locations import PINS


@cache
def pinned(name: str) -> Any:
    """The content of `fixtures/pins/<name>.yaml`."""
    return yaml.load((PINS / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)
