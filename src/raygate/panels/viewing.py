"""Evaluating the panels that serve some purposes, over a time too short for Grafana's usual steps."""

import re
from collections.abc import Iterable
from functools import cache

from raygate.dashboards.evaluation import Viewing, evaluate
from raygate.dashboards.interpolation import Selection
from raygate.dashboards.model import Dashboard
from raygate.dashboards.prometheus import Prometheus
from raygate.dashboards.results import PanelResult
from raygate.panels.board import Board
from raygate.panels.purposes import Purpose


def view(
    board: Board,
    purposes: Iterable[Purpose],
    prometheus: Prometheus,
    viewing: Viewing,
    *,
    without_object_times: bool = False,
) -> tuple[dict[str, Selection], dict[Purpose, list[PanelResult]]]:
    """The variables, and the results for each of the purposes that the dashboard serves."""
    model = _as_viewed(board, without_object_times)
    copies = dict(zip(map(id, board.model.panels), model.panels, strict=True))
    wanted = {purpose: copies[id(board.panels[purpose])] for purpose in purposes if purpose in board.panels}
    seen = evaluate(model, prometheus, viewing, lambda panel: any(panel is one for one in wanted.values()))
    return seen.variables, {
        purpose: [one for one in seen.panels if one.source is panel] for purpose, panel in wanted.items()
    }


@cache
def _as_viewed(board: Board, without_object_times: bool) -> Dashboard:
    """Without minimum intervals, which would round a window of a second back to before the moment."""
    model = board.model.model_copy(deep=True)
    for panel in model.panels:
        panel.interval, panel.max_data_points = "", 0
        for target in panel.targets:
            target.interval, target.interval_factor = "", 1
            if without_object_times:
                target.expr = re.sub(r"\bkube_ray(?=cluster_|job_)", "not_configured_kube_ray", target.expr)
    return model
