"""Kubernetes quantities, compared by value: `2G` equals `1953125Ki`."""

import re
from fractions import Fraction

_SCALES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate([*"num", "", *"kMGTPE"], start=-3)},
    **{f"{suffix}i": Fraction(1024) ** power for power, suffix in enumerate("KMGTPE", start=1)},
}
_QUANTITY = re.compile(rf"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{{1,3}})?)({'|'.join(_SCALES)})")


def quantity(value: str | int | float) -> Fraction:
    """The exact value, in cores or bytes. Raises `ValueError` for anything that is no quantity."""
    match = _QUANTITY.fullmatch(str(value))
    if match is None:
        raise ValueError(f"{value!r} is not a Kubernetes quantity")
    return Fraction(match[1]) * _SCALES[match[2]]
