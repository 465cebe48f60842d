"""A panel's series, as the coordinates of a small plot."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import Any

WIDTH, HEIGHT = 300, 100
MOST_SERIES = 8

Point = tuple[float, float | None]


@dataclass(frozen=True)
class Line:
    name: str
    path: str
    last: float | None


@dataclass(frozen=True)
class Plot:
    lines: list[Line]
    hidden: int
    low: float
    high: float
    start: float
    end: float


def plot(series: list[dict[str, Any]]) -> Plot | None:
    """None if there is not one finite value to draw."""
    shown = [(one["name"], [(at, _finite(v)) for at, v in one["points"]]) for one in series[:MOST_SERIES]]
    times = [at for _, points in shown for at, _ in points]
    values = [value for _, points in shown for _, value in points if value is not None]
    if not values:
        return None
    low, high = min(0, *values), max(0, *values)
    frame = Plot([], len(series) - len(shown), low, high if high > low else 1, min(times), max(times))
    frame.lines.extend(
        Line(name, _path(points, frame), points[-1][1] if points else None) for name, points in shown
    )
    return frame


def _finite(value: Any) -> float | None:
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def _path(points: list[Point], frame: Plot) -> str:
    """An SVG path with a gap wherever a value is missing."""
    span = frame.end - frame.start
    strokes = []
    for _, run in groupby(points, lambda point: point[1] is None):
        pixels = [
            (
                round((at - frame.start) / span * WIDTH) if span else WIDTH // 2,
                round((frame.high - value) / (frame.high - frame.low) * HEIGHT),
            )
            for at, value in run
            if value is not None
        ]
        if pixels:
            # `h0` makes a lone point a dot.
            strokes.append("M" + " ".join(f"{x},{y}" for x, y in _corners(pixels)) + "h0")
    return "".join(strokes)


def _corners(pixels: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Drops what cannot be seen: all but the extremes of a column, and the inside of a level stretch."""
    kept = []
    for _, group in groupby(pixels, lambda pixel: pixel[0]):
        column = list(group)
        kept += sorted({min(column), max(column)}, key=column.index)
    return [
        pixel
        for index, pixel in enumerate(kept)
        if not (0 < index < len(kept) - 1 and kept[index - 1][1] == pixel[1] == kept[index + 1][1])
    ]
