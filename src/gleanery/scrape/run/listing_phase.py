"""The listing phase of a run: walks the pages, and stores their items until a limit is met."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from gleanery.core.records import utc_now
from gleanery.core.text import storable
from gleanery.core.values.context import Context
from gleanery.datasets import catalog
from gleanery.datasets.items import NewItem, Values, retype_items, store_items, stored_keys
from gleanery.extract.listing.analysis import find_remaining_totals
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.later_pages import LateFields, complete_rows
from gleanery.extract.listing.plan import Cells, Field, ListPlan, Roles
from gleanery.extract.listing.sections import OpenSections
from gleanery.extract.listing.typed_rows import TypedRow, cell_name, convert_row
from gleanery.extract.repair.repair import FirstPageLayout, PageMonitor, read_table_headers
from gleanery.html.document import Document
from gleanery.jobs.outcomes import OnProgress
from gleanery.scrape.ending import NO_RESULTS, StopReason, find_limit
from gleanery.scrape.extraction import DateRange, parse_default
from gleanery.scrape.identity import RowIdentity
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.strategies import walk_listing
from gleanery.scrape.paging.walk import ListingPage
from gleanery.scrape.recipes.store import get_baseline
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import RunSetup, ScrapeCheckpoint, Tally
from gleanery.scrape.run.repair import describe_page_repair
from gleanery.scrape.run.result import ScrapeProgress
from gleanery.scrape.structure import BY_ACTION
from gleanery.store.database import Database

_MAX_MESSAGES = 20
_ALL_ROWS = ""
"""The key in `filled` under which the rows themselves are counted."""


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
        position.expect(0 if request.relearn else self._last_run.pages, self._last_run.page_one)
        self._walk = walk_listing(pages, self._request, setup.structure, position, self._replay)

    def advance(self) -> bool:
        """Read one page. True once the walk has stopped."""
        if self._checkpoint.check.has_no_results:
            self._state.ending = StopReason("no_results", NO_RESULTS)
        self._state.ending = self._state.ending or self._read_page()
        return self._state.ending is not None

    def store(self, connection: sa.Connection) -> None:
        tally, failures = self._tally, len(self._position.failures)
        self._items.store(connection, self._setup.dataset_id)
        catalog.update_dataset(
            connection,
            self._setup.dataset_id,
            fields=self._checkpoint.dataset_schema,
            total_items=tally.items,
            pages_scraped=tally.pages,
            last_page_scraped=min(self._position.page, tally.pages + failures),
            errors=failures,
        )

    def _replay(self) -> None:
        self._items.replay()
        self._sections = OpenSections({})

    def _read_page(self) -> StopReason | None:
        try:
            page = next(self._walk)
        except StopIteration as end:
            stop: StopReason = end.value
            return stop
        self._add_page(self._complete_rows(page))
        pages = self._tally.pages + self._failures_seen
        return find_limit(self._setup.extraction, self._items, pages, is_last_page=page.is_last)

    @property
    def _plan(self) -> ListPlan:
        """The Source's plan, with the fields as they now stand."""
        return replace(self._setup.structure.plan, fields=tuple(self._tally.fields))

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
        is_only_page = page.is_last and not self._tally.pages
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
            needed = self._request.extraction.needed_cells(plan.fields)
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
        if pages_before == 0 and self._setup.extraction.check_total and not self._request.is_file:
            self._state.stated = find_remaining_totals(page.document, page.rows)
        number = pages_before + 1
        if self._setup.structure.strategy not in BY_ACTION:  # pages that failed keep their numbers
            number = max(number, self._position.page)
        self._items.add_page(page.document, page.rows, number, utc_now())
        if tally.pages > pages_before:  # and so is no replay
            self._state.memory.observe(page.document, page.rows, tally.fields)
        self._report(ScrapeProgress(tally.pages, tally.items, self._fraction_done()))

    def _fraction_done(self) -> float | None:
        tally, stated, extraction = self._tally, self._state.stated, self._setup.extraction
        goals = [
            (tally.distinct_rows, stated.items),
            (tally.pages, stated.pages),
            (tally.pages, extraction.page_count),
            (tally.items, extraction.item_count),
        ]
        return max((min(1.0, done / goal) for done, goal in goals if goal), default=None)


