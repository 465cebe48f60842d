from fractions import Fraction

import pytest

from raygate.kube.quantities import quantity
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.errors import BadInput, Broken, Violation
from raygate.verdicts.known_defects import read_known_defects
from raygate.verdicts.outcomes import Outcome, verdict_of
from raygate.verdicts.subjects import Subject, baseline_for
from raygate.verdicts.waiting import NotYet, wait_for, watching

ENTRY = """defects:
  - {name: n, requirement: R-1, code: c, kind: dashboard, subject: kuberay, summary: s,
     versions: ">=1.5", when: {grafana: "<11.1"}, case: "two-*"}
"""


@pytest.mark.parametrize(
    ("outcomes", "options", "verdict", "status"),
    [
        ("passed known-defect", {}, "pass", 0),
        ("passed not-run", {}, "partial", 0),
        ("not-run error", {}, "error", 3),
        ("error failed", {}, "fail", 1),
        ("not-run", {"require_all": True}, "fail", 1),
        ("known-defect", {"no_known_defects": True}, "fail", 1),
    ],
)
def test_the_worst_outcome_decides(outcomes, options, verdict, status):
    found = verdict_of(map(Outcome, outcomes.split()), **options)
    assert (found, found.exit_status) == (verdict, status)


@pytest.mark.parametrize(
    ("version", "baseline"),
    [
        ("v1.6.2", "v1.5.1"),
        ("v1.10.0-rc.1", "v1.10.0"),
        ("v1.2.0", "v1.10.0"),
        ("main", "v1.10.0"),
        (None, "v1.10.0"),
    ],
)
def test_baseline_is_the_newest_release_not_after_the_candidate(version, baseline):
    assert baseline_for(version, ["v1.10.0", "v1.4.0", "v1.5.1"]) == baseline


@pytest.mark.parametrize(
    ("ancestor", "baseline", "grafana", "case", "applies"),
    [
        ("kuberay", "v1.5.0", "10.0", "two-replicas", True),
        ("kuberay", "v1.4.0", "10.0", "two-replicas", False),
        ("kuberay", "v1.5.0", "12.0", "two-replicas", False),
        ("kuberay", "v1.5.0", "10.0", "restart", False),
        (None, None, "10.0", "two-replicas", False),
    ],
)
def test_an_entry_applies_only_where_it_says(tmp_path, ancestor, baseline, grafana, case, applies):
    (tmp_path / "own.yaml").write_bytes(ENTRY.replace("\n", "\r\n").encode("utf-8-sig"))
    [entry] = read_known_defects(tmp_path / "own.yaml")
    fork = Subject("dashboard", "fork", "", "", ancestor=ancestor, baseline=baseline)
    assert entry.applies("R-1", case, fork, {"grafana": grafana}) is applies


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ENTRY.replace("code", "kode"), "defects.0.code"),
        (ENTRY.replace(">=1.5", "lately"), "defects.0.versions"),
        ("schema: 2\n" + ENTRY, "schema"),
        ("{", "cannot read"),
    ],
)
def test_a_wrong_known_defects_file_is_refused_with_the_place(tmp_path, text, cause):
    (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_known_defects(tmp_path / "own.yaml")


def raising(error):
    def check():
        raise error

    return check


def test_a_wait_ends_in_the_violation_if_the_subject_is_late_and_in_an_error_if_we_are():
    soon = Deadline("a row", 0.05)
    with pytest.raises(Violation, match=r"Waited 0\.05 s for a row"):
        wait_for(raising(Violation("row-missing", "no row")), soon)
    with pytest.raises(Broken, match="a row: booting"):
        wait_for(raising(NotYet("booting")), soon)


def test_a_wait_gives_up_on_a_hopeless_state_and_never_hides_our_own_bug():
    never = Deadline("nothing", 3600)
    with watching(raising(Broken("etcd died"))), pytest.raises(Broken, match="etcd died"):
        wait_for(raising(NotYet()), never)
    with pytest.raises(KeyError):
        wait_for(raising(KeyError()), never)


def test_quantities_are_exact():
    assert quantity("2G") == quantity("1953125Ki") == quantity("2e9")
    assert quantity("700m") == Fraction(7, 10)
    assert quantity("1E") == 10**18
    with pytest.raises(ValueError, match="not a Kubernetes quantity"):
        quantity("1 GB")
