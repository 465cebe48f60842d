"""The one way to wait: for a fact, with a named deadline."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import tenacity

from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.errors import Broken, Violation

T = TypeVar("T")

_WATCHDOG_PERIOD = 1.0
_watchdogs: list[Callable[[], None]] = []


class NotYet(Exception):
    """Something of ours is not ready. At the deadline this becomes `Broken`."""


@contextmanager
def watching(watchdog: Callable[[], None]) -> Iterator[None]:
    """Has every wait call `watchdog` about once a second. Whatever it raises ends the wait at once."""
    _watchdogs.append(watchdog)
    try:
        yield
    finally:
        _watchdogs.remove(watchdog)


def wait_for(check: Callable[[], T], deadline: Deadline, give_up: Callable[[], None] | None = None) -> T:
    """Calls `check` until it returns.

    While the fact is not so, `check` raises the `Violation` to report if it never is, or `NotYet` if that
    would be our own fault. `give_up` raises when the state is hopeless, such as a crash loop.

        wait_for(lambda: require_equal(endpoints(), pods(), "endpoints-wrong", "..."), ENDPOINTS_UPDATED)
    """
    __tracebackhide__ = True
    watched_at = time.monotonic()

    def look_for_hopeless_states(_: tenacity.RetryCallState) -> None:
        nonlocal watched_at
        if time.monotonic() - watched_at >= _WATCHDOG_PERIOD:
            for watchdog in [*_watchdogs, *filter(None, [give_up])]:
                watchdog()
            watched_at = time.monotonic()

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((Violation, NotYet)),
        stop=tenacity.stop_after_delay(deadline.seconds),
        # Most facts arrive within a second or two; slow ones are not worth polling hard.
        wait=tenacity.wait_incrementing(start=0.03, increment=0.01, max=deadline.longest_pause),
        before_sleep=look_for_hopeless_states,
    )
    try:
        return retrying(check)
    except tenacity.RetryError as expired:
        last = expired.last_attempt.exception()
    waited = f"Waited {deadline.seconds:g} s for {deadline.awaited}"
    if isinstance(last, Violation):
        last.detail = f"{last.detail}\n{waited}.".lstrip()
        raise last
    raise Broken(f"{waited}: {last}")