class ItemPipeline:
    """Turns each page's rows into stored items: deduplicated, typed, filtered and counted."""

    def __init__(self, setup: RunSetup, state: Tally, keys: Iterable[str]) -> None:
        """`keys` are those of the items stored so far."""
        extraction, learned = setup.extraction, setup.structure.fields
        self._extraction = extraction
        self._state = state
        self._identity = RowIdentity(learned, extraction.key)
        self._link = Roles.of(learned).link
        self._defaults = {r.name: r.default for r in extraction.rules if r.default is not None}
        self._required = [rule.name for rule in extraction.rules if rule.required]
        self._kept = Counter(keys)
        self._filtered_out: set[str] = set()
        self._to_replay: Counter[str] = Counter()
        self._unsaved: list[NewItem] = []
        self._typed_as = self._columns
        self._needs_retyping = False
        """Whether a later page has changed how a column of the earlier items reads."""
        self._backfill: Cells = {}
        self.is_past_date_range = False
        self.pages_of_repeats = 0
        """How many of the last pages had only rows seen before."""
        self.pages_with_new_rows = state.pages

    @property
    def is_full(self) -> bool:
        return self._state.items >= (self._extraction.item_count or float("inf"))

    @property
    def _columns(self) -> list[Field]:
        return self._extraction.select_columns(self._state.fields)

    def replay(self) -> None:
        """The walk is starting again from page one: pass over what is stored already."""
        self._to_replay = self._kept.copy()
        self._filtered_out.clear()
        self._state.left_out.clear()

    def set_fields(self, fields: list[Field], backfill: Cells) -> None:
        """Take up new fields. `backfill` has the cells that all earlier items get for them."""
        self._state.fields = fields
        self._backfill |= backfill

    def add_page(self, document: Document, rows: list[Row], page: int, now: datetime) -> None:
        state, items_before = self._state, self._state.items
        if state.pages == 0:
            state.culture = document.culture
        was_replaying = self._to_replay.total() > 0
        new_rows = self._drop_repeats(rows)
        # Rows that share the user's key are still other rows, and so no sign of a loop.
        if new_rows or was_replaying or self._extraction.deduplicate_field is not None:
            self.pages_of_repeats = 0
            self.pages_with_new_rows += 1
        else:
            self.pages_of_repeats += 1
        typed = self._type_page([row.cells for row, _ in new_rows], page, self._context(now))
        columns = self._columns
        if columns != self._typed_as and items_before:
            self._needs_retyping = True
        self._typed_as = columns
        for (row, key), values in zip(new_rows, typed, strict=True):
            if self.is_full:
                break
            if why := self._why_left_out(values):
                state.left_out[why] += 1
                self._filtered_out.add(key)
                continue
            kept, displayed = self._select_values(row.cells, values, columns)
            link = values.get(self._link)
            link = link if isinstance(link, str) else document.url
            index = state.items - items_before
            self._keep(NewItem(page, index, key, kept, displayed, now, link, document.url), row)
        if state.items > items_before or not was_replaying:
            state.pages += 1

    def store(self, connection: sa.Connection, dataset_id: str) -> None:
        store_items(connection, dataset_id, self._unsaved)
        if self._needs_retyping:
            self._state.unread.clear()
            retype_items(connection, dataset_id, self._retype)
        self._unsaved, self._needs_retyping, self._backfill = [], False, {}

    def _keep(self, item: NewItem, row: Row) -> None:
        if self._extraction.include_raw_content:
            from gleanery.html.markdown import to_markdown  # slow to import

            item.raw_html = storable(row.html)
            item.raw_markdown = to_markdown(item.raw_html, item.page_url)
        self._unsaved.append(item)
        self._kept[item.item_key] += 1
        self._state.items += 1

    def _retype(self, cells: Values, scraped_at: datetime) -> tuple[Values, Values]:
        """An item's values and displayed texts under the formats as they now stand."""
        cells = {name: cell for name, cell in (self._backfill | cells).items() if cell is not None}
        values = self._type_row(cells, self._context(scraped_at))
        return self._select_values(cells, values, self._columns)

    def _context(self, now: datetime) -> Context:
        return Context(self._state.culture, now, self._extraction.date_order)

    def _drop_repeats(self, rows: list[Row]) -> list[tuple[Row, str]]:
        """The rows that no earlier page had, with their keys. Equal rows on one page all stay."""
        new, has_user_key = [], bool(self._extraction.deduplicate_field)
        on_page: set[str] = set()
        for row, key in zip(rows, self._identity.keys(rows), strict=True):
            is_repeat = key in self._kept or key in self._filtered_out or key in on_page
            if self._to_replay[key] > 0:
                self._to_replay[key] -= 1
            elif is_repeat and self._extraction.deduplicate:
                self._state.left_out["same key" if has_user_key else "duplicate"] += 1
            else:
                new.append((row, key))
                if has_user_key:
                    on_page.add(key)
        return new

    def _type_page(self, rows: list[Cells], page: int, context: Context) -> list[TypedRow]:
        """Decide each column's format anew with these rows, and type them by it."""
        state, declared = self._state, list(self._extraction.declared_types)
        state.fields = state.decide_formats(state.fields, rows, context, declared)
        typed = [self._type_row(cells, context) for cells in rows]
        self._count_filled(rows, typed, page)
        if span := self._extraction.date_range:
            days = [day for values in typed if (day := self._day_of(values, span))]
            state.trend.observe(days)
            self.is_past_date_range = state.trend.has_passed(days, span)
        return typed

    def _type_row(self, cells: Cells, context: Context) -> TypedRow:
        values = convert_row(cells, self._state.fields, context)
        for field in self._state.fields:
            if field.name in self._defaults and values[field.name] is None:
                default = parse_default(field, self._defaults[field.name])
                values[field.name] = [default] if field.multiple else default
        return values

    def _select_values(
        self, cells: Cells, values: TypedRow, columns: list[Field]
    ) -> tuple[Values, Values]:
        """The columns' values, and the page's wording where that differs."""
        kept, displayed = {}, {}
        for field in columns:
            name = cell_name(field)
            has_own_cell = name == field.name  # a currency is read from its price's
            cell = cells.get(name)
            kept[field.name] = value = values[field.name]
            if cell != value and (cell is not None or has_own_cell):
                displayed[name] = cell
            if value is None and has_own_cell:
                self._state.count_unread(name, cell)
        return kept, displayed

    def _day_of(self, values: TypedRow, span: DateRange) -> str | None:
        is_dated = any(f.name == span.date_field and f.type == "date" for f in self._state.fields)
        day = values[str(span.date_field)] if is_dated else None
        return day if isinstance(day, str) else None

    def _why_left_out(self, values: TypedRow) -> str | None:
        if span := self._extraction.date_range:
            day = self._day_of(values, span)
            if day is None:
                return "undated"
            if span.place_of(day) != "within":
                return "date"
        return next((f"required:{name}" for name in self._required if values[name] is None), None)

    def _count_filled(self, rows: list[Cells], typed: list[TypedRow], page: int) -> None:
        state = self._state
        pairs = zip(rows, typed, strict=True)
        counts = Counter(n for cells, values in pairs for n in cells if values.get(n) is not None)
        counts[_ALL_ROWS] = len(rows)
        for name, count in state.filled.items():
            was_full = count >= 0.9 * state.filled[_ALL_ROWS]
            if was_full and len(rows) >= 5 and not counts[name]:
                state.blank_pages.setdefault(name, page)
        state.filled += counts
