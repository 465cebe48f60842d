"""Filling variables into queries, titles and options."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from urllib.parse import quote

from raygate.dashboards import limits
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.promql import STRING_OR_COMMENT
from raygate.verdicts.errors import BadInput

_REFERENCE = re.compile(
    r"\$(\w+)|\[\[(\w+)(?::(\w+))?\]\]|\$\{(\w+)(?:\.([^:{}]+))?(?::([^{}]+))?\}", re.ASCII
)


@dataclass(frozen=True)
class Option:
    text: str
    value: str


@dataclass(frozen=True)
class Selection:
    """What one variable is set to."""

    name: str
    chosen: list[Option]
    options: list[Option] = field(default_factory=list)
    is_all: bool = False
    all_value: str = ""
    is_pattern: bool = False
    """Multi-value and All variables are escaped for a regex, even when one value is chosen."""
    source_type: str = ""
    """For a data source variable, its plugin."""
    failure: NotEvaluated | PanelError | None = None

    @property
    def values(self) -> list[str]:
        return [option.value for option in self.chosen]

    @property
    def text(self) -> str:
        return "All" if self.is_all else " + ".join(option.text for option in self.chosen)

    def narrowed_to(self, option: Option) -> "Selection":
        return replace(self, chosen=[option], is_all=False)


def references(text: str) -> set[str]:
    return {found[1] or found[2] or found[4] for found in _REFERENCE.finditer(text)}


@dataclass(frozen=True)
class Scope:
    """The variables and macros in force. A name that is neither stays as written, so `$1` survives."""

    selections: Mapping[str, Selection] = field(default_factory=dict)
    macros: Mapping[str, str] = field(default_factory=dict)

    def having(
        self, selections: Iterable[Selection] = (), macros: Mapping[str, str] | None = None
    ) -> "Scope":
        return Scope(
            {**self.selections, **{s.name: s for s in selections}}, {**self.macros, **(macros or {})}
        )

    def text(self, template: str, default_format: str = "glob") -> str:
        return self._filled(template, lambda selection, _: self._formatted(selection, default_format))

    def promql(self, template: str) -> str:
        quoted = [found.span() for found in STRING_OR_COMMENT.finditer(template) if found[0].startswith('"')]

        def escaped(selection: Selection, at: int) -> str:
            if selection.is_all and selection.all_value:
                return self._all_value(selection)
            escape = _for_pattern if selection.is_pattern else _for_string
            text = _alternatives([escape(value) for value in selection.values])
            # A value's quotes must not end the string that it stands in.
            return text.replace('"', '\\"') if '"' in text and any(a < at < b for a, b in quoted) else text

        return self._filled(template, escaped)

    def _filled(self, template: str, by_default: Callable[[Selection, int], str]) -> str:
        size = 0

        def value_of(found: re.Match[str]) -> str:
            nonlocal size
            name, path, format_ = found[1] or found[2] or found[4], found[5], found[3] or found[6]
            if (macro := self.macros.get(f"{name}.{path}" if path else name)) is not None:
                value = _as_date(macro, format_) if format_ and name in ("__from", "__to") else macro
            elif (selection := self.selections.get(name)) is None:
                value = found[0]
            elif selection.failure:
                raise type(selection.failure)(f"variable ${name}: {selection.failure}")
            else:
                value = (
                    self._formatted(selection, format_) if format_ else by_default(selection, found.start())
                )
            if (size := size + len(value)) > limits.QUERY_BYTES:
                raise BadInput(
                    f"with ${name} filled in, a query passes the limit of {limits.QUERY_BYTES:,} bytes"
                )
            return value

        return _REFERENCE.sub(value_of, template)

    def _all_value(self, selection: Selection) -> str:
        """Inserted unescaped. It may use variables that have no custom All value themselves."""
        others = {
            name: other for name, other in self.selections.items() if not (other.is_all and other.all_value)
        }
        return Scope(others, self.macros).text(selection.all_value)

    def _formatted(self, selection: Selection, format_: str) -> str:
        kind, _, argument = format_.partition(":")
        values = selection.values
        if kind == "text":
            return selection.text
        if kind == "queryparam":
            shown = ["$__all"] if selection.is_all else values
            return "&".join(f"var-{selection.name}={quote(value, safe='$:,')}" for value in shown)
        if selection.is_all and selection.all_value:
            return self._all_value(selection)
        glob = values[0] if len(values) == 1 else "{" + ",".join(values) + "}"
        match kind:
            case "csv" | "raw" | "join":
                return (argument or ",").join(values)
            case "pipe":
                return "|".join(values)
            case "regex":
                return _alternatives([re.sub(r"[\\^$*+?.()|\[\]{}/]", r"\\\g<0>", value) for value in values])
            case "singlequote" | "doublequote" | "sqlstring":
                mark = '"' if kind == "doublequote" else "'"
                inner = "''" if kind == "sqlstring" else "\\" + mark
                return ",".join(mark + value.replace(mark, inner) + mark for value in values)
            case "json":
                is_list = selection.is_pattern or len(values) != 1
                return json.dumps(values, ensure_ascii=False, separators=(",", ":")) if is_list else glob
            case "percentencode":
                return quote(glob, safe="")
            case "distributed" | "lucene" | "html" | "uriencode" | "customqueryparam" | "date":
                raise NotEvaluated(f"the variable format {kind!r} is not implemented")
        return glob


def _alternatives(values: list[str]) -> str:
    return values[0] if len(values) == 1 else f"({'|'.join(values)})"


def _for_string(value: str) -> str:
    return value.replace("\\", "\\\\").replace("'", "\\\\'")


def _for_pattern(value: str) -> str:
    return re.sub(r"[$^*{}\[\]+?.()|]", r"\\\\\g<0>", value.replace("\\", "\\" * 4))


def _as_date(milliseconds: str, format_: str) -> str:
    if not format_.startswith("date") or format_ == "date:ms":
        return milliseconds
    if format_ == "date:seconds":
        return str(round(int(milliseconds) / 1000))
    if format_ in ("date", "date:iso"):
        moment = datetime.fromtimestamp(int(milliseconds) / 1000, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    raise NotEvaluated(f"the date format {format_!r} is not implemented")
