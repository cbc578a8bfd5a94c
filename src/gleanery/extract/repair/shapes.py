"""What a column's values look like, and how well another value would pass among them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import log, log1p
from statistics import fmean
from urllib.parse import urlsplit

from gleanery.core.values.ages import is_age
from gleanery.core.values.context import Context
from gleanery.core.values.dates import scan_date
from gleanery.core.values.numbers import NumberCell, scan_number
from gleanery.extract.listing.plan import Field
from gleanery.extract.repair.memory import CLIP

_URL = re.compile(r"(?:https?|ftp|file)://\S+|(?:mailto|tel):\S+")
_DRIFT = log(5)


class Shape:
    def __init__(self, field: Field, values: Sequence[str], context: Context) -> None:
        self._field = field
        self._context = context
        self._values = list(values)
        self._seen = set(values)
        self._fits: dict[str, float] = {}

    def has(self, text: str) -> bool:
        return text[:CLIP] in self._seen

    @cached_property
    def variety(self) -> float:
        """1 if no two values were equal, and near 0 for a column of a few categories."""
        return len(self._seen) / len(self._values) if self._values else 1.0

    @cached_property
    def kind_share(self) -> float:
        """The share of the remembered values that were of the column's type."""
        return fmean(map(self.is_of_kind, self._values)) if self._values else 1.0

    def is_of_kind(self, text: str) -> bool:
        field = self._field
        if field.type == "url":
            return bool(_URL.fullmatch(text))
        if field.type == "date":
            return scan_date(text, self._context.culture.language) is not None
        if field.type == "number":
            number = scan_number(text, self._context.culture)
            if number is None:
                return field.convert(text, self._context) is not None
            if number.unit and not self.has(text) and is_age(text):
                return False
            return not (field.money and number.sign is None)
        return True

    def accepts(self, text: str) -> bool:
        """Whether the text is of the column's type, or odd in a way that old values were."""
        return self.has(text) or self.is_of_kind(text) or _mask(text) in self._odd_masks

    def date_labels(self, texts: Sequence[str] | None = None) -> set[str]:
        """The words beside the dates in these texts, or in the remembered ones, as `closes`."""
        language = self._context.culture.language
        days = (scan_date(text, language) for text in texts or self._seen)
        return {day.label for day in days if day and day.label}

    def shares_words_with(self, other: "Shape") -> bool:
        return not self._seen.isdisjoint(other._seen)

    def has_turned(self, texts: Sequence[str]) -> bool:
        """Whether a column of text now holds numbers or dates, which it did not."""

        def typed_share(values: Sequence[str]) -> float:
            language = self._context.culture.language
            return fmean(
                bool(scan_number(v, self._context.culture) or scan_date(v, language))
                for v in values[:50]
            )

        if self._field.type != "string" or len(set(texts)) < 3 or not self._values:
            return False
        return typed_share(texts) > 0.9 and typed_share(self._values) < 0.1

    def likeness(self, texts: Sequence[str]) -> float:
        """From 0 to 1, where 1 is as alike as the remembered values are to one another."""
        if not texts:
            return 0.0
        fit = fmean(map(self.fit, texts))
        likeness = 0.85 * min(1.0, fit / self._usual_fit) + 0.15 * fit  # the second breaks ties
        if len(texts) > 3 and len(set(texts)) == 1 and self.variety > 0.5:
            return likeness / 3  # a label or a button
        return likeness * 0.7 if self._has_new_label(texts) else likeness

    def _has_new_label(self, texts: Sequence[str]) -> bool:
        """Whether the texts all open or close with a word that the old values lacked, as `By`."""
        if self._field.type != "string" or len(set(texts)) < 3 or not self._values:
            return False
        for end in (0, -1):
            words = {text.split()[end] for text in texts if text.strip()}
            if len(words) == 1 and not any(words & set(old.split()) for old in self._seen):
                return True
        return False

    def fit(self, text: str) -> float:
        if text not in self._fits:
            self._fits[text] = 1.0 if self.has(text) else self._fit(text[:CLIP])
        return self._fits[text]

    @cached_property
    def _usual_fit(self) -> float:
        if len(self._values) < 4:
            return 0.7
        halves = (self._values[::2], self._values[1::2])
        fits = [
            fit
            for known, other in (halves, halves[::-1])
            for fit in map(Shape(self._field, known, self._context).fit, other)
        ]
        return max(0.5, fmean(fits))

    def _fit(self, text: str) -> float:
        if not self.is_of_kind(text):
            return 0.8 * self.accepts(text)
        if not self._values:
            return 0.7
        if self._field.type == "url":
            return self._url_fit(text)
        if self._field.type == "number":
            return self._number_fit(text)
        has_mask = _mask(text) in self._masks
        if self._field.type == "date":
            day = scan_date(text, self._context.culture.language)
            is_as_before = bool(day and day.ago) == self._field.relative
            has_more_words = bool(day and day.label) and not has_mask
            return 0.6 + 0.25 * is_as_before + 0.15 * has_mask - 0.05 * has_more_words
        if bool(_URL.fullmatch(text)) != bool(_URL.fullmatch(self._values[0])):
            return 0.0
        grams = _trigrams(text)
        familiar = len(grams & self._grams) / len(grams)
        shortest, longest = self._lengths
        length = min(1.0, len(text) / shortest, longest / len(text))
        return (0.25 + 0.25 * has_mask + 0.5 * familiar) * length

    def _url_fit(self, url: str) -> float:
        form = _url_form(url)
        if form in self._url_forms:
            return 1.0
        is_mixed = len(self._url_forms) > max(2, len(self._values) / 4)  # links to other sites
        parts = max(sum(map(str.__eq__, form, other)) for other in self._url_forms)
        return 0.8 if is_mixed else 0.12 * parts

    def _number_fit(self, text: str) -> float:
        number = scan_number(text, self._context.culture)
        if number is None or not self._numbers:
            return 0.7
        units = {known.unit for known in self._numbers}
        unit = 1.0 if number.unit in units else 0.8 if "" in (number.unit, *units) else 0.3
        signs = {known.sign is None for known in self._numbers}
        value = self._size(number)
        low, high = min(self._sizes), max(self._sizes)
        beyond = max(low - value, value - high, 0.0)
        # A sign or a unit says what a number is, so its size has to say less.
        slack = _DRIFT if number.sign or (number.unit and number.unit in units) else 0.0
        beyond = 0.15 * min(beyond / _DRIFT, 1) + max(beyond - slack, 0) / max(high - low, 0.1)
        fractions = {self._is_fraction(known) for known in self._numbers}
        return (
            unit
            * (1.0 if (number.sign is None) in signs else 0.6)
            * max(0.4, 1 - beyond)
            * (1.0 if self._is_fraction(number) in fractions else 0.6)
        )

    def _size(self, number: NumberCell) -> float:
        return log1p(abs(number.value(self._field.decimal or ".") or 0))

    def _is_fraction(self, number: NumberCell) -> bool:
        return isinstance(number.value(self._field.decimal or "."), float)

    @cached_property
    def _numbers(self) -> set[NumberCell]:
        return {
            number for text in self._seen if (number := scan_number(text, self._context.culture))
        }

    @cached_property
    def _sizes(self) -> list[float]:
        return [self._size(number) for number in self._numbers]

    @cached_property
    def _masks(self) -> Counter[str]:
        return Counter(map(_mask, self._values))

    @cached_property
    def _odd_masks(self) -> set[str]:
        return {_mask(text) for text in self._seen if not self.is_of_kind(text)} - {"a"}

    @cached_property
    def _grams(self) -> set[str]:
        return {gram for text in self._seen for gram in _trigrams(text)}

    @cached_property
    def _lengths(self) -> tuple[float, float]:
        lengths = [len(text) for text in self._seen]
        return 0.8 * min(lengths), 1.25 * max(lengths)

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
