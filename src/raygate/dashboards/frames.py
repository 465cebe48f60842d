"""Grafana's data frames, and the names under which it shows their fields."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from raygate.dashboards import javascript as js

TIME = "Time"
VALUE = "Value"


@dataclass(eq=False)
class Field:
    name: str
    type: str
    """`time` (in milliseconds), `number`, `string`, `boolean` or `other`."""
    values: list[Any]
    labels: dict[str, str] | None = None
    config: dict[str, Any] = field(default_factory=dict)
    remembered: dict[bool, str] = field(default_factory=dict)
    """The name last worked out, keyed by whether there were several frames. Copies share it.

    Grafana keeps it, so `namespace 1` stays `namespace 1` for later transformations after `namespace 2` goes.
    """

    def renamed(self, name: str) -> "Field":
        config = self.config | {"displayName": name}
        return replace(self, config=config, remembered=dict.fromkeys(self.remembered, name))


@dataclass(eq=False)
class Frame:
    fields: list[Field]
    ref_id: str | None = None
    name: str | None = None

    @property
    def length(self) -> int:
        return len(self.fields[0].values) if self.fields else 0

    def first(self, of_type: str) -> Field | None:
        return next((one for one in self.fields if one.type == of_type), None)

    def having(self, fields: Iterable[Field]) -> "Frame":
        return replace(self, fields=list(fields))

    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*(one.values for one in self.fields), strict=True))

    def taking(self, positions: Sequence[int]) -> "Frame":
        return self.having(replace(one, values=[one.values[i] for i in positions]) for one in self.fields)

    def sorted_by(self, key: Field, *, descending: bool = False, case_breaks_ties: bool = False) -> "Frame":
        if key.type == "string":
            words = ["" if js.is_blank(value) else js.text(value) for value in key.values]
            ranks: list[Any] = [
                (not word, js.alphabetical(word), word.swapcase() if case_breaks_ties else "")
                for word in words
            ]
        elif key.type == "boolean":
            ranks = [value is not True for value in key.values]
        elif key.type == "other":
            ranks = list(range(self.length))
        else:
            return self.taking(js.numeric_order(key.values, descending=descending))
        return self.taking(sorted(range(self.length), key=ranks.__getitem__, reverse=descending))


def format_labels(labels: dict[str, str]) -> str:
    return "{" + ", ".join(f'{name}="{value}"' for name, value in sorted(labels.items())) + "}"


class Names:
    """The display names of fields, which depend on all the frames that are shown together."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        self._frames = frames

    def of(self, one: Field, frame: Frame | None) -> str:
        several = len(self._frames) > 1
        if not one.remembered.get(several):
            one.remembered.clear()
            one.remembered[several] = self._work_out(one, frame)
        return one.remembered[several]

    def _work_out(self, one: Field, frame: Frame | None) -> str:
        if chosen := one.config.get("displayName") or (frame and one.config.get("displayNameFromDS")):
            return str(chosen)
        if frame is None or (one.type == "time" and one.labels is None):
            return one.name or VALUE
        labels = one.labels or {}
        from_labels = (
            labels.get(self._only_label, "") if self._only_label else labels and format_labels(labels)
        )
        needs_frame_name = self._frame_names_differ or (one.name == VALUE and not from_labels)
        parts = [needs_frame_name and frame.name, one.name != VALUE and one.name, from_labels]
        name = " ".join(str(part) for part in parts if part) or one.name or VALUE
        if name != one.name:
            return name
        namesakes = [other for other in frame.fields if other.name == name]
        return f"{name} {namesakes.index(one) + 1}" if len(namesakes) > 1 else name

    @cached_property
    def _only_label(self) -> str | None:
        keys = {key for frame in self._frames for one in frame.fields for key in one.labels or ()}
        return keys.pop() if len(keys) == 1 else None

    @cached_property
    def _frame_names_differ(self) -> bool:
        return len({frame.name for frame in self._frames}) > 1


def name_in_frame(one: Field, frame: Frame) -> str:
    """The name as if no other frame were shown, which is how several transformations look fields up."""
    return Names([frame]).of(one, frame)
