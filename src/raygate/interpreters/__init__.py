"""Karmada's resource interpreters for Ray: reading them, running them, and judging their answers."""
