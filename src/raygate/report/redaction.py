"""Keeps credentials out of reports and evidence.

It works on text, since a credential is as likely to be in a log line, a repr or JSON inside an annotation as
in a well-formed document. Where it is in doubt, it hides too much.
"""

import base64
import contextlib
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from raygate.report.model import Report

HIDDEN = "[redacted]"

# A field's name must end in one of these, so that `secretName` and `tokenFile` stay readable.
_FIELD = (
    r"(?:passw(?:or)?d|passphrase|token|secret|credentials?|authorization|cookie"
    r"|(?:api|access|secret|private|account|signing|encryption)[_-]?key|(?:key|certificate|authority)-data)"
)
_FIELD_STEMS = ("pass", "token", "secret", "credential", "authorization", "cookie", "key", "-data")
_VARIABLE = r"(?=[\w.-]{0,80}?(?:pass|pwd|token|secret|credential|key|auth(?!_mode)|dsn))[\w.-]+"
_QUOTE = r"""\\*["']?"""
_QUOTED = r"""(?<=\\")(?:(?!\\").)+|(?<=")(?:\\.|[^"\\\n])+|(?<=')(?:''|\\.|[^'\n])+"""
_OPENING = r"""(?:\\*["'])?+"""
_NO_SECRET = r"(?!(?:true|false|null|none|nil)\b|\[redacted\]|[{\[]|\$[({A-Z])"
_WORD = r"""[^\s"'\\&]+"""
# The rest of a YAML line, and the lines that a block or folded scalar continues on.
_SCALAR = r"\S.*(?:\n+(?P=indent) +.*)*"

_ANYWHERE = (
    r"(?P<secret>-----BEGIN\s[A-Z0-9\s\\]+-----(?s:.*?)(?:-----END[A-Z0-9\s\\]+-----|\Z))",
    r"(?P<secret>LS0tLS1CRUdJTi[\w+/=]+)",  # PEM in base64, as kubeconfigs and webhooks hold it
    r"(?P<secret>eyJ(?<![\w-]eyJ)[\w-]{8,}\.[\w-]{4,}\.[\w-]*)",
    r"(?P<secret>(?:gh[pousr]_|github_pat_|glsa_|hf_|AKIA|ASIA)[A-Za-z0-9_]{16,})",
    r"""://[^\s/:@"']*:(?P<secret>[^\s/"']+)@""",
    r"(?:Bearer|Basic|bearer) (?=[A-Za-z]*[0-9=._+/~-]\S|[A-Za-z]{16})(?P<secret>[\w.+/~=-]{6,})",
)
_NAMED = (
    rf"(?im)^(?P<indent> *+)[\w.-]*{_FIELD}: +(?P<secret>(?=[|>][+-]?$){_SCALAR}|{_NO_SECRET}[^\s\"'].*)",
    rf"(?i){_FIELD}{_QUOTE} *[:=] *{_OPENING}{_NO_SECRET}(?:Bearer |Basic )?+{_NO_SECRET}"
    rf"(?P<secret>{_QUOTED}|{_WORD})",
    rf"""(?i)--(?=\w)[\w-]{{0,40}}{_FIELD}(?: +|\n *- |\\*["'],\s*){_OPENING}(?!-){_NO_SECRET}"""
    rf"(?P<secret>{_QUOTED}|{_WORD})",
)
_ENVIRONMENT = (
    rf"(?im)name: {_QUOTE}{_VARIABLE}{_QUOTE}\r?\n(?P<indent> *)value: (?P<secret>{_SCALAR})",
    rf"(?im)^ *- value: (?P<secret>.++)(?=\n *name: {_QUOTE}{_VARIABLE})",
    rf"(?i)name{_QUOTE}: ?{_QUOTE}{_VARIABLE}{_QUOTE},\s*{_QUOTE}value{_QUOTE}: ?{_OPENING}"
    rf"(?P<secret>{_QUOTED}|[^\s,}}]+)",
)
_IS_SECRET = rf"kind{_QUOTE}: ?{_QUOTE}Secret(?:List)?\b"
_SECRET_DATA = (
    r"(?m)^(?P<indent> *)(?:- )?(?:data|stringData):\r?\n(?P<entries>(?:(?P=indent) +.*\n*)+)",
    rf"""(?:data|Data){_QUOTE}: ?\{{(?P<entries>(?:\\.|"(?:\\.|[^"\\])*"|[^}}])*)""",
)
_ENTRY = (
    rf"(?m)^(?P<indent> +)[\w.-]+: (?P<secret>{_SCALAR})",
    rf": ?{_OPENING}(?P<secret>{_QUOTED}|[^\s,]+)",
)
_SHORTEST_TRACED = 8


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def redact(text: str) -> str:
    return _redact(text, [])


