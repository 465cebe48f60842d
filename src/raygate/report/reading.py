"""Reads a `report.json` back."""

import json
from pathlib import Path

from pydantic import ValidationError

from raygate.report.model import SCHEMA, Report
from raygate.report.text import one_line
from raygate.verdicts.errors import BadInput

LARGEST_REPORT = 200 * 2**20


def read_report(path: Path) -> Report:
    """`path` is the file, or the folder that holds it."""
    if path.is_dir():
        path /= "report.json"
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_REPORT + 1)
    except OSError as error:
        raise BadInput(f"cannot read the report {path}: {error.strerror}") from error
    if len(content) > LARGEST_REPORT:
        raise BadInput(f"{path} is over {LARGEST_REPORT >> 20} MB, the limit for a report")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not JSON ({error}). Give a run's report.json, or its folder.") from error
    schema = document.get("schema") if isinstance(document, dict) else None
    if not isinstance(schema, int) or schema < 1:
        raise BadInput(f'{path} is no raygate report: it has no "schema" number')
    if schema > SCHEMA:
        raise BadInput(
            f"{path} has schema {schema}, from a later raygate. This one reads up to {SCHEMA}: upgrade it."
        )
    try:
        return Report.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        where = one_line(".".join(map(str, first["loc"])))
        raise BadInput(f"{path} is no raygate report: at {where}: {first['msg']}") from error
