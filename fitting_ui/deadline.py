"""Work in the app stops after a minute, so that no visitor can keep the server to themselves."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fitting import limits
from fitting.errors import FittingError


class TooSlow(FittingError):
    def __init__(self) -> None:
        super().__init__(
            f"This was stopped after {limits.WORK_SECONDS} s, which is the limit. Try a narrower range, a simpler "
            "model or starting values. The Python library has no such limit."
        )


class _Overdue(Exception):
    """No FittingError, which the library would take for one model's or one series' failure, and go on."""


@contextmanager
def limited() -> Iterator[Callable[[], None]]:
    """Gives a function for the work to call often. Once the time is up, the block ends with `TooSlow`."""
    end = time.monotonic() + limits.WORK_SECONDS

    def check() -> None:
        if time.monotonic() >= end:
            raise _Overdue

    try:
        yield check
    except _Overdue:
        raise TooSlow from None
