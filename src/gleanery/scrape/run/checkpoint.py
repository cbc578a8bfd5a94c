"""What a scrape job stores about itself. Each part has one owner, and others only read it."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict

from gleanery.core.notices import StoredNotice
from gleanery.datasets.items import RAW_COLUMNS
from gleanery.extract.listing.plan import Cells, Field, Roles
from gleanery.extract.pagination.totals import StatedTotals
from gleanery.extract.repair.memory import Memory
from gleanery.scrape.ending import StopReason
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.paging.walk import WalkPosition
from gleanery.scrape.run.detail_state import DetailState
from gleanery.scrape.run.item_pipeline import Tally, describe_column
from gleanery.scrape.structure import Overrides, StoredModel, Structure


class RunSetup(BaseModel):
    """What the run goes by, and what it took to settle that."""

    model_config = ConfigDict(frozen=True)

    source_id: str
    source_version: int
    structure: Structure
    recipe_id: str
    recipe_name: str
    dataset_id: str
    extraction: ExtractionConfig
    started_at: datetime | None = None
    warnings: list[StoredNotice] = []
    notes: list[str] = []
    needs_browser: bool = False
    browser_note: StoredNotice | None = None

    is_checked: bool = True
    """False until a stored recipe's selectors have been tried on page one. The rest is of that."""
    has_no_results: bool = False
    redesigned: bool = False
    repairs: list[str] = []
    unseen: list[str] = []
    """The columns that page one lacks, so that a repair could not try them."""
    overrides: Overrides | None = None
    """In place of the request's, once a repair has changed them."""
    repaired_version: int | None = None
    """The version that the run began with, if it went on with a repaired one."""
    superseded: list[str] = []
    """The `selectors_digest` of that version."""


class ListingState(BaseModel):
    """What the listing's pages have shown, apart from their items."""

    stated: StatedTotals = StatedTotals()
    """The totals that page one states."""
    headers: tuple[str, ...] = ()
    """Page one's table headers."""
    open_headings: Cells = {}
    """The section headings in force at the end of the last page."""
    page_repairs: list[str] = []
    """What had moved on later pages, and was found again."""
    losses: list[str] = []
    """What later pages lacked, and could not be found there."""
    memory: Memory = Memory()
    """What the next run will be compared with."""
    ending: StopReason | None = None
    """Why the walk stopped, once it has."""


class Delivery(StoredModel):
    """What came of writing the run's output file, which follows the end of its job."""

    output: str | None = None
    """The file, if it was written."""
    warnings: list[StoredNotice] = []
    error: str | None = None


class ScrapeCheckpoint(BaseModel):
    setup: RunSetup  # owned by `Preparation`
    position: WalkPosition  # by the walk
    tally: Tally  # by `ItemPipeline`
    listing: ListingState = ListingState()  # by `ListingPhase`
    details: DetailState | None = None  # by `DetailPhase`, once the run is in that phase
    seconds: float = 0  # by `ScrapeJob`
    unchanged_pages: int = 0  # by `ScrapeJob`
    carried: int = 0  # by `finish_run`: how many rows of earlier runs were appended to
    delivery: Delivery | None = None  # by `record_delivery`

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "ScrapeCheckpoint":
        return cls.model_validate(stored | {"setup": stored, "listing": stored})

    def dump(self) -> dict[str, Any]:
        """The keys of `setup` and `listing` go to the top level, where queries look for them."""
        stored = self.model_dump(mode="json")
        setup, listing = stored.pop("setup"), stored.pop("listing")
        return {**setup, **listing, **stored}

    @property
    def columns(self) -> list[Field]:
        return self.setup.extraction.select_columns(self.tally.fields)

    @property
    def dataset_schema(self) -> list[dict[str, Any]]:
        return listing_schema(self.setup.extraction, self.setup.structure, self.tally.fields)

    @property
    def repairs(self) -> list[str]:
        return [*self.setup.repairs, *self.listing.page_repairs]

    def trim(self) -> None:
        """Drop what only resuming needs. A finished job is kept long after its dataset."""
        self.listing.memory, self.position.visited, self.tally.evidence = Memory(), [], {}
        if self.details:
            self.details.plan = self.details.earlier_plan = None


def listing_schema(
    extraction: ExtractionConfig, structure: Structure, fields: list[Field]
) -> list[dict[str, Any]]:
    """The dataset's columns, apart from those of the detail pages."""
    columns = [describe_column(field) for field in extraction.select_columns(fields)]
    if extraction.include_raw_content:
        columns += [{"name": name, "type": "string"} for name in RAW_COLUMNS]
    roles = Roles.of(structure.fields)
    for column in columns:
        name, role = column["name"], roles.role_of(column["name"])
        implied_role = name if name in Roles._fields else None
        if role != implied_role:
            column["role"] = role
    return columns
