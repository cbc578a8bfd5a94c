"""What came of writing a run's output file, which follows the end of its job."""

from dataclasses import replace

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError
from gleanery.jobs.leases import was_renewed_lately
from gleanery.jobs.records import UNFINISHED, Job
from gleanery.scrape.checkpoint import Checkpoint, Delivery, run_of
from gleanery.scrape.outcome import Run
from gleanery.scrape.recipe import Output, ScrapeRequest
from gleanery.store.schema import jobs


def record(connection: sa.Connection, job: Job, delivery: Delivery) -> None:
    if job.checkpoint is not None and job.status not in UNFINISHED:
        checkpoint = job.checkpoint | {"delivery": delivery.model_dump(mode="json")}
        connection.execute(jobs.update().where(jobs.c.id == job.id).values(checkpoint=checkpoint))


def was_written_later(connection: sa.Connection, run: Run, output: Output) -> bool:
    """Whether the file holds the rows of a complete run that began after this one."""
    same_file = jobs.c.arguments["output"]["path"].as_string() == output.path
    later = sa.select(jobs.c.id).where(jobs.c.id > run.job_id, jobs.c.complete, same_file)
    return connection.execute(later.limit(1)).first() is not None


def run_after(job: Job, delivery: Delivery) -> Run:
    if delivery.error:
        raise GleaneryError(delivery.error)
    run = run_of(job)
    return replace(run, output=delivery.output, warnings=run.warnings + delivery.warnings)


def awaited_run(connection: sa.Connection, job: Job) -> Run | None:
    """The outcome of a job that has ended, or None while a worker is writing its file."""
    if job.checkpoint and (delivery := Checkpoint(**job.checkpoint).delivery):
        return run_after(job, delivery)
    run, output = run_of(job), ScrapeRequest(**job.arguments).output
    if not (output and job.background and job.status == "completed"):
        return run
    if was_renewed_lately(connection, job.id):
        return None
    raise GleaneryError(
        f"The worker stopped before it had written {output.path}. "
        f"`gleanery export {run.dataset_id} -o FILE` writes the rows."
    )
