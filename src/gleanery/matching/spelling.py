"""How likely two different words are to be one word mistyped, cut short or made familiar."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import OSA, JaroWinkler, LCSseq, Prefix
from rapidfuzz.process import cpdist

from gleanery.matching.bags import Flags, Floats, Ints, distinct_pairs, numbered

_NICKNAMES = """william bill billy will willie liam; robert bob bobby rob robbie bert; richard dick
rick ricky richie; john jack johnny; james jim jimmy jamie; henry harry hank hal; edward ted eddie
ned; charles charlie chuck; thomas tom tommy; joseph joe joey; michael mike mick; anthony tony;
andrew andy drew; david dave; stephen steve; nicholas nick; francis frank; lawrence larry; margaret
maggie meg peggy; elizabeth liz beth betty eliza lisa; katherine catherine kate katie kathy cathy;
susan sue susie; sarah sally; mary molly; patricia patty trish; rebecca becky; jennifer jenny"""
_VARIANT = re.compile(r"(?<=[aou])e(?=[^\W\d]{2})|(?<=^m)a(?=c\w{3})")  # Mueller, MacArdell
_FAMILIES = {name: n for n, names in enumerate(_NICKNAMES.split(";"), 1) for name in names.split()}
GIVEN_NAMES = frozenset(_FAMILIES)


class Spellings:
    def __init__(self, words: Sequence[str], *, personal: bool) -> None:
        self._personal = personal
        self._words = np.array(words, object)
        self.lengths = np.array([len(word) for word in words], np.int64)
        self.numeric = np.array([word[0].isdecimal() for word in words], bool)
        self._firsts = np.array([ord(word[0]) for word in words], np.int64)
        self._families = np.array([_FAMILIES.get(word, 0) for word in words], np.int8)
        self._sounds = numbered(_VARIANT.sub("", word) for word in words)[1]
        self._letters = np.array(
            [sum({1 << ord(letter) % 32 for letter in word}) for word in words], np.uint32
        )

    def likeness(self, a: Ints, b: Ints) -> Floats:
        """From 0 to 1, for pairs of word numbers. Different numerals are never alike."""
        near = np.bitwise_count(self._letters[a] ^ self._letters[b]) <= 2
        hopeful = near | (self._firsts[a] == self._firsts[b]) | self._related(a, b)
        hopeful &= ~self.numeric[a] & ~self.numeric[b]
        result = np.zeros(len(a), np.float32)
        if hopeful.any():
            x, y, places = distinct_pairs(a[hopeful], b[hopeful])
            result[hopeful] = self._measured(x, y)[places]
        return result

    def _related(self, a: Ints, b: Ints) -> Flags:
        return np.asarray((self._families[a] > 0) & (self._families[a] == self._families[b]))

    def _measured(self, a: Ints, b: Ints) -> Floats:
        x, y = self._words[a].tolist(), self._words[b].tolist()
        short = np.minimum(self.lengths[a], self.lengths[b])
        long = np.maximum(self.lengths[a], self.lengths[b])
        edits = cpdist(x, y, scorer=OSA.distance)
        start = cpdist(x, y, scorer=Prefix.similarity)
        contracted = (cpdist(x, y, scorer=LCSseq.similarity) == short) & (start > 0)
        grades = [
            (self._sounds[a] == self._sounds[b], 0.97),
            ((short == 1) & (start == 1), 0.8),
            (self._related(a, b), 0.75),
            ((edits == 1) & (start == long - 1) & (long >= 4) & self._personal, 0.55),  # Mark, Mary
            ((start == short) & (short >= 5) & (edits == 2) & self._personal, 0.55),  # Danielle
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
