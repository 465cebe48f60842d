"""Evaluates a Grafana dashboard against Prometheus."""
