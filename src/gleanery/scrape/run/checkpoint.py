"""What a scrape job stores about itself. Each part has one owner, and others only read it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ConfigDict

from gleanery.core.notices import Notice, StoredNotice
from gleanery.core.options import Engine
from gleanery.core.records import utc_now
from gleanery.core.text import counted
from gleanery.core.values.columns import PLACEHOLDERS, ColumnEvidence
from gleanery.core.values.context import Context, Culture, DateOrder
from gleanery.datasets.items import RAW_COLUMNS
from gleanery.extract.details.plan import ERROR, MARKDOWN, MAX_DETAIL_FIELDS, DetailPlan
from gleanery.extract.listing.plan import Cell, Cells, Field, Roles
from gleanery.extract.listing.typed_rows import decide_formats, gather_evidence
from gleanery.extract.pagination.totals import StatedTotals
from gleanery.extract.repair.memory import Memory
from gleanery.scrape.addresses import LISTING_URL
from gleanery.scrape.ending import StopReason
from gleanery.scrape.extraction import DateRange, ExtractionConfig, is_earlier
from gleanery.scrape.paging.walk import WalkPosition
from gleanery.scrape.structure import Overrides, StoredModel, Structure

_MAX_REASONS = 5
_MAX_UNNAMED_PAGES = 100
_IDENTIFIER = re.compile(
    r"^detail_title$|(?:^|_)(?:gtin|mpn|issn|doi|identifier|id|accession|reference|ref|model)(?:$|_)"
    r"|.(?:_number|_no|nummer|_nr)$"
)
"""Names of columns that stay text, however like numbers their values look."""


class RunSetup(BaseModel):
    """What the run goes by."""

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


class SourceCheck(BaseModel):
    """What page one showed of the selectors, and what was repaired."""

    is_checked: bool = True
    """False until a stored recipe's selectors have been tried."""
    has_no_results: bool = False
    redesigned: bool = False
    repairs: list[str] = []
    unseen: list[str] = []
    """The columns that page one lacks, so that a repair could not try them."""
    needs_browser: bool = False
    browser_note: StoredNotice | None = None
    """Why the listing's later pages cannot be had, if they cannot."""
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
    data_warnings: list[StoredNotice] = []
    """What reading a page of data was unsure of."""
    address: int = 0
    """Which of the recipe's addresses is being walked."""
    failed_addresses: int = 0
    address_problems: list[StoredNotice] = []
    """What was wrong with the first of those."""


class ColumnStats(StoredModel):
    """What the values so far say about how their columns are to be typed."""

    culture: Culture = Culture()
    evidence: dict[str, dict[str, int]] = {}
    filled: Counter[str] = Counter()
    """By field, how many rows have a value."""
    unread: dict[str, tuple[int, str]] = {}
    """By field, how many values with digits did not fit its type, and one of them."""

    def decide_formats(
        self, fields: list[Field], rows: Sequence[Cells], context: Context, declared: list[str]
    ) -> list[Field]:
        """Add the rows to the evidence, and type the fields by it, apart from the `declared`."""
        evidence = {name: ColumnEvidence(counts) for name, counts in self.evidence.items()}
        undecided = [f for f in fields if f.type != "string" or f.name not in declared]
        gather_evidence(evidence, undecided, rows, context)
        self.evidence = {name: dict(+counts) for name, counts in evidence.items()}
        return decide_formats(fields, evidence, context, declared)

    def count_unread(self, name: str, cell: Cell | None, *, is_data: bool = False) -> None:
        """Count a cell that became null. On a page, one without digits has lost nothing."""
        if not isinstance(cell, str) or cell.lower() in PLACEHOLDERS:
            return
        if is_data or re.search(r"\d", cell):
            count, example = self.unread.get(name, (0, cell[:60]))
            self.unread[name] = (count + 1, example)

    def typing_doubts(self, field: Field, date_order: DateOrder | None) -> Iterator[str]:
        name, evidence = field.name, self.evidence.get(field.name, {})
        is_order_known = field.date_order or date_order
        if field.type == "date" and evidence.get("ambiguous") and not is_order_known:
            first, other = ("day", "mdy") if self.culture.date_order == "dmy" else ("month", "dmy")
            yield Notice(
                f"In {name}, day and month cannot be told apart: the dates were read {first} "
                "first.",
                "date_order_guessed",
                other=other,
            )
        periods = ColumnEvidence(evidence).periods
        if field.money and len(periods) > 1:
            yield Notice(
                f"In {name}, the amounts are for different periods ({', '.join(sorted(periods))}).",
                "values_not_typed",
            )
        if name in self.unread and field.type != "string":
            count, example = self.unread[name]
            yield Notice(
                f"In {name}, {counted(count, 'value')} such as {example!r} did not read as one "
                f"{field.type} and became null.",
                "values_not_typed",
            )


