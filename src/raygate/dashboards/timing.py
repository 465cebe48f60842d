"""Time ranges, steps, and the macros that follow from them. Days begin at midnight UTC."""

import calendar
import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

DEFAULT_DATA_POINTS = 500
"""Grafana takes a panel's width in pixels, which a file does not fix."""
_MOST_POINTS = 11_000
_SECONDS = {
    "y": 31_536_000,
    "M": 2_592_000,
    "w": 604_800,
    "d": 86_400,
    "h": 3_600,
    "m": 60,
    "s": 1,
    "ms": 0.001,
}
_LADDER = (
    "10ms:1ms 15ms:10ms 35ms:20ms 75ms:50ms 150ms:100ms 350ms:200ms 750ms:500ms 1.5s:1s 3.5s:2s 7.5s:5s "
    "12.5s:10s 17.5s:15s 25s:20s 45s:30s 90s:1m 3.5m:2m 7.5m:5m 12.5m:10m 17.5m:15m 25m:20m 45m:30m 1.5h:1h "
    "2.5h:2h 4.5h:3h 9h:6h 1d:12h 1w:1d 3w:1w 6w:30d"
)
_PART = r"(\d+(?:\.\d+)?)(ms|[smhdwMy])"
_RUNGS = [
    (float(a) * _SECONDS[a_unit], float(b) * _SECONDS[b_unit])
    for a, a_unit, b, b_unit in re.findall(f"{_PART}:{_PART}", _LADDER)
]


def parse_duration(text: str) -> float:
    """In seconds. A bare number is seconds, and old files put `>` before a minimum."""
    bare = text.strip().lstrip("<>")
    if re.fullmatch(r"[0-9]{1,12}", bare):
        return float(bare)
    if len(bare) > 40 or not re.fullmatch(f"(?:{_PART})+", bare):
        raise ValueError(f"{text!r} is no duration; write one like 30s or 5m")
    return sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_PART, bare))


def round_interval(seconds: float) -> float:
    return next((value for bound, value in _RUNGS if seconds < bound), _SECONDS["y"])


def largest_unit(seconds: float) -> str:
    """As Grafana prints an interval: 90 s is `1m`."""
    unit = next((unit for unit in ("y", "d", "h", "m", "s") if seconds >= _SECONDS[unit]), "ms")
    return f"{max(1, math.floor(seconds / _SECONDS[unit] + 1e-9))}{unit}"


def _in_full(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    larger = f"{hours}h{minutes}m" if hours else f"{minutes}m" if minutes else ""
    return f"{larger}{milliseconds // 1000}s" + (f"{milliseconds % 1000}ms" if milliseconds % 1000 else "")


def parse_time(text: str, now: float, *, round_up: bool = False) -> float:
    """`now-5m`, `now-1d/d`, epoch milliseconds or seconds, or ISO 8601."""
    text = text.strip()
    try:
        if re.fullmatch(r"[0-9]{9,14}(\.[0-9]+)?", text):
            return float(text) / (1000 if float(text) >= 1e11 else 1)
        if not re.fullmatch(r"now([+-][0-9]*[smhdwMy]|/[smhdwMy])*", text):
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        moment = datetime.fromtimestamp(now, UTC)
        for sign, count, unit in re.findall(r"([+/-])([0-9]*)(\w)", text[3:]):
            if sign != "/":
                moment = _shifted(moment, int(sign + (count or "1")), unit)
            elif round_up:
                moment = _shifted(_start_of(moment, unit), 1, unit) - timedelta(milliseconds=1)
            else:
                moment = _start_of(moment, unit)
        return moment.timestamp()
    except (OverflowError, ValueError):
        raise ValueError(f"{text!r} is no time; write one like now-1h or 2027-01-02T10:00:00Z") from None


def _shifted(moment: datetime, count: int, unit: str) -> datetime:
    if unit not in "My":
        return moment + timedelta(seconds=count * _SECONDS[unit])
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * (12 if unit == "y" else 1), 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))


def _start_of(moment: datetime, unit: str) -> datetime:
    if unit == "w":
        return _start_of(moment - timedelta(days=moment.isoweekday() % 7), "d")
    kept = "yMdhms".index(unit) + 1
    year, month, day, hour, minute, second = (*moment.timetuple()[:kept], *(0, 1, 1, 0, 0, 0)[kept:])
    return datetime(year, month, day, hour, minute, second, tzinfo=UTC)


@dataclass(frozen=True)
class TimeRange:
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def for_panel(self, time_from: str, time_shift: str, now: float) -> "TimeRange":
        """With a panel's own relative time and shift."""
        start, end = self.start, self.end
        if time_from:
            since = time_from if time_from.startswith("now") else f"now-{time_from}"
            start, end = (
                parse_time(since, now),
                parse_time(since if "/" in since else "now", now, round_up=True),
            )
        if time_shift:
            shift = f"now-{time_shift}"
            start, end = parse_time(shift, start), parse_time(shift, end, round_up=True)
        return TimeRange(start, end)

    def macros(self) -> dict[str, str]:
        return {
            "__range": f"{round(self.seconds)}s",
            "__range_s": str(round(self.seconds)),
            "__range_ms": str(round(self.seconds * 1000)),
            "__from": str(round(self.start * 1000)),
            "__to": str(round(self.end * 1000)),
        }


@dataclass(frozen=True)
class Resolution:
    """How finely a panel asks. `scrape_interval` is the data source's setting, not the real one."""

    time_range: TimeRange
    scrape_interval: float
    data_points: float = 0
    panel_minimum: float = 0

    @property
    def _per_point(self) -> float:
        return round_interval(self.time_range.seconds / max(self.data_points or DEFAULT_DATA_POINTS, 1))

    @property
    def interval(self) -> float:
        return max(self._per_point, self.panel_minimum or self.scrape_interval)

    def step(self, target_minimum: float = 0, factor: float = 1) -> float:
        safe = round_interval(self.time_range.seconds / _MOST_POINTS)
        return max(self._per_point, target_minimum or self.interval, safe) * max(factor, 1)

    def macros(self, target_minimum: float = 0, factor: float = 1) -> dict[str, str]:
        step, scrape = self.step(target_minimum, factor), target_minimum or self.scrape_interval
        rate_interval = max(self.interval + scrape, 4 * scrape)
        return self.time_range.macros() | {
            "__interval": largest_unit(step),
            "__interval_ms": str(round(step * 1000)),
            "__rate_interval": _in_full(rate_interval),
            "__rate_interval_ms": str(round(rate_interval * 1000)),
        }
