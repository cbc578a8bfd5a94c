"""Pairs off the words of two short texts, in any order and despite slips, and weighs the result."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, JaroWinkler, LCSseq, Prefix
from rapidfuzz.process import cpdist

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints, ItemLists
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.values.person_names import FORMS, KNOWN, are_two_names
from gleanery.matching.words import FORMALITIES, PARTICLES, acronyms, salience, words_of

_VARIANT = re.compile(r"(?<=[aou])e(?=[^\W\d]{2})|(?<=^m)a(?=c\w{3})")  # Mueller, MacArdell
FREQUENT = 3
"""A word that occurs in this many different names is seldom a typo."""

_MAX_WORDS = 32
_NATS_A_LETTER = 2.5  # the most that an initial, or each letter of an acronym, can tell
_CAPITALS = re.compile(r"\b\w*[A-Z]\w*[A-Z]\w*")
_STRAY_DIGIT = re.compile(r"(?<=[^\W\d])\d(?=[^\W\d])")  # Th0mas
_DOTTED = re.compile(r"\b(?:[A-Z]\.){3,}")


def are_in_use(rarer: NDArray[Any], commoner: NDArray[Any]) -> Flags:
    """Whether a word in `rarer` names is too frequent to be a slip for one in `commoner`."""
    return np.asarray((rarer >= FREQUENT) & (rarer >= 0.15 * commoner))


class Spellings:
    def __init__(self, words: Sequence[str], *, personal: bool) -> None:
        self._personal = personal
        self._words = np.array(words, object)
        self.lengths = np.array([len(word) for word in words], np.int64)
        self.numeric = np.array([word[0].isdecimal() for word in words], bool)
        self._is_formality = np.array([word in FORMALITIES for word in words], bool)
        self._firsts = np.array([ord(word[0]) for word in words], np.int64)
        self.known = np.array([word in KNOWN for word in words], bool)
        """Which words are common given names."""
        places = {words[place]: place for place in np.flatnonzero(self.known).tolist()}
        forms = [(places[w], places[f]) for w in places for f in FORMS.get(w, ()) if f in places]
        self._forms = np.unique(arrays.pair_codes(*np.array(forms, np.int64).reshape(-1, 2).T))
        self._sounds = arrays.factorize(_VARIANT.sub("", word) for word in words)[1]
        letters = [sum({1 << ord(letter) % 32 for letter in word}) for word in words]
        self._letters = np.array(letters, np.uint32)

    def likeness(self, a: Ints, b: Ints) -> Floats:
        """From 0 to 1, for pairs of word numbers. Different numerals are never alike."""
        near = np.bitwise_count(self._letters[a] ^ self._letters[b]) <= 2
        hopeful = near | (self._firsts[a] == self._firsts[b]) | self.are_forms(a, b)
        hopeful &= ~self.numeric[a] & ~self.numeric[b]
        result = np.zeros(len(a), np.float32)
        if hopeful.any():
            x, y, places = arrays.distinct_pairs(a[hopeful], b[hopeful])
            result[hopeful] = self._measure_likeness(x, y)[places]
        return result

    def are_forms(self, a: Ints, b: Ints) -> Flags:
        """Whether each two words are forms of one given name, as Bill and William are."""
        result = self.known[a] & self.known[b]
        result[result] = np.isin(arrays.pair_codes(a[result], b[result]), self._forms)
        return np.asarray(result)

    def _measure_likeness(self, a: Ints, b: Ints) -> Floats:
        x, y = self._words[a].tolist(), self._words[b].tolist()
        short = np.minimum(self.lengths[a], self.lengths[b])
        long = np.maximum(self.lengths[a], self.lengths[b])
        edits = cpdist(x, y, scorer=OSA.distance)
        start = cpdist(x, y, scorer=Prefix.similarity)
        contracted = (cpdist(x, y, scorer=LCSseq.similarity) == short) & (start > 0)
        contracted &= self._is_formality[a] == self._is_formality[b]  # Inc is no short Intercom
        known = self.known[a] & self.known[b] & self._personal
        two_names = known.copy()
        two_names[known] = list(map(are_two_names, self._words[a[known]], self._words[b[known]]))
        grades = [
            (two_names, 0.0),
            (self._sounds[a] == self._sounds[b], 0.97),
            ((short == 1) & (start == 1), 0.8),
            (known & (edits == 1), 0.9),
            (known | self.are_forms(a, b), 0.75),
            ((edits == 1) & (start == long - 1) & (long >= 4) & self._personal, 0.55),  # Kamil(a)
            ((start == short) & (short >= 5) & (edits == 2) & self._personal, 0.55),
            ((edits == 1) & (long >= 6), 0.9),
            ((edits == 1) & (long >= 4), 0.75),
            ((start == short) & (short >= 3), 0.75),
            ((edits == 2) & (long >= 8), 0.7),
            (contracted & ((short <= 4) | (edits <= 2)), 0.55),
            ((edits == 2) & (long >= 6), 0.5),
            (cpdist(x, y, scorer=JaroWinkler.similarity) >= 0.84, 0.45),
            ((edits == 1) & (long == 3), 0.4),
        ]
        return np.asarray(np.select(*zip(*grades, strict=True)), np.float32)


class Overlap(NamedTuple):
    """For each pair of texts. Shares are of a text's weight, from 0 to 1."""

    shared: Floats
    """The rarity of the words in common, in nats."""
    rarest: Floats
    likeness: Floats
    conflict: Floats
    """The unmatched share of the text that has less unmatched."""
    extra: Floats
    """The unmatched share of the other."""
    respelt: Floats
    numerals: Floats
    """1 if each has a numeral that the other lacks."""
    initials: Floats
    acronym: Floats


