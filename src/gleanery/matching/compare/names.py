"""Compares the column that names a thing: the words that two names share, and those they do not."""

import re
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.alignment import (
    PAIRS_AT_ONCE,
    Aligner,
    Alignment,
    Overlap,
    Side,
    are_in_use,
    english_words,
)
from gleanery.matching.compare.people import NameParts, PeopleComparer
from gleanery.matching.compare.signals import Signal, name_in_words
from gleanery.matching.compare.variants import (
    ROMAN,
    Contrast,
    TraitWords,
    VariantComparer,
    variant_signals,
)
from gleanery.matching.words import (
    LEGAL_FORMS,
    PLACE_PARTS,
    PURPOSES,
    SORTS,
    acronyms,
    salience,
    words_of,
)

_BREAK = re.compile(r"([(\[][^)\]]*[)\]]?|[,|:;@]|\s[-\u2013\u2014/]\s)")
_MAIN, _BRACKETED, _TRAILING = range(3)
_NOWHERE = 1000
_SHORT_NAME = 3  # words; in a longer title one other word is more often a slip
_NO_WORD, _NOT_ONE_WORD = -1, -2
_ENDING = re.compile(r"(?<=...)(?:ies|y|e?s|e|[eo]rs?|res?)$")  # plurals, and adviser or advisor


class Unmatched(NamedTuple):
    """For each pair of names, from 0 to 1. Rarity is 1 for a word that no other name has."""

    lesser: Floats
    """The rarity of the rarest unmatched word, in the name where that is less."""
    greater: Floats
    fewer: Floats
    """The number of unmatched words in the name that has fewer, on a scale that flattens."""
    more: Floats
    inside: Floats
    """The rarity of the rarest unmatched word between shared words."""
    before: Floats
    after: Floats
    bracketed: Floats
    trailing: Floats
    """The same for a word that a comma, colon or dash sets off."""
    main: Floats
    """As `lesser`, leaving out what is bracketed or set off."""
    one_first: Floats
    """Whether one name's first word is unmatched."""
    both_first: Floats
    lookalike: Floats
    """Whether two words that are spelt nearly alike are both in use."""
    letter: Floats
    """Whether each has a lone letter that the other lacks, as Hall A and Hall B do."""
    number: Floats
    """Whether just one has a number that the other lacks."""
    sort: Floats
    legal_form: Floats
    purpose: Floats
    """Whether one name is of something for the other."""
    other_word: Floats
    """Whether short names differ only in two real words, as sodium nitrite and nitrate do."""
    place_part: Floats
    """Whether a short name is the other with a word such as North or Beach."""

    @property
    def is_one_word(self) -> Flags:
        """Whether the names differ by one added word and nothing else."""
        return np.asarray((self.fewer == 0) & np.isclose(self.more, _flatten(np.ones(1))))


