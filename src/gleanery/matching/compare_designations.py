"""Compares numbers by the letters around them: H2 with H5, "w 55" with W55, 4500 with 4500X."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gleanery.matching import bags
from gleanery.matching.bags import Flags, Floats, Ints
from gleanery.matching.item_lists import ItemLists, flags_at
from gleanery.matching.model_numbers import find_designations

_MAX_NUMBERS = 6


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
        self.is_empty = not found
        places = {"": 0}

        def number(words: Iterable[str]) -> Ints:
            return np.array([places.setdefault(word, len(places)) for word in words], np.int64)

        self._digits = number(d.digits for d in found)
        self._suffix, self._next = (
            number(d.suffix for d in found),
            number(d.next_word for d in found),
        )
        # DSC-W55 and DSCW55 end their prefixes alike.
        self._endings = np.array([number(d.prefix[-n:] for d in found) for n in (1, 2, 3)])
        self._reach = np.array([min(len(d.prefix), 3) for d in found], np.int64)
        self._is_code = np.array([d.is_code for d in found], bool)
        self._is_short = np.array([d.is_short for d in found], bool)
        self._has_code = np.array([any(d.is_code for d in some) for some in lists], bool)
        keys = bags.numbered((d.prefix[-1:], d.digits) for d in found)[1]
        self._rarity = 1 - np.log(np.maximum(np.bincount(keys)[keys] - 1, 1)) / np.log(
            len(texts) + 30
        )

    def compare(self, x: Ints, y: Ints) -> Designations:
        """Compare texts, which are given by their places."""
        result = np.zeros((len(Designations._fields), len(x)), np.float32)
        some = np.flatnonzero((self._lists.counts[x] > 0) & (self._lists.counts[y] > 0))
        for part in bags.batches(len(some)):
            result[:-1, some[part]] = self._grade(x[some[part]], y[some[part]])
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
        agree = np.zeros(len(x), np.float32)
        shared = same & same_prefix & same_suffix
        np.maximum.at(agree, pair[shared], self._rarity[p[shared]].astype(np.float32))
        return [
            agree,
            any_of(unmatched & same_prefix & codes),
            any_of(unmatched & same_prefix & ~codes & (self._reach[p] == self._reach[q])),
            any_of(unmatched & same_digits),
            any_of(inexact & both_suffixed),
            any_of(inexact & ~both_suffixed),
            any_of(inexact & ~both_suffixed & same_prefix & self._is_short[p] & self._is_short[q]),
            any_of(codes) & ~any_of(same & (self._is_code[p] | self._is_code[q])),
        ]
