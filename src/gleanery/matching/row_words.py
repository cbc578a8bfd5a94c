"""Compares two rows as bags of words, whichever columns the words stand in."""

import re

import numpy as np

from gleanery.matching import bags
from gleanery.matching.bags import Flags, Floats, Ints
from gleanery.matching.table import Cell, Table
from gleanery.matching.words import plain, words_of

_MAX_TEXT = 300
_WITH_DIGIT = re.compile(r"(?<!\S)[^\s\d]*\d\S*")
_PUNCTUATION = re.compile(r"[\W_]+")


class RowWords:
    def __init__(self, table: Table) -> None:
        columns = [
            ([_words(cell) for cell in column.distinct[0]], column.distinct[1].tolist())
            for column in table.columns
            if column.kind != "point" and not column.per_row
        ]
        self._ones, vocabulary = bags.bag_matrix(
            [word for words, which in columns for word in words[which[row]]]
            for row in range(table.size)
        )
        holders = np.bincount(self._ones.indices, minlength=self._ones.shape[1])
        self._rarity = np.log((table.size + 30) / np.maximum(holders, 1)).astype(np.float32)
        weighted = bags.weighted(self._ones, self._rarity)
        self._unit = bags.unit_rows(weighted)
        self._totals = np.ravel(weighted.sum(axis=1)) + 1e-6
        self._lengths = np.sqrt(np.ravel(weighted.power(2).sum(axis=1))) + 1e-6
        self._is_in_two = (holders == 2).astype(np.float32)
        is_code = np.array([*map(_is_code, vocabulary)] or [False])
        self._code_rarity = self._rarity * is_code / np.log(table.size + 30)

    def compare(self, a: Ints, b: Ints) -> dict[str, Floats]:
        squares, shared, sole, code = np.zeros((4, len(a)), np.float32)
        for part in bags.batches(len(a)):
            both = bags.Matrix(self._ones[a[part]].multiply(self._ones[b[part]]))
            squares[part], shared[part] = both @ self._rarity**2, both @ self._rarity
            sole[part] = both @ self._is_in_two
            code[part] = np.ravel(bags.weighted(both, self._code_rarity).max(axis=1).toarray())
        return {
            "words cosine": squares / (self._lengths[a] * self._lengths[b]),
            "words within": shared / np.minimum(self._totals[a], self._totals[b]),
            "words only theirs": np.log1p(sole),
            "words code": code,
        }

    def pooled_cosines(self, a: Ints, b: Ints, likely: Flags, wanted: Flags) -> Floats:
        """For the wanted pairs, with each row's words pooled with those of its likely partners.

        What the partners share then outweighs what one listing happens to add.
        """
        size = self._unit.shape[0]
        partners = bags.symmetric(size, a[likely], b[likely], np.ones(likely.sum(), np.float32))
        pooled = bags.unit_rows(bags.Matrix(self._unit + partners @ self._unit))
        return bags.products(pooled, pooled, a[wanted], b[wanted])


def _words(cell: Cell) -> list[str]:
    """Also whole what `words_of` cuts up, such as KX-410B."""
    text = " ".join(cell)[:_MAX_TEXT]
    codes = (_PUNCTUATION.sub("", code) for code in _WITH_DIGIT.findall(plain(text)))
    return [*words_of(text), *codes]


def _is_code(word: str) -> bool:
    return len(word) >= 5 if word.isdecimal() else len(word) >= 3 and not word.isalpha()
