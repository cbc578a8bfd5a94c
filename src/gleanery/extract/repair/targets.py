"""A field to find again: what its values looked like, and how well a new one fits them."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import log, log1p
from statistics import fmean
from urllib.parse import urlsplit

from gleanery.core.urls import without_tracking
from gleanery.core.values.context import Context
from gleanery.core.values.dates.cells import is_age, scan_date
from gleanery.core.values.numbers import NumberCell, scan_number
from gleanery.extract.listing.plan import Cell, Field, texts_of
from gleanery.extract.repair.memory import LONGEST_VALUE, Memory, Place
from gleanery.extract.weights import sum_weights

SAME = 0.9
"""The least similarity of two cells that say the same."""
_URL = re.compile(r"(?:https?|ftp|file)://\S+|(?:mailto|tel):\S+")
_DRIFT = log(5)
"""How far a number's size may have moved since the last run."""
_UNKNOWN_FIT = 0.7
"""The fit of a value of the right type, where there is too little to compare it with."""
# The fit of a date or a text is the sum of the weights of its features.
_DATE_WEIGHTS = {"is_date": 0.6, "as_relative": 0.25, "known_mask": 0.15, "new_label": -0.05}
_TEXT_WEIGHTS = {"is_text": 0.25, "known_mask": 0.25, "known_trigrams": 0.5}