class Side(NamedTuple):
    """The words of one text of each pair, end to end."""

    pair: Ints
    word: Ints
    starts: Ints
    counts: Ints
    match: Floats
    rarity: Floats
    """The evidence that each word's match gives, in nats."""
    cells: Ints
    """The text that each pair has on this side."""
    at: Ints
    """Each word's place among the words of all the texts."""
    partner: Ints
    """The other text's word of which this is a respelling, or -1."""


class Alignment(NamedTuple):
    left: Side
    right: Side
    initials: Flags
    acronym: Flags


class Aligner:
    def __init__(self, table: Table, column: Column) -> None:
        self._personal, self._is_detail = column.kind == "person", column.role != "label"
        self.cell_of = column.distinct[1]
        self.texts = [_DOTTED.sub(lambda m: m[0].replace(".", ""), text) for text in column.texts]
        if self._personal:
            self.texts = [_STRAY_DIGIT.sub("", text) for text in self.texts]
        self.words = [words_of(text)[:_MAX_WORDS] for text in self.texts]
        self.word_lists = ItemLists(self.words)
        self.filled: Flags = self.word_lists.counts[self.cell_of] > 0
        self.matrix, self.vocabulary = arrays.bag_matrix(self.words)
        self.index_of = {word: index for index, word in enumerate(self.vocabulary)}
        self._flat = arrays.factorize(word for words in self.words for word in words)[1]
        self.spellings = Spellings(self.vocabulary, personal=self._personal)
        holders = arrays.count_holders(self.matrix[self.cell_of], table.names)
        self.holders = holders[: len(self.vocabulary)]
        """For each word, the number of names whose rows have it."""
        rarity = table.surprise - np.log(np.maximum(self.holders - 1, 1))
        self.weights = (rarity * [salience(word) for word in self.vocabulary]).astype(np.float32)
        letters = self.spellings.lengths + ~self.which(str.isascii)
        self._rarity = np.minimum(self.weights, _NATS_A_LETTER * letters)
        self._lone_words = {words[0] for words in self.words if len(words) == 1}
        capitalised = _CAPITALS.findall(" ".join(self.texts)) if not self._personal else []
        self.capitals = self._lone_words.union(*map(words_of, set(capitalised)))
        """The words that may be acronyms."""
        spans = [list(self._spans_of(words)) for words in self.words]
        self._span_lists = ItemLists(spans)
        self._spans = np.array([s for found in spans for s in found], np.int64).reshape(-1, 4)

    def which(self, test: Callable[[str], bool]) -> Flags:
        """For each word of the vocabulary, whether it passes."""
        return np.array([test(word) for word in self.vocabulary], bool)

    def _spans_of(self, words: list[str]) -> Iterator[tuple[int, int, int, bool]]:
        """Runs of words that some text writes as one: (that word, start, length, is an acronym)."""
        for start in range(len(words) - 1):
            for end in range(start + 2, min(start + 3, len(words)) + 1):
                if (joined := "".join(words[start:end])) in self.index_of:
                    yield self.index_of[joined], start, end - start, False
        if self._is_detail and 2 <= len(words) <= 4:  # NY for New York, where that is a whole value
            initials = "".join(word[0] for word in words if word not in PARTICLES)
            if len(initials) >= 2 and initials[:2].isalpha() and initials[:2] in self._lone_words:
                yield self.index_of[initials[:2]], 0, len(words), True
        if not self._personal:
            for end in range(max(3, len(words) - 2), len(words) + 1):
                for short in sorted(acronyms(words[:end]) & self.capitals):
                    if short in self.index_of and (end == len(words) or len(short) > 3):
                        yield self.index_of[short], 0, end, True

    def overlap(self, a: Ints, b: Ints) -> Overlap:
        x, y, places = arrays.distinct_pairs(self.cell_of[a], self.cell_of[b])
        return Overlap(*(values[places] for values in self.weigh(self.align(x, y))))

    def align(self, x: Ints, y: Ints) -> Alignment:
        """Match the words of each two texts, which are given by their numbers in `cell_of`."""
        left, right = self._side(x), self._side(y)
        acronym = self._join(left, right) | self._join(right, left)
        return Alignment(left, right, self._pair_off(left, right), acronym)

    def _side(self, cells: Ints) -> Side:
        counts = self.word_lists.counts[cells]
        pair, at = self.word_lists.items(cells)
        word = self._flat[at]
        match, rarity = np.zeros((2, len(word)), np.float32)
        starts = np.cumsum(counts) - counts
        return Side(pair, word, starts, counts, match, rarity, cells, at, np.full(len(word), -1))

    def _join(self, short: Side, long: Side) -> Flags:
        """Match one word of `short` to several of `long`. Tells which pairs have an acronym."""
        pair, spans = self._span_lists.items(long.cells)
        word, start, length, acronym = self._spans[spans].T
        span, place = arrays.spread(short.counts[pair])
        at = short.starts[pair[span]] + place
        hit = short.word[at] == word[span]
        span, at = span[hit], at[hit]
        short.match[at] = 1
        short.rarity[at] = self._rarity[word[span]]
        owner, place = arrays.spread(length[span])
        covered = (long.starts[pair[span]] + start[span])[owner] + place
        long.match[covered] = 1
        long.rarity[covered] = (short.rarity[at] / length[span])[owner]
        return np.bincount(pair[span], acronym[span], len(long.cells)) > 0

    def _pair_off(self, left: Side, right: Side) -> Flags:
        """Match equal words, then the rest by spelling. Tells which pairs have an initial."""
        i, j = self.word_lists.crossed(left.cells, right.cells)
        equal = left.word[i] == right.word[j]
        for side, at in ((left, i[equal]), (right, j[equal])):
            side.match[at] = 1
            side.rarity[at] = self._rarity[side.word[at]]
        free = (left.match[i] == 0) & (right.match[j] == 0)
        i, j = i[free], j[free]
        alike = self.spellings.likeness(left.word[i], right.word[j])
        i, j, alike = i[alike > 0], j[alike > 0], alike[alike > 0]
        rarity = alike * np.minimum(self._rarity[left.word[i]], self._rarity[right.word[j]])
        for side, at in ((left, i), (right, j)):
            np.maximum.at(side.match, at, alike)
            np.maximum.at(side.rarity, at, rarity)
        left.partner[i], right.partner[j] = right.word[j], left.word[i]
        lengths = self.spellings.lengths
        initial = np.minimum(lengths[left.word[i]], lengths[right.word[j]]) == 1
        return np.bincount(left.pair[i], initial, len(left.counts)) > 0

    def weigh(self, alignment: Alignment) -> Overlap:
        left, right, initials, acronym = alignment
        sums, rarest = [], np.zeros(len(left.counts), np.float32)
        for side in (left, right):
            weight, lacking = self.weights[side.word], side.match == 0
            numerals = lacking & self.spellings.numeric[side.word]
            terms = (weight, weight * side.match, weight * lacking, side.rarity, numerals)
            sums.append([np.bincount(side.pair, term, len(side.counts)) for term in terms])
            np.maximum.at(rarest, side.pair, side.rarity)
        whole, matched, unmatched, shared, numerals = np.array(sums, np.float32).swapaxes(0, 1)
        whole = np.maximum(whole, 1e-6)
        return Overlap(
            shared=shared.min(axis=0),
            rarest=rarest,
            likeness=matched.sum(axis=0) / whole.sum(axis=0),
            conflict=(unmatched / whole).min(axis=0),
            extra=(unmatched / whole).max(axis=0),
            respelt=np.maximum((whole - matched - unmatched) / whole - 1e-4, 0).max(axis=0),
            numerals=(numerals.min(axis=0) > 0).astype(np.float32),
            initials=initials.astype(np.float32),
            acronym=acronym.astype(np.float32),
        )
