"""The pytest plugin. Turn it on with `pytest_plugins = ["raygate.plugin"]`."""

import importlib
import pkgutil

import pytest

from raygate.plugin import hooks
from raygate.plugin.requirements import requirement
from raygate.plugin.stories import story
from raygate.settings import Settings

__all__ = ["requirement", "story"]


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    Settings.declare(parser.getgroup("raygate").addoption)
    pluginmanager.add_hookspecs(hooks)
    # Each module here brings the hooks and fixtures of one concern.
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        if module.name != hooks.__name__:
            pluginmanager.register(importlib.import_module(module.name), module.name)