class ValueProfile:
    def __init__(self, field: Field, values: Sequence[str], context: Context) -> None:
        self._field = field
        self._context = context
        self._culture = context.culture
        self._values = list(values)
        self._seen = set(values)
        self._shortest = 0.8 * min(map(len, values), default=0)
        self._longest = 1.25 * max(map(len, values), default=0)
        self._fits: dict[str, float] = {}
        self.variety = len(self._seen) / len(values) if values else 1.0
        """1 if no two values were equal, and near 0 for a field of a few categories."""

    def has(self, text: str) -> bool:
        return text[:LONGEST_VALUE] in self._seen

    @cached_property
    def typed_share(self) -> float:
        """The share of the remembered values that were of the field's type."""
        return fmean(map(self.has_type, self._values)) if self._values else 1.0

    def has_type(self, text: str) -> bool:
        field = self._field
        if field.type == "url":
            return bool(_URL.fullmatch(text))
        if field.type == "date":
            return scan_date(text, self._culture.language) is not None
        if field.type == "number":
            number = scan_number(text, self._culture)
            if number is None:
                return field.convert(text, self._context) is not None
            if number.unit and not self.has(text) and is_age(text):
                return False
            return not (field.money and number.sign is None)
        return True

    def accepts(self, text: str) -> bool:
        """Whether the text is of the field's type, or odd in a way that old values were."""
        return self.has(text) or self.has_type(text) or _mask(text) in self._odd_masks

    def shares_values_with(self, other: "ValueProfile") -> bool:
        return not self._seen.isdisjoint(other._seen)

    def has_new_date_label(self, texts: Sequence[str]) -> bool:
        """Whether a word beside these dates, such as `closes`, stood beside no remembered one."""

        def labels(values: Iterable[str]) -> set[str]:
            days = (scan_date(text, self._culture.language) for text in values)
            return {day.label for day in days if day and day.label}

        return not labels(texts) <= labels(self._seen)

    def has_become_typed(self, texts: Sequence[str]) -> bool:
        """Whether a field of text now holds numbers or dates, which it did not."""

        def is_typed(text: str) -> bool:
            return bool(scan_number(text, self._culture) or scan_date(text, self._culture.language))

        if not self._can_compare_texts(texts) or fmean(map(is_typed, texts[:50])) <= 0.9:
            return False
        return fmean(map(is_typed, self._values[:50])) < 0.1

    def likeness(self, texts: Sequence[str]) -> float:
        """From 0 to 1, where 1 is as alike as the remembered values are to one another."""
        if not texts:
            return 0.0
        fit = fmean(map(self.fit, texts))
        likeness = 0.85 * min(1.0, fit / self._usual_fit) + 0.15 * fit  # the second breaks ties
        if len(texts) > 3 and len(set(texts)) == 1 and self.variety > 0.5:
            return likeness / 3  # a label or a button
        return likeness * 0.7 if self._has_new_label(texts) else likeness

    def fit(self, text: str) -> float:
        """From 0 to 1: how well one value would pass among the remembered ones."""
        if text not in self._fits:
            self._fits[text] = 1.0 if self.has(text) else self._fit_new(text[:LONGEST_VALUE])
        return self._fits[text]

    def _can_compare_texts(self, texts: Sequence[str]) -> bool:
        return self._field.type == "string" and len(set(texts)) >= 3 and bool(self._values)

    def _has_new_label(self, texts: Sequence[str]) -> bool:
        """Whether the texts all open or close with a word that the old values lacked, as `By`."""
        if not self._can_compare_texts(texts):
            return False
        ends = ({text.split()[end] for text in texts if text.strip()} for end in (0, -1))
        shared = (words.pop() for words in ends if len(words) == 1)
        return any(all(word not in old.split() for old in self._seen) for word in shared)

    @cached_property
    def _usual_fit(self) -> float:
        """How well each half of the remembered values fits the other half."""
        if len(self._values) < 4:
            return _UNKNOWN_FIT
        even, odd = self._values[::2], self._values[1::2]
        of_even, of_odd = (ValueProfile(self._field, half, self._context) for half in (even, odd))
        return max(0.5, fmean([*map(of_even.fit, odd), *map(of_odd.fit, even)]))

    def _fit_new(self, text: str) -> float:
        if not self.has_type(text):
            return 0.8 if self.accepts(text) else 0.0
        if not self._values:
            return _UNKNOWN_FIT
        by_type = {"url": self._fit_url, "number": self._fit_number, "date": self._fit_date}
        return by_type.get(self._field.type, self._fit_text)(text)

    def _fit_text(self, text: str) -> float:
        if bool(_URL.fullmatch(text)) != bool(_URL.fullmatch(self._values[0])):
            return 0.0
        trigrams = _trigrams(text)
        fit = sum_weights(
            _TEXT_WEIGHTS,
            is_text=True,
            known_mask=_mask(text) in self._masks,
            known_trigrams=len(trigrams & self._trigrams) / len(trigrams),
        )
        return fit * min(1.0, len(text) / self._shortest, self._longest / len(text))

    def _fit_date(self, text: str) -> float:
        day = scan_date(text, self._culture.language)
        has_known_mask = _mask(text) in self._masks
        return sum_weights(
            _DATE_WEIGHTS,
            is_date=True,
            as_relative=bool(day and day.ago) == self._field.relative,
            known_mask=has_known_mask,
            new_label=bool(day and day.label) and not has_known_mask,
        )

    def _fit_url(self, url: str) -> float:
        form = _url_form(url)
        if form in self._url_forms:
            return 1.0
        if len(self._url_forms) > max(2, len(self._values) / 4):  # links to many other sites
            return 0.8
        return 0.12 * max(sum(map(str.__eq__, form, other)) for other in self._url_forms)

    def _fit_number(self, text: str) -> float:
        number = scan_number(text, self._culture)
        if number is None or not self._numbers:
            return _UNKNOWN_FIT
        units = {known.unit for known in self._numbers}
        other_unit_fit = 0.8 if "" in (number.unit, *units) else 0.3
        unit_fit = 1.0 if number.unit in units else other_unit_fit
        sign_fit = 1.0 if (number.sign is None) in {n.sign is None for n in self._numbers} else 0.6
        value = number.value(self._field.decimal or ".")
        fractions = {isinstance(known, float) for known in self._numbers.values()}
        fraction_fit = 1.0 if isinstance(value, float) in fractions else 0.6
        # A sign or a unit says what a number is, so its size has to say less.
        slack = _DRIFT if number.sign or (number.unit and number.unit in units) else 0.0
        return unit_fit * sign_fit * self._fit_size(value, slack) * fraction_fit

    def _fit_size(self, value: float | None, slack: float) -> float:
        size, *sizes = (log1p(abs(one or 0)) for one in (value, *self._numbers.values()))
        low, high = min(sizes), max(sizes)
        beyond = max(low - size, size - high, 0.0)
        penalty = 0.15 * min(beyond / _DRIFT, 1) + max(beyond - slack, 0) / max(high - low, 0.1)
        return max(0.4, 1 - penalty)

    @cached_property
    def _numbers(self) -> dict[NumberCell, float | None]:
        """The remembered numbers, each with its value."""
        numbers = filter(None, (scan_number(text, self._culture) for text in self._seen))
        return {number: number.value(self._field.decimal or ".") for number in numbers}

    @cached_property
    def _masks(self) -> set[str]:
        return set(map(_mask, self._seen))

    @cached_property
    def _odd_masks(self) -> set[str]:
        return {_mask(text) for text in self._seen if not self.has_type(text)} - {"a"}

    @cached_property
    def _trigrams(self) -> set[str]:
        return {trigram for text in self._seen for trigram in _trigrams(text)}

    @cached_property
    def _url_forms(self) -> set[tuple[str, ...]]:
        return set(map(_url_form, self._seen))


