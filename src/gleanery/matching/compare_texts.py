"""Compares fields of words other than the name: short ones word by word, prose as a whole."""

import numpy as np

from gleanery.matching import bags
from gleanery.matching.alignment import Aligner
from gleanery.matching.bags import Floats, Ints
from gleanery.matching.signals import Signal, spoken
from gleanery.matching.table import Column, Table
from gleanery.matching.words import PARTICLES, words_of

_MAX_PROSE_WORDS = 80


def value_rarity(table: Table, values: Ints, filled: bags.Flags) -> Floats:
    """For each row, the surprise in nats at a row of another name having its value."""
    held = np.unique(bags.pair_codes(table.names, values + table.name_count)[filled])
    holders = np.bincount((held & 0xFFFFFFFF) - table.name_count, minlength=values.max() + 1)
    names = len(np.unique(table.names[filled]))
    return np.asarray(np.log((names + 12) / np.maximum(holders[values] - 0.5, 1)), np.float32)


class TextComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._column = column
        self._aligner = aligner = Aligner(table, column)
        values = bags.numbered(tuple(sorted(words)) for words in aligner.words)[1]
        self._rarity = value_rarity(table, values[aligner.cell_of], aligner.filled)

    def terms(self) -> list[list[str]]:
        found = [[*words, " ".join(words)] if words else [] for words in self._aligner.words]
        return [found[cell] for cell in self._aligner.cell_of.tolist()]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, noun = self._column.name, spoken(self._column.name)
        both = self._aligner.filled[a] & self._aligner.filled[b]
        overlap = self._aligner.overlap(a, b)
        # The words of one value come together, so they tell less than their sum.
        words = overlap.rarest + 0.3 * (overlap.shared - overlap.rarest).clip(0)
        rarity = np.minimum(words, np.minimum(self._rarity[a], self._rarity[b]))
        agreement = (overlap.likeness + 1 - overlap.conflict - overlap.respelt) / 2
        cost = 1.2
        if self._column.kind == "address":
            agreement *= 1 - 0.6 * overlap.numerals
            cost = 3.0
        if self._column.role == "identity":
            cost = 10.0
        difference = both * np.clip((0.8 - agreement) / 0.6, 0, 1)
        gain = both * rarity * np.clip((agreement - 0.2) / 0.8, 0, 1)
        same = overlap.likeness > 0.999
        return [
            Signal(f"{name} agrees", gain * same, 0.7, f"same {noun}", alone=0.4),
            Signal(f"{name} resembles", gain * ~same, 0.7, f"similar {noun}", alone=0.4),
            Signal(f"{name} differs", difference, -cost, f"different {noun}", seen=both),
        ]


class ProseComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._name = column.name
        cells, self._which = column.distinct
        self._words = [
            [word for word in words_of(" ".join(cell)) if word not in PARTICLES][:_MAX_PROSE_WORDS]
            for cell in cells
        ]
        matrix = bags.bag_matrix(self._words)[0][self._which]
        rarity = np.log((table.name_count + 10) / np.maximum(bags.holders(matrix, table.names), 1))
        self._matrix = bags.unit_rows(bags.weighted(matrix, rarity))
        self._filled = np.diff(matrix.indptr) > 0
        self._rarity = value_rarity(table, self._which, self._filled)

    def terms(self) -> list[list[str]]:
        found = [words[:30] for words in self._words]
        return [found[cell] for cell in self._which.tolist()]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, noun = self._name, spoken(self._name)
        both = self._filled[a] & self._filled[b]
        cosine = bags.products(self._matrix, self._matrix, a, b)
        gain = cosine * np.minimum(self._rarity[a], self._rarity[b])
        return [
            Signal(f"{name} agrees", gain, 0.35, f"similar {noun}", alone=0.3),
            Signal(f"{name} differs", both * (1 - cosine / 0.3).clip(0), -0.4, seen=both),
        ]
