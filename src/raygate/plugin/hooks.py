"""Hooks that raygate adds to pytest."""

import pytest


def pytest_raygate_check_inputs(config: pytest.Config) -> None:
    """Called once, before anything starts. Raise `BadInput` for an option or a file that is wrong."""
