"""Compares the column that names a thing: the words that two names share, and those they do not."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.alignment import Aligner, Alignment, Side, are_in_use
from gleanery.matching.compare.people import PeopleComparer
from gleanery.matching.compare.signals import Signal, name_in_words
from gleanery.matching.compare.variants import ROMAN, NameVariants, variant_signals
from gleanery.matching.compare.word_changes import (
    BRACKETED,
    MAIN,
    TRAILING,
    WordChanges,
    find_sections,
)
from gleanery.matching.words import (
    LEGAL_FORMS,
    PURPOSES,
    SORTS,
    acronyms,
    salience,
    words_of,
)

_NOWHERE = 1000


class UnmatchedWords:
    """Describes the words that only one of two names has: how rare they are, and where."""

    def __init__(self, table: Table, aligner: Aligner, *, personal: bool) -> None:
        self._holders, self._personal = aligner.holders, personal
        self._spellings, self._lengths = aligner.spellings, aligner.spellings.lengths
        self._numeric = aligner.spellings.numeric | aligner.which(lambda word: word in ROMAN)
        self._rarity = (aligner.weights / table.surprise).astype(np.float32)
        self._telling = aligner.which(lambda word: salience(word) == 1)
        self._letter = aligner.which(lambda word: len(word) == 1 and "a" <= word <= "z")
        self._sort = aligner.which(lambda word: word in SORTS)
        self._legal = aligner.which(lambda word: word in LEGAL_FORMS)
        self._purpose = aligner.which(lambda word: word in PURPOSES)
        self._sections = find_sections([] if personal else aligner.texts, aligner)

    def compare(self, alignment: Alignment, noun: str) -> tuple[list[Signal], Floats]:
        """The signals, and 1 for the pairs in which just one name has an unmatched number."""
        x, y = self._describe_side(alignment.left), self._describe_side(alignment.right)
        both = (alignment.left.counts > 0) & (alignment.right.counts > 0)
        least = {key: np.minimum(x[key], y[key]) for key in x}
        most = {key: np.maximum(x[key], y[key]) * both for key in x}
        in_one = {key: most[key] - least[key] for key in x}
        signals = [
            Signal("label unmatched lesser", least["rarest"], -0.05),
            Signal("label unmatched greater", most["rarest"], -0.05),
            Signal("label unmatched fewer", least["count"], -0.05),
            Signal("label unmatched more", most["count"], -0.05),
            Signal("label lookalike", most["lookalike"], -0.05 if self._personal else -0.5),
        ]
        if self._personal:
            return signals, in_one["number"]
        is_one_word = (least["count"] == 0) & np.isclose(most["count"], _flatten(np.ones(1)))
        extra = f"a word that only one {noun} has"
        signals += [
            Signal("label word inside", most["inside"], -1.0, extra),
            Signal("label sole word inside", most["inside"] * is_one_word, -3.5, extra),
            Signal("label word before", most["before"], -0.3, extra),
            Signal("label word after", most["after"], -0.05, extra),
            Signal("label word bracketed", most["bracketed"], -0.05),
            Signal("label word trailing", most["trailing"], -0.05),
            Signal("label main conflict", least["main"], -0.05),
            Signal("label first word extra", in_one["first"], -0.05),
            Signal("label first words differ", least["first"], -0.05),
            Signal("label letter differs", least["letter"], -1.0, f"different letters in {noun}"),
            Signal("label number in one", in_one["number"], -0.05),
            Signal("label sort differs", least["sort"], -0.05),
            Signal("label legal form differs", least["legal form"], -0.05),
            Signal("label for the other", in_one["purpose"], -2.0, "one is an accessory"),
        ]
        return signals, in_one["number"]

    def _describe_side(self, side: Side) -> dict[str, Floats]:
        """Facts from 0 to 1 on one name's unmatched words. A word in no other name has rarity 1."""
        size, lacking = len(side.counts), side.match == 0
        places = np.arange(len(side.word)) - side.starts[side.pair]
        telling = self._telling[side.word]

        def first_place(chosen: Flags) -> Ints:
            return -arrays.group_max(side.pair[chosen], -places[chosen], size, -_NOWHERE)

        shared = ~lacking & (telling | self._sort[side.word])
        first = first_place(shared)
        last = arrays.group_max(side.pair[shared], places[shared], size, -1)
        pair, word, place = side.pair[lacking], side.word[lacking], places[lacking]
        section = self._sections[side.at[lacking]]
        tells = telling[lacking]
        rarity = self._rarity[word] * tells

        def rarest(chosen: Flags) -> Floats:
            return arrays.group_max(pair, rarity * chosen, size)

        def any_of(pairs: Ints) -> Floats:
            return arrays.flags_at(pairs, size).astype(np.float32)

        main = section == MAIN
        placed = main & (last[pair] >= 0)
        purpose = first_place(self._purpose[side.word] & (places > 0))
        return {
            "rarest": rarest(tells),
            "count": _flatten(np.bincount(pair, tells, size)),
            "inside": rarest(placed & (place > first[pair]) & (place < last[pair])),
            "before": rarest(placed & (place < first[pair])),
            "after": rarest(placed & (place > last[pair])),
            "bracketed": rarest(section == BRACKETED),
            "trailing": rarest(section == TRAILING),  # after a comma, colon or dash
            "main": rarest(main),
            "first": any_of(pair[place == first_place(telling)[pair]]),
            "lookalike": any_of(self._lookalikes(side)),
            "letter": any_of(pair[self._letter[word]]),  # Hall A and Hall B
            "number": any_of(pair[self._numeric[word]]),
            "sort": any_of(pair[self._sort[word]]),
            "legal form": any_of(pair[self._legal[word]]),
            "purpose": ((purpose < first) & (first < _NOWHERE)).astype(np.float32),
        }

    def _lookalikes(self, side: Side) -> Ints:
        """The pairs in which a word is matched to another that is about as long and as frequent."""
        at = np.flatnonzero(side.partner >= 0)
        words = np.stack([side.word[at], side.partner[at]])
        holders, lengths = np.sort(self._holders[words], 0), np.sort(self._lengths[words], 0)
        in_use = are_in_use(*holders)
        return np.asarray(side.pair[at[in_use & (lengths[0] >= np.maximum(lengths[1] - 2, 3))]])


