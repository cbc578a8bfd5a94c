"""What a job tells its caller: its progress, and how it came out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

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
class JobOutcome:
    """How a job came out, for the kinds that have no outcome class of their own."""

    job_id: str
    kind: str
    status: str
    complete: bool
    stop_reason: str
    warnings: list[str]
    summary: str | None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C parked a job. What it had is stored, and written to its output."""

    def __init__(self, outcome: Any) -> None:
        super().__init__(f"Job {outcome.job_id} was interrupted, and can be resumed.")
        self.outcome = outcome


def describe_ending(job: Job) -> tuple[str, list[str]]:
    """The stop reason and the warnings to show, even for a job that has not ended."""
    if job.stop_reason:
        return job.stop_reason, job.warnings
    return (QUEUED, []) if job.background else ("interrupted", [INTERRUPTED])


def make_outcome(job: Job) -> JobOutcome:
    stop_reason, warnings = describe_ending(job)
    summary = (job.progress or {}).get("summary")
    complete = bool(job.complete)
    return JobOutcome(job.id, job.kind, job.status, complete, stop_reason, warnings, summary)
