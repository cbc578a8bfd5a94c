"""Runs the jobs that an assistant starts, where there is no worker to count on."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

from gleanery.core.errors import GleaneryError
from gleanery.workspace.guest import Guest

_AT_ONCE = 4
_log = logging.getLogger("gleanery")


class Errands:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_AT_ONCE, "gleanery-errand")
        self._stops: dict[str, threading.Event] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def see_to(self, workspace: Guest, job_id: str) -> None:
        with self._lock:
            if not self._is_closed and job_id not in self._stops:
                self._stops[job_id] = threading.Event()
                self._pool.submit(self._run, workspace, job_id, self._stops[job_id])

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for stop in self._stops.values():
                stop.set()
        self._pool.shutdown(cancel_futures=True)

    def _run(self, workspace: Guest, job_id: str, stop: threading.Event) -> None:
        """Whatever goes wrong, the job's row tells the assistant."""
        try:
            workspace.see_to(job_id, stop)
        except GleaneryError as error:
            _log.warning("%s: %s", job_id, error)
        except Exception:  # noqa: BLE001  the pool would keep it to itself
            _log.exception("%s met a fault in Gleanery.", job_id)
        finally:
            with self._lock:
                del self._stops[job_id]
