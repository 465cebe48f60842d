"""Grafana versions. Where behaviour changed, the code compares against the release that changed it."""

import re
from typing import NamedTuple, Self

from raygate.verdicts.errors import BadInput


class Grafana(NamedTuple):
    major: int
    minor: int

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = re.fullmatch(r"v?(\d{1,3})(?:\.(\d{1,3})(?:[.+-].*)?)?", text.strip())
        if not parts:
            raise BadInput(f"{text!r} is no Grafana version; give one like 11.6 or 12.0.2")
        version = cls(int(parts[1]), int(parts[2] or 0))
        if version < OLDEST:
            raise BadInput(f"Grafana {text} is older than {OLDEST}, the oldest whose behaviour is known")
        return version

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


OLDEST = Grafana(10, 0)
NEWEST = Grafana(13, 2)