class DateTrend(StoredModel):
    """Whether the listing has so far been in order of date."""

    rises: int = 0
    falls: int = 0
    last: str | None = None

    def observe(self, days: list[str]) -> None:
        for before, after in pairwise([self.last, *days] if self.last else days):
            if is_earlier(before, after):
                self.rises += 1
            elif is_earlier(after, before):
                self.falls += 1
        self.last = days[-1] if days else self.last

    def has_passed(self, days: list[str], span: DateRange) -> bool:
        """Whether a whole page lies beyond the range, in a listing that keeps going that way."""
        places = {span.place_of(day) for day in days}
        if places == {"before"}:
            return self.falls > 2 and self.rises <= self.falls // 10  # pinned rows break the order
        return places == {"after"} and self.rises > 2 and self.falls <= self.rises // 10


class EarlierAddresses(StoredModel):
    """What the tally stood at when the present address began."""

    pages: int = 0
    last_page: int = 0
    """The highest page number so far, since pages that failed keep theirs."""
    distinct_rows: int = 0
    left_out: Counter[str] = Counter()


class Tally(ColumnStats):
    """What a run has taken from the listing so far."""

    fields: list[Field]
    pages: int = 0
    items: int = 0
    left_out: Counter[str] = Counter()
    """Rows that are not items: `duplicate`, `same key`, `date`, `undated`, `required:NAME`."""
    blank_pages: dict[str, int] = {}
    """By field, the first page on which a field that had been full was empty throughout."""
    trend: DateTrend = DateTrend()
    earlier: EarlierAddresses = EarlierAddresses()

    @property
    def distinct_rows(self) -> int:
        return self.items + sum(n for why, n in self.left_out.items() if why != "duplicate")

    def doubts(self, extraction: ExtractionConfig) -> Iterator[str]:
        for column in extraction.select_columns(self.fields):
            yield from self.typing_doubts(column, extraction.date_order)
            if page := self.blank_pages.get(column.name):
                yield f"{column.name} was empty on all of page {page}, and full before it."
        for why, count in self.left_out.items():
            rows = counted(count, "row")
            if why == "undated":
                yield f"Left out {rows} with no date to hold against the range."
            elif why == "same key":
                key = " and ".join(extraction.key)
                yield f"Left out {rows} with the same {key} as an earlier one."
            elif why.startswith("required:"):
                yield f"Left out {rows} with no {why.removeprefix('required:')}, which is required."


