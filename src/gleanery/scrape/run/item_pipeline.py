"""Turns each page's rows into stored items: deduplicated, typed, filtered and counted."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from gleanery.core.notices import Notice
from gleanery.core.text import counted, storable
from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context, Culture, DateOrder
from gleanery.datasets.items import NewItem, Values, retype_items, store_items
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.plan import Cell, Cells, Field, Roles
from gleanery.extract.listing.typed_rows import (
    TypedRow,
    cell_name,
    convert_row,
    decide_formats,
    gather_evidence,
)
from gleanery.html.document import Document
from gleanery.scrape.extraction import DateRange, ExtractionConfig, is_earlier, parse_default
from gleanery.scrape.identity import RowIdentity
from gleanery.scrape.structure import StoredModel

_ALL_ROWS = ""
"""The key in `filled` under which the rows themselves are counted."""


class ColumnStats(StoredModel):
    """What the values so far say about how their columns are to be typed."""

    culture: Culture = Culture()
    evidence: dict[str, dict[str, int]] = {}
    filled: dict[str, int] = {}
    """By field, how many rows have a value."""
    unread: dict[str, tuple[int, str]] = {}
    """By field, how many values with digits did not fit its type, and one of them."""

    def count_unread(self, name: str, cell: Cell | None) -> None:
        """Count a cell that became null. One without digits, such as "n/a", has lost nothing."""
        if isinstance(cell, str) and re.search(r"\d", cell):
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


class Tally(ColumnStats):
    """What a run has taken from the listing so far."""

    fields: list[Field]
    pages: int = 0
    items: int = 0
    left_out: dict[str, int] = {}
    """Rows that are not items: `duplicate`, `same key`, `date`, `undated`, `required:NAME`."""
    blank_pages: dict[str, int] = {}
    """By field, the first page on which a field that had been full was empty throughout."""
    trend: DateTrend = DateTrend()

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


class ItemPipeline:
    def __init__(
        self,
        extraction: ExtractionConfig,
        learned: Sequence[Field],
        state: Tally,
        stored_keys: Iterable[str],
    ) -> None:
        """`learned` are the Source's fields, and `stored_keys` those of the items stored so far."""
        self._extraction = extraction
        self._state = state
        self._identity = RowIdentity(learned, extraction.key)
        self._link = Roles.of(learned).link
        self._defaults = {r.name: r.default for r in extraction.rules if r.default is not None}
        self._required = [rule.name for rule in extraction.rules if rule.required]
        self._evidence = {name: ColumnEvidence(counts) for name, counts in state.evidence.items()}
        self._kept = Counter(stored_keys)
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
                self._count_left_out(why)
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
        self._state.evidence = {name: dict(+counts) for name, counts in self._evidence.items()}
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

    def _count_left_out(self, why: str) -> None:
        self._state.left_out[why] = self._state.left_out.get(why, 0) + 1

    def _drop_repeats(self, rows: list[Row]) -> list[tuple[Row, str]]:
        """The rows that no earlier page had, with their keys. Equal rows on one page all stay."""
        new, has_user_key = [], bool(self._extraction.deduplicate_field)
        on_page: set[str] = set()
        for row, key in zip(rows, self._identity.keys(rows), strict=True):
            is_repeat = key in self._kept or key in self._filtered_out or key in on_page
            if self._to_replay[key] > 0:
                self._to_replay[key] -= 1
            elif is_repeat and self._extraction.deduplicate:
                self._count_left_out("same key" if has_user_key else "duplicate")
            else:
                new.append((row, key))
                if has_user_key:
                    on_page.add(key)
        return new

    def _type_page(self, rows: list[Cells], page: int, context: Context) -> list[TypedRow]:
        """Decide each column's format anew with these rows, and type them by it."""
        state, declared = self._state, list(self._extraction.declared_types)
        undecided = [f for f in state.fields if f.type != "string" or f.name not in declared]
        gather_evidence(self._evidence, undecided, rows, context)
        state.fields = decide_formats(state.fields, self._evidence, context, declared)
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
        rows_before = state.filled.get(_ALL_ROWS, 0)
        pairs = zip(rows, typed, strict=True)
        counts = Counter(n for cells, values in pairs for n in cells if values.get(n) is not None)
        counts[_ALL_ROWS] = len(rows)
        for name, count in state.filled.items():
            was_full = count >= 0.9 * rows_before
            if was_full and len(rows) >= 5 and not counts[name]:
                state.blank_pages.setdefault(name, page)
        state.filled = dict(counts + Counter(state.filled))


def describe_column(field: Field) -> dict[str, Any]:
    """The field as an entry of a dataset's schema."""
    return {"name": field.name, "type": field.type} | ({"multiple": True} if field.multiple else {})