def _mask(text: str) -> str:
    """The text with each run of words as `a` and each number as `9`."""
    return re.sub(r"[^\W\d]+(?:[ '’-][^\W\d]+)*", "a", re.sub(r"\d+", "9", text))[:24]


def _trigrams(text: str) -> set[str]:
    padded = f" {re.sub(r'[0-9]', '9', text)} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}


def _url_form(url: str) -> tuple[str, ...]:
    """Host, first folder, depth, ending and parameter names."""
    try:
        parts = urlsplit(url)
    except ValueError:  # clipped within its host
        return (url,) * 5
    steps = parts.path.strip("/").split("/")
    folder = re.sub(r"\d+", "9", steps[0]) if len(steps) > 1 or parts.query else ""
    ending = re.search(r"\.[a-z]{2,5}$|$", steps[-1] if parts.netloc else "")
    names = " ".join(sorted(pair.partition("=")[0] for pair in parts.query.split("&")))
    return parts.netloc or parts.scheme, folder, str(len(steps)), ending[0] if ending else "", names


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
        has_digits = all(re.search(r"\d", text) and len(text) < 30 for text in self.values)
        is_numeric = field.type == "number" or (has_digits and field.type != "date")
        self.may_change = field.relative or is_numeric
        """Whether all its values may have changed since the last run, as scores and ages do."""
        self._rows = [row for row in memory.rows if field.name in row]
        cells = [row[field.name] for row in self._rows]
        self.values_per_row = fmean([len(texts_of(cell)) for cell in cells] or [1])
        self.has_nested_values = any(map(is_nested, cells))
        paths = {url.partition("?")[0] for url in self.values}
        self._paths_differ = len(paths) >= 0.9 * len(set(self.values))

    @cached_property
    def is_steady(self) -> bool:
        """Whether every one of enough rows had a value, and of the field's type."""
        return self.fill == 1 and len(self.values) >= 8 and self.profile.typed_share == 1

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
            return SAME * len(set(before) & set(now)) / len({*before, *now})
        if self.field.type == "number":
            return self._compare_numbers(before[0], now[0])
        if self.field.type == "date":
            return self._compare_dates(before[0], now[0])
        key = self._url_key if self.field.type == "url" else str.casefold
        return SAME if key(before[0]) == key(now[0]) else 0.0

    def _url_key(self, url: str) -> str:
        """The part of the URL that names the item. Sessions and signatures come and go."""
        return url.partition("?")[0] if self._paths_differ else without_tracking(url)

    def _compare_numbers(self, before: str, now: str) -> float:
        old, new = (scan_number(text, self.context.culture) for text in (before, now))
        if old is None or new is None:
            return 0.0
        value = old.value(self.field.decimal or ".") or 0
        if value in (new.with_point, new.with_comma):
            return SAME
        low, high = sorted(abs(n or 0) + 1 for n in (value, new.value(self.field.decimal or ".")))
        return 0.5 * (low / high) ** 2

    def _compare_dates(self, before: str, now: str) -> float:
        old, new = (scan_date(text, self.context.culture.language) for text in (before, now))
        if not (old and new and ({old.day_first, old.month_first} - {None}) & set(new[:2])):
            return 0.0
        return SAME if old.clock[:9] == new.clock[:9] or not old.clock else 0.3


def is_nested(cell: Cell | None) -> bool:
    """Whether one of a cell's values holds two of the others."""
    texts = texts_of(cell)
    return any(sum(part in whole for part in texts) > 2 for whole in texts)