class DetailState(ColumnStats):
    """Which items are done is not kept here: those have their details in the dataset."""

    link_field: str
    title_field: str = "title"
    listing: list[str]
    """The names of the listing's columns, none of which is ever written."""
    wanted: list[str] | None = None
    """The detail columns that the user named, if they named any."""
    engine: Engine = "http"
    date_order: DateOrder | None = None
    earlier_plan: DetailPlan | None = None
    """The last run's. With it, the columns are that run's."""
    earlier_dataset_id: str | None = None

    plan: DetailPlan | None = None
    """None until the sample has been read."""
    total: int | None = None
    """How many distinct pages the items link to."""
    read: int = 0
    failures: dict[str, tuple[int, str]] = {}
    """By reason, how many pages failed, and one of them."""
    missed: int = 0
    """How many of the failed pages are the listing's site's own, and may well exist."""
    named: int = 0
    """How many pages had their item's title."""
    unlinked: int = 0
    refusal: str | None = None
    """Why the engine stopped serving pages at all."""
    moved: list[str] = []
    """The columns that a repair found in another place."""
    misread: list[str] = []
    """The columns whose place now holds something else, and that are left empty."""
    left_out: list[str] = []
    """Labels that got no column."""
    strangers: dict[str, tuple[str, list[str]]] = {}
    """By fingerprint, the latest pages that did not name their item: the link, and its items."""
    http_matches: int = 0
    """How many pages were the same by HTTP as through the engine. Negative once one was not."""

    @property
    def failed(self) -> int:
        return sum(count for count, _ in self.failures.values())

    @property
    def has_missed_pages(self) -> bool:
        """Whether a page that exists was missed, most are gone, or the engine refused to go on."""
        has_no_links = not self.read and self.unlinked > 0
        return bool(self.refusal or self.missed) or has_no_links or self.failed > self.read

    @property
    def fields(self) -> list[Field]:
        """The plan's fields, and a currency after each price."""
        plan = self.plan or self.earlier_plan
        planned = [field.as_field() for field in plan.fields] if plan else []
        fields = decide_formats(planned, {}, self.context(utc_now()))
        return [field for field in fields if field.name not in self.listing]

    @property
    def columns(self) -> dict[str, dict[str, Any]]:
        """By name, the schema entry of each column that the detail pages can add."""
        markdown, error = ({"name": name, "type": "string"} for name in (MARKDOWN, ERROR))
        columns = [markdown, *map(describe_column, self.fields), error]
        return {column["name"]: column | {"detail": True} for column in columns}

    def context(self, now: datetime) -> Context:
        return Context(self.culture, now, self.date_order)

    def observe(self, rows: Sequence[Cells]) -> None:
        """Count these pages' cells, and decide each column's format anew."""
        if self.plan is None or not rows:
            return
        context = self.context(utc_now())
        planned = [field.as_field() for field in self.plan.fields]
        identifiers = [f.name for f in planned if _IDENTIFIER.search(f.name) and f.type != "url"]
        planned = [replace(f, type="string") if f.name in identifiers else f for f in planned]
        typed = {f.name: f for f in self.decide_formats(planned, rows, context, identifiers)}
        fields = tuple(replace(f, format=typed[f.name].format) for f in self.plan.fields)
        self.plan = replace(self.plan, fields=fields)
        for cells in rows:
            for name, cell in cells.items():
                self.filled[name] += 1
                if isinstance(cell, str) and typed[name].convert(cell, context) is None:
                    self.count_unread(name, cell)

    def count_failure(self, url: str, reason: str, *, is_missed: bool) -> None:
        if is_missed:
            self.missed += 1
        if reason not in self.failures and len(self.failures) >= _MAX_REASONS:
            reason = "other reasons"
        count, example = self.failures.get(reason, (0, url))
        self.failures[reason] = (count + 1, example)

    def add_unnamed_page(self, fingerprint: str, url: str, items: list[str]) -> None:
        """`items` are those that have the page as their details, and would lose them."""
        self.strangers.pop(fingerprint, None)
        self.strangers[fingerprint] = (url, items)
        if len(self.strangers) > _MAX_UNNAMED_PAGES:
            del self.strangers[next(iter(self.strangers))]

    @property
    def lost(self) -> list[str]:
        """The columns that were full in the last run, and that no page now has."""
        fields = self.plan.fields if self.plan and self.earlier_plan and self.read else ()
        return [
            field.name
            for field in fields
            if self.wanted is None or field.name in self.wanted
            if field.name in self.misread
            or (not self.filled[field.name] and _is_loss(field.share, self.read))
        ]

    def final_plan(self) -> DetailPlan | None:
        """The plan to store, with how full each column was. A lost one stays expected."""
        if self.plan is None:
            return self.earlier_plan
        lost, fields = self.lost, []
        for field in self.plan.fields:
            filled = self.filled[field.name]
            # Too few pages say little about a field that none of them has.
            keeps_share = field.name in lost or (not filled and self.read < 10)
            share = round(min(1, filled / max(1, self.read)), 3)
            fields.append(field if keeps_share else replace(field, share=share))
        return replace(self.plan, fields=tuple(fields))

    def warnings(self) -> list[str]:
        warnings = [
            f"The detail column {name} was full in the last run, and the pages no longer have it."
            for name in self.lost
        ]
        if self.failed:
            warnings.append(self._describe_failures())
        if self.unlinked:
            warnings.append(f"{counted(self.unlinked, 'item')} had no link to a detail page.")
        warnings += self._describe_column_changes()
        for field in self.fields:
            warnings += self.typing_doubts(field, self.date_order)
        return warnings

    def _describe_failures(self) -> str:
        reasons = (
            f"{reason} ({count:,}, such as {url})" if count > 1 else f"{reason} ({url})"
            for reason, (count, url) in self.failures.items()
        )
        pages = counted(self.read + self.failed, "detail page")
        return (
            f"{self.failed:,} of {pages} failed: {'; '.join(reasons)}. "
            "The rows are kept, with the reason in detail_error."
        )

    def _describe_column_changes(self) -> Iterator[str]:
        fields, lost = self.plan.fields if self.plan else (), self.lost
        for field in fields:
            name, filled = field.name, self.filled[field.name]
            if name in self.moved:
                yield f"The detail pages have changed: {name} is now read from {field.sources[0]}."
            expected = field.share * self.read
            is_thinner = filled * 2 < expected and (expected >= 3 or field.share >= 0.5)
            if self.earlier_plan and is_thinner and name not in lost:
                yield (
                    f"{name} is on {filled:,} of {counted(self.read, 'detail page')}, "
                    f"and was on {field.share:.0%} of them in the last run."
                )
        if self.left_out:
            left_out = f"Values of the detail pages were left out ({', '.join(self.left_out)})"
            if self.earlier_plan:
                message = f"{left_out}: they are new since the columns were learned."
                yield Notice(message, "new_detail_labels")
            else:
                limit = f"the limit of {MAX_DETAIL_FIELDS} detail columns"
                yield f"{left_out}: they are beyond {limit}."


