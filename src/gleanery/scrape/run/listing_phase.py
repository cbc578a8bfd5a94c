"""The listing phase of a run: walks the pages, and stores their items until a limit is met."""

from dataclasses import replace

import sqlalchemy as sa

from gleanery.core.notices import restate
from gleanery.core.records import utc_now
from gleanery.datasets import catalog
from gleanery.datasets.items import stored_keys
from gleanery.extract.data.columns import find_late_fields
from gleanery.extract.data.document import DataDocument
from gleanery.extract.data.paths import DataRow, read_cells
from gleanery.extract.listing.analysis import find_remaining_totals
from gleanery.extract.listing.later_pages import LateFields, complete_rows
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.sections import OpenSections
from gleanery.extract.pagination.totals import StatedTotals
from gleanery.extract.repair.repair import FirstPageLayout, PageMonitor, read_table_headers
from gleanery.jobs.outcomes import OnProgress
from gleanery.scrape.ending import NO_RESULTS, StopReason, find_limit, judge_walk
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.by_address import walk_address
from gleanery.scrape.paging.strategies import walk_listing
from gleanery.scrape.paging.walk import ListingPage, Walk
from gleanery.scrape.recipes.store import get_baseline
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import ScrapeCheckpoint
from gleanery.scrape.run.item_pipeline import ItemPipeline
from gleanery.scrape.run.repair import describe_page_repair
from gleanery.scrape.run.result import ScrapeProgress
from gleanery.scrape.structure import BY_ACTION
from gleanery.store.database import Database

_MAX_MESSAGES = 20


