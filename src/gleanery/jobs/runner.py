"""Runs a job in this process: claim it, advance it to its end, and park it if interrupted."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, Protocol

from gleanery.core.errors import GleaneryError, StopRequested, WorkspaceError
from gleanery.core.limits import MAX_WORKER_DEATHS
from gleanery.jobs.deaths import explain_deaths
from gleanery.jobs.leases import Lease
from gleanery.jobs.records import JobTakenError
from gleanery.store.database import Database

HEARTBEAT_SECONDS = 2.0

_HAND_BACK_TRIES = 15
_CANCELLED = ("cancelled", "The job was cancelled.")
_log = logging.getLogger("gleanery")


class Handler(Protocol):
    """The work of one job. It keeps in memory what it needs, and writes through its lease."""

    def advance(self) -> bool:
        """Work for a moment, then commit the results with the checkpoint. True once finished."""

    def abandon(self, reason: str, message: str) -> None:
        """End the job early, keeping what is committed. `reason` is `cancelled` or `error`."""

    def close(self) -> None: ...


Handlers = Mapping[str, Callable[[Lease], Handler]]


def run_job(
    database: Database,
    job_id: str,
    handlers: Handlers,
    stop: threading.Event | None = None,
    afterwards: Callable[[], object] | None = None,
) -> bool:
    """True if the job ended, and False if Ctrl-C parked it. A worker passes its own `stop`.

    `afterwards` is called once the job has ended, while the lease is still being renewed.
    """
    is_attended, stop = stop is None, stop or threading.Event()
    with stopping_on_signal(stop):
        lease = Lease(database, job_id, stop)
        try:
            with _heartbeat(lease):
                if not is_attended and lease.worker_deaths >= MAX_WORKER_DEATHS:
                    _fail_for_deaths(lease, handlers)
                elif handler := _handler_for(lease, handlers, is_attended):
                    with closing(handler):
                        if not _drive(lease, handler):
                            return False
                if afterwards:
                    afterwards()
                return True
        except WorkspaceError as error:
            _hand_back(lease, error, 1 if is_attended else _HAND_BACK_TRIES)
            error.add_note("What was stored is kept, and `gleanery resume` goes on from there.")
            raise


def _handler_for(lease: Lease, handlers: Handlers, is_attended: bool) -> Handler | None:
    """None if the job is cancelled and could not have been run here."""
    try:
        return handlers[lease.job.kind](lease)
    except (JobTakenError, WorkspaceError):
        raise
    except Exception as error:
        if is_attended and not lease.cancelled:
            lease.park(_cause(error))  # its user can mend that, as by setting a key, and resume
            raise
        ending = _CANCELLED if lease.cancelled else ("error", _cause(error))
        with lease.commit() as connection:
            lease.give_up(connection, *ending)
        if lease.cancelled:
            return None
        raise


def _fail_for_deaths(lease: Lease, handlers: Handlers) -> None:
    deaths = lease.worker_deaths
    ending = _CANCELLED if lease.cancelled else ("error", explain_deaths(lease.job.id, deaths))
    if deaths > MAX_WORKER_DEATHS:  # even making its handler, to end it, has killed a worker
        with lease.commit() as connection:
            lease.give_up(connection, *ending)
    elif handler := _handler_for(lease, handlers, is_attended=False):
        with closing(handler):
            handler.abandon(*ending)


def _hand_back(lease: Lease, error: WorkspaceError, tries: int) -> None:
    """Free the job as soon as the database answers. Failing that, its lease runs out."""
    for attempt in range(tries):
        time.sleep(bool(attempt))
        with suppress(WorkspaceError):
            with suppress(JobTakenError):
                lease.park(str(error))
            return


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, GleaneryError) else f"{type(error).__name__}: {error}"


def _drive(lease: Lease, handler: Handler) -> bool:
    try:
        while not lease.stop.is_set():
            if handler.advance():
                return True
    except (StopRequested, KeyboardInterrupt):
        pass
    except (JobTakenError, WorkspaceError):
        raise  # nothing more can be written, and the job can be resumed
    except Exception as error:
        handler.abandon("error", _cause(error))
        raise
    if lease.cancelled:
        handler.abandon(*_CANCELLED)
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
def stopping_on_signal(stop: threading.Event) -> Iterator[None]:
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
