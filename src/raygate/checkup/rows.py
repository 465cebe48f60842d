"""A dashboard's panels on a live Prometheus, against the objects that exist."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from raygate.checkup.inventory import key_of
from raygate.checkup.visit import WINDOW_SECONDS, Visit
from raygate.dashboards.evaluation import Viewing
from raygate.dashboards.results import PanelResult
from raygate.dashboards.variables import ALL
from raygate.dashboards.versions import Grafana
from raygate.kube.objects import condition, is_true, name_of, namespace_of
from raygate.panels.board import Board
from raygate.panels.expectations import head_pods
from raygate.panels.purposes import COUNTS, OF_OBJECTS, Purpose
from raygate.panels.shown import Shown
from raygate.panels.viewing import view
from raygate.ray.agreement import Fault
from raygate.ray.series import deployment_status
from raygate.verdicts import journal
from raygate.verdicts.errors import Lacking

Comparison = tuple[Callable[[], str | None], Sequence[str]]
"""What to compare, and the dashboard suite's requirements that state the same, for their known defects."""


@dataclass(frozen=True)
class Viewer:
    board: Board
    variables: Mapping[str, Sequence[str]]
    grafana: Grafana


@dataclass(frozen=True)
class Rows:
    visit: Visit
    viewer: Viewer

    def comparisons(self, purpose: Purpose) -> Iterator[Comparison]:
        """Those that no known defect excuses come first."""
        board, unsettled = self.viewer.board, self.visit.unsettled
        if purpose not in board.panels:
            raise Lacking(f"{board.subject} has no panel that shows {purpose.signs.shows}; see --panel-map")
        for result in self._results[purpose]:
            journal.show_panel(result.as_json())
        objects, chosen = [*self.visit.cluster.ray, *self.visit.cluster.pods], self._namespaces
        if purpose in (*COUNTS, Purpose.JOBS_BY_STATUS):
            yield self._counts(purpose), ()
            return
        left = [one.name for one in self.visit.discrepancies if one.fault is Fault.DURATION_LEFT]
        # The row of a head that has gone since can be told only by the name of its pod.
        heads = [
            text for text in self._texts(purpose) if any(text.startswith(f"{n}-head") for _, n in unsettled)
        ]
        shown = Shown(
            purpose,
            board.panel(purpose),
            self._results[purpose],
            self.viewer.grafana,
            chosen,
            objects,
            [],
            False,
            self.visit.slowest,
        ).apart_from(*(name for _, name in unsettled), *left, *heads)
        tricky, requirements = self._tricky(purpose)
        yield shown.apart_from(*tricky).require_rows, ()
        yield shown.about(*tricky).require_rows, requirements
        yield shown.require_no_repeats, ["DASH-012"] if purpose is Purpose.PROVISIONED_DURATION else []

    def _counts(self, purpose: Purpose) -> Callable[[], None]:
        """A count can be judged only where nothing that it counts came, went or changed."""
        cluster, kind = self.visit.cluster, purpose.signs.kind
        others = {key_of(one) for one in cluster.ray} - {
            key_of(one) for one in cluster.ray if one["kind"] == kind
        }
        busy = {namespace for namespace, _ in self.visit.unsettled - others}
        quiet = tuple(one for one in self._namespaces if one not in busy)
        panel, results = self.viewer.board.panel(purpose), self._results[purpose]
        shown = Shown(purpose, panel, results, self.viewer.grafana, quiet, cluster.ray, [], bool(busy))
        if not quiet or (purpose is Purpose.JOBS_BY_STATUS and quiet != self._namespaces):
            raise Lacking(f"{kind}s changed meanwhile, so their count cannot be judged; run this again")
        return shown.require_counts if purpose in COUNTS else shown.require_status_counts

    def _texts(self, purpose: Purpose) -> set[str]:
        if purpose is not Purpose.UNREADY_HEADS:
            return set()
        return {str(cell) for result in self._results[purpose] for row in result.view.rows for cell in row}

    def _tricky(self, purpose: Purpose) -> tuple[set[str], Sequence[str]]:
        """The objects that KubeRay's own dashboard is known to get wrong in this panel."""
        own = [one for one in self.visit.cluster.ray if one["kind"] == purpose.signs.kind]
        namesakes = {name for name, count in Counter(map(name_of, own)).items() if count > 1}
        if purpose is Purpose.PROVISIONED_DURATION:
            return namesakes, ["DASH-011"]
        if purpose is Purpose.TROUBLED_JOBS:
            invalid = {name_of(one) for one in own if deployment_status(one) == "ValidationFailed"}
            return invalid, ["DASH-045"]
        if purpose is Purpose.UNREADY_HEADS:
            heads = head_pods(self.visit.cluster.pods)
            plain = {
                key
                for key, pod in heads.items()
                if is_true(pod, "Ready") or (condition(pod, "Ready") and name_of(pod) == f"{key[1]}-head")
            }
            odd = {name_of(one) for one in own if key_of(one) not in plain}
            return namesakes | odd, ["DASH-023", "DASH-024", "DASH-025"]
        return set(), ()

    @cached_property
    def _namespaces(self) -> tuple[str, ...]:
        """Those that the user chose; or else all, as far as the dashboard lets one choose them."""
        variable = self.viewer.board.namespace_variable
        given = self.viewer.variables.get(variable.name, []) if variable else []
        if given and not {ALL, "All"} & set(given):
            return tuple(given)
        counts = Counter(map(namespace_of, self.visit.cluster.ray))
        if variable and not (variable.multi or variable.include_all):
            return tuple(name for name, _ in counts.most_common(1)) or ("default",)
        exported = {one.labels.get("namespace", "") for one in self.visit.samples}
        return tuple(sorted({*counts, *exported})) or ("default",)

    @cached_property
    def _results(self) -> dict[Purpose, list[PanelResult]]:
        board, at = self.viewer.board, self.visit.at
        variable = board.namespace_variable
        everything = {variable.name: [ALL] if variable.include_all else self._namespaces} if variable else {}
        viewing = Viewing(
            variables={**everything, **self.viewer.variables},
            grafana=self.viewer.grafana,
            time_from=f"{at - WINDOW_SECONDS:.3f}",
            time_to=f"{at:.3f}",
            now=at,
            scrape_interval=WINDOW_SECONDS,
        )
        return view(board, OF_OBJECTS, self.visit.prometheus, viewing)[1]
