"""What the evaluator gives a report comes out again on the page and in `raygate repro`."""

from raygate.report.defect_text import conclusion
from raygate.report.html import report_html
from raygate.report.model import Report, Result

from .builders import graph, joined


def test_a_table_its_dropped_row_and_a_graph_are_shown(show):
    panels = [show(panel).as_json(with_series=True) for panel in (joined(), graph("requests_total", id=2))]
    result = Result(
        requirement="DASH-001", suite="dashboard", subject="mine", outcome="failed", panels=panels
    )
    report = Report(verdict="fail", backend="embedded", seconds=1, subjects=[], results=[result])

    text, page = "\n".join(conclusion([result])), report_html(report, str)

    assert "DROPPED by joinByField" in text
    assert "Dropped old" in page
    assert '<path class="s2"' in page
    for cell in ("n2", "99"):
        assert cell in text
        assert f"<td>{cell}</td>" in page
