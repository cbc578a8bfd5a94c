"""What a job tells its caller: its progress, and how it came out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

from gleanery.core.notices import Notice
from gleanery.jobs.store import Job

QUEUED = "queued"
"""The stop reason shown for a background job that has not ended."""
INTERRUPTED = Notice("Interrupted.", "interrupted")


class Progress(Protocol):
    """A kind of job may report more than this."""

    @property
    def summary(self) -> str: ...

    @property
    def fraction(self) -> float | None:
        """How much is done, from 0 to 1, if that is known."""


class SimpleProgress(NamedTuple):
    summary: str
    fraction: float | None = None


OnProgress = Callable[[Any], None]
"""Is called with the `Progress` of the job's own kind."""


class Completion(NamedTuple):
    """Whether a job got everything, and why it stopped."""

    complete: bool
    stop_reason: str
    warnings: list[str]


@dataclass(frozen=True)
class BaseOutcome:
    """How a job has come out so far. Each kind of job adds attributes of its own."""

    job_id: str
    status: str
    """The job's: `completed`, `failed`, `cancelled`, or `queued` if it was interrupted."""
    complete: bool
    stop_reason: str
    warnings: list[str]

    @classmethod
    def of(cls, job: Job, **own: Any) -> Self:
        """`own` are the kind's attributes. Even a job that has not ended gets a stop reason."""
        reason, warnings = job.stop_reason, job.warnings
        if not reason:
            reason, warnings = (QUEUED, []) if job.background else ("interrupted", [INTERRUPTED])
        return cls(job.id, job.status, bool(job.complete), reason, warnings, **own)


@dataclass(frozen=True)
class JobOutcome(BaseOutcome):
    """For the kinds that have no outcome class of their own."""

    kind: str
    summary: str | None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C parked a job. What it had is stored, and written to its output."""

    def __init__(self, outcome: BaseOutcome) -> None:
        super().__init__(f"Job {outcome.job_id} was interrupted, and can be resumed.")
        self.outcome = outcome


def make_outcome(job: Job) -> JobOutcome:
    return JobOutcome.of(job, kind=job.kind, summary=(job.progress or {}).get("summary"))
