"""Runs a job in this process: claim it, advance it to its end, and park it if interrupted."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, Protocol

from gleanery.core.errors import GleaneryError, StopRequested, WorkspaceError
from gleanery.jobs.leases import JobTakenError, Lease
from gleanery.store.database import Database

HEARTBEAT_SECONDS = 2.0

_log = logging.getLogger("gleanery")


class Handler(Protocol):
    """The work of one job. It keeps in memory what it needs, and writes through its lease."""

    def advance(self) -> bool:
        """Work for a moment, then commit the results with the checkpoint. True once finished."""

    def abandon(self, reason: str, message: str) -> None:
        """End the job early, keeping what is committed. `reason` is `cancelled` or `error`."""

    def close(self) -> None: ...


Handlers = Mapping[str, Callable[[Lease], Handler]]


def run_job(database: Database, job_id: str, handlers: Handlers) -> bool:
    """True if the job ended, and False if Ctrl-C parked it."""
    stop = threading.Event()
    with _stopping_on_signal(stop):
        lease = Lease(database, job_id, stop)
        with _heartbeat(lease), closing(handlers[lease.job.kind](lease)) as handler:
            return _drive(lease, handler)


def _drive(lease: Lease, handler: Handler) -> bool:
    try:
        while not lease.stop.is_set():
            if handler.advance():
                return True
    except (StopRequested, KeyboardInterrupt):
        pass
    except (JobTakenError, WorkspaceError):
        raise  # nothing more can be written: the lease runs out, and the job can be resumed
    except Exception as error:
        known = isinstance(error, GleaneryError)
        handler.abandon("error", str(error) if known else f"{type(error).__name__}: {error}")
        raise
    if lease.cancelled:
        handler.abandon("cancelled", "The job was cancelled.")
    else:
        lease.park()
    return lease.cancelled


@contextmanager
def _heartbeat(lease: Lease) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            try:
                lease.renew()
            except JobTakenError:
                lease.stop.set()  # the runner's next write reports it
                return
            except WorkspaceError as error:
                _log.warning("The job's lease was not renewed: %s", error)

    thread = threading.Thread(target=beat, name="gleanery-heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def _stopping_on_signal(stop: threading.Event) -> Iterator[None]:
    """The first Ctrl-C lets the runner store what it has; the second interrupts it."""

    def on_signal(number: int, frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    # A program's own handlers stay, and only the main thread may set any.
    usual: dict[int, Any] = {
        signal.SIGINT: signal.default_int_handler,
        signal.SIGTERM: signal.SIG_DFL,
    }
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in usual if is_main and signal.getsignal(number) is usual[number]]
    for number in taken:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, usual[number])
