"""What a scrape job stores about itself, and the outcome that this tells."""

from dataclasses import replace
from datetime import datetime

from gleanery.extract.listing.plan import Cells
from gleanery.extract.pagination.totals import Stated
from gleanery.extract.repair.memory import Memory
from gleanery.jobs.outcomes import ending_of
from gleanery.jobs.records import Job
from gleanery.scrape.details.state import DetailState
from gleanery.scrape.gathering import Tally
from gleanery.scrape.outcome import Run
from gleanery.scrape.recipe import Extraction
from gleanery.scrape.structure import Model, Overrides, Structure
from gleanery.scrape.walk import Ending, Position


class Delivery(Model):
    output: str | None = None
    """The file, if it was written."""
    warnings: list[str] = []
    error: str | None = None


class Checkpoint(Model):
    source_id: str
    source_version: int
    structure: Structure
    recipe_id: str
    recipe_name: str
    dataset_id: str
    extraction: Extraction
    position: Position
    tally: Tally
    stated: Stated = Stated()
    needs_browser: bool = False
    warnings: list[str] = []
    seconds: float = 0
    started_at: datetime | None = None
    is_checked: bool = True
    """False until a stored recipe's selectors have been held against page one."""
    overrides: Overrides | None = None
    """In place of the request's, once a repair has changed them."""
    browser_note: str | None = None
    notes: list[str] = []
    repairs: list[str] = []
    repaired_version: int | None = None
    """The version that the run began with, if it went on with a repaired one."""
    superseded: list[str] = []
    unseen: list[str] = []
    headers: tuple[str, ...] = ()
    """Page one's table headers."""
    open_headings: Cells = {}
    """The section headings in force at the end of the last page."""
    losses: list[str] = []
    """What later pages lacked, and could not be found there."""
    redesigned: bool = False
    memory: Memory = Memory()
    ending: Ending | None = None
    """How the walk ended, once it has."""
    details: DetailState | None = None
    """Set once the walk has ended, if the items' links are to be followed."""
    unchanged_pages: int = 0
    carried: int = 0
    """How many rows of earlier runs were appended to."""
    delivery: Delivery | None = None

    def shed(self) -> None:
        """Drop what only resuming needs. A finished job is kept long after its dataset."""
        self.memory, self.position.visited, self.tally.evidence = Memory(), [], {}
        if self.details:
            self.details.plan = self.details.earlier_plan = None


def run_of(job: Job) -> Run:
    """The outcome of a scrape job, so far."""
    statuses = {
        "completed": "complete" if job.complete else "failed",
        "queued": "in_progress",
        "running": "in_progress",
    }
    stop_reason, warnings = ending_of(job)
    run = Run(
        job_id=job.id,
        source_id=None,
        recipe_id=None,
        recipe_name=None,
        dataset_id=None,
        status=statuses.get(job.status, job.status),
        strategy=None,
        pages=0,
        items=0,
        stop_reason=stop_reason,
        warnings=warnings,
        output=None,
    )
    if job.checkpoint is None:
        return run
    state = Checkpoint(**job.checkpoint)
    return replace(
        run,
        source_id=state.source_id,
        recipe_id=state.recipe_id,
        recipe_name=state.recipe_name,
        dataset_id=state.dataset_id,
        strategy=state.structure.pagination.strategy,
        pages=state.tally.pages,
        items=state.tally.items + state.carried,
        earlier_items=state.carried,
        unchanged_pages=state.unchanged_pages,
        repairs=state.repairs,
        notes=state.notes,
        detail_pages=state.details.read if state.details else 0,
        detail_errors=state.details.failed if state.details else 0,
    )
