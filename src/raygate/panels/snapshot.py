"""The objects and every dashboard's panels at one moment, kept for requirements to judge later."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from raygate.dashboards.evaluation import Viewing
from raygate.dashboards.interpolation import Selection
from raygate.dashboards.model import Variable
from raygate.dashboards.prometheus import Prometheus, Series
from raygate.dashboards.results import PanelResult
from raygate.dashboards.variables import ALL
from raygate.dashboards.versions import NEWEST, OLDEST, Grafana
from raygate.environment.stage import Stage
from raygate.kube.objects import Object
from raygate.panels.board import Board, boards
from raygate.panels.curves import true_curves
from raygate.panels.moment import Moment, settle
from raygate.panels.purposes import OF_OBJECTS, OF_OPERATOR, Purpose
from raygate.panels.shown import Shown
from raygate.panels.viewing import view
from raygate.stack.monitoring import SCRAPE_SECONDS
from raygate.verdicts import journal
from raygate.verdicts.errors import BadInput, Lacking, Violation

GRAFANAS = (OLDEST, Grafana(12, 0), NEWEST)
"""One for each rule by which an inner join has worked."""
CHOSEN = "chosen"
WITHOUT_OBJECT_TIMES = "without object times"
"""As if kube-state-metrics ran without our custom resource config."""


@dataclass(frozen=True)
class Look:
    """One way to look at a dashboard. A choice is ignored where the dashboard has no variable for it."""

    namespaces: Sequence[str]
    """Those that are judged, and also those that are chosen unless `choose_all` is set."""
    choose_all: bool = False
    operator: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The choices of the operator's `namespace`, `pod` and `controller`."""
    purposes: Collection[Purpose] = tuple(OF_OBJECTS)
    grafanas: Sequence[Grafana] = GRAFANAS
    since: float | None = None
    """The start of the time range, if it is earlier than the moment's."""
    without_object_times: bool = False


@dataclass(frozen=True)
class _Sight:
    variables: dict[str, Selection]
    panels: dict[Purpose, list[PanelResult]]
    true_curves: dict[Purpose, list[list[Series]]]


@dataclass
class Snapshot:
    moment: Moment
    looks: Mapping[str, Look]
    _sights: dict[tuple[str, str, Grafana], _Sight | Exception]

    @property
    def objects(self) -> list[Object]:
        return self.moment.objects

    def shown(
        self,
        board: Board,
        purpose: Purpose,
        look: str = CHOSEN,
        grafana: Grafana | None = None,
        *,
        in_report: bool = True,
    ) -> Shown:
        """Without `grafana`, as the look's newest version shows it."""
        __tracebackhide__ = True
        grafana = grafana or self.looks[look].grafanas[-1]
        panel, sight = board.panel(purpose), self._sight(board, look, grafana)
        variables = {name: selection.text for name, selection in sight.variables.items()}
        for result in sight.panels[purpose] if in_report else []:
            journal.show_panel(result.as_json(with_series=True) | {"variables": variables})
        chosen, curves = tuple(self.looks[look].namespaces), sight.true_curves.get(purpose, [])
        return Shown(
            purpose,
            panel,
            sight.panels[purpose],
            grafana,
            chosen,
            self.objects,
            curves,
            self.looks[look].choose_all,
            self.moment.slowest,
        )

    def under_each_grafana(self, board: Board, purpose: Purpose, look: str = CHOSEN) -> list[Shown]:
        __tracebackhide__ = True
        *older, newest = self.looks[look].grafanas
        return [self.shown(board, purpose, look, one, in_report=one == newest) for one in (newest, *older)]

    def options(self, board: Board, variable: Variable, look: str = CHOSEN) -> set[str]:
        __tracebackhide__ = True
        selection = self._sight(board, look, self.looks[look].grafanas[-1]).variables[variable.name]
        if selection.failure:
            raise Violation("variable-error", f"the variable ${variable.name} fails: {selection.failure}")
        return {option.value for option in selection.options}

    def _sight(self, board: Board, look: str, grafana: Grafana) -> _Sight:
        __tracebackhide__ = True
        sight = self._sights[board.subject.name, look, grafana]
        if isinstance(sight, Exception):
            raise sight
        return sight


def snapshot(stage: Stage, namespaces: Sequence[str], looks: Mapping[str, Look] | None = None) -> Snapshot:
    """Evaluates each dashboard in a quiet moment; by default, with those namespaces chosen."""
    looks = looks or {
        CHOSEN: Look(namespaces),
        WITHOUT_OBJECT_TIMES: Look(
            namespaces, purposes=[Purpose.PROVISIONED_DURATION], without_object_times=True
        ),
    }
    moment, prometheus = settle(stage, namespaces), stage.prometheus.remembering()
    sights = {}
    for board in boards(stage.settings, stage.site.operator_source):
        for name, look in looks.items():
            for grafana in look.grafanas:
                sights[board.subject.name, name, grafana] = _see(board, prometheus, moment, look, grafana)
    journal.note("looked at the dashboards")
    return Snapshot(moment, looks, sights)


def _see(
    board: Board, prometheus: Prometheus, moment: Moment, look: Look, grafana: Grafana
) -> _Sight | Exception:
    """What goes wrong for one dashboard is kept for its own requirements, and spoils no other's."""
    try:
        viewing = Viewing(
            variables=_choices(board, look),
            grafana=grafana,
            time_from=f"{look.since or moment.start:.3f}",
            time_to=f"{moment.end:.3f}",
            now=moment.end,
            scrape_interval=SCRAPE_SECONDS,
        )
        variables, results = view(
            board, look.purposes, prometheus, viewing, without_object_times=look.without_object_times
        )
    except Lacking as lack:
        return lack
    except BadInput as refusal:
        return Violation("not-evaluable", f"{board.subject} cannot be shown: {refusal}")
    curves = {
        purpose: [true_curves(prometheus, purpose, one, look.operator["pod"]) for one in results[purpose]]
        for purpose in results.keys() & OF_OPERATOR
    }
    return _Sight(variables, results, curves)


def _choices(board: Board, look: Look) -> dict[str, Sequence[str]]:
    wishes = [(board.namespace_variable, [ALL] if look.choose_all else look.namespaces)]
    wishes += [(board.operator_variable(label), values) for label, values in look.operator.items()]
    choices: dict[str, Sequence[str]] = {}
    for variable, wanted in wishes:
        if not variable or not wanted:
            continue
        # One variable may serve two choices.
        values = choices[variable.name] = [*choices.get(variable.name, []), *wanted]
        if (ALL in values and not variable.include_all) or (len(values) > 1 and not variable.multi):
            wish = "All" if ALL in values else "several values"
            raise Lacking(f"the variable ${variable.name} of {board.subject} does not let one choose {wish}")
    return choices
