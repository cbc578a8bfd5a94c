"""What a field's values look like, and how well another value would pass among them."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import log, log1p
from statistics import fmean
from urllib.parse import urlsplit

from gleanery.core.values.context import Context
from gleanery.core.values.dates.cells import is_age, scan_date
from gleanery.core.values.numbers import NumberCell, scan_number
from gleanery.extract.listing.plan import Field
from gleanery.extract.repair.memory import LONGEST_VALUE
from gleanery.extract.weights import sum_weights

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
        self._fits: dict[str, float] = {}

    def has(self, text: str) -> bool:
        return text[:LONGEST_VALUE] in self._seen

    @cached_property
    def variety(self) -> float:
        """1 if no two values were equal, and near 0 for a field of a few categories."""
        return len(self._seen) / len(self._values) if self._values else 1.0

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
        shortest, longest = self._lengths
        return fit * min(1.0, len(text) / shortest, longest / len(text))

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
        fractions = map(self._is_fraction, self._numbers)
        fraction_fit = 1.0 if self._is_fraction(number) in fractions else 0.6
        # A sign or a unit says what a number is, so its size has to say less.
        slack = _DRIFT if number.sign or (number.unit and number.unit in units) else 0.0
        return unit_fit * sign_fit * self._fit_size(self._size(number), slack) * fraction_fit

    def _fit_size(self, size: float, slack: float) -> float:
        low, high = min(self._sizes), max(self._sizes)
        beyond = max(low - size, size - high, 0.0)
        penalty = 0.15 * min(beyond / _DRIFT, 1) + max(beyond - slack, 0) / max(high - low, 0.1)
        return max(0.4, 1 - penalty)

    def _size(self, number: NumberCell) -> float:
        return log1p(abs(number.value(self._field.decimal or ".") or 0))

    def _is_fraction(self, number: NumberCell) -> bool:
        return isinstance(number.value(self._field.decimal or "."), float)

    @cached_property
    def _numbers(self) -> set[NumberCell]:
        return {number for text in self._seen if (number := scan_number(text, self._culture))}

    @cached_property
    def _sizes(self) -> list[float]:
        return [self._size(number) for number in self._numbers]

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
    def _lengths(self) -> tuple[float, float]:
        return 0.8 * min(map(len, self._seen)), 1.25 * max(map(len, self._seen))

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
