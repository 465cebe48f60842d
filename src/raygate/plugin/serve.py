"""Checks the serve suite's options before anything starts."""

import re

import pytest

from raygate.plugin.session import plan_of
from raygate.supply import ray_image
from raygate.verdicts.errors import BadInput

_ANNOTATION_KEY = r"([a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?/)?[a-z0-9]([-.\w]{0,61}[a-z0-9])?"


def pytest_raygate_check_inputs(config: pytest.Config) -> None:
    settings = plan_of(config).settings
    ray_image.version(settings)
    if not re.fullmatch(_ANNOTATION_KEY, settings.serve_annotation, re.ASCII | re.IGNORECASE):
        raise BadInput(
            f"--serve-annotation {settings.serve_annotation} is no annotation key, "
            "such as ray.io/enableAgentService"
        )
