"""Turns each page's rows into stored items: deduplicated, typed, filtered and counted."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

import sqlalchemy as sa

from gleanery.core.text import storable
from gleanery.core.values.context import Context
from gleanery.datasets.items import NewItem, Values, retype_items, store_items
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.plan import Cells, Field, Roles
from gleanery.extract.listing.typed_rows import TypedRow, cell_name, convert_row
from gleanery.html.document import Document
from gleanery.scrape.extraction import DateRange, parse_default
from gleanery.scrape.identity import RowIdentity, digest
from gleanery.scrape.run.checkpoint import (
    DateTrend,
    EarlierAddresses,
    RunSetup,
    Tally,
)

_ALL_ROWS = ""
"""The key in `filled` under which the rows themselves are counted."""


class ItemPipeline:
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
        self.pages_with_new_rows = state.pages - state.earlier.pages
        self.address_cells: dict[str, str] = {}
        """What each row gets, to say which of several addresses it came from."""
        self._of_earlier_addresses: set[str] = set()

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
        self._state.left_out = self._state.earlier.left_out.copy()

    def end_address(self, last_page: int) -> None:
        """What follows is another listing, with its own order, repeats and totals."""
        state, earlier = self._state, self._state.earlier
        state.earlier = EarlierAddresses(
            pages=state.pages,
            last_page=earlier.last_page + max(last_page, state.pages - earlier.pages),
            distinct_rows=state.distinct_rows,
            left_out=state.left_out.copy(),
        )
        state.trend, self.is_past_date_range = DateTrend(), False
        self.pages_of_repeats = self.pages_with_new_rows = 0
        self._of_earlier_addresses.update(self._kept)
        self._kept, self._to_replay = Counter(), Counter()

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
            kept |= self.address_cells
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
        kept, displayed = self._select_values(cells, values, self._columns)
        return kept | {name: cells.get(name) for name in self.address_cells}, displayed

    def _context(self, now: datetime) -> Context:
        return Context(self._state.culture, now, self._extraction.date_order)

    def _drop_repeats(self, rows: list[Row]) -> list[tuple[Row, str]]:
        """The rows that no earlier page had, with their keys. Equal rows on one page all stay."""
        new, has_user_key = [], bool(self._extraction.deduplicate_field)
        on_page: set[str] = set()
        keys = self._identity.keys(rows)
        # An item of two listings is a row of each, unless the user's key says otherwise.
        cells = self.address_cells.items()
        if address := [
            text for name, text in cells if not has_user_key or name in self._extraction.key
        ]:
            keys = [digest([key, address]) for key in keys]
        seen = (self._kept, self._filtered_out, on_page, self._of_earlier_addresses)
        for row, key in zip(rows, keys, strict=True):
            is_repeat = any(key in earlier for earlier in seen)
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
                self._state.count_unread(name, cell, is_data=field.is_data)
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
