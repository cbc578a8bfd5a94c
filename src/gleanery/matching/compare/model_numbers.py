"""Finds and compares the model numbers in names: whole (KX-410B), and by their parts (H2, H5)."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from operator import contains
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.process import cpdist

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints, ItemLists, flags_at
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.signals import Signal
from gleanery.matching.compare.variants import split_off_sizes
from gleanery.matching.words import PARTICLES, plain

_PUNCTUATION = re.compile(r"[\W_]+")
_MEASURE = re.compile(
    r"[\dx]+(?:st|nd|rd|th|s|[kmgt]b|[kmg]?hz|[cm]m|in|inch|ft|foot|w|watts?|v|p|i|x|mp|oz|lbs?|ml"
    r"|k?g|pack|pk|disc|bit|port|way|channel|cup|piece|mah|dpi|rpm)"
)
_NUMBER = re.compile(
    r"(?:(?<![a-z])([a-z]+)([ -]?))?(?<![\d.$])(\d+(?:\.\d+)?)(?=([a-z]*)[ -]?([a-z]*))"
)
_DIGIT = re.compile(r"\d")

_MAX_NUMBERS = 6

_MAX_MODELS = 4
_MAX_TEXT = 300
_ALIKE = 0.7


class Designation(NamedTuple):
    """A number with the letters around it, as in H2, "dsc w 55" or 4500X."""

    prefix: str
    digits: str
    suffix: str
    next_word: str
    is_code: bool
    """The prefix is joined to it or is very short, and so is no ordinary word."""

    @property
    def is_short(self) -> bool:
        """As T14s and the 7a of "Pixel 7a" are."""
        has_long_prefix = self.is_code and len(self.prefix) > 1
        return not has_long_prefix and len(self.digits) <= 3 and len(self.suffix) <= 1


def find_models(text: str) -> list[str]:
    if not _DIGIT.search(text):
        return []
    found = []
    for chunk in re.split(r"[\s,;()]+", plain(text)):
        if chunk.isalpha():
            continue
        model = _PUNCTUATION.sub("", chunk)
        digits = sum(map(str.isdecimal, model))
        if digits == len(model):
            if digits >= 5 and not re.search(r"\d{4}\W\d", chunk):
                found.append(model)
        elif digits and len(model) >= 4 and not _MEASURE.fullmatch(model):
            found.append(model)
    return list(dict.fromkeys(found))


def find_designations(text: str) -> list[Designation]:
    if not _DIGIT.search(text):
        return []
    found = []
    for prefix, gap, digits, suffix, after in _NUMBER.findall(split_off_sizes(plain(text))[0]):
        if gap == " " and prefix in PARTICLES:
            prefix = ""
        if suffix not in ("st", "nd", "rd", "th") and (prefix or len(digits) >= 3):
            is_code = bool(prefix) and (gap != " " or len(prefix) <= 2)
            number = digits.removesuffix(".0").lstrip("0")
            found.append(Designation(prefix, number, suffix, after, is_code))
    return list(dict.fromkeys(found))


def squeeze(text: str) -> str:
    """The text's letters and digits, in which to look for a model however it is punctuated."""
    return _PUNCTUATION.sub("", plain(text))


class Designations(NamedTuple):
    """For each pair of texts, from 0 to 1."""

    agree: Floats
    """How rare the rarest shared one is."""
    code_differs: Floats
    """The same code letters have another number: H2 and H5."""
    number_differs: Floats
    """The same word has another number: Boeing 737 and Boeing 747."""
    prefix_differs: Floats
    suffix_differs: Floats
    suffix_in_one: Floats
    sibling: Floats
    """A short code has one more letter: T14 and T14s. On a long code that is often a colour."""
    unrelated: Floats
    """Each has a code, and they have none in common."""
    in_one: Floats


