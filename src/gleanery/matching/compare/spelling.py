"""How likely two different words are to be one word mistyped, cut short or made familiar."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, JaroWinkler, LCSseq, Prefix
from rapidfuzz.process import cpdist
from spellchecker import SpellChecker

from gleanery.matching.arrays import Flags, Floats, Ints, distinct_pairs, numbered, pair_codes
from gleanery.matching.values.person_names import FORMS, KNOWN, are_two_names
from gleanery.matching.words import FORMALITIES

_VARIANT = re.compile(r"(?<=[aou])e(?=[^\W\d]{2})|(?<=^m)a(?=c\w{3})")  # Mueller, MacArdell
FREQUENT = 3
"""A slip is seldom made in this many different names."""


def are_in_use(rarer: NDArray[Any], commoner: NDArray[Any]) -> Flags:
    """Whether a word in `rarer` names is too frequent to be a slip for one in `commoner`."""
    return np.asarray((rarer >= FREQUENT) & (rarer >= 0.15 * commoner))


def english_words(words: Iterable[str]) -> set[str]:
    """Those that are in the dictionary, and so are seldom a slip for another."""
    return _dictionary().known(words)


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker("en")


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
        self._forms = np.unique(pair_codes(*np.array(forms, np.int64).reshape(-1, 2).T))
        self._sounds = numbered(_VARIANT.sub("", word) for word in words)[1]
        self._letters = np.array(
            [sum({1 << ord(letter) % 32 for letter in word}) for word in words], np.uint32
        )

    def likeness(self, a: Ints, b: Ints) -> Floats:
        """From 0 to 1, for pairs of word numbers. Different numerals are never alike."""
        near = np.bitwise_count(self._letters[a] ^ self._letters[b]) <= 2
        hopeful = near | (self._firsts[a] == self._firsts[b]) | self.are_forms(a, b)
        hopeful &= ~self.numeric[a] & ~self.numeric[b]
        result = np.zeros(len(a), np.float32)
        if hopeful.any():
            x, y, places = distinct_pairs(a[hopeful], b[hopeful])
            result[hopeful] = self._measure_likeness(x, y)[places]
        return result

    def are_forms(self, a: Ints, b: Ints) -> Flags:
        """Whether each two words are forms of one given name, as Bill and William are."""
        result = self.known[a] & self.known[b]
        result[result] = np.isin(pair_codes(a[result], b[result]), self._forms)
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
            (
                (edits == 1) & (start == long - 1) & (long >= 4) & self._personal,
                0.55,
            ),  # Kamil, Kamila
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
