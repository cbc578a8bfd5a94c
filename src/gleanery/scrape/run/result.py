"""A run as its caller sees it: its progress, its outcome, and what came of its output file."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import GleaneryError
from gleanery.core.notices import Notice
from gleanery.core.text import counted
from gleanery.datasets.service import open_table
from gleanery.files.exporters.formats import choose_destination
from gleanery.jobs.liveness import was_renewed_lately
from gleanery.jobs.outcomes import BaseOutcome
from gleanery.jobs.store import UNFINISHED, Job
from gleanery.scrape.request import OutputFile, ScrapeRequest
from gleanery.scrape.run.checkpoint import Delivery, ScrapeCheckpoint
from gleanery.store.schema import jobs


@dataclass(frozen=True)
class ScrapeProgress:
    pages: int
    items: int
    fraction: float | None
    """How much is done, from 0 to 1, if the page or a limit says how much there is."""
    detail_pages: int = 0

    @property
    def summary(self) -> str:
        text = f"{counted(self.items, 'row')} from {counted(self.pages, 'page')}"
        return f"{text}, {counted(self.detail_pages, 'detail page')}" if self.detail_pages else text


@dataclass(frozen=True)
class Run(BaseOutcome):
    """The outcome of one run of a recipe.

    `status` is the dataset's: `complete`, `failed`, `cancelled`, or `in_progress` if interrupted.
    """

    source_id: str | None = None
    recipe_id: str | None = None
    recipe_name: str | None = None
    dataset_id: str | None = None
    strategy: str | None = None
    pages: int = 0
    items: int = 0
    output: str | None = None
    """The file that the rows were written to."""
    repairs: list[str] = field(default_factory=list)
    """What was mended, after the site had changed."""
    notes: list[str] = field(default_factory=list)
    """How a prompt was read, and what a model did."""
    detail_pages: int = 0
    """How many detail pages were read."""
    detail_errors: int = 0
    """How many detail pages failed."""
    earlier_items: int = 0
    """How many of the `items` an appending run took over from earlier ones."""
    unchanged_pages: int = 0
    """How many pages the site said it had not changed, and did not send."""


def run_of(job: Job) -> Run:
    """The outcome of a scrape job, so far."""
    statuses = {
        "completed": "complete" if job.complete else "failed",
        "queued": "in_progress",
        "running": "in_progress",
    }
    run = replace(Run.of(job), status=statuses.get(job.status, job.status))
    if job.checkpoint is None:
        return run
    state = ScrapeCheckpoint.load(job.checkpoint)
    return replace(
        run,
        source_id=state.setup.source_id,
        recipe_id=state.setup.recipe_id,
        recipe_name=state.setup.recipe_name,
        dataset_id=state.setup.dataset_id,
        strategy=state.setup.structure.strategy,
        pages=state.tally.pages,
        items=state.tally.items + state.carried,
        repairs=state.repairs,
        notes=state.setup.notes,
        detail_pages=state.details.read if state.details else 0,
        detail_errors=state.details.failed if state.details else 0,
        earlier_items=state.carried,
        unchanged_pages=state.unchanged_pages,
    )


def deliver(context: WorkspaceContext, job: Job) -> Run:
    """Write the job's output file, and record how that went for whoever waits for the job."""
    run, output = run_of(job), ScrapeRequest(**job.arguments).output
    if output is None:
        return run
    try:
        delivery = _write_output(context, run, output)
    except GleaneryError as error:
        _record_delivery(context, job, Delivery(error=str(error)))
        raise
    _record_delivery(context, job, delivery)
    return replace(run, output=delivery.output, warnings=run.warnings + delivery.warnings)


def poll_run(connection: sa.Connection, job: Job) -> Run | None:
    """The outcome of a job that has ended, or None while a worker is writing its file."""
    run, output = run_of(job), ScrapeRequest(**job.arguments).output
    if job.checkpoint and (delivery := ScrapeCheckpoint.load(job.checkpoint).delivery):
        if delivery.error:
            raise GleaneryError(delivery.error)
        return replace(run, output=delivery.output, warnings=run.warnings + delivery.warnings)
    if not (output and job.background and job.status == "completed"):
        return run
    if was_renewed_lately(connection, job.id):
        return None
    message = f"The worker stopped before it had written {output.path}."
    raise GleaneryError(Notice(message, "output_not_written", dataset=run.dataset_id))


def _write_output(context: WorkspaceContext, run: Run, output: OutputFile) -> Delivery:
    if not (run.dataset_id and (run.items or run.complete)):
        return Delivery()
    same_file = jobs.c.arguments["output"]["path"].as_string() == output.path
    later_runs = sa.select(jobs.c.id).where(jobs.c.id > run.job_id, jobs.c.complete, same_file)
    with context.database.read() as connection:
        if connection.execute(later_runs.limit(1)).first():
            warning = f"{output.path} is left as it was: a later run has written it since."
            return Delivery(warnings=[warning])
    path, warnings = choose_destination(Path(output.path), complete=run.complete)
    table = open_table(context, run.dataset_id, output.displayed)
    warnings += context.write_table(table, path, output.format)
    return Delivery(output=str(path), warnings=warnings)


def _record_delivery(context: WorkspaceContext, job: Job, delivery: Delivery) -> None:
    if job.checkpoint is not None and job.status not in UNFINISHED:
        checkpoint = job.checkpoint | {"delivery": delivery.model_dump(mode="json")}
        with context.database.write() as connection:
            connection.execute(jobs.update().where(jobs.c.id == job.id), {"checkpoint": checkpoint})
