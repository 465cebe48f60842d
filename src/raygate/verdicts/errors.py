"""The four ways to stop short of a pass. The type alone decides the outcome."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class BadInput(Exception):
    """The user's option or file is wrong: exit status 4. The message names the cause and the remedy."""


class Broken(Exception):
    """Our own environment broke, so nothing is known about the subject: `error`."""


class Lacking(Exception):
    """Something that a requirement needs is not here: `not-run`. The message says how to get it."""


class Violation(AssertionError):
    """The subject is wrong.

    `code` is the stable name that a known defect refers to, such as `row-missing`. `summary` stands alone on
    one line. `detail` is free text, shown below `expected` and `found`.
    """

    def __init__(
        self, code: str, summary: str, expected: Any = "", found: Any = "", detail: str = ""
    ) -> None:
        super().__init__(code, summary)
        self.code = code
        self.summary = summary
        self.expected = str(expected)
        self.found = str(found)
        self.detail = detail
        self.in_control = False

    def __str__(self) -> str:
        facts = [f"  {k:<9} {v}" for k, v in [("expected", self.expected), ("found", self.found)] if v]
        detail = "\n".join(f"  {line}" for line in self.detail.splitlines())
        return "\n\n".join(part for part in (self.summary, "\n".join(facts), detail) if part)


def explained(error: BaseException) -> str:
    """The error's message, with the remedy if it is a full disk, whichever program met that."""
    full = getattr(error, "errno", None) == errno.EDQUOT or "no space left" in str(error).lower()
    return f"{error}\nThe disk is full: free some space, or run `raygate clean`." if full else str(error)


def require_equal(found: object, expected: object, code: str, summary: str) -> None:
    __tracebackhide__ = True
    if found != expected:
        raise Violation(code, summary, expected=_shown(expected), found=_shown(found))


def _shown(value: object) -> str:
    return repr(sorted(value, key=repr) if isinstance(value, set | frozenset) else value)


@contextmanager
def control() -> Iterator[None]:
    """Marks the steps that show that a thing can appear. No known defect excuses their failure."""
    try:
        yield
    except Violation as violation:
        violation.in_control = True
        raise