class DesignationComparer:
    def __init__(self, texts: Sequence[str]) -> None:
        lists = [find_designations(text)[:_MAX_NUMBERS] for text in texts]
        found = [designation for designations in lists for designation in designations]
        self._lists = ItemLists(lists)
        places = {"": 0}

        def number(words: Iterable[str]) -> Ints:
            return np.array([places.setdefault(word, len(places)) for word in words], np.int64)

        self._digits = number(d.digits for d in found)
        self._suffix = number(d.suffix for d in found)
        self._next = number(d.next_word for d in found)
        # DSC-W55 and DSCW55 end their prefixes alike.
        self._endings = np.array([number(d.prefix[-n:] for d in found) for n in (1, 2, 3)])
        self._reach = np.array([min(len(d.prefix), 3) for d in found], np.int64)
        self._is_code = np.array([d.is_code for d in found], bool)
        self._is_short = np.array([d.is_short for d in found], bool)
        self._has_code = np.array([any(d.is_code for d in some) for some in lists], bool)
        keys = arrays.factorize((d.prefix[-1:], d.digits) for d in found)[1]
        others = np.maximum(np.bincount(keys)[keys] - 1, 1)
        self._rarity = (1 - np.log(others) / np.log(len(texts) + 30)).astype(np.float32)

    def compare(self, x: Ints, y: Ints) -> Designations:
        """`x` and `y` are indexes of texts."""
        result = np.zeros((len(Designations._fields), len(x)), np.float32)
        some = np.flatnonzero((self._lists.counts[x] > 0) & (self._lists.counts[y] > 0))
        result[:-1, some] = self._grade(x[some], y[some])
        result[-1] = (self._has_code[x] != self._has_code[y]) & (result[0] == 0)
        return Designations(*result)

    def _grade(self, x: Ints, y: Ints) -> list[Floats | Flags]:
        (pairs, left), (_, right) = self._lists.items(x), self._lists.items(y)
        i, j = self._lists.crossed(x, y)
        pair, p, q = pairs[i], left[i], right[j]
        reach = np.minimum(self._reach[p], self._reach[q])
        same_prefix = (reach > 0) & (self._endings[reach - 1, p] == self._endings[reach - 1, q])
        same_digits = self._digits[p] == self._digits[q]
        codes = self._is_code[p] & self._is_code[q]
        same = same_digits & (same_prefix | ~codes)
        suffixes = self._suffix[p], self._suffix[q]
        same_suffix = suffixes[0] == suffixes[1]
        same_suffix |= (suffixes[0] == 0) & (self._next[p] == suffixes[1])
        same_suffix |= (suffixes[1] == 0) & (self._next[q] == suffixes[0])

        def neither(chosen: Flags) -> Flags:
            """Whether neither of the two is in any of the chosen pairings."""
            return ~flags_at(i[chosen], len(left))[i] & ~flags_at(j[chosen], len(right))[j]

        def any_of(chosen: Flags) -> Flags:
            return flags_at(pair[chosen], len(x))

        unmatched, inexact = neither(same), same & neither(same & same_suffix)
        both_suffixed = (suffixes[0] > 0) & (suffixes[1] > 0)
        shared = same & same_prefix & same_suffix
        return [
            arrays.group_max(pair[shared], self._rarity[p[shared]], len(x)),
            any_of(unmatched & same_prefix & codes),
            any_of(unmatched & same_prefix & ~codes & (self._reach[p] == self._reach[q])),
            any_of(unmatched & same_digits),
            any_of(inexact & both_suffixed),
            any_of(inexact & ~both_suffixed),
            any_of(inexact & ~both_suffixed & same_prefix & self._is_short[p] & self._is_short[q]),
            any_of(codes) & ~any_of(same & (self._is_code[p] | self._is_code[q])),
        ]


def _squeeze_rows(table: Table, label: Column) -> NDArray[np.object_]:
    """For each row, the letters and digits of all the columns that may mention its model."""
    texts = np.array([squeeze(text) for text in label.texts], object)[label.distinct[1]]
    for column in table.columns:
        if column.kind in ("text", "long_text", "code"):
            squeezed = [" " + squeeze(text)[:_MAX_TEXT] for text in column.texts]
            texts += np.array(squeezed, object)[column.distinct[1]]
    return texts


