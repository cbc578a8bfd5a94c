"""Compares text columns other than the name: short texts, prose and lists of items."""

import re
from typing import NamedTuple

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.alignment import Aligner, Overlap, are_in_use
from gleanery.matching.compare.model_numbers import DesignationComparer, find_designations
from gleanery.matching.compare.signals import Signal, name_in_words
from gleanery.matching.compare.variants import VariantComparer, read_traits
from gleanery.matching.words import PARTICLES, words_of

_SEPARATOR = re.compile(r"[;|,\n]|\*\*| / | & | and ")
_MAX_ITEMS = 60

_MAX_PROSE_WORDS = 80
_SOME = 0.1
_VARIANT_KINDS = ("size", "colour", "edition", "opposite")
_COSTS = {"sex": 3.0, "variant": 2.5, "volatile": 0.4}


def holds_lists(column: Column) -> bool:
    several = sum(len(cell) > 1 for cell in column.cells) / max(len(column.cells), 1)
    return several + column.share(_SEPARATOR.search) >= 0.2


class ListComparer:
    def __init__(self, column: Column) -> None:
        cells, self._cell_of = column.distinct
        self._items = arrays.bag_matrix(_items(cell) for cell in cells)[0]
        self._counts = np.diff(self._items.indptr)

    def shared(self, a: Ints, b: Ints) -> Floats:
        """The share of the shorter list that the other has, where either has several items."""
        x, y = self._cell_of[a], self._cell_of[b]
        fewer, more = np.sort([self._counts[x], self._counts[y]], axis=0)
        common = arrays.products(self._items, self._items, x, y)
        return np.asarray((more > 1) * common / fewer.clip(1), np.float32)


def _items(cell: tuple[str, ...]) -> list[str]:
    """Each item without its initials, and with its words in one order."""
    items = (item for part in cell for item in _SEPARATOR.split(part, _MAX_ITEMS))
    keys = (" ".join(sorted(word for word in words_of(item) if len(word) > 1)) for item in items)
    return list(filter(None, keys))


def value_rarity(table: Table, values: Ints, filled: Flags) -> Floats:
    """For each row, the surprise in nats at a row of another name having its value."""
    held = np.unique(arrays.pair_codes(table.names, values + table.name_count)[filled])
    holders = np.bincount((held & 0xFFFFFFFF) - table.name_count, minlength=values.max() + 1)
    names = len(np.unique(table.names[filled]))
    return np.asarray(np.log((names + 12) / np.maximum(holders[values] - 0.5, 1)), np.float32)


class TextAgreement(NamedTuple):
    both: Flags
    """Whether both rows have a value."""
    overlap: Overlap
    rarity: Floats
    """What the shared words tell, in nats."""
    agreement: Floats


class WordAgreement:
    """How far two values of a column agree, word by word."""

    def __init__(self, table: Table, column: Column) -> None:
        self.aligner = aligner = Aligner(table, column)
        values = arrays.numbered(tuple(sorted(words)) for words in aligner.words)[1]
        self.rarity = value_rarity(table, values[aligner.cell_of], aligner.filled)

    def terms(self) -> list[list[str]]:
        """For each different cell."""
        return [[*words, " ".join(words)] if words else [] for words in self.aligner.words]

    def measure(self, a: Ints, b: Ints) -> TextAgreement:
        overlap = self.aligner.overlap(a, b)
        # The words of one value come together, so they tell less than their sum.
        words = overlap.rarest + 0.3 * (overlap.shared - overlap.rarest).clip(0)
        return TextAgreement(
            self.aligner.filled[a] & self.aligner.filled[b],
            overlap,
            np.minimum(words, np.minimum(self.rarity[a], self.rarity[b])),
            np.asarray((overlap.likeness + 1 - overlap.conflict - overlap.respelt) / 2, np.float32),
        )


def agreement_signals(
    column: Column, both: Flags, rarity: Floats, agreement: Floats, same: Flags, *, cost: float
) -> list[Signal]:
    name, noun = column.name, name_in_words(column.name)
    cost = 10.0 if column.role == "identity" else cost
    difference = both * np.clip((0.8 - agreement) / 0.6, 0, 1)
    gain = both * rarity * np.clip((agreement - 0.2) / 0.8, 0, 1)
    return [
        Signal(f"{name} agrees", gain * same, 0.7, f"same {noun}", alone=0.4),
        Signal(f"{name} resembles", gain * ~same, 0.7, f"similar {noun}", alone=0.4),
        Signal(f"{name} differs", difference, -cost, f"different {noun}", seen=both),
    ]


class TextComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._column = column
        self._words = WordAgreement(table, column)
        aligner = self._words.aligner
        self._cell_of = aligner.cell_of
        self._counts = np.array([len(words) for words in aligner.words], np.int64)
        self._lengths = np.array([sum(map(len, words)) for words in aligner.words], np.int64)
        named = np.unique(self._cell_of << 32 | table.names) >> 32
        self._holders = np.bincount(named, minlength=len(aligner.words))
        # Most columns have none of these, and are spared the work.
        self._lists = ListComparer(column) if holds_lists(column) else None
        has_traits = column.share(_marks_variant) >= _SOME
        self._variants = VariantComparer(column) if has_traits else None
        has_codes = column.share(find_designations) >= _SOME
        self._codes = DesignationComparer(aligner.texts) if has_codes else None
        self._has_numerals = bool(aligner.spellings.numeric.any())

    def terms(self) -> list[list[str]]:
        found = self._words.terms()
        return [found[cell] for cell in self._cell_of.tolist()]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, differ = self._column.name, f"different {name_in_words(self._column.name)}"
        x, y = self._cell_of[a], self._cell_of[b]
        both, overlap, rarity, agreement = self._words.measure(a, b)
        is_short = np.maximum(self._counts[x], self._counts[y]) <= 2
        signals, synonyms, opposed = [], np.zeros(len(a), bool), np.zeros(len(a), bool)
        if self._variants:
            contrasts = self._variants.contrast(a, b)
            for kind in _VARIANT_KINDS:
                found = contrasts[kind].differs
                signals.append(Signal(f"{name} other {kind}", found, -0.5, differ))
                opposed |= found
            sole = self._counts[x] + self._counts[y] == 2
            synonyms = (is_short & contrasts["size"].agrees) | (sole & contrasts["colour"].agrees)
            synonyms &= ~opposed
            whole = np.minimum(self._words.rarity[a], self._words.rarity[b])
            rarity = np.where(synonyms, whole, rarity)
        if self._codes:
            codes = self._codes.compare(x, y)
            other = np.maximum(codes.code_differs, codes.suffix_differs) * ~synonyms
            signals.append(Signal(f"{name} other model", other, -0.5, differ))
        if self._has_numerals:
            signals.append(Signal(f"{name} numerals", overlap.numerals * ~synonyms, -0.3, differ))
        lookalike = is_short & self._are_lookalikes(x, y, overlap)
        agreement = np.where(
            synonyms, 1, agreement * (1 - 0.6 * ((opposed & is_short) | lookalike))
        )
        same = synonyms | (overlap.likeness > 0.999)
        if self._column.topic == "sex":
            agreement = np.where(lookalike | opposed, 0, agreement)
        if self._lists:
            shared = self._lists.shared(a, b) * ~same
            agreement = np.maximum(agreement, 0.7 * shared)
            signals.append(Signal(f"{name} shares items", shared, 0.05))
        unlike = both & ~same
        respelt = unlike & (overlap.extra == 0) & ~lookalike
        cost = _COSTS.get(self._column.topic, 1.2)
        return [
            *agreement_signals(self._column, both, rarity, agreement, same, cost=cost),
            Signal(f"{name} unrelated", unlike & (overlap.likeness < 0.1), -0.05),
            Signal(f"{name} respelt", respelt, 0.05),
            Signal(f"{name} within", unlike & (overlap.conflict == 0) & (overlap.extra > 0), 0.05),
            *signals,
        ]

    def _are_lookalikes(self, x: Ints, y: Ints, overlap: Overlap) -> Flags:
        """Austria and Australia: spelt nearly alike, and each too frequent to be a slip."""
        rarer, commoner = np.sort([self._holders[x], self._holders[y]], axis=0)
        short, long = np.sort([self._lengths[x], self._lengths[y]], axis=0)
        in_use = are_in_use(rarer, commoner) & (short >= np.maximum(long - 2, 4))
        return np.asarray(in_use & (overlap.respelt > 0.12))


def _marks_variant(value: str) -> bool:
    return any(kind in _VARIANT_KINDS for kind, _, _ in read_traits(value))


class ProseComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._name = column.name
        cells, self._which = column.distinct
        self._words = [
            [word for word in words_of(" ".join(cell)) if word not in PARTICLES][:_MAX_PROSE_WORDS]
            for cell in cells
        ]
        matrix = arrays.bag_matrix(self._words)[0][self._which]
        rarity = np.log(
            (table.name_count + 10) / np.maximum(arrays.holders(matrix, table.names), 1)
        )
        self._matrix = arrays.unit_rows(arrays.weighted(matrix, rarity))
        self._filled = np.diff(matrix.indptr) > 0
        self._rarity = value_rarity(table, self._which, self._filled)

    def terms(self) -> list[list[str]]:
        found = [words[:30] for words in self._words]
        return [found[cell] for cell in self._which.tolist()]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, noun = self._name, name_in_words(self._name)
        both = self._filled[a] & self._filled[b]
        cosine = arrays.products(self._matrix, self._matrix, a, b)
        gain = cosine * np.minimum(self._rarity[a], self._rarity[b])
        return [
            Signal(f"{name} agrees", gain, 0.35, f"similar {noun}", alone=0.3),
            Signal(f"{name} differs", both * (1 - cosine / 0.3).clip(0), -0.4, seen=both),
        ]
