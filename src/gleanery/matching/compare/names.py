"""Compares the field that names a thing."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.matching import arrays
from gleanery.matching.arrays import Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.alignment import PAIRS_AT_ONCE, Aligner, Overlap
from gleanery.matching.compare.people import NameParts, PeopleComparer
from gleanery.matching.compare.signals import Signal, name_in_words
from gleanery.matching.compare.unmatched_words import (
    Unmatched,
    UnmatchedWords,
    unmatched_word_signals,
)
from gleanery.matching.compare.variants import (
    Contrast,
    TraitWords,
    VariantComparer,
    variant_signals,
)
from gleanery.matching.words import acronyms, salience, words_of


class NameComparison(NamedTuple):
    signals: list[Signal]
    likeness: Floats
    """How far each pair's names allow that it is one thing, from 0 to 1."""
    wording: NDArray[np.object_]


class NameComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._table, self._noun = table, name_in_words(column.name)
        self._personal = column.kind == "person"
        self._aligner = aligner = Aligner(table, column)
        self.filled = aligner.filled
        self._orders = arrays.numbered(map(tuple, aligner.words))[1][aligner.cell_of]
        self._unmatched_words = UnmatchedWords(table, aligner, personal=self._personal)
        self._people = PeopleComparer(table, column, aligner)
        self._variants = None if self._personal else VariantComparer(column)
        self._trait_words = None if self._personal else TraitWords(aligner)
        self._elsewhere = self._other_words(column)
        self._grams = self._gram_matrix()
        versions = np.unique(np.stack([table.names, table.contents]), axis=1)[0]
        self._versions = np.bincount(versions)[table.names]

    def _other_words(self, label: Column) -> arrays.Matrix:
        """Which words of names each row has in its other fields, as when values have shifted."""
        vocabulary = self._aligner.vocabulary
        known = set(vocabulary)
        total = arrays.Matrix((self._table.size, max(len(vocabulary), 1)), dtype=np.float32)
        for column in self._table.columns:
            is_about_others = self._personal and column.kind == "long_text"  # "wife of Robert"
            is_keyed = column.kind in ("url", "email", "phone", "date", "point")
            if column is not label and not is_keyed and not is_about_others:
                cells, which = column.distinct
                found = ([w for w in words_of(" ".join(c)[:300]) if w in known] for c in cells)
                total += arrays.bag_matrix([vocabulary, *found])[0][which + 1]
        return total.sign()

    def _gram_matrix(self) -> arrays.Matrix:
        aligner = self._aligner
        of_words = arrays.bag_matrix(_grams(word, 3) for word in aligner.vocabulary or [""])[0]
        grams = (aligner.matrix @ of_words).sign()[aligner.cell_of]
        grams.sort_indices()
        rarity = self._table.surprise - np.log(
            np.maximum(arrays.holders(grams, self._table.names), 1)
        )
        return arrays.unit_rows(arrays.weighted(grams, rarity))

    def terms(self) -> list[list[str]]:
        grams = {word: _grams(word, 4) for word in self._aligner.vocabulary}
        found = [self._terms(words, grams) for words in self._aligner.words]
        return [found[cell] for cell in self._aligner.cell_of.tolist()]

    def _terms(self, words: list[str], grams: dict[str, list[str]]) -> list[str]:
        telling = [word for word in words if salience(word) == 1] or words
        terms = words.copy()
        for word in telling:
            terms += grams[word]
        # Among many records each word is common, but two together are not.
        terms += map(" ".join, combinations(sorted(telling[:4]), 2))
        if not self._personal:
            for short in sorted((acronyms(words) | set(words[:2])) & self._aligner.capitals):
                if short not in words or len(words) <= 2:
                    terms += (f"{short}:{copy}" for copy in range(4))
        return terms

    def _align(
        self, a: Ints, b: Ints, contrasts: dict[str, Contrast]
    ) -> tuple[Overlap, Unmatched, NameParts, Ints]:
        """A word that the other row has in another field is not held against it."""
        aligner = self._aligner
        overlap = np.zeros((len(Overlap._fields), len(a)), np.float32)
        unmatched = np.zeros((len(Unmatched._fields), len(a)), np.float32)
        parts = np.zeros((len(NameParts._fields), len(a)), np.float32)
        lacking_kinds = np.zeros((2, len(a)), np.int64)
        for part in arrays.batches(len(a), PAIRS_AT_ONCE):
            alignment = aligner.align(aligner.cell_of[a[part]], aligner.cell_of[b[part]])
            parts[:, part] = self._people.grade(alignment)
            sides = (alignment.left, b[part]), (alignment.right, a[part])
            for kinds, (side, rows) in zip(lacking_kinds, sides, strict=True):
                if self._trait_words:
                    self._trait_words.match(side, contrasts, part)
                    kinds[part] = self._trait_words.unmatched(side)
                if self._elsewhere.nnz and (lacking := side.match == 0).any():
                    found = self._elsewhere[rows[side.pair[lacking]], side.word[lacking]]
                    side.match[lacking] = 0.7 * np.ravel(found)
            overlap[:, part] = aligner.weigh(alignment)
            unmatched[:, part] = self._unmatched_words.describe(alignment)
        return Overlap(*overlap), Unmatched(*unmatched), NameParts(*parts), lacking_kinds

    def compare(self, a: Ints, b: Ints) -> NameComparison:
        table, noun = self._table, self._noun
        both = self.filled[a] & self.filled[b]
        contrasts = self._variants.contrast(a, b) if self._variants else {}
        overlap, unmatched, parts, lacking_kinds = self._align(a, b, contrasts)
        grams = np.maximum(arrays.products(self._grams, self._grams, a, b), overlap.acronym)
        conflict = both * (1 - np.exp(-overlap.conflict / 0.25))
        same_words = both & (table.names[a] == table.names[b])
        same = both & (self._orders[a] == self._orders[b])
        repeats = np.log(np.minimum(self._versions[a], self._versions[b]).clip(2, 30) / 2)
        surplus = np.clip(overlap.shared - table.surprise, 0, 8)
        signals = [
            Signal("label rarity", np.minimum(overlap.shared, table.surprise), 1.0),
            Signal("label length", surplus, 0.1),
            Signal("label words", both * overlap.likeness**2, 2.5),
            Signal("label letters", grams**2, 2.5),
            Signal("label conflict", conflict, -4.0, seen=both),
            Signal("label extra", both * overlap.extra, -1.5),
            Signal("label spelling", both * overlap.respelt, -2.0),
            Signal(
                "label stretch", both * (overlap.respelt > 0.17) * self._personal, -3.2, seen=both
            ),
            Signal("label numerals", overlap.numerals, -3.0, f"different numbers in {noun}"),
            Signal("label repeats", repeats * overlap.likeness, -0.4),
            *unmatched_word_signals(unmatched, noun, personal=self._personal),
            *self._people.compare(a, b, parts),
            *variant_signals(
                contrasts, unmatched.number + overlap.numerals > 0, same, *lacking_kinds
            ),
        ]
        wordings = {
            "": ~both,
            "same {}": same,
            "{} in another order": same_words,
            "{} as an acronym": overlap.acronym > 0,
            "different {}": overlap.likeness < 0.3,
            "partly different {}": overlap.conflict > 0.15,
            "{} with initials": overlap.initials > 0,
            "{} spelt differently": overlap.respelt > 0.02,
            "one {} within the other": (overlap.conflict == 0) & (overlap.extra > 0),
            "similar {}": both,
        }
        return NameComparison(
            signals,
            np.where(both, np.sqrt(overlap.likeness) * (1 - 0.7 * conflict), 0.6),
            np.array([wording.format(noun) for wording in wordings], object)[
                np.argmax(list(wordings.values()), axis=0)
            ],
        )


def _grams(word: str, size: int) -> list[str]:
    return [f"<{word}>"[at : at + size] for at in range(max(len(word) + 3 - size, 1))]