class Delivery(StoredModel):
    """What came of writing the run's output file, which follows the end of its job."""

    output: str | None = None
    """The file, if it was written."""
    warnings: list[StoredNotice] = []
    error: str | None = None


class ScrapeCheckpoint(BaseModel):
    setup: RunSetup  # owned by `Preparation`
    check: SourceCheck  # by `Preparation`, through its `SourceChecker`
    position: WalkPosition  # by the walk
    tally: Tally  # by `ItemPipeline`
    listing: ListingState = ListingState()  # by `ListingPhase`
    details: DetailState | None = None  # by `DetailPhase`, once the run is in that phase
    seconds: float = 0  # by `ScrapeJob`
    unchanged_pages: int = 0  # by `ScrapeJob`
    carried: int = 0  # by `ScrapeJob`: how many rows of earlier runs were appended to
    delivery: Delivery | None = None  # by `deliver`

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "ScrapeCheckpoint":
        return cls.model_validate(stored | {"setup": stored, "check": stored, "listing": stored})

    def dump(self) -> dict[str, Any]:
        """The keys of three parts go to the top level, where queries look for them."""
        stored = self.model_dump(mode="json")
        return {**stored.pop("setup"), **stored.pop("check"), **stored.pop("listing"), **stored}

    @property
    def columns(self) -> list[Field]:
        return self.setup.extraction.select_columns(self.tally.fields)

    @property
    def dataset_schema(self) -> list[dict[str, Any]]:
        return listing_schema(self.setup.extraction, self.setup.structure, self.tally.fields)

    @property
    def errors(self) -> int:
        """How many of the listing's pages and addresses failed."""
        return len(self.position.failures) + self.listing.failed_addresses

    @property
    def repairs(self) -> list[str]:
        return [*self.check.repairs, *self.listing.page_repairs]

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
    if added := extraction.address_columns:
        columns = [column for column in columns if column["name"] not in added]
        columns += [{"name": n, "type": "url" if n == LISTING_URL else "string"} for n in added]
    if extraction.include_raw_content:
        columns += [{"name": name, "type": "string"} for name in RAW_COLUMNS]
    roles = Roles.of(structure.fields)
    for column in columns:
        name, role = column["name"], roles.role_of(column["name"])
        implied_role = name if name in Roles._fields else None
        if role != implied_role:
            column["role"] = role
    return columns


def describe_column(field: Field) -> dict[str, Any]:
    """The field as an entry of a dataset's schema."""
    return {"name": field.name, "type": field.type} | ({"multiple": True} if field.multiple else {})


def _is_loss(share: float, pages: int) -> bool:
    """Whether chance is too weak a reason for so many pages to lack a field."""
    return share >= 0.7 and (1 - share) ** pages <= 0.01