class ModelComparer:
    def __init__(self, table: Table, label: Column) -> None:
        self._label, self._cell_of = label, label.distinct[1]
        self._designations = DesignationComparer(label.texts)
        models = [find_models(text) for text in label.texts]
        names = dict(zip(table.names.tolist(), self._cell_of.tolist(), strict=True))
        holders = Counter(model for cell in names.values() for model in models[cell])
        worth = {
            model: 1 / (1 + log(max(holders[model] - 1, 1))) * min(len(model) / 6, 1)
            for found in models
            for model in found
        }
        self._models = [sorted(found, key=lambda m: -worth[m])[:_MAX_MODELS] for found in models]
        self._lists = ItemLists(self._models)
        distinct, self._which = arrays.factorize(model for found in self._models for model in found)
        self._spelt = np.array(distinct, object)
        self._worth = np.array([worth[model] for model in distinct], np.float32)
        self._digits = arrays.factorize(re.sub(r"\D", "", model) for model in distinct)[1]
        # D300 is not held by D3000, though its letters are.
        places = {model: place for place, model in enumerate(distinct)}
        shorter = [places.get(m[:-1], -1) if m[-2:].isdecimal() else -1 for m in distinct]
        self._shorter = np.array(shorter, np.int64)
        self._texts = _squeeze_rows(table, label) if distinct else np.full(table.size, "", object)

    def terms(self) -> list[list[str]]:
        return self._label.for_rows(self._models)

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        x, y = self._cell_of[a], self._cell_of[b]
        same, within, near, variant, different = self._grade(a, b)
        short = self._designations.compare(x, y)
        # Beside a shared model, a code that differs is more often a lens or a part number.
        unsettled = ((same == 0) & (within == 0)) * (1 - 0.8 * short.agree)
        other = "different model number"
        return [
            Signal("model agrees", same, 6.0, "same model number"),
            Signal("model within", within, 4.0, "same model number"),
            Signal("model is near", near, 2.0, "similar model number"),
            Signal("model variant", variant, -2.0, other),
            Signal("model differs", different, -2.0, other),
            Signal("model code agrees", short.agree, 0.05),
            Signal("model code differs", short.code_differs * unsettled, -2.0, other),
            Signal("model second code differs", short.code_differs * (1 - unsettled), -0.05),
            Signal("model number differs", short.number_differs, -0.5),
            Signal("model prefix differs", short.prefix_differs * unsettled, -1.0, other),
            Signal("model suffix differs", short.suffix_differs, -1.0, other),
            Signal("model suffix in one", short.suffix_in_one, -0.7, other),
            Signal("model sibling", short.sibling, -0.5, other, doubts=True),
            Signal("model codes unrelated", short.unrelated * unsettled, -0.05),
            Signal("model code in one", short.in_one * unsettled, -0.05),
        ]

    def _grade(self, a: Ints, b: Ints) -> tuple[Floats, Floats, Floats, Floats, Flags]:
        x, y = self._cell_of[a], self._cell_of[b]
        (left_pair, left), (right_pair, right) = self._lists.items(x), self._lists.items(y)
        left, right = self._which[left], self._which[right]
        i, j = self._lists.crossed(x, y)
        equal = left[i] == right[j]
        same, within, near = np.zeros((3, len(a)), np.float32)
        np.maximum.at(same, left_pair[i[equal]], self._worth[left[i[equal]]])
        lacking = []
        for pair, own, at, others, rows in (
            (left_pair, left, i, right[j], b),
            (right_pair, right, j, left[i], a),
        ):
            lacks = ~flags_at(at[equal], len(own))
            hidden = flags_at(at[self._shorter[others] == own[at]], len(own))
            sought = np.flatnonzero(lacks & ~hidden)
            texts, models = self._texts[rows[pair[sought]]], self._spelt[own[sought]]
            held = sought[np.fromiter(map(contains, texts, models), bool, len(sought))]
            np.maximum.at(within, pair[held], self._worth[own[held]])
            lacks[held] = False
            lacking.append(lacks)
        rivals = lacking[0][i] & lacking[1][j]
        pair, p, q = left_pair[i[rivals]], left[i[rivals]], right[j[rivals]]
        likeness = cpdist(self._spelt[p].tolist(), self._spelt[q].tolist(), scorer=fuzz.ratio) / 100
        alike, same_digits = likeness >= _ALIKE - 1e-6, self._digits[p] == self._digits[q]
        np.maximum.at(near, pair[alike & same_digits], likeness[alike & same_digits])
        found = (same > 0) | (within > 0)
        variant = np.maximum(flags_at(pair[alike & ~same_digits], len(a)), near * found)
        different = flags_at(pair, len(a)) & ~found & (near == 0)
        return same, (within - same).clip(0), near * ~found, variant, different
