"""Lets a long computation notice that its job was interrupted or cancelled."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from gleanery.core.errors import StopRequested

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def interruptible(stop: threading.Event) -> Iterator[None]:
    """Mark work that can be dropped at any point, and done again when the job resumes."""
    earlier = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(earlier)


def raise_if_stopped() -> None:
    """Outside `interruptible`, this does nothing."""
    if (stop := _stop.get()) is not None and stop.is_set():
        raise StopRequested
