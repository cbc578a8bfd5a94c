"""What a kind of job must provide.

To add a kind, write its `Handler` in the `job.py` of the feature that it belongs to, and list a
`JobKind` under its name in the `job_kinds` of that feature's `service.py`, which
`workspace/__init__.py` gathers. A verb then starts it with `Launcher.submit`. Resuming,
cancelling, retrying and running in the background need no more code.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import NamedTuple

import sqlalchemy as sa

from gleanery.core.settings import Settings
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import BaseOutcome, OnProgress
from gleanery.jobs.store import Job, copy_job


class Handler(ABC):
    """The work of one job. It keeps in memory what it needs, and writes through its lease."""

    def __init__(self, lease: Lease, settings: Settings, report: OnProgress) -> None:
        self._lease, self._settings, self._report = lease, settings, report

    @abstractmethod
    def advance(self) -> bool:
        """Work for a moment, then commit the results with the checkpoint. True once finished."""

    def abandon(self, reason: str, message: str) -> None:
        """End the job early, keeping what is committed. `reason` is `cancelled` or `error`."""
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message)

    def close(self) -> None:  # noqa: B027  not every handler holds anything open
        """Called last, however the work stopped."""


def lazy_handler(name: str, *leading: object) -> Callable[..., Handler]:
    """Makes a `module:Class` that is slow to import. `leading` go before the usual arguments."""
    return lambda *arguments: resolve_name(name)(*leading, *arguments)


class JobKind(NamedTuple):
    handler: Callable[[Lease, Settings, OnProgress], Handler] | None
    """Makes the handler, which goes on from `lease.job.checkpoint` if there is one.

    It is None for work that is only recorded as a job, and cannot be resumed.
    """
    outcome: Callable[[Job], BaseOutcome]
    """How the job has come out so far."""
    deliver: Callable[[Job], BaseOutcome] | None = None
    """Writes the job's output file, and returns the outcome."""
    again: Callable[[sa.Connection, Job], str] = copy_job
    """Prepares the retry of a job that has ended, and returns the id of the job to run."""
    local_file: Callable[[Job], str | None] = lambda job: None
    """A file that the job reads or writes, and that a worker elsewhere could not reach."""
    awaited: Callable[[sa.Connection, Job], BaseOutcome | None] | None = None
    """The outcome that `deliver` gave in another process, or None until it has."""
    is_shared: bool = False
    """Whether every user sees its jobs, except those whose arguments name an `owner`."""
    waits_for: Callable[[sa.FromClause], sa.ColumnElement[bool]] | None = None
    """Given an alias of `jobs`, the condition on which a queued job waits for that other to end."""


JobKinds = Mapping[str, JobKind]
"""By the name that is stored in `jobs.kind`."""
