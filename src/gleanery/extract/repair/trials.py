"""Weighs a reading as a remembered column: by its values, their shape, and what it is called."""

import re
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

from gleanery.core.urls import without_tracking
from gleanery.core.values.context import Context
from gleanery.core.values.dates import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.extract.listing.plan import Cell, Cells, Field
from gleanery.extract.repair.memory import Memory, texts_of
from gleanery.extract.repair.places import Place, stems
from gleanery.extract.repair.shapes import Shape
from gleanery.extract.repair.sheet import Reading

NAMED = 0.5
"""The least `naming` at which the page is taken to name a column."""
_SAME = 0.9
"""The least credit of two cells that say the same."""


class Sought:
    """A remembered column."""

    def __init__(self, field: Field, memory: Memory, context: Context) -> None:
        self.field = field
        self.name = field.name
        self.context = context
        self._rows = memory.rows
        self.values = memory.values(field.name)
        self.shape = Shape(field, self.values, context)
        self.place = memory.places.get(field.name, Place())
        self.fill = memory.fill(field.name)
        self.is_current_price = (
            field.money and bool(self.values) and field.name not in memory.other_prices
        )
        self.is_usual = self.fill >= 0.5 if self.values else field.usual

    @cached_property
    def is_steady(self) -> bool:
        """Whether every one of enough rows had a value, and of the column's type."""
        return self.fill == 1 and len(self.values) >= 8 and self.shape.kind_share == 1

    @cached_property
    def may_change(self) -> bool:
        """Whether all its values may have changed since the last run, as scores and ages do."""
        has_digits = all(re.search(r"\d", text) and len(text) < 30 for text in self.values)
        is_date = self.field.type == "date"
        return self.field.relative or (has_digits and not is_date) or self.field.type == "number"

    @cached_property
    def values_per_row(self) -> float:
        counts = [len(texts_of(row[self.name])) for row in self._rows if self.name in row]
        return fmean(counts or [1])

    @cached_property
    def has_nested_values(self) -> bool:
        return any(_nests(row.get(self.name)) for row in self._rows)

    def was_one_with(self, other: str) -> bool:
        """Whether two columns often held one value, as a price and a regular price do."""
        pairs = [(row[self.name], row.get(other)) for row in self._rows if self.name in row]
        return sum(a == b for a, b in pairs) > 0.4 * len(pairs)

    def meant(self, cell: Cell | None) -> list[str]:
        """The cell's values, less a placeholder such as `n/a` in a column of numbers."""
        texts = texts_of(cell)
        if self.field.type == "string":
            return [text for text in texts if any(map(str.isalnum, text))]
        return [t for t in texts if self.shape.is_of_kind(t) or not self.shape.has(t)]

    def credit(self, before: list[str], now: list[str]) -> float | None:
        """How far two cells agree, from 0 to 1. None for ages, which cannot be compared."""
        if self.field.relative and before and now:
            return None
        if before == now:
            return 1.0
        if not (before and now):
            return 0.0
        if len(before) > 1 or len(now) > 1:
            return 0.9 * len(set(before) & set(now)) / len({*before, *now})
        if self.field.type == "number":
            return self._number_credit(before[0], now[0])
        if self.field.type == "date":
            return self._date_credit(before[0], now[0])
        if self.field.type == "url":
            return _SAME * (self._address(before[0]) == self._address(now[0]))
        return _SAME if before[0].casefold() == now[0].casefold() else 0.0

    def _address(self, url: str) -> str:
        """The part of the address that names the item. Sessions and signatures come and go."""
        return url.partition("?")[0] if self._paths_differ else without_tracking(url)

    @cached_property
    def _paths_differ(self) -> bool:
        return len({url.partition("?")[0] for url in self.values}) >= 0.9 * len(set(self.values))

    def _number_credit(self, before: str, now: str) -> float:
        old, new = (scan_number(text, self.context.culture) for text in (before, now))
        if old is None or new is None:
            return 0.0
        value = old.value(self.field.decimal or ".") or 0
        if value in (new.with_point, new.with_comma):
            return _SAME
        sizes = sorted(abs(n or 0) + 1 for n in (value, new.value(self.field.decimal or ".")))
        return 0.5 * (sizes[0] / sizes[1]) ** 2

    def _date_credit(self, before: str, now: str) -> float:
        old, new = (scan_date(text, self.context.culture.language) for text in (before, now))
        if not (old and new and ({old.day_first, old.month_first} - {None}) & set(new[:2])):
            return 0.0
        return _SAME if old.clock[:9] == new.clock[:9] or not old.clock else 0.3


