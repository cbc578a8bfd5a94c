"""Turns each page's rows into items: deduplicated, typed, filtered and counted."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.core.text import storable
from gleanery.core.values.columns import Evidence, Value
from gleanery.core.values.context import Context, Culture
from gleanery.datasets.items import RAW_COLUMNS, Item, Values
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import Cells, Field
from gleanery.extract.listing.typed import TypedRow, cell_name, settle_fields, tally, typed_row
from gleanery.scrape.identity import Identity
from gleanery.scrape.limits import DateTrend, side_of
from gleanery.scrape.recipe import Extraction
from gleanery.scrape.structure import Model


class Tally(Model):
    """What a run has gathered so far. It is stored with each checkpoint."""

    fields: list[Field]
    culture: Culture = Culture()
    evidence: dict[str, dict[str, int]] = {}
    pages: int = 0
    items: int = 0
    left_out: dict[str, int] = {}
    """Rows that are not items: `duplicate`, `same key`, `date`, `undated`, `required:NAME`."""
    unread: dict[str, tuple[int, str]] = {}
    """By field, how many values with digits did not fit its type, and one of them."""
    filled: dict[str, int] = {}
    blank_pages: dict[str, int] = {}
    """By field, the first page on which a field that had been full was empty throughout."""
    trend: DateTrend = DateTrend()

    @property
    def distinct_rows(self) -> int:
        return self.items + sum(n for why, n in self.left_out.items() if why != "duplicate")


class Gatherer:
    def __init__(
        self, extraction: Extraction, learned: Sequence[Field], state: Tally, stored: Iterable[str]
    ) -> None:
        """`learned` are the Source's fields, and `stored` the keys of the items stored so far."""
        self._extraction = extraction
        self._state = state
        self._identity = Identity(learned, extraction.key)
        self._roles = Roles.of(learned)
        self._rules = {rule.name: rule for rule in extraction.rules}
        self._defaults = {r.name: r.default for r in extraction.rules if r.default is not None}
        self._required = [rule.name for rule in extraction.rules if rule.required]
        self._evidence = {name: Evidence(counts) for name, counts in state.evidence.items()}
        self._kept = Counter(stored)
        self._passed_over: set[str] = set()
        self._to_replay: Counter[str] = Counter()
        self.past_date_range = False
        self.page_was_all_known = False

    @property
    def columns(self) -> list[Field]:
        by_name = {field.name: field for field in self._state.fields}
        return [by_name[name] for name in self._extraction.columns or by_name]

    @property
    def schema(self) -> list[dict[str, Any]]:
        fields = [(f.name, f.type, f.multiple) for f in self.columns]
        raw = [
            (name, "string", False) for name in RAW_COLUMNS
        ] * self._extraction.include_raw_content
        return [
            {"name": n, "type": t} | ({"multiple": True} if m else {}) | self._role(n)
            for n, t, m in fields + raw
        ]

    def _role(self, name: str) -> dict[str, str | None]:
        """Said only where the column's name would mislead."""
        role = self._roles.role_of(name)
        return {} if role == (name if name in Roles._fields else None) else {"role": role}

    @property
    def is_full(self) -> bool:
        return self._state.items >= (self._extraction.item_count or float("inf"))

    def replay(self) -> None:
        """The walk is starting again from page one: pass over what is stored already."""
        self._to_replay = self._kept.copy()
        self._passed_over.clear()
        self._state.left_out.clear()

    def add(self, rows: list[Row], page: int, url: str, now: datetime) -> list[Item]:
        state = self._state
        was_replaying = self._to_replay.total() > 0
        keyed = self._new_rows(rows)
        # Rows that share the user's key are still other rows, and so no sign of a loop.
        by_key = self._extraction.deduplicate_field is not None
        self.page_was_all_known = not (keyed or was_replaying or by_key)
        context = self._context(now)
        declared = [name for name, rule in self._rules.items() if rule.type]
        unsettled = [f for f in state.fields if f.type != "string" or f.name not in declared]
        tally(self._evidence, unsettled, (row.cells for row, _ in keyed), context)
        state.fields = settle_fields(state.fields, self._evidence, context, declared)
        typed = [self._typed(row.cells, context) for row, _ in keyed]
        self._watch_columns([row.cells for row, _ in keyed], typed, page)
        self._watch_dates(typed)
        items: list[Item] = []
        columns = self.columns
        for (row, key), values in zip(keyed, typed, strict=True):
            if self.is_full:
                break
            if why := self._why_left_out(values):
                self._leave_out(why)
                self._passed_over.add(key)
                continue
            link = values.get(self._roles.link)
            kept = self._kept_values(row.cells, values, columns)
            item = Item(
                page, len(items), key, *kept, now, link if isinstance(link, str) else url, url
            )
            if self._extraction.include_raw_content:
                from gleanery.html.markdown import to_markdown  # slow to import

                item.raw_html = storable(row.html)
                item.raw_markdown = to_markdown(item.raw_html, url)
            items.append(item)
            self._kept[key] += 1
            state.items += 1
        state.pages += bool(items) or not was_replaying
        return items

    def retyped(self, cells: Values, scraped_at: datetime) -> tuple[Values, Values]:
        """An item's values and displayed texts under the formats as they now stand."""
        cells = {name: cell for name, cell in cells.items() if cell is not None}
        return self._kept_values(cells, self._typed(cells, self._context(scraped_at)), self.columns)

    def checkpoint(self) -> None:
        self._state.evidence = {name: dict(+counts) for name, counts in self._evidence.items()}

    def _context(self, now: datetime) -> Context:
        return Context(self._state.culture, now, self._extraction.date_order)

    def _leave_out(self, why: str) -> None:
        self._state.left_out[why] = self._state.left_out.get(why, 0) + 1

    def _new_rows(self, rows: list[Row]) -> list[tuple[Row, str]]:
        """The rows that no earlier page had. Equal rows on one page are each kept."""
        new = []
        on_page: set[str] = set()
        for row, key in zip(rows, self._identity.keys(rows), strict=True):
            repeated = key in self._kept or key in self._passed_over or key in on_page
            if self._to_replay[key] > 0:
                self._to_replay[key] -= 1
            elif repeated and self._extraction.deduplicate:
                self._leave_out("same key" if self._extraction.deduplicate_field else "duplicate")
            else:
                new.append((row, key))
                if self._extraction.deduplicate_field:
                    on_page.add(key)
        return new

    def _typed(self, cells: Cells, context: Context) -> TypedRow:
        values = typed_row(cells, self._state.fields, context)
        for field in self._state.fields if self._defaults else ():
            if field.name in self._defaults and values[field.name] is None:
                default = default_for(field, self._defaults[field.name])
                values[field.name] = [default] if field.multiple else default
        return values

    def _kept_values(
        self, cells: Cells, values: TypedRow, columns: list[Field]
    ) -> tuple[Values, Values]:
        kept, displayed = {}, {}
        for field in columns:
            cell = cells.get(name := cell_name(field))
            kept[field.name] = value = values[field.name]
            if cell != value and (cell is not None or name == field.name):
                displayed[name] = cell
            if (
                value is None
                and isinstance(cell, str)
                and name == field.name
                and re.search(r"\d", cell)
            ):
                count, example = self._state.unread.get(name, (0, cell[:60]))
                self._state.unread[name] = (count + 1, example)
        return kept, displayed

    def _day_of(self, values: TypedRow) -> str | None:
        span = self._extraction.date_range
        dated = any(
            span and f.name == span.date_field and f.type == "date" for f in self._state.fields
        )
        day = values[str(span.date_field)] if span and dated else None
        return day if isinstance(day, str) else None

    def _why_left_out(self, values: TypedRow) -> str | None:
        if span := self._extraction.date_range:
            day = self._day_of(values)
            if day is None or side_of(day, span):
                return "date" if day else "undated"
        return next((f"required:{name}" for name in self._required if values[name] is None), None)

    def _watch_dates(self, typed: list[TypedRow]) -> None:
        if span := self._extraction.date_range:
            days = [day for values in typed if (day := self._day_of(values))]
            self._state.trend.observe(days)
            self.past_date_range = self._state.trend.has_passed(days, span)

    def _watch_columns(self, rows: list[Cells], typed: list[TypedRow], page: int) -> None:
        state = self._state
        before = state.filled.get("", 0)
        pairs = zip(rows, typed, strict=True)
        counts = Counter(n for cells, values in pairs for n in cells if values.get(n) is not None)
        counts[""] = len(rows)
        for name, count in state.filled.items():
            if len(rows) >= 5 and count >= 0.9 * before and not counts[name]:
                state.blank_pages.setdefault(name, page)
        state.filled = dict(counts + Counter(state.filled))


def default_for(field: Field, default: Value) -> Value:
    """The user's default as a value of the field's type."""
    text = str(default).strip()
    try:
        if field.type == "number":
            number = float(text)
            return int(number) if number == int(number) else number
        if field.type == "date":
            moment = datetime.fromisoformat(text)
            return moment.isoformat() if len(text) > 10 else moment.date().isoformat()
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"The default for {field.name} must be a {field.type}, not {text!r}."
        ) from error
    return storable(str(default))
