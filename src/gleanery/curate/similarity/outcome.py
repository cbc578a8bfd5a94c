"""The result of a similarity job. It is apart from the job, which is slow to import."""

from dataclasses import dataclass

from gleanery.jobs.outcomes import describe_ending
from gleanery.jobs.store import Job

KIND = "similarity"


@dataclass(frozen=True)
class Comparison:
    """The outcome of one search for duplicates."""

    job_id: str
    status: str
    """The job's: `completed`, `failed`, `cancelled`, or `queued` if interrupted."""
    compared: int
    """How many entities were new or changed, and so were compared with all."""
    threshold: float
    pairs: int
    """How many pending pairs score at least the threshold."""
    uncertain_pairs: int
    """How many score less."""
    stop_reason: str
    warnings: list[str]

    @property
    def complete(self) -> bool:
        return self.status == "completed"


def comparison_of(job: Job) -> Comparison:
    done = (job.checkpoint or {}).get("done", {}).values()
    stop_reason, warnings = describe_ending(job)
    return Comparison(
        job_id=job.id,
        status=job.status,
        compared=sum(counts["compared"] for counts in done),
        threshold=job.arguments["threshold"],
        pairs=sum(counts["pairs"] for counts in done),
        uncertain_pairs=sum(counts["uncertain_pairs"] for counts in done),
        stop_reason=stop_reason,
        warnings=warnings,
    )
