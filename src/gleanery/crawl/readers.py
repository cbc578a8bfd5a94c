"""Threads that read pages. Once pages come faster than they can, each leans on a process."""

import logging
import os
import queue
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import NamedTuple

from gleanery.crawl.digests import Digest, Sent
from gleanery.crawl.reader_process import ReaderLostError, ReaderProcess

# One thread fetches and one stores, and those two cannot feed more.
_READERS = min(os.cpu_count() or 1, 3)
_AT_ONCE = 12
_BACKLOG_WORTH_A_PROCESS = 60  # a process takes as long to start as a hundred pages to read

_log = logging.getLogger(__name__)


class Errand(NamedTuple):
    sent: Sent | None
    finish: Callable[[Digest | None], None]
    """Does the rest of the work, and all of it if it is given no digest. It raises nothing."""


class Readers:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[Errand | None] = queue.SimpleQueue()
        self._backlog = 0
        self._threads = [
            threading.Thread(target=self._work, name="gleanery-reader", daemon=True)
            for _ in range(_READERS)
        ]
        for thread in self._threads:
            thread.start()

    def add(self, errand: Errand) -> None:
        self._waiting.put(errand)

    def close(self) -> None:
        self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        process, may_start = None, _READERS > 1
        with ExitStack() as closers:
            while errands := self._take():
                pages = [errand.sent for errand in errands if errand.sent]
                self._backlog += max(len(pages) - 1, 0)
                digests = []
                try:
                    if may_start and self._backlog >= _BACKLOG_WORTH_A_PROCESS:
                        may_start = False
                        process = closers.enter_context(closing(ReaderProcess()))
                    if process and pages:
                        digests = process.digests(pages)
                except ReaderLostError as error:
                    _log.warning("The crawl goes on without one of its reader processes: %s", error)
                    process = None
                answers = iter(digests)
                for errand in errands:
                    errand.finish(next(answers, None) if errand.sent else None)

    def _take(self) -> list[Errand]:
        """What is waiting, once anything is. Nothing, once the readers are closed."""
        errands: list[Errand] = []
        errand = self._waiting.get()
        while errand:
            errands.append(errand)
            if len(errands) == _AT_ONCE:
                return errands
            try:
                errand = self._waiting.get_nowait()
            except queue.Empty:
                return errands
        self._waiting.put(None)
        return []
