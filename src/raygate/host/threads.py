"""Doing a few slow things at once."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Like a thread pool's `map`, except that Ctrl-C does not wait for the threads."""

    def start(item: T) -> Future[R]:
        future: Future[R] = Future()

        def run() -> None:
            try:
                future.set_result(work(item))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future

    futures = [start(item) for item in items]
    # Even after a failure all must end, since the caller will clean up behind them.
    for future in futures:
        future.exception()
    return [future.result() for future in futures]
