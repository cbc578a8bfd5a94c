"""Scores a selector's reading as a remembered field: by its values, their looks, and its labels."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import product, starmap
from statistics import fmean

from gleanery.core.urls import without_tracking
from gleanery.core.values.context import Context
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.extract.listing.plan import Cell, Field, texts_of
from gleanery.extract.repair.memory import Memory, Place, stem_words
from gleanery.extract.repair.sample import FieldReading
from gleanery.extract.repair.value_profile import ValueProfile
from gleanery.extract.weights import sum_weights

_NAMED = 0.5
"""The least `name_match` at which the page is taken to name a field."""
_SAME = 0.9
"""The least similarity of two cells that say the same."""
_WEIGHTS = {
    # Of its values
    "agreement": 4.0,
    "likeness": 2.0,
    "filled_alike": 1.0,
    "same_attribute": 0.2,
    "new_pattern": -0.15,  # one learned from today's values may not hold for tomorrow's
    # Of its place, which counts only if the values score over `_MIN_VALUE_SCORE`
    "name_match": 1.5,
    "struck_differs": -1.0,
}
_MIN_VALUE_SCORE = 1.5


class TargetField:
    """A field to find again, with what is remembered of it."""

    def __init__(self, field: Field, memory: Memory, context: Context) -> None:
        self.field = field
        self.name = field.name
        self.context = context
        self.values = memory.values(field.name)
        self.profile = ValueProfile(field, self.values, context)
        self.place = memory.places.get(field.name, Place())
        self.fill = memory.fill(field.name)
        self.is_usual = self.fill >= 0.5 if self.values else field.usual
        is_price = field.money and bool(self.values)
        self.is_current_price = is_price and field.name not in memory.other_prices
        self._rows = [row for row in memory.rows if field.name in row]

    @cached_property
    def is_steady(self) -> bool:
        """Whether every one of enough rows had a value, and of the field's type."""
        return self.fill == 1 and len(self.values) >= 8 and self.profile.typed_share == 1

    @cached_property
    def may_change(self) -> bool:
        """Whether all its values may have changed since the last run, as scores and ages do."""
        has_digits = all(re.search(r"\d", text) and len(text) < 30 for text in self.values)
        is_date = self.field.type == "date"
        return self.field.relative or (has_digits and not is_date) or self.field.type == "number"

    @cached_property
    def values_per_row(self) -> float:
        return fmean([len(texts_of(row[self.name])) for row in self._rows] or [1])

    @cached_property
    def has_nested_values(self) -> bool:
        return any(_is_nested(row[self.name]) for row in self._rows)

    def often_equalled(self, other: str) -> bool:
        """Whether two fields often held one value, as a price and a regular price do."""
        return sum(row[self.name] == row.get(other) for row in self._rows) > 0.4 * len(self._rows)

    def real_values(self, cell: Cell | None) -> list[str]:
        """The cell's values, less a placeholder such as `n/a` in a field of numbers."""
        texts = texts_of(cell)
        if self.field.type == "string":
            return [text for text in texts if any(map(str.isalnum, text))]
        return [t for t in texts if self.profile.has_type(t) or not self.profile.has(t)]

    def compare(self, before: list[str], now: list[str]) -> float | None:
        """The similarity of two cells, from 0 to 1. None for ages, which cannot be compared."""
        if self.field.relative and before and now:
            return None
        if before == now:
            return 1.0
        if not (before and now):
            return 0.0
        if len(before) > 1 or len(now) > 1:
            return _SAME * len(set(before) & set(now)) / len({*before, *now})
        if self.field.type == "number":
            return self._compare_numbers(before[0], now[0])
        if self.field.type == "date":
            return self._compare_dates(before[0], now[0])
        key = self._url_key if self.field.type == "url" else str.casefold
        return _SAME if key(before[0]) == key(now[0]) else 0.0

    def _url_key(self, url: str) -> str:
        """The part of the URL that names the item. Sessions and signatures come and go."""
        return url.partition("?")[0] if self._paths_differ else without_tracking(url)

    @cached_property
    def _paths_differ(self) -> bool:
        return len({url.partition("?")[0] for url in self.values}) >= 0.9 * len(set(self.values))

    def _compare_numbers(self, before: str, now: str) -> float:
        old, new = (scan_number(text, self.context.culture) for text in (before, now))
        if old is None or new is None:
            return 0.0
        value = old.value(self.field.decimal or ".") or 0
        if value in (new.with_point, new.with_comma):
            return _SAME
        low, high = sorted(abs(n or 0) + 1 for n in (value, new.value(self.field.decimal or ".")))
        return 0.5 * (low / high) ** 2

    def _compare_dates(self, before: str, now: str) -> float:
        old, new = (scan_date(text, self.context.culture.language) for text in (before, now))
        if not (old and new and ({old.day_first, old.month_first} - {None}) & set(new[:2])):
            return 0.0
        return _SAME if old.clock[:9] == new.clock[:9] or not old.clock else 0.3


