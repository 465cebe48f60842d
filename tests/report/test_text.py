import time
from pathlib import Path

from raygate.report.reading import read_report
from raygate.report.text import closing_lines, failure_text

OUT = Path("artifacts")


def test_a_failure_says_what_is_wrong_then_what_was_seen_then_what_to_do(stored):
    run = read_report(stored / "report-schema-1.json")
    clock = time.strftime("%H:%M:%S", time.localtime(1800000010))
    assert failure_text(run.results[0], run.subjects, OUT).splitlines() == [
        "MET-001 [info]: kuberay_cluster_info has no namespace label",
        "",
        "  expected  name, namespace",
        "  found     name",
        "",
        "  Seen in 3 scrapes.",
        "",
        f"  {clock}  RayCluster created",
        "",
        "  required  Each family has its labels.",
        "  tested    operator kuberay v1.7.0-3-g1a2b3c4",
        "  evidence  artifacts/evidence/MET-001/kuberay-info/",
        "  rerun     raygate run -k MET-001 --keep",
    ]


def test_the_closing_lines_are_all_that_a_person_needs(stored):
    assert closing_lines(read_report(stored / "report-schema-1.json"), OUT) == [
        "baseline  operator kuberay v1.7.0-3-g1a2b3c4: candidate, with the known defects of kuberay v1.7.0",
        "known     missing-provisioned-duration",
        "fixed     series-left: no longer seen in operator kuberay, by MET-002",
        "not run   GRAF-001: there is no Grafana here",
        "failed    MET-001 [info] on operator kuberay: kuberay_cluster_info has no namespace label",
        "report    artifacts/report.html",
        "next      look into MET-001: raygate run -k MET-001 --keep",
        "FAIL: 1 failed, 1 not-run, 1 known-defect, 2 passed in 1 min 2 s on embedded",
    ]


def test_hundreds_of_red_results_end_in_a_few_lines_that_name_each_requirement(report, result):
    cases = [result("failed", case=str(n), message=f"case {n} is wrong") for n in range(300)]
    errors = [result("error", f"SRV-{n:03}", message="the node died") for n in range(300)]
    lines = closing_lines(report(*cases, result("failed", "MET-002"), *errors), OUT)

    assert len(lines) < 10
    assert "error     SRV-000, SRV-001, SRV-002 and 297 more: the node died" in lines
    assert any("MET-002" in line for line in lines)
    assert any("and 299 more, in the report" in line for line in lines)


def test_a_defect_that_still_shows_elsewhere_is_fixed_only_in_part(report, result):
    still = result("known-defect", case="a")
    lines = closing_lines(report(still, result(case="b", defect=still.defect)), OUT)
    assert any("wrong-label: in part" in line for line in lines)


def test_a_run_that_fails_by_an_option_says_so(report, result):
    assert "--require-all" in "".join(closing_lines(report(result("not-run"), verdict="fail"), OUT))


def test_text_cannot_steer_the_terminal(report, result):
    failure = result("failed", message="\x1b[2Jgone\rPASS", detail="\x9b1m \u202e")
    text = failure_text(failure, [], OUT) + "".join(closing_lines(report(failure), OUT))
    assert not set(text) & set("\x1b\r\x9b\u202e")
    assert r"\x1b[2Jgone" in text
