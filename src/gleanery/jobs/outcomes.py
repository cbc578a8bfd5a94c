"""What every kind of job tells its caller: its progress, and how it came out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from gleanery.jobs.records import Job

QUEUED = "queued"
"""The stop reason of a job for the workers, until it ends."""
INTERRUPTED = "Interrupted. `gleanery resume` goes on from here."


class Headway(Protocol):
    @property
    def summary(self) -> str: ...

    @property
    def fraction(self) -> float | None:
        """How much is done, from 0 to 1, if that is known."""


class Step(NamedTuple):
    """The plainest `Headway`."""

    summary: str
    fraction: float | None = None


OnProgress = Callable[[Any], None]
"""Is handed the `Headway` of the job's own kind."""


class Outcome(Protocol):
    """A frozen dataclass, of which each kind of job has its own."""

    @property
    def job_id(self) -> str: ...

    @property
    def complete(self) -> bool: ...

    @property
    def stop_reason(self) -> str: ...

    @property
    def warnings(self) -> list[str]: ...


class Interrupted(KeyboardInterrupt):
    """Ctrl-C parked a job. What it had is stored, and written to its output."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(f"Job {outcome.job_id} was interrupted, and can be resumed.")
        self.outcome: Any = outcome


class Verdict(NamedTuple):
    complete: bool
    stop_reason: str
    warnings: list[str]


def ending_of(job: Job) -> tuple[str, list[str]]:
    """The stop reason and the warnings, also of a job that has not ended."""
    if job.stop_reason:
        return job.stop_reason, job.warnings
    return (QUEUED, []) if job.background else ("interrupted", [INTERRUPTED])


@dataclass(frozen=True)
class JobOutcome:
    """How a job came out whose kind has no more to tell."""

    job_id: str
    kind: str
    status: str
    complete: bool
    stop_reason: str
    warnings: list[str]
    summary: str | None


def outcome_of(job: Job) -> JobOutcome:
    summary = (job.progress or {}).get("summary")
    return JobOutcome(job.id, job.kind, job.status, bool(job.complete), *ending_of(job), summary)