class UnmatchedWords:
    def __init__(self, table: Table, aligner: Aligner, *, personal: bool) -> None:
        vocabulary, self._holders = aligner.vocabulary, aligner.holders
        self._spellings, self._lengths = aligner.spellings, aligner.spellings.lengths
        self._numeric = aligner.spellings.numeric | np.array([w in ROMAN for w in vocabulary], bool)
        self._rarity = (aligner.weights / table.surprise).astype(np.float32)
        self._telling = np.array([salience(word) == 1 for word in vocabulary], bool)
        self._letter = np.array([len(w) == 1 and "a" <= w <= "z" for w in vocabulary], bool)
        self._sort, self._legal, self._purpose = (
            np.array([word in listed for word in vocabulary], bool)
            for listed in (SORTS, LEGAL_FORMS, PURPOSES)
        )
        self._place_part = np.array([word in PLACE_PARTS for word in vocabulary], bool)
        self._stems = arrays.numbered(_ENDING.sub("", word) for word in vocabulary)[1]
        real = set() if personal else english_words(vocabulary)
        # In a job's title a short word or a note in brackets names the job: "Nurse (ICU)".
        self._is_of_jobs = table.is_of_jobs
        self._is_real = np.array([self._is_of_jobs or w in real for w in vocabulary], bool)
        self._is_real &= ~self._numeric & (self._lengths >= 3 - self._is_of_jobs)
        counts = np.array([len(words) for words in aligner.words], np.int64)
        starts = np.cumsum(counts) - counts
        self._sections = np.zeros(counts.sum(), np.int8)
        for text, start, count in zip(aligner.texts, starts, counts, strict=True):
            if not personal and _BREAK.search(text):
                sections = _sections(text)[:count]
                self._sections[start : start + len(sections)] = sections

    def describe(self, alignment: Alignment) -> Unmatched:
        x, y = self._describe_side(alignment.left), self._describe_side(alignment.right)
        both = (alignment.left.counts > 0) & (alignment.right.counts > 0)

        def least(key: str) -> Floats:
            return np.minimum(x[key], y[key])

        def most(key: str) -> Floats:
            return np.maximum(x[key], y[key]) * both

        return Unmatched(
            least("rarest"),
            most("rarest"),
            least("count"),
            most("count"),
            most("inside"),
            most("before"),
            most("after"),
            most("bracketed"),
            most("trailing"),
            least("main"),
            most("first") - least("first"),
            least("first"),
            most("lookalike"),
            least("letter"),
            most("number") - least("number"),
            least("sort"),
            least("legal form"),
            most("purpose") - least("purpose"),
            *self._describe_odd_words(alignment),
        )

    def _describe_odd_words(self, alignment: Alignment) -> tuple[Floats, Floats]:
        """`other_word` and `place_part`."""
        x, y = self._find_odd_word(alignment.left), self._find_odd_word(alignment.right)
        other_word, place_part = np.zeros((2, len(x)), np.float32)
        at = np.flatnonzero((x >= 0) & (y >= 0))
        p, q = x[at], y[at]
        is_cut_short = np.abs(self._lengths[p] - self._lengths[q]) >= 3
        is_cut_short &= self._spellings.likeness(p, q) > 0
        is_real = self._is_real[p] & self._is_real[q]
        other_word[at] = is_real & (self._stems[p] != self._stems[q]) & ~is_cut_short
        for own, other in ((x, y), (y, x)):
            at = np.flatnonzero((own >= 0) & (other == _NO_WORD))
            place_part[at] = self._place_part[own[at]]
        return other_word, place_part

    def _find_odd_word(self, side: Side) -> Ints:
        """For each short name, its one word that the other lacks or spells differently."""
        size, telling = len(side.counts), self._telling[side.word]
        odd = telling & (side.match < 1)
        is_main = (self._sections[side.at] == _MAIN) | self._is_of_jobs
        count = np.bincount(side.pair, odd, size)
        words = np.where(count == 0, _NO_WORD, _NOT_ONE_WORD)
        words[side.pair[odd & is_main]] = side.word[odd & is_main]
        is_short = np.bincount(side.pair, telling, size) <= _SHORT_NAME
        return np.where(is_short & (count <= 1) & (side.counts > 0), words, _NOT_ONE_WORD)

    def _describe_side(self, side: Side) -> dict[str, Floats]:
        size, lacking = len(side.counts), side.match == 0
        places = np.arange(len(side.word)) - side.starts[side.pair]
        telling = self._telling[side.word]

        def first_place(chosen: Flags) -> Ints:
            result = np.full(size, _NOWHERE)
            np.minimum.at(result, side.pair[chosen], places[chosen])
            return result

        shared = ~lacking & (telling | self._sort[side.word])
        first, last = first_place(shared), np.full(size, -1)
        np.maximum.at(last, side.pair[shared], places[shared])
        pair, word, place = side.pair[lacking], side.word[lacking], places[lacking]
        section = self._sections[side.at[lacking]]
        tells = telling[lacking]
        rarity = self._rarity[word] * tells

        def rarest(chosen: Flags) -> Floats:
            result = np.zeros(size, np.float32)
            np.maximum.at(result, pair, rarity * chosen)
            return result

        def any_of(pairs: Ints) -> Floats:
            result = np.zeros(size, np.float32)
            result[pairs] = 1
            return result

        main = section == _MAIN
        placed = main & (last[pair] >= 0)
        purpose = first_place(self._purpose[side.word] & (places > 0))
        count = _flatten(np.bincount(pair, tells, size))
        return {
            "rarest": rarest(tells),
            "count": count,
            "inside": rarest(placed & (place > first[pair]) & (place < last[pair])),
            "before": rarest(placed & (place < first[pair])),
            "after": rarest(placed & (place > last[pair])),
            "bracketed": rarest(section == _BRACKETED),
            "trailing": rarest(section == _TRAILING),
            "main": rarest(main),
            "first": any_of(pair[place == first_place(telling)[pair]]),
            "lookalike": any_of(self._lookalikes(side)),
            "letter": any_of(pair[self._letter[word]]),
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


def _sections(text: str) -> list[int]:
    """For each word, whether it is in the main part, in brackets or after a break."""
    result: list[int] = []
    section = _MAIN
    for place, part in enumerate(_BREAK.split(text)):
        if place % 2 == 0:
            result += [section] * len(words_of(part))
        elif part[0] in "([":
            result += [_BRACKETED] * len(words_of(part))
        elif result:
            section = _TRAILING
    return result


def unmatched_word_signals(found: Unmatched, noun: str, *, personal: bool) -> list[Signal]:
    signals = [
        Signal("label unmatched lesser", found.lesser, -0.05),
        Signal("label unmatched greater", found.greater, -0.05),
        Signal("label unmatched fewer", found.fewer, -0.05),
        Signal("label unmatched more", found.more, -0.05),
        Signal("label lookalike", found.lookalike, -0.05 if personal else -0.5),
    ]
    if personal:
        return signals
    extra = f"a word that only one {noun} has"
    return [
        *signals,
        Signal("label word inside", found.inside, -1.0, extra),
        Signal("label sole word inside", found.inside * found.is_one_word, -3.5, extra),
        Signal("label word before", found.before, -0.3, extra),
        Signal("label word after", found.after, -0.05, extra),
        Signal("label word bracketed", found.bracketed, -0.05),
        Signal("label word trailing", found.trailing, -0.05),
        Signal("label main conflict", found.main, -0.05),
        Signal("label first word extra", found.one_first, -0.05),
        Signal("label first words differ", found.both_first, -0.05),
        Signal("label letter differs", found.letter, -1.0, f"different letters in {noun}"),
        Signal("label number in one", found.number, -0.05),
        Signal("label sort differs", found.sort, -0.05),
        Signal("label legal form differs", found.legal_form, -0.05),
        Signal("label for the other", found.purpose, -2.0, "one is an accessory"),
        Signal("label other word", found.other_word, -1.0, f"another word in {noun}", doubts=True),
        Signal("label place part", found.place_part, -1.0, extra, doubts=True),
    ]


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