class Trial:
    def __init__(self, sought: Sought, reading: Reading, others: Sequence[Sought]) -> None:
        self.sought = sought
        self.reading = reading
        self._others = [
            other
            for other in others
            if other is not sought and other.field.type == sought.field.type
        ]
        self.credits: dict[int, float] = {}
        """For each known row that has a value, or had one."""
        for number, cells in reading.sheet.known.items():
            before = sought.meant(cells.get(sought.name))
            now = sought.meant(reading.cells[number])
            if (before or now) and (credit := sought.credit(before, now)) is not None:
                self.credits[number] = credit
        self.matches = sum(credit >= _SAME for credit in self.credits.values())
        self.likeness = sought.shape.likeness(reading.texts)

    def of(self, reading: Reading) -> "Trial":
        """The same column's trial of another reading."""
        return Trial(self.sought, reading, self._others)

    @property
    def is_precise(self) -> bool:
        """Whether it is right in every known row in which it reads anything."""
        read = [c for number, c in self.credits.items() if self.reading.cells[number] is not None]
        return bool(read) and min(read) >= _SAME

    @property
    def agreement(self) -> float:
        return sum(self.credits.values()) / max(len(self.credits), 2)

    @property
    def is_proven(self) -> bool:
        """Whether known rows show their old values here."""
        count = len(self.credits)
        return self.matches >= max(0.6 * count, 2) or (
            self.matches == count == 1 and self.likeness >= 0.8
        )

    @property
    def is_refuted(self) -> bool:
        """Whether known rows show other values here, in a column whose values stay."""
        if not self.sought.values or len(self.credits) < 3:
            return False
        if self.sought.field.money:
            return self.agreement < 0.1
        if self.sought.may_change:
            return False
        is_category = self.sought.shape.variety < 0.4 and self.likeness >= 0.9
        return self.matches < 0.3 * len(self.credits) and not is_category

    @cached_property
    def keeps_kind(self) -> bool:
        shape, texts = self.sought.shape, self.reading.texts
        if shape.has_turned(texts):
            return False
        fitting = sum(map(shape.accepts, texts))
        if fitting >= 0.7 * shape.kind_share * len(texts):
            return True
        # A few recurring words, as "sold out", stand for no value.
        words = {text for text in texts if not shape.is_of_kind(text)}
        return (
            fitting > 0.2 * len(texts) and len(words) < 3 and not re.search(r"\d", "".join(words))
        )

    @property
    def reads_other_prices(self) -> bool:
        """After a price cut, the remembered price is just where the former one now shows."""
        return self.sought.is_current_price and self.reading.has_other_prices

    @property
    def is_in_its_place(self) -> bool:
        """Whether it has its old header or label, or else its old class at its old position."""
        before, now = self.sought.place, self.reading.place
        if before.caption:
            return before.caption == now.caption
        return bool(before.marks) and (before.marks, before.spot) == (now.marks, now.spot)

    @cached_property
    def naming(self) -> float:
        """From -1, if the page gives the reading another column's name, to 1 for this one's."""
        if not self.reading.count:
            return 0.0
        place = self.reading.place
        own = _named_alike(self.sought, place)
        theirs = max((_named_alike(other, place) for other in self._others), default=0.0)
        return own if own >= theirs else own - theirs

    @property
    def is_renamed(self) -> bool:
        """Whether its header or label now says something else."""
        sought = self.sought
        if sought.field.type == "date" and self.naming < NAMED and self.reading.texts:
            if sought.shape.date_labels(self.reading.texts) - sought.shape.date_labels():
                return not self.is_proven
        before, now = sought.place.caption, self.reading.place.caption
        return bool(before and now) and before != now and self.naming < NAMED

    @cached_property
    def score(self) -> float:
        sought, reading = self.sought, self.reading
        if not reading.count or not self.keeps_kind or self.reads_other_prices:
            return 0.0
        fill = 1 - abs(reading.count / len(reading.cells) - sought.fill)
        if sought.field.multiple:
            if any(map(_nests, reading.cells)) and not sought.has_nested_values:
                return 0.0  # it reads a list's holder as well as its values
            counts = sorted((len(reading.texts) / reading.count, sought.values_per_row))
            fill += counts[0] / counts[1] - 1
        same_source = reading.field.attribute == sought.field.attribute
        plain = 4 * self.agreement + 2 * self.likeness + fill + 0.2 * same_source
        # A pattern learned from today's values may not hold for tomorrow's.
        plain -= 0.15 * (reading.field.pattern not in (None, sought.field.pattern))
        if plain <= 1.5:
            return plain
        return plain + 1.5 * self.naming - (reading.place.struck != sought.place.struck)

    def displaced(self, siblings: Sequence[Reading]) -> list[int]:
        """The known rows whose old value still shows, in a place that this is not."""
        sheet, name = self.reading.sheet, self.sought.name
        found = []
        for number, credit in self.credits.items():
            # Another column may come to hold the same number, as a former price does.
            read = {
                text
                for other in siblings
                for text in texts_of(other.cells[number])
                if self.sought.may_change or text in _held_by_others(sheet.known[number], name)
            }
            own = texts_of(self.reading.cells[number])
            contents = sheet.contents[number]
            shown = contents.standing if own else contents.values
            for text in self.sought.meant(sheet.known[number].get(name)):
                is_telling = len(text) > 2 or not own
                if credit < _SAME and is_telling and text in shown and text not in {*read, *own}:
                    found.append(number)
                    break
        return found


def _nests(cell: Cell | None) -> bool:
    """Whether one of a cell's values holds two of the others."""
    texts = texts_of(cell)
    return any(sum(part in whole for part in texts) > 2 for whole in texts)


def _held_by_others(cells: Cells, name: str) -> set[str]:
    return {text for other, cell in cells.items() if other != name for text in texts_of(cell)}


def _named_alike(sought: Sought, place: Place) -> float:
    old = sought.place
    names = (old.caption, old.marks, stems(sought.name.replace("_", " ")))
    by_other_words = (
        _overlap(name, words)
        for name in names
        for words in (place.caption, place.unit, place.marks)
    )
    return max(_overlap(old.caption, place.caption), 0.7 * max(by_other_words))


def _overlap(name: Sequence[str], words: Sequence[str]) -> float:
    """How much of the name is among the words. Words beside it count against it a little."""
    shared = len(set(name) & set(words))
    return shared / (len(name) + 0.25 * (len(words) - shared)) if shared else 0.0