def redact_files(files: Mapping[str, str]) -> dict[str, str]:
    """Also hides, in every file, the values that any of them gave to a Secret or a credential's variable."""
    redacted = {name: _redact_file(text) for name, text in files.items()}
    clean = {name: text for name, (text, _) in redacted.items()}
    values = [value for _, found in redacted.values() for value in found]
    for value in sorted({form for seen in values for form in _forms(seen)}, key=len, reverse=True):
        if len(value) >= _SHORTEST_TRACED:
            clean = {name: text.replace(value, HIDDEN) for name, text in clean.items()}
    return clean


@lru_cache(maxsize=64)  # The many results of one story each save the same files.
def _redact_file(text: str) -> tuple[str, list[str]]:
    values: list[str] = []
    return _redact(text, values), values


def redact_report(report: Report) -> Report:
    redact_once = cache(redact)  # A report repeats most of its strings many times.

    def walk(value: Any, key: str = "") -> Any:
        if isinstance(value, str):
            return HIDDEN if value and _names_credential(key) else redact_once(value)
        if isinstance(value, dict):
            if "value" in value and _compiled(f"(?i){_VARIABLE}").fullmatch(str(value.get("name"))):
                value = value | {"value": HIDDEN}
            return {redact_once(str(name)): walk(item, str(name)) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [walk(item) for item in value]
        return value

    return Report.model_validate(walk(report.model_dump()))


@cache
def _names_credential(key: str) -> bool:
    return bool(_compiled(f"(?i){_FIELD}$").search(key))


def _redact(text: str, values: list[str]) -> str:
    # A lone surrogate, from output that was not UTF-8, could not be written.
    text = text.encode(errors="replace").decode()
    if _compiled(_IS_SECRET).search(text):
        for block, entry in zip(_SECRET_DATA, _ENTRY, strict=True):
            text = _hide_entries(block, entry, text, values)
    # Most logs hold none of these words, and looking for them is many times faster than the patterns.
    lower = text.lower()
    for pattern in _ENVIRONMENT if "value" in lower else ():
        text = _hide(pattern, text, values)
    for pattern in _ANYWHERE + (_NAMED if any(stem in lower for stem in _FIELD_STEMS) else ()):
        text = _hide(pattern, text, [])
    return text


def _hide_entries(block: str, entry: str, text: str, values: list[str]) -> str:
    return _compiled(block).sub(
        lambda match: _with_group(match, "entries", _hide(entry, match["entries"], values)), text
    )


def _hide(pattern: str, text: str, values: list[str]) -> str:
    def hidden(match: re.Match[str]) -> str:
        values.append(match["secret"])
        return _with_group(match, "secret", HIDDEN)

    return _compiled(pattern).sub(hidden, text)


def _with_group(match: re.Match[str], group: str, text: str) -> str:
    return (
        match.string[match.start() : match.start(group)] + text + match.string[match.end(group) : match.end()]
    )


def _forms(value: str) -> Iterator[str]:
    bare = value.strip("|>-\"' \r\n")
    yield bare
    with contextlib.suppress(ValueError):
        yield base64.b64decode(bare, validate=True).decode().strip()