class CandidateScore:
    """The evidence that a reading is a target field, and not one of the other `targets`."""

    def __init__(
        self, target: TargetField, reading: FieldReading, targets: Sequence[TargetField]
    ) -> None:
        self.target = target
        self.reading = reading
        self.rivals = [t for t in targets if t is not target and t.field.type == target.field.type]
        self.similarities: dict[int, float] = {}
        """Of the old value and the new, for each known row that has either."""
        for number, cells in reading.sample.known.items():
            before = target.real_values(cells.get(target.name))
            now = target.real_values(reading.cells[number])
            if (before or now) and (similarity := target.compare(before, now)) is not None:
                self.similarities[number] = similarity
        self.compared = len(self.similarities)
        self.matches = sum(similarity >= _SAME for similarity in self.similarities.values())
        self.agreement = sum(self.similarities.values()) / max(self.compared, 2)
        self.likeness = target.profile.likeness(reading.texts)

    def is_filled(self, share: float) -> bool:
        """Whether it has values in at least that share of the rows that should have one."""
        return self.reading.count >= share * self.target.fill * len(self.reading.cells)

    @property
    def is_precise(self) -> bool:
        """Whether it is right in every known row in which it reads anything."""
        read = [s for n, s in self.similarities.items() if self.reading.cells[n] is not None]
        return bool(read) and min(read) >= _SAME

    @property
    def is_proven(self) -> bool:
        """Whether known rows show their old values here."""
        if self.compared == 1:
            return self.matches == 1 and self.likeness >= 0.8
        return self.matches >= max(0.6 * self.compared, 2)

    @property
    def is_refuted(self) -> bool:
        """Whether known rows show other values here, in a field whose values stay."""
        if not self.target.values or self.compared < 3:
            return False
        if self.target.field.money:
            return self.agreement < 0.1
        is_category = self.target.profile.variety < 0.4 and self.likeness >= 0.9
        return self.matches < 0.3 * self.compared and not (self.target.may_change or is_category)

    @cached_property
    def keeps_type(self) -> bool:
        profile, texts = self.target.profile, self.reading.texts
        if profile.has_become_typed(texts):
            return False
        fitting = sum(map(profile.accepts, texts))
        if fitting >= 0.7 * profile.typed_share * len(texts):
            return True
        # A few recurring words, such as "sold out", stand for no value.
        words = {text for text in texts if not profile.has_type(text)}
        are_placeholders = len(words) < 3 and not re.search(r"\d", "".join(words))
        return are_placeholders and fitting > 0.2 * len(texts)

    @property
    def reads_other_prices(self) -> bool:
        """After a price cut, the remembered price is just where the former one now shows."""
        return self.target.is_current_price and self.reading.has_other_prices

    @property
    def is_in_old_place(self) -> bool:
        """Whether it has its old header or label, or else its old class at its old position."""
        before, now = self.target.place, self.reading.place
        if before.caption:
            return before.caption == now.caption
        return bool(before.marks) and (before.marks, before.spot) == (now.marks, now.spot)

    @cached_property
    def name_match(self) -> float:
        """From -1, if the page gives the reading another field's name, to 1 for this one's."""
        if not self.reading.count:
            return 0.0
        place = self.reading.place
        own = _match_names(self.target, place)
        theirs = max((_match_names(rival, place) for rival in self.rivals), default=0.0)
        return own if own >= theirs else own - theirs

    @property
    def is_named(self) -> bool:
        return self.name_match >= _NAMED

    @property
    def is_renamed(self) -> bool:
        """Whether its header or label now says something else."""
        if self.is_named:
            return False
        target = self.target
        if target.field.type == "date" and target.profile.has_new_date_label(self.reading.texts):
            return not self.is_proven
        before, now = target.place.caption, self.reading.place.caption
        return bool(before and now) and before != now

    @cached_property
    def score(self) -> float:
        target, reading = self.target, self.reading
        if not reading.count or not self.keeps_type or self.reads_other_prices:
            return 0.0
        filled_alike = 1 - abs(reading.count / len(reading.cells) - target.fill)
        if target.field.multiple:
            if any(map(_is_nested, reading.cells)) and not target.has_nested_values:
                return 0.0  # it reads a list's holder as well as its values
            fewer, more = sorted((len(reading.texts) / reading.count, target.values_per_row))
            filled_alike += fewer / more - 1
        score = sum_weights(
            _WEIGHTS,
            agreement=self.agreement,
            likeness=self.likeness,
            filled_alike=filled_alike,
            same_attribute=reading.field.attribute == target.field.attribute,
            new_pattern=reading.field.pattern not in (None, target.field.pattern),
        )
        if score <= _MIN_VALUE_SCORE:
            return score
        differs = reading.place.struck != target.place.struck
        return score + sum_weights(_WEIGHTS, name_match=self.name_match, struck_differs=differs)

    def is_often_displaced(self, others: Sequence[FieldReading]) -> bool:
        return self.count_displaced(others) > max(1, self.compared / 3)

    def count_displaced(self, others: Sequence[FieldReading] = ()) -> int:
        """The known rows whose old value still shows, where neither this nor `others` read it."""
        differing = (n for n, similarity in self.similarities.items() if similarity < _SAME)
        return sum(self._is_displaced(number, others) for number in differing)

    def _is_displaced(self, number: int, others: Sequence[FieldReading]) -> bool:
        target, sample = self.target, self.reading.sample
        old_row, contents = sample.known[number], sample.contents[number]
        read = {text for other in others for text in texts_of(other.cells[number])}
        # A number may pass to another field, as to a former price. A text must have been there.
        if not target.may_change:
            read &= {t for name, c in old_row.items() if name != target.name for t in texts_of(c)}
        missed = set(target.real_values(old_row.get(target.name))) - read
        if own := texts_of(self.reading.cells[number]):
            return any(len(text) > 2 for text in missed.difference(own) & contents.visible)
        return bool(missed & contents.values)


def _is_nested(cell: Cell | None) -> bool:
    """Whether one of a cell's values holds two of the others."""
    texts = texts_of(cell)
    return any(sum(part in whole for part in texts) > 2 for whole in texts)


def _match_names(target: TargetField, place: Place) -> float:
    """How well the place's caption matches the old one, or less so, any of its names another."""
    old = target.place
    names = (old.caption, old.marks, stem_words(target.name.replace("_", " ")))
    pairs = product(names, (place.caption, place.unit, place.marks))
    return max(_overlap(old.caption, place.caption), 0.7 * max(starmap(_overlap, pairs)))


def _overlap(name: Sequence[str], words: Sequence[str]) -> float:
    """How much of the name is among the words. Words beside it count against it a little."""
    shared = len(set(name) & set(words))
    return shared / (len(name) + 0.25 * (len(words) - shared)) if shared else 0.0
