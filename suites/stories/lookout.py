"""Lets a story that is told for the metrics also serve the dashboards."""

from raygate.panels.snapshot import snapshot
from raygate.plugin.dashboards import has_dashboard_tests


def look(stage, config, namespaces, label):
    """What every dashboard shows now, which takes about 2 s; None if no selected test will ask."""
    return snapshot(stage, namespaces) if has_dashboard_tests(config) else None
