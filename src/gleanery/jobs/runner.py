"""Runs a job in this process: claims it, advances it to its end, and parks it if interrupted."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from gleanery.core.errors import GleaneryError, StopRequested, WorkspaceError
from gleanery.core.limits import MAX_WORKER_DEATHS
from gleanery.core.notices import Notice
from gleanery.jobs.kinds import Handler
from gleanery.jobs.leases import Lease
from gleanery.jobs.liveness import HEARTBEAT_SECONDS
from gleanery.jobs.store import JobTakenError
from gleanery.store.database import Database

_PARK_TRIES_IN_WORKER = 15
_PARK_RETRY_SECONDS = 1.0
_CANCELLED = ("cancelled", "The job was cancelled.")
_log = logging.getLogger("gleanery")

_MakeHandler = Callable[[Lease], Handler]


def run_job(
    database: Database,
    job_id: str,
    make_handler: _MakeHandler,
    stop: threading.Event | None = None,
    afterwards: Callable[[], object] | None = None,
) -> bool:
    """Return True if the job ended, and False if it was parked.

    A worker passes its own `stop`. With none, the job runs in the foreground until Ctrl-C.
    `afterwards` is called once the job has ended, while the lease is still being renewed.
    """
    in_foreground = stop is None
    stop = stop or threading.Event()
    with stopping_on_signal(stop):
        lease = Lease(database, job_id, stop)
        try:
            with _heartbeat(lease):
                has_ended = _run_claimed(lease, make_handler, in_foreground)
                if has_ended and afterwards:
                    afterwards()
                return has_ended
        except WorkspaceError as error:
            _park_after_outage(lease, error, 1 if in_foreground else _PARK_TRIES_IN_WORKER)
            error.add_note(Notice("What was stored is kept.", "interrupted"))
            raise


def _run_claimed(lease: Lease, make_handler: _MakeHandler, in_foreground: bool) -> bool:
    if not in_foreground and lease.worker_deaths >= MAX_WORKER_DEATHS:
        _fail_for_deaths(lease, make_handler)
        return True
    handler = _open_handler(lease, make_handler, in_foreground)
    if handler is None:
        return True
    with closing(handler):
        return _advance_to_end(lease, handler)


def _open_handler(lease: Lease, make_handler: _MakeHandler, in_foreground: bool) -> Handler | None:
    """None if the handler cannot be made but the job is cancelled, and so has been ended."""
    try:
        return make_handler(lease)
    except (JobTakenError, WorkspaceError):
        raise
    except Exception as error:
        if lease.cancelled:
            _give_up(lease, *_CANCELLED)
            return None
        if in_foreground:
            lease.park(_describe(error))  # the user can mend it, as by setting a key, and resume
        else:
            _give_up(lease, "error", _describe(error))
        raise


def _advance_to_end(lease: Lease, handler: Handler) -> bool:
    try:
        while not lease.stop.is_set():
            if handler.advance():
                return True
    except (StopRequested, KeyboardInterrupt):
        pass
    except (JobTakenError, WorkspaceError):
        raise  # nothing more can be written, and the job can be resumed
    except Exception as error:
        handler.abandon("error", _describe(error))
        raise
    if lease.cancelled:
        handler.abandon(*_CANCELLED)
    else:
        lease.park()
    return lease.cancelled


def _fail_for_deaths(lease: Lease, make_handler: _MakeHandler) -> None:
    """End a job that keeps killing its workers."""
    message = Notice(
        f"The job's worker died {lease.worker_deaths} times while the job got no further, so it is "
        "not tried again. The cause may be too little memory. What it stored is kept.",
        "worker_deaths",
        job=lease.job.id,
    )
    ending = _CANCELLED if lease.cancelled else ("error", message)
    if lease.worker_deaths > MAX_WORKER_DEATHS:  # even making its handler has killed a worker
        _give_up(lease, *ending)
    elif handler := _open_handler(lease, make_handler, in_foreground=False):
        with closing(handler):
            handler.abandon(*ending)


def _give_up(lease: Lease, reason: str, message: str) -> None:
    with lease.commit() as connection:
        lease.give_up(connection, reason, message)


def _park_after_outage(lease: Lease, error: WorkspaceError, tries: int) -> None:
    """Release the job as soon as the database answers. Failing that, its lease runs out."""
    for attempt in range(tries):
        if attempt:
            time.sleep(_PARK_RETRY_SECONDS)
        with suppress(WorkspaceError):
            with suppress(JobTakenError):
                lease.park(str(error))
            return


def _describe(error: Exception) -> str:
    return error.notice if isinstance(error, GleaneryError) else f"{type(error).__name__}: {error}"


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
    """The first Ctrl-C or SIGTERM sets `stop`, and the second raises `KeyboardInterrupt`."""

    def on_signal(number: int, frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    # A program's own handlers stay, and only the main thread may set any.
    defaults: dict[int, Any] = {
        signal.SIGINT: signal.default_int_handler,
        signal.SIGTERM: signal.SIG_DFL,
    }
    replaced = []
    if threading.current_thread() is threading.main_thread():
        replaced = [number for number in defaults if signal.getsignal(number) is defaults[number]]
    for number in replaced:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        for number in replaced:
            signal.signal(number, defaults[number])
