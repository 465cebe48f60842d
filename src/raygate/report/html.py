"""`report.html`: one page that needs nothing else."""

from html import escape
from pathlib import Path

from raygate.report.model import Report
from raygate.report.text import closing_lines


def report_html(report: Report) -> str:
    return "<!doctype html><pre>" + escape("\n".join(closing_lines(report, Path()))) + "</pre>\n"
