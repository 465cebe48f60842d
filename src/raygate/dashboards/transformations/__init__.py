"""Grafana's transformations, which run in the browser where no query API sees them."""

from collections.abc import Callable, Iterable
from typing import Any

from raygate.dashboards.frames import Frame
from raygate.dashboards.limits import NotEvaluated
from raygate.dashboards.matchers import frame_matcher
from raygate.dashboards.transformations import calculate, columns, combine, joins, rows, summaries
from raygate.dashboards.transformations.step import Step, Trace
from raygate.dashboards.versions import Grafana
from raygate.verdicts.errors import BadInput

TRANSFORMATIONS: dict[str, Callable[[list[Frame], Step], list[Frame]]] = {
    "calculateField": calculate.calculate_field,
    "concatenate": combine.concatenate,
    "convertFieldType": columns.convert_field_type,
    "filterByRefId": rows.filter_by_ref_id,
    "filterByValue": rows.filter_by_value,
    "filterFieldsByName": columns.filter_fields_by_name,
    "groupBy": summaries.group_by,
    "groupingToMatrix": summaries.grouping_to_matrix,
    "joinByField": joins.join_by_field,
    "labelsToFields": columns.labels_to_fields,
    "limit": rows.limit,
    "merge": combine.merge,
    "organize": columns.organize,
    "reduce": summaries.reduce,
    "renameByRegex": columns.rename_by_regex,
    "seriesToColumns": joins.join_by_field,
    "seriesToRows": combine.series_to_rows,
    "sortBy": rows.sort_by,
}
_TOUCH_NO_ROWS = ("organize", "filterFieldsByName", "renameByRegex", "filterByRefId")


def transform(
    frames: list[Frame], saved: Iterable[dict[str, Any]], grafana: Grafana
) -> tuple[list[Frame], Trace]:
    """Runs a panel's list of transformations, and says what they lost on the way."""
    trace = Trace()
    for position, config in enumerate(saved, 1):
        if config.get("disabled") or config.get("topic") not in (None, "series"):
            continue
        step = Step(str(config.get("id")), config.get("options") or {}, grafana, trace)
        if step.id not in TRANSFORMATIONS:
            raise NotEvaluated(f"the transformation {step.id!r} is not implemented")
        where = f"transformation {position} ({step.id})"
        if trace.malformed_by and step.id not in _TOUCH_NO_ROWS:
            raise NotEvaluated(
                f"{where} would work on malformed frames that Grafana's {trace.malformed_by} leaves"
            )
        rows_before = sum(frame.length for frame in frames)
        try:
            frames = _run(frames, step, config.get("filter") or {})
        except (BadInput, NotEvaluated) as error:
            raise type(error)(f"{where}: {error}") from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise NotEvaluated(f"{where} has options that Grafana does not save ({error!r})") from error
        if rows_before and not any(frame.length for frame in frames):
            trace.emptied_by = f"{where} left none of {rows_before} row{'s' * (rows_before > 1)}"
    return frames, trace


def _run(frames: list[Frame], step: Step, only: dict[str, Any]) -> list[Frame]:
    if not only.get("options"):
        return TRANSFORMATIONS[step.id](frames, step)
    chosen = frame_matcher(only, step.grafana)
    changed = TRANSFORMATIONS[step.id]([frame for frame in frames if chosen(frame)], step)
    # The frames left out go back in as one block, at the first place after 0 that one of them had.
    at = next((i for i, frame in enumerate(frames) if i and not chosen(frame)), 0)
    return [*changed[:at], *(frame for frame in frames if not chosen(frame)), *changed[at:]]
