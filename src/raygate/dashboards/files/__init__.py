"""Reading a dashboard out of a file, in any of the shapes in which people keep them."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from raygate.dashboards import limits
from raygate.dashboards.files.classic import from_classic
from raygate.dashboards.files.documents import find_dashboards, parse
from raygate.dashboards.files.v2 import from_v2
from raygate.dashboards.model import Dashboard
from raygate.verdicts.errors import BadInput


def load_dashboard(path: Path, key: str | None = None) -> Dashboard:
    """`key` picks one out of a ConfigMap or a list that holds several."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    try:
        if len(content) > limits.FILE_BYTES:
            raise BadInput(f"it is larger than the limit of {limits.FILE_BYTES // 1_000_000} MB")
        return read_dashboard(_chosen(find_dashboards(parse(content)), key))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except RecursionError:
        raise BadInput(f"{path}: it is nested too deeply to be a dashboard") from None


def _chosen(found: list[tuple[str, dict[str, Any]]], key: str | None) -> dict[str, Any]:
    if not found:
        raise BadInput(
            "this is no Grafana dashboard: it has no `panels`, `rows` or `elements`, wrapped or not"
        )
    chosen = [saved for name, saved in found if key in (None, name, name.rpartition("/")[2])]
    if len(chosen) != 1:
        names = ", ".join(name or "(unnamed)" for name, _ in found)
        trouble = "it holds several dashboards" if chosen else f"it holds no dashboard under {key!r}"
        raise BadInput(f"{trouble}; choose one of {names} with --key")
    return chosen[0]


def read_dashboard(saved: dict[str, Any]) -> Dashboard:
    """From a dashboard's own JSON object, classic or v2."""
    try:
        plain = from_v2(saved) if "elements" in saved else from_classic(saved)
    except (AttributeError, LookupError, TypeError) as error:
        raise BadInput(f"this is no Grafana dashboard: its layout is malformed ({error})") from error
    if (count := sum(len(section["panels"]) for section in plain["sections"])) > limits.PANELS:
        raise BadInput(f"it has {count:,} panels, and the limit is {limits.PANELS:,}")
    try:
        return Dashboard.model_validate(plain)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"{_place(plain, first['loc'])} is malformed: {first['msg']}") from error


def _place(plain: Any, path: tuple[int | str, ...]) -> str:
    if path[0] == "sections" and len(path) > 4:
        panel = plain["sections"][path[1]]["panels"][path[3]]
        return f"`{'.'.join(map(str, path[4:]))}` of panel {panel.get('id')} ({panel.get('title')!r})"
    return f"`{'.'.join(map(str, path))}`"