def _flatten(counts: NDArray[Any]) -> Floats:
    return np.asarray(np.log1p(counts.clip(max=8)) / np.log(9), np.float32)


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
        self._orders = arrays.factorize(map(tuple, aligner.words))[1][aligner.cell_of]
        self._unmatched_words = UnmatchedWords(table, aligner, personal=self._personal)
        self._word_changes = WordChanges(table, aligner, personal=self._personal)
        self._people = PeopleComparer(table, column, aligner)
        self._variants = None if self._personal else NameVariants(column, aligner)
        self._elsewhere = self._other_words(column)
        self._grams = self._gram_matrix()
        self._versions = arrays.count_distinct(table.names, table.contents)[table.names]

    def _other_words(self, label: Column) -> arrays.Matrix:
        """Which words of names each row has in its other fields, as when values have shifted."""
        vocabulary, known = self._aligner.vocabulary, self._aligner.index_of
        total = arrays.Matrix((self._table.size, max(len(vocabulary), 1)), dtype=np.float32)
        for column in self._table.columns:
            is_about_others = self._personal and column.kind == "long_text"  # "wife of Robert"
            is_keyed = column.kind in ("url", "email", "phone", "date", "point")
            if column is not label and not is_keyed and not is_about_others:
                found = ([w for w in words_of(text[:300]) if w in known] for text in column.texts)
                total += arrays.bag_matrix([vocabulary, *found])[0][column.distinct[1] + 1]
        return total.sign()

    def _gram_matrix(self) -> arrays.Matrix:
        aligner = self._aligner
        of_words = arrays.bag_matrix(_grams(word, 3) for word in aligner.vocabulary or [""])[0]
        grams = (aligner.matrix @ of_words).sign()[aligner.cell_of]
        grams.sort_indices()
        holders = np.maximum(arrays.count_holders(grams, self._table.names), 1)
        return arrays.unit_rows(arrays.weighted(grams, self._table.surprise - np.log(holders)))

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

    def _match_elsewhere(self, side: Side, other_rows: Ints) -> None:
        """A word that the other row has in another column is not held against the pair."""
        lacking = side.match == 0
        if self._elsewhere.nnz and lacking.any():
            found = self._elsewhere[other_rows[side.pair[lacking]], side.word[lacking]]
            side.match[lacking] = 0.7 * np.ravel(found)

    def compare(self, a: Ints, b: Ints) -> NameComparison:
        table, noun, aligner = self._table, self._noun, self._aligner
        both = aligner.filled[a] & aligner.filled[b]
        alignment = aligner.align(aligner.cell_of[a], aligner.cell_of[b])
        of_people = self._people.compare(a, b, alignment)  # before further words are matched
        traits = self._variants.match(a, b, alignment) if self._variants else None
        self._match_elsewhere(alignment.left, b)
        self._match_elsewhere(alignment.right, a)
        overlap = aligner.weigh(alignment)
        of_unmatched, lone_number = self._unmatched_words.compare(alignment, noun)
        grams = np.maximum(arrays.products(self._grams, self._grams, a, b), overlap.acronym)
        conflict = both * (1 - np.exp(-overlap.conflict / 0.25))
        same_words = both & (table.names[a] == table.names[b])
        same = both & (self._orders[a] == self._orders[b])
        repeats = np.log(np.minimum(self._versions[a], self._versions[b]).clip(2, 30) / 2)
        surplus = np.clip(overlap.shared - table.surprise, 0, 8)
        stretched = both * (overlap.respelt > 0.17) * self._personal
        signals = [
            Signal("label rarity", np.minimum(overlap.shared, table.surprise), 1.0),
            Signal("label length", surplus, 0.1),
            Signal("label words", both * overlap.likeness**2, 2.5),
            Signal("label letters", grams**2, 2.5),
            Signal("label conflict", conflict, -4.0, seen=both),
            Signal("label extra", both * overlap.extra, -1.5),
            Signal("label spelling", both * overlap.respelt, -2.0),
            Signal("label stretch", stretched, -3.2, seen=both),
            Signal("label numerals", overlap.numerals, -3.0, f"different numbers in {noun}"),
            Signal("label repeats", repeats * overlap.likeness, -0.4),
            *of_unmatched,
            *self._word_changes.compare(alignment, noun),
            *of_people,
        ]
        if traits:
            signals += variant_signals(
                traits, lone_number + overlap.numerals > 0, same, of_works=table.is_of_works
            )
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
        likeness = np.where(both, np.sqrt(overlap.likeness) * (1 - 0.7 * conflict), 0.6)
        phrases = np.array([wording.format(noun) for wording in wordings], object)
        first_true = np.argmax(list(wordings.values()), axis=0)
        return NameComparison(signals, likeness, phrases[first_true])


def _grams(word: str, size: int) -> list[str]:
    return [f"<{word}>"[at : at + size] for at in range(max(len(word) + 3 - size, 1))]
