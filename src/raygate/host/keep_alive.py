"""Giving up an idle HTTP connection before its server does.

An API server closes one after 90 s. A request that is sent in that very moment gets no answer, and cannot
safely be sent again.
"""

from time import monotonic
from typing import Any

from urllib3 import PoolManager

_LONGEST_IDLE_SECONDS = 30
"""Load balancers commonly allow 60."""


def retire_idle_connections(manager: PoolManager) -> None:
    """Call it before the manager's first request."""
    classes = manager.pool_classes_by_scheme
    manager.pool_classes_by_scheme = {scheme: _retiring(pool) for scheme, pool in classes.items()}


def _retiring(pool: Any) -> Any:
    class Connection(pool.ConnectionCls):  # type: ignore[misc]
        _answered = 0.0

        def getresponse(self) -> Any:
            response = super().getresponse()
            self._answered = monotonic()
            return response

        @property
        def is_connected(self) -> bool:
            """The pool asks this before each reuse, and reconnects if not."""
            return monotonic() - self._answered < _LONGEST_IDLE_SECONDS and super().is_connected

    # The names show in error messages.
    Connection.__name__ = pool.ConnectionCls.__name__
    return type(pool.__name__, (pool,), {"ConnectionCls": Connection})
