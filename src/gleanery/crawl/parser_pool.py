"""Threads that parse pages.

Python runs one thread at a time, so once pages come faster than the threads can parse them, each
thread starts a process to do its parsing.
"""

import gc
import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from gleanery.crawl.parser import ParsedPage, RawPage, parse_raw

# One thread fetches and one stores, and those two cannot keep more parsers busy.
_THREADS = min(os.cpu_count() or 1, 3)
_BATCH_SIZE = 12
_BACKLOG_WORTH_A_PROCESS = 60  # a process takes as long to start as a hundred pages to parse

_log = logging.getLogger(__name__)


class ParseTask(NamedTuple):
    raw: RawPage | None
    finish: Callable[[ParsedPage | None], None]
    """Takes the parsed page, or None if it must do the parsing itself. It must not raise."""


class ParserPool:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[ParseTask | None] = queue.SimpleQueue()
        self._backlog = 0
        self._threads = [
            threading.Thread(target=self._work, name="gleanery-parser", daemon=True)
            for _ in range(_THREADS)
        ]
        for thread in self._threads:
            thread.start()

    def add(self, task: ParseTask) -> None:
        self._waiting.put(task)

    def close(self) -> None:
        self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        process, may_start = None, _THREADS > 1
        with ExitStack() as closers:
            while tasks := self._take_batch():
                pages = [task.raw for task in tasks if task.raw]
                self._backlog += max(len(pages) - 1, 0)
                parsed = []
                try:
                    if may_start and self._backlog >= _BACKLOG_WORTH_A_PROCESS:
                        may_start = False
                        process = closers.enter_context(closing(ParserProcess()))
                    if process and pages:
                        parsed = process.parse(pages)
                except ParserLostError as error:
                    _log.warning("The crawl goes on without one of its parser processes: %s", error)
                    process = None
                answers = iter(parsed)
                for task in tasks:
                    task.finish(next(answers, None) if task.raw else None)

    def _take_batch(self) -> list[ParseTask]:
        """Wait for a task, and return those that are waiting. Empty once the pool is closed."""
        tasks: list[ParseTask] = []
        task = self._waiting.get()
        while task:
            tasks.append(task)
            if len(tasks) == _BATCH_SIZE:
                return tasks
            try:
                task = self._waiting.get_nowait()
            except queue.Empty:
                return tasks
        self._waiting.put(None)  # so that the other threads stop too
        return []


class ParserLostError(Exception):
    """The process did not start, or has ended."""


class ParserProcess:
    """It ends when its input does, so it does not outlive a crawl that is killed."""

    def __init__(self) -> None:
        # Unlike multiprocessing, this does not run the user's script again.
        start = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", start, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the crawl
            )
        except OSError as error:
            raise ParserLostError(str(error)) from error

    def parse(self, pages: Sequence[RawPage]) -> list[ParsedPage | None]:
        """None stands for a page that the process could not parse."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            requests.write(pickle.dumps(pages))
            requests.flush()
            answers: list[ParsedPage | None] = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ParserLostError(f"it has ended ({error})") from error
        return answers

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


def serve() -> None:
    gc.freeze()
    with suppress(EOFError):
        while pages := pickle.load(sys.stdin.buffer):
            sys.stdout.buffer.write(pickle.dumps(list(map(_try_parse, pages))))
            sys.stdout.buffer.flush()


def _try_parse(raw: RawPage) -> ParsedPage | None:
    try:
        return parse_raw(raw)
    except Exception:  # noqa: BLE001  the crawl parses it again, and reports the error
        return None
