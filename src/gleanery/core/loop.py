"""The private event loop on which all fetching and all model calls run."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, TypeVar

from gleanery.core.errors import StopRequested

T = TypeVar("T")

_starting = threading.Lock()


@cache
def _start() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="gleanery-fetch", daemon=True).start()
    return loop


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _starting:
        return asyncio.run_coroutine_threadsafe(work, _start())


def result(future: Future[T], stop: threading.Event | None = None) -> T:
    """Wait for the future, but abandon it as soon as `stop` is set."""
    try:
        while not wait([future], timeout=0.1).done:
            if stop is not None and stop.is_set():
                raise StopRequested
    except BaseException:
        future.cancel()
        raise
    return future.result()
