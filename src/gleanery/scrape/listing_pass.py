"""The first phase of a run: walks the listing, and gathers its items until a limit is met."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from gleanery.core import limits
from gleanery.core.records import utc_now
from gleanery.core.values.context import Context
from gleanery.datasets import catalog
from gleanery.datasets.items import Item, Values, retype_items, store_items
from gleanery.extract.listing.late_fields import LateFields, complete_rows
from gleanery.extract.listing.plan import Cells, ListPlan
from gleanery.extract.listing.reader import remaining_totals
from gleanery.extract.listing.sections import OpenSections
from gleanery.extract.repair.memory import Memory
from gleanery.extract.repair.watch import FirstPage, Watch, headers_of
from gleanery.scrape.checkpoint import Checkpoint
from gleanery.scrape.gathering import Gatherer
from gleanery.scrape.healing import told_of_page
from gleanery.scrape.outcome import Progress
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging import visits
from gleanery.scrape.recipe import ScrapeRequest
from gleanery.scrape.structure import BY_ACTION
from gleanery.scrape.walk import Ending, Visit

COMMIT_SECONDS = 2.0
COMMIT_PAGES = 100
_MIN_PAGES_OF_REPEATS = 2
_MAX_TOLD = 20


class ListingPass:
    """Call `advance` and then `store` until there is an ending, saving the state each time."""

    def __init__(
        self,
        pages: Pages,
        request: ScrapeRequest,
        state: Checkpoint,
        gatherer: Gatherer,
        stop: threading.Event,
        report: Callable[[Progress], None] | None,
        earlier: Memory,
    ) -> None:
        """`earlier` is the last good run's, against which each page is held."""
        self._earlier = earlier
        self._watch: Watch | None = None
        in_force = {
            "overrides": state.overrides or request.overrides,
            "execution": request.pace or request.execution,
        }
        self._request = request.model_copy(update=in_force)
        self._state = state
        self._gatherer = gatherer
        self._stop = stop
        self._report = report
        self._unsaved: list[Item] = []
        self._pages_of_repeats = 0
        self._stored_as = gatherer.columns
        self._is_mixed = False
        self._pages_with_new_rows = state.tally.pages
        self._failures = len(state.position.failures)
        self._sections = OpenSections(state.open_headings)
        is_known = bool(earlier.rows) and not state.tally.pages
        self._late_fields = LateFields(adds_from_first_page=not is_known)
        self._backfill: Cells = {}
        self._walk = visits(pages, self._request, state.structure, state.position, self._replay)

    def _replay(self) -> None:
        self._gatherer.replay()
        self._sections = OpenSections({})

    def store(self, connection: sa.Connection) -> None:
        state, failures = self._state, len(self._state.position.failures)
        self._gatherer.checkpoint()
        store_items(connection, state.dataset_id, self._unsaved)
        if self._is_mixed:  # a later page changed how a column reads
            state.tally.unread.clear()
            retype_items(connection, state.dataset_id, self._retyped)
        catalog.update_dataset(
            connection,
            state.dataset_id,
            fields=self._gatherer.schema,
            total_items=state.tally.items,
            pages_scraped=state.tally.pages,
            last_page_scraped=min(state.position.page, state.tally.pages + failures),
            errors=failures,
        )
        self._unsaved, self._is_mixed, self._backfill = [], False, {}

    def _retyped(self, cells: Values, scraped_at: datetime) -> tuple[Values, Values]:
        return self._gatherer.retyped({**self._backfill, **cells}, scraped_at)

    def advance(self) -> Ending | None:
        deadline = time.monotonic() + COMMIT_SECONDS
        for _ in range(COMMIT_PAGES):
            try:
                visit = next(self._walk)
            except StopIteration as stop:
                ending: Ending = stop.value
                return ending
            visit = self._completed(visit)
            self._gather(visit)
            if limit := self._limit_reached(visit):
                return limit
            if time.monotonic() > deadline or self._stop.is_set():
                break
        return None

    def _completed(self, visit: Visit) -> Visit:
        """The visit, with the fields found since analysis and the headings of earlier pages."""
        state = self._state
        if len(state.position.failures) > self._failures:  # the page before is unknown
            self._failures, self._sections = len(state.position.failures), OpenSections({})
        self._fill(visit)
        checked = self._checked(visit)
        if checked.rows is not visit.rows:  # a redesigned page, which the fields do not fit
            self._sections.carry_into([row.cells for row in checked.rows], state.tally.fields)
        elif self._add_fields(visit):
            self._fill(visit)
        self._sections.end_page([row.cells for row in checked.rows], state.tally.fields)
        state.open_headings = self._sections.last
        return checked

    @property
    def _plan(self) -> ListPlan:
        return replace(self._state.structure.plan, fields=tuple(self._state.tally.fields))

    def _fill(self, visit: Visit) -> None:
        learned = {(field.name, field.selector) for field in self._state.structure.plan.fields}
        fields = [field for field in self._state.tally.fields if field.type != "currency"]
        if any((field.name, field.selector) not in learned for field in fields):
            complete_rows(visit.document, visit.rows, self._plan)
        self._sections.carry_into([row.cells for row in visit.rows], fields)

    def _add_fields(self, visit: Visit) -> bool:
        """Take up the fields that this page is the first to have, unless the user chose some."""
        state = self._state
        is_only_page = visit.is_last and not state.tally.pages
        if state.extraction.columns or is_only_page or not visit.rows:
            return False
        context = Context(visit.document.culture, utc_now(), state.extraction.date_order)
        found = self._late_fields.find(visit.document, visit.rows, self._plan, context)
        if found is not None:
            state.tally.fields = found.fields
            self._backfill |= found.earlier
            self._sections.last |= found.earlier
        return found is not None

    def _checked(self, visit: Visit) -> Visit:
        state = self._state
        if not self._earlier.rows or state.structure.pagination.strategy in BY_ACTION:
            return visit
        if state.tally.pages == 0:  # it has been checked already
            state.headers = headers_of(visit.document)
            return visit
        if self._watch is None:
            plan = self._plan
            context = Context(visit.document.culture, utc_now(), state.extraction.date_order)
            needed = self._request.extraction.needed(plan.fields)
            is_chosen = self._request.overrides.item_selector is not None
            first = FirstPage(state.headers, state.memory.page_one)
            self._watch = Watch(plan, self._earlier, context, needed, is_chosen, first)
        watched = self._watch.read(visit.document, visit.rows, is_last=visit.is_last)
        if watched.outcome:
            told = told_of_page(state.position.page, self._watch.plan, watched.outcome)
            if watched.outcome.failed:
                state.losses = [*state.losses, *told][:_MAX_TOLD]
            elif len(state.repairs) < _MAX_TOLD:
                state.repairs, state.warnings = [*state.repairs, *told], [*state.warnings, *told]
        return replace(visit, rows=watched.rows)

    def _gather(self, visit: Visit) -> None:
        state, document = self._state, visit.document
        if state.tally.pages == 0:
            state.tally.culture = document.culture
            if state.extraction.check_total and not self._request.is_file:
                state.stated = remaining_totals(document, visit.rows)
        by_action = state.structure.pagination.strategy in BY_ACTION
        page = (
            state.tally.pages + 1 if by_action else max(state.position.page, state.tally.pages + 1)
        )
        had_items, had_pages = state.tally.items > 0, state.tally.pages
        self._unsaved += self._gatherer.add(visit.rows, page, document.url, utc_now())
        if state.tally.pages > had_pages:  # and so is no replay
            state.memory.observe(document, visit.rows, state.tally.fields)
        if self._gatherer.columns != self._stored_as:
            self._stored_as, self._is_mixed = self._gatherer.columns, self._is_mixed or had_items
        self._pages_of_repeats = (self._pages_of_repeats + 1) * self._gatherer.page_was_all_known
        self._pages_with_new_rows += not self._gatherer.page_was_all_known
        if self._report:
            self._report(Progress(state.tally.pages, state.tally.items, self._fraction()))

    def _fraction(self) -> float | None:
        state, tally = self._state, self._state.tally
        goals = [
            (tally.distinct_rows, state.stated.items),
            (tally.pages, state.stated.pages),
            (tally.pages, state.extraction.page_count),
            (tally.items, state.extraction.item_count),
        ]
        return max((min(1.0, done / goal) for done, goal in goals if goal), default=None)

    def _limit_reached(self, visit: Visit) -> Ending | None:
        extraction, state = self._state.extraction, self._state
        pages = state.tally.pages + len(state.position.failures)
        if self._gatherer.is_full:
            return Ending("item_limit")
        if extraction.page_count and pages >= extraction.page_count:
            return Ending("page_limit")
        if visit.is_last:
            return None
        if self._gatherer.past_date_range:
            return Ending("date_range")
        # New items can push a listing along, but not by more pages than it has had.
        if self._pages_of_repeats > max(_MIN_PAGES_OF_REPEATS, self._pages_with_new_rows):
            return Ending("duplicate_items", message="The last pages had only items seen before.")
        if (
            not (extraction.page_count or extraction.item_count)
            and pages >= limits.SAFETY_CAP_PAGES
        ):
            cap = f"Stopped at the safety cap of {pages:,} pages. --pages N goes further."
            return Ending("safety_cap", complete=False, message=cap)
        return None
