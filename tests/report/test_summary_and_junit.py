from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from raygate.report.reading import read_report

OUTCOMES = ["passed", "failed", "error", "not-run", "known-defect"]


def rendered(out):
    html = MarkdownIt("commonmark").enable("table").render((out / "summary.md").read_text())
    return ElementTree.fromstring(f"<page>{html}</page>")


def rows(page):
    return [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]


def test_the_summary_has_the_verdict_and_a_row_for_all_that_is_not_plain_green(written, stored):
    page = rendered(written(read_report(stored / "report-schema-1.json")))

    assert page.findtext("h2") == "raygate: fail"
    assert page.find(".//a").get("href") == "https://example.org/issues/1"
    for row in [
        ["MET-001 [info]", "operator kuberay", "kuberay_cluster_info has no namespace label"],
        ["GRAF-001", "dashboard kuberay", "there is no Grafana here"],
        ["series-left", "operator kuberay", "MET-002"],
        ["missing-provisioned-duration", "dashboard kuberay", "DASH-014"],
        ["karmada", "own", "own", "bundled", "absent", "absent"],
    ]:
        assert row in rows(page)


@pytest.mark.parametrize(
    "text", ["<img src=x> [a](b) **c**", "a|b \\| c", "`a` ``b", "a\n\n# b", "ends in \\"]
)
def test_text_stays_text_in_the_summary(written, report, result, text):
    page = rendered(written(report(result("failed", message=text))))
    assert ["MET-001", "operator kuberay", " ".join(text.split())] in rows(page)


def test_the_summary_of_a_disaster_fits_a_comment(written, report, result):
    results = [result(outcome, case=str(n), message=f"{n} " * 99) for n in range(150) for outcome in OUTCOMES]
    summary = (written(report(*results)) / "summary.md").read_text()
    assert len(summary) < 65_536
    assert "more are in `report.html`" in summary


def test_junit_has_a_case_for_each_result(written, report, result):
    results = [result(outcome, case=outcome, message="<a>&\x00\x1b") for outcome in OUTCOMES]
    root = ElementTree.parse(written(report(*results)) / "junit.xml").getroot()

    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["5", "1", "1", "2"]
    assert root.find(".//testcase[@name='MET-001 [failed]']/failure").get("message") == r"<a>&\x00\x1b"
    assert len(root.find(".//testcase[@name='MET-001 [passed]']")) == 0


@pytest.mark.parametrize(
    ("run", "count"), [({"interrupted": True}, "errors"), ({"verdict": "fail"}, "failures")]
)
def test_junit_is_not_green_when_the_run_is_not(written, report, result, run, count):
    root = ElementTree.parse(written(report(result("known-defect"), **run)) / "junit.xml").getroot()
    assert root.get(count) == "1"
