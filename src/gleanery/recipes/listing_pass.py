"""The first phase of a run: walks the listing, and gathers its items until a limit is met."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

import sqlalchemy as sa

from gleanery.core import limits
from gleanery.core.records import utc_now
from gleanery.core.values.context import Context
from gleanery.datasets import catalog
from gleanery.datasets.items import Item, retype_items, store_items
from gleanery.reading.healing.memory import Memory
from gleanery.reading.healing.watch import FirstPage, Watch, headers_of
from gleanery.reading.listing import remaining_totals
from gleanery.recipes.checkpoint import Checkpoint
from gleanery.recipes.gathering import Gatherer
from gleanery.recipes.healing import told_of_page
from gleanery.recipes.outcome import Progress
from gleanery.recipes.pages import Pages
from gleanery.recipes.paging import visits
from gleanery.recipes.recipe import ScrapeRequest
from gleanery.recipes.structure import BY_ACTION
from gleanery.recipes.walk import Ending, Visit

COMMIT_SECONDS = 2.0
COMMIT_PAGES = 100
_MAX_PAGES_OF_REPEATS = 3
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
        self._walk = visits(pages, self._request, state.structure, state.position, gatherer.replay)

    def store(self, connection: sa.Connection) -> None:
        state, failures = self._state, len(self._state.position.failures)
        self._gatherer.checkpoint()
        store_items(connection, state.dataset_id, self._unsaved)
        if self._is_mixed:  # a later page changed how a column reads
            state.tally.unread.clear()
            retype_items(connection, state.dataset_id, self._gatherer.retyped)
        catalog.update_dataset(
            connection,
            state.dataset_id,
            fields=self._gatherer.schema,
            total_items=state.tally.items,
            pages_scraped=state.tally.pages,
            last_page_scraped=min(state.position.page, state.tally.pages + failures),
            errors=failures,
        )
        self._unsaved, self._is_mixed = [], False

    def advance(self) -> Ending | None:
        deadline = time.monotonic() + COMMIT_SECONDS
        for _ in range(COMMIT_PAGES):
            try:
                visit = next(self._walk)
            except StopIteration as stop:
                ending: Ending = stop.value
                return ending
            visit = self._checked(visit)
            self._gather(visit)
            if limit := self._limit_reached(visit):
                return limit
            if time.monotonic() > deadline or self._stop.is_set():
                break
        return None

    def _checked(self, visit: Visit) -> Visit:
        state = self._state
        if not self._earlier.rows or state.structure.pagination.strategy in BY_ACTION:
            return visit
        if state.tally.pages == 0:  # it has been checked already
            state.headers = headers_of(visit.document)
            return visit
        if self._watch is None:
            plan = replace(state.structure.plan, fields=tuple(state.tally.fields))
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
        if self._pages_of_repeats >= _MAX_PAGES_OF_REPEATS:
            return Ending("duplicate_items", message="The last pages had only items seen before.")
        if (
            not (extraction.page_count or extraction.item_count)
            and pages >= limits.SAFETY_CAP_PAGES
        ):
            cap = f"Stopped at the safety cap of {pages:,} pages. --pages N goes further."
            return Ending("safety_cap", complete=False, message=cap)
        return None