class ListingPhase:
    """Call `advance` until it is true. Now and then call `store`, and save the state with it."""

    def __init__(
        self,
        database: Database,
        pages: Pages,
        request: ScrapeRequest,
        checkpoint: ScrapeCheckpoint,
        report: OnProgress,
    ) -> None:
        setup, position, tally = checkpoint.setup, checkpoint.position, checkpoint.tally
        self._checkpoint, self._state = checkpoint, checkpoint.listing
        self._setup, self._position, self._tally = setup, position, tally
        self._report = report
        self._request = request.model_copy()
        self._request.overrides = checkpoint.check.overrides or request.overrides
        with database.read() as connection:
            keys = stored_keys(connection, setup.dataset_id)
            self._last_run = get_baseline(connection, setup.recipe_id).memory
        self._items = ItemPipeline(setup, tally, keys)
        self._watch: PageMonitor | None = None
        self._failures_seen = len(position.failures)
        self._sections = OpenSections(self._state.open_headings)
        is_known = bool(self._last_run.rows) and not tally.pages
        self._late_fields = LateFields(adds_from_first_page=not is_known)
        self._pages, self._addresses = pages, list(request.addresses)
        self._items.address_cells = self._addresses[self._state.address].columns
        if self._items.address_cells:
            self._walk = self._walk_address()
        else:
            position.expect(0 if request.relearn else self._last_run.pages, self._last_run.page_one)
            self._walk = walk_listing(pages, self._request, setup.structure, position, self._replay)

    def advance(self) -> bool:
        """Read one page. True once the walk has stopped."""
        if self._checkpoint.check.has_no_results:
            self._state.ending = StopReason("no_results", NO_RESULTS)
        if self._state.ending is None and (stop := self._read_page()):
            self._state.ending = self._leave_address(stop) if self._items.address_cells else stop
        return self._state.ending is not None

    def store(self, connection: sa.Connection) -> None:
        tally, failures = self._tally, self._checkpoint.errors
        last_page = tally.earlier.last_page + self._position.page
        self._items.store(connection, self._setup.dataset_id)
        catalog.update_dataset(
            connection,
            self._setup.dataset_id,
            fields=self._checkpoint.dataset_schema,
            total_items=tally.items,
            pages_scraped=tally.pages,
            last_page_scraped=min(last_page, tally.pages + failures),
            errors=failures,
        )

    def _walk_address(self) -> Walk:
        address, structure = self._addresses[self._state.address], self._setup.structure
        return walk_address(
            self._pages, self._request, address, structure, self._position, self._replay
        )

    def _leave_address(self, stop: StopReason) -> StopReason | None:
        """Judge the walk of one of several addresses. None if there is another to go on with."""
        state, position = self._state, self._position
        address = self._addresses[state.address]
        verdict = judge_walk(stop, position.failures, state.stated, self._tally)
        if verdict.problems:
            state.failed_addresses += 1
            problems = [restate(f"{address}: {problem}", problem) for problem in verdict.problems]
            state.address_problems = [*state.address_problems, *problems][:_MAX_MESSAGES]
        state.stated, state.open_headings = StatedTotals(), {}
        self._sections, self._failures_seen = OpenSections({}), 0
        self._items.end_address(position.page)
        if stop.reason == "item_limit" or address is self._addresses[-1]:
            position.restart(address.url)
            return StopReason(verdict.stop_reason if verdict.complete else "no_next_link")
        state.address += 1
        following = self._addresses[state.address]
        position.restart(following.url)
        self._items.address_cells, self._walk = following.columns, self._walk_address()
        return None

    def _replay(self) -> None:
        self._items.replay()
        self._sections = OpenSections({})

    def _read_page(self) -> StopReason | None:
        try:
            page = next(self._walk)
        except StopIteration as end:
            stop: StopReason = end.value
            return stop
        is_data = isinstance(page.document, DataDocument)
        self._add_page(self._complete_records(page) if is_data else self._complete_rows(page))
        pages = self._tally.pages - self._tally.earlier.pages + self._failures_seen
        return find_limit(self._setup.extraction, self._items, pages, is_last_page=page.is_last)

    @property
    def _plan(self) -> ListPlan:
        """The Source's plan, with the fields as they now stand."""
        return replace(self._setup.structure.plan, fields=tuple(self._tally.fields))

    def _complete_records(self, page: ListingPage) -> ListingPage:
        """The page of data, with the keys that only later records have."""
        structure, state = self._setup.structure, self._state
        state.data_warnings = list(dict.fromkeys([*state.data_warnings, *page.warnings]))[
            :_MAX_MESSAGES
        ]
        if not (structure.api and structure.is_data) or self._setup.extraction.columns:
            return page
        records = [row.record for row in page.rows if isinstance(row, DataRow)]
        is_plain = structure.api.format != "json"
        if found := find_late_fields(records, self._tally.fields, is_plain=is_plain):
            self._items.set_fields([*self._tally.fields, *found], backfill={})
        learned = {field.name for field in structure.fields}
        late = [field for field in self._tally.fields if field.name not in learned]
        for row, record in zip(page.rows, records, strict=True) if late else ():
            row.cells |= read_cells(record, late, page.document.url)
        return page

    def _complete_rows(self, page: ListingPage) -> ListingPage:
        """The page, with the fields found since analysis and the headings of earlier pages."""
        if len(self._position.failures) > self._failures_seen:  # the page before is unknown
            self._failures_seen, self._sections = len(self._position.failures), OpenSections({})
        self._fill_cells(page)
        checked = self._check_against_last_run(page)
        if checked.rows is not page.rows:  # a redesigned page, which the fields do not fit
            self._sections.carry_into([row.cells for row in checked.rows], self._tally.fields)
        elif self._add_late_fields(page):
            self._fill_cells(page)
        self._sections.end_page([row.cells for row in checked.rows], self._tally.fields)
        self._state.open_headings = self._sections.last
        return checked

    def _fill_cells(self, page: ListingPage) -> None:
        learned = {(field.name, field.selector) for field in self._setup.structure.fields}
        fields = [field for field in self._tally.fields if field.type != "currency"]
        if any((field.name, field.selector) not in learned for field in fields):
            complete_rows(page.document, page.rows, self._plan)
        self._sections.carry_into([row.cells for row in page.rows], fields)

    def _add_late_fields(self, page: ListingPage) -> bool:
        """Take up the fields that this page is the first to have, unless the user chose some."""
        extraction = self._setup.extraction
        is_only_page = page.is_last and not self._tally.pages and len(self._addresses) == 1
        if extraction.columns or is_only_page or not page.rows:
            return False
        context = extraction.context_for(page.document)
        found = self._late_fields.find(page.document, page.rows, self._plan, context)
        if found is not None:
            self._items.set_fields(found.fields, backfill=found.earlier)
            self._sections.last |= found.earlier
        return found is not None

    def _check_against_last_run(self, page: ListingPage) -> ListingPage:
        """The page, with its rows read anew if it has been redesigned since the last good run."""
        state, plan = self._state, self._plan
        if not self._last_run.rows or self._setup.structure.strategy in BY_ACTION:
            return page
        if self._tally.pages == 0:  # page one was checked before the walk
            state.headers = read_table_headers(page.document)
            return page
        if self._watch is None:
            context = self._setup.extraction.context_for(page.document)
            needed = self._setup.extraction.needed_cells(plan.fields)
            is_chosen = self._request.overrides.item_selector is not None
            first = FirstPageLayout(state.headers, state.memory.page_one)
            self._watch = PageMonitor(plan, self._last_run, context, needed, is_chosen, first)
        watched = self._watch.read(page.document, page.rows, is_last=page.is_last)
        if watched.outcome:
            messages = describe_page_repair(self._position.page, self._watch.plan, watched.outcome)
            if watched.outcome.failed:
                state.losses = [*state.losses, *messages][:_MAX_MESSAGES]
            elif len(self._checkpoint.repairs) < _MAX_MESSAGES:
                state.page_repairs += messages
        return replace(page, rows=watched.rows)

    def _add_page(self, page: ListingPage) -> None:
        tally, pages_before = self._tally, self._tally.pages
        number = pages_before - tally.earlier.pages + 1
        if number == 1 and self._setup.extraction.check_total and not self._request.is_file:
            self._state.stated = page.stated or find_remaining_totals(page.document, page.rows)
        is_addressed = self._setup.structure.strategy not in BY_ACTION
        if is_addressed and page.stated is None:  # pages that failed keep their numbers
            number = max(number, self._position.page)
        self._items.add_page(page.document, page.rows, tally.earlier.last_page + number, utc_now())
        if tally.pages > pages_before:  # and so is no replay
            self._state.memory.observe(page.document, page.rows, tally.fields)
        self._report(ScrapeProgress(tally.pages, tally.items, self._fraction_done()))

    def _fraction_done(self) -> float | None:
        tally, stated, extraction = self._tally, self._state.stated, self._setup.extraction
        if self._items.address_cells:
            return self._state.address / len(self._addresses)
        goals = [
            (tally.distinct_rows, stated.items),
            (tally.pages, stated.pages),
            (tally.pages, extraction.page_count),
            (tally.items, extraction.item_count),
        ]
        return max((min(1.0, done / goal) for done, goal in goals if goal), default=None)
