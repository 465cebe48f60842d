"""Settling every variable, in the order in which they depend on each other."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter

from raygate.dashboards import javascript as js
from raygate.dashboards.interpolation import Option, Scope, Selection, references
from raygate.dashboards.limits import NotEvaluated, PanelError
from raygate.dashboards.model import Variable
from raygate.dashboards.prometheus import Prometheus
from raygate.dashboards.sources import Sources
from raygate.dashboards.timing import TimeRange
from raygate.dashboards.variable_options import interval_options, listed_options, queried_options
from raygate.verdicts.errors import BadInput

ALL = "$__all"


def depends_on(variable: Variable) -> set[str]:
    return references(f"{variable.query} {variable.regex} {variable.datasource.uid}") - {variable.name}


@dataclass(frozen=True)
class VariableResolver:
    prometheus: Prometheus
    sources: Sources
    time_range: TimeRange
    given: Mapping[str, Sequence[str]]
    """Values chosen as in a dashboard's URL. They stay even if they are not among the options."""

    def resolve(self, variables: list[Variable], scope: Scope, pool: Executor) -> Scope:
        named = {variable.name: variable for variable in variables if variable.name}
        self._check_given(named)
        order = TopologicalSorter({name: depends_on(one) & named.keys() for name, one in named.items()})
        try:
            order.prepare()
        except CycleError as error:
            # The sorter still yields whatever does not hang on the cycle.
            circle = " -> ".join(f"${name}" for name in error.args[1])
            failure = NotEvaluated(f"{circle} depend on each other; set one with --var")
            if cut := next((name for name in error.args[1] if name in self.given), None):
                named[cut] = named[cut].model_copy(update={"query": "", "regex": ""})
                return self.resolve(list(named.values()), scope, pool)
            scope = scope.having(Selection(name, [], failure=failure) for name in named)
        while ready := order.get_ready():
            scope = scope.having(
                pool.map(partial(self._settled, scope=scope), [named[name] for name in ready])
            )
            order.done(*ready)
        return replace(scope, selections={name: scope.selections[name] for name in named})

    def _check_given(self, named: dict[str, Variable]) -> None:
        for name, values in self.given.items():
            if name not in named:
                raise BadInput(f"the dashboard has no variable {name!r}; it has {', '.join(named) or 'none'}")
            if len(values) > 1 and not named[name].multi:
                raise BadInput(f"the variable {name!r} takes one value, and {len(values)} were given")
            if ALL in values and not named[name].include_all:
                raise BadInput(f"the variable {name!r} has no All option")

    def _settled(self, variable: Variable, scope: Scope) -> Selection:
        blank = Selection(
            variable.name,
            chosen=[Option(value, value) for value in _saved(variable, "value")] or [Option("", "")],
            all_value=variable.all_value,
            is_pattern=variable.multi or variable.include_all,
            source_type=variable.query if variable.type == "datasource" else "",
        )
        given = list(self.given.get(variable.name, ()))
        try:
            # A variable that mentions itself sees its saved value.
            options = self._options(variable, scope.having([blank]))
        except (NotEvaluated, PanelError) as failure:
            if not given or (_is_all(variable, given) and not variable.all_value):
                return replace(blank, chosen=[], failure=failure)
            options = []
        chosen = _given(options, given) if given else _still_offered(variable, options)
        if _is_all(variable, given or _saved(variable, "value")) or (variable.include_all and not chosen):
            return replace(blank, chosen=options, options=options, is_all=True)
        return replace(blank, chosen=chosen or options[:1] or [Option("", "")], options=options)

    def _options(self, variable: Variable, scope: Scope) -> list[Option]:
        match variable.type:
            case "query":
                self.sources.require_ours(variable.datasource, scope)
                return queried_options(variable, scope, self.prometheus, self.time_range)
            case "custom":
                return listed_options(scope.text(variable.query))
            case "interval":
                return interval_options(variable, self.time_range)
            case "datasource":
                uid = (
                    self.sources.uid
                    if self.sources.uid and "prometheus" in variable.query
                    else variable.query
                )
                return [Option(uid, uid)]
            case "constant":
                return [Option(variable.query, variable.query)]
            case "textbox" | "switch":
                value = next(iter(_saved(variable, "value")), variable.query)
                return [Option(value, value)]
            case "adhoc" | "groupby":
                return []
        raise NotEvaluated(f"variables of type {variable.type!r} are not implemented")


def _saved(variable: Variable, part: str) -> list[str]:
    saved = variable.current.get(part)
    items = saved if isinstance(saved, list) else [saved]
    return [js.text(item) for item in items if isinstance(item, str | int | float)]


def _is_all(variable: Variable, values: list[str]) -> bool:
    return variable.include_all and (ALL in values or values == ["All"])


def _given(options: list[Option], values: list[str]) -> list[Option]:
    offered = {option.text: option for option in options} | {option.value: option for option in options}
    return [offered.get(value, Option(value, value)) for value in dict.fromkeys(values)]


def _still_offered(variable: Variable, options: list[Option]) -> list[Option]:
    by_value = {option.value: option for option in options}
    kept = [by_value[value] for value in _saved(variable, "value") if value in by_value]
    if variable.multi:
        return kept
    return (kept or [option for option in options if option.text in _saved(variable, "text")])[:1]
