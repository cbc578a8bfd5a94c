"""Compares text columns other than the name: short texts, prose and lists of items."""

import re

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.alignment import Aligner, Overlap, are_in_use
from gleanery.matching.compare.model_numbers import DesignationComparer, find_designations
from gleanery.matching.compare.signals import Signal
from gleanery.matching.compare.variants import VariantComparer, read_traits
from gleanery.matching.words import PARTICLES, words_of

_SEPARATOR = re.compile(r"[;|,\n]|\*\*| / | & | and ")
_MAX_ITEMS = 60

_MAX_PROSE_WORDS = 80
_SOME = 0.1
_VARIANT_KINDS = ("size", "colour", "edition", "opposite")
_COSTS = {"sex": 3.0, "variant": 2.5, "volatile": 0.4}


def _items(cell: tuple[str, ...]) -> list[str]:
    """Each item without its initials, and with its words in one order."""
    items = (item for part in cell for item in _SEPARATOR.split(part, _MAX_ITEMS))
    keys = (" ".join(sorted(word for word in words_of(item) if len(word) > 1)) for item in items)
    return list(filter(None, keys))


def value_rarity(table: Table, values: Ints, filled: Flags) -> Floats:
    """For each row, how surprising it is, in nats, that a row of another name has its value."""
    holders = arrays.count_distinct(values[filled], table.names[filled], values.max() + 1)
    names = len(np.unique(table.names[filled]))
    return np.asarray(np.log((names + 12) / np.maximum(holders[values] - 0.5, 1)), np.float32)


class WordComparer:
    """What the comparers of short texts and of addresses share: agreement word by word."""

    def __init__(self, table: Table, column: Column) -> None:
        self._column, self._cell_of = column, column.distinct[1]
        self._aligner = aligner = Aligner(table, column)
        values = arrays.factorize(tuple(sorted(words)) for words in aligner.words)[1]
        self._rarity = value_rarity(table, values[aligner.cell_of], aligner.filled)

    def terms(self) -> list[list[str]]:
        found = [[*words, " ".join(words)] if words else [] for words in self._aligner.words]
        return self._column.for_rows(found)

    def _measure(self, a: Ints, b: Ints) -> tuple[Flags, Overlap, Floats, Floats]:
        """Whether both have a value; the overlap; its evidence in nats; agreement from 0 to 1."""
        both = self._aligner.filled[a] & self._aligner.filled[b]
        overlap = self._aligner.overlap(a, b)
        # The words of one value come together, so they tell less than their sum.
        words = overlap.rarest + 0.3 * (overlap.shared - overlap.rarest).clip(0)
        rarity = np.minimum(words, np.minimum(self._rarity[a], self._rarity[b]))
        agreement = (overlap.likeness + 1 - overlap.conflict - overlap.respelt) / 2
        return both, overlap, rarity, np.asarray(agreement, np.float32)

    def _agreement_signals(
        self, both: Flags, rarity: Floats, agreement: Floats, same: Flags, *, cost: float
    ) -> list[Signal]:
        cost = 10.0 if self._column.role == "identity" else cost
        difference = both * np.clip((0.8 - agreement) / 0.6, 0, 1)
        gain = both * rarity * np.clip((agreement - 0.2) / 0.8, 0, 1)
        return [
            Signal("agrees", gain * same, 0.7, "same {}", alone=0.4),
            Signal("resembles", gain * ~same, 0.7, "similar {}", alone=0.4),
            Signal("differs", difference, -cost, "different {}", seen=both),
        ]


class TextComparer(WordComparer):
    def __init__(self, table: Table, column: Column) -> None:
        super().__init__(table, column)
        aligner = self._aligner
        self._counts = aligner.word_lists.counts
        self._lengths = np.array([sum(map(len, words)) for words in aligner.words], np.int64)
        self._holders = arrays.count_distinct(self._cell_of, table.names, len(aligner.words))
        # Most columns hold no lists, traits or codes, and are spared the work.
        several = sum(len(cell) > 1 for cell in column.cells) / max(len(column.cells), 1)
        has_lists = several + column.share(_SEPARATOR.search) >= 0.2
        self._items = arrays.bag_matrix(map(_items, column.distinct[0]))[0] if has_lists else None
        has_traits = column.share(_marks_variant) >= _SOME
        self._variants = VariantComparer(column) if has_traits else None
        has_codes = column.share(find_designations) >= _SOME
        self._codes = DesignationComparer(aligner.texts) if has_codes else None
        self._has_numerals = bool(aligner.spellings.numeric.any())

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        differ = "different {}"
        x, y = self._cell_of[a], self._cell_of[b]
        both, overlap, rarity, agreement = self._measure(a, b)
        is_short = np.maximum(self._counts[x], self._counts[y]) <= 2
        signals, synonyms, opposed = [], np.zeros(len(a), bool), np.zeros(len(a), bool)
        if self._variants:
            contrasts = self._variants.contrast(a, b)
            for kind in _VARIANT_KINDS:
                found = contrasts[kind].differs
                signals.append(Signal(f"other {kind}", found, -0.5, differ))
                opposed |= found
            sole = self._counts[x] + self._counts[y] == 2
            synonyms = (is_short & contrasts["size"].agrees) | (sole & contrasts["colour"].agrees)
            synonyms &= ~opposed
            whole = np.minimum(self._rarity[a], self._rarity[b])
            rarity = np.where(synonyms, whole, rarity)
        if self._codes:
            codes = self._codes.compare(x, y)
            other = np.maximum(codes.code_differs, codes.suffix_differs) * ~synonyms
            signals.append(Signal("other model", other, -0.5, differ))
        if self._has_numerals:
            signals.append(Signal("numerals", overlap.numerals * ~synonyms, -0.3, differ))
        lookalike = is_short & self._are_lookalikes(x, y, overlap)
        misleading = (opposed & is_short) | lookalike
        agreement = np.where(synonyms, 1, agreement * (1 - 0.6 * misleading))
        same = synonyms | (overlap.likeness > 0.999)
        if self._column.topic == "sex":
            agreement = np.where(lookalike | opposed, 0, agreement)
        if self._items is not None:
            shared = _share_of_shorter_list(self._items, x, y) * ~same
            agreement = np.maximum(agreement, 0.7 * shared)
            signals.append(Signal("shares items", shared, 0.05))
        unlike = both & ~same
        respelt = unlike & (overlap.extra == 0) & ~lookalike
        cost = _COSTS.get(self._column.topic, 1.2)
        return [
            *self._agreement_signals(both, rarity, agreement, same, cost=cost),
            Signal("unrelated", unlike & (overlap.likeness < 0.1), -0.05),
            Signal("respelt", respelt, 0.05),
            Signal("within", unlike & (overlap.conflict == 0) & (overlap.extra > 0), 0.05),
            *signals,
        ]

    def _are_lookalikes(self, x: Ints, y: Ints, overlap: Overlap) -> Flags:
        """Austria and Australia: spelt nearly alike, and each too frequent to be a slip."""
        rarer, commoner = np.sort([self._holders[x], self._holders[y]], axis=0)
        short, long = np.sort([self._lengths[x], self._lengths[y]], axis=0)
        in_use = are_in_use(rarer, commoner) & (short >= np.maximum(long - 2, 4))
        return np.asarray(in_use & (overlap.respelt > 0.12))


def _share_of_shorter_list(items: arrays.Matrix, x: Ints, y: Ints) -> Floats:
    """The share of the shorter list that the other has, where either has several items."""
    counts = np.diff(items.indptr)
    fewer, more = np.sort([counts[x], counts[y]], axis=0)
    return np.asarray((more > 1) * arrays.products(items, items, x, y) / fewer.clip(1), np.float32)


def _marks_variant(value: str) -> bool:
    return any(kind in _VARIANT_KINDS for kind, _, _ in read_traits(value))


class ProseComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._column, which = column, column.distinct[1]
        self._words = [
            [word for word in words_of(text) if word not in PARTICLES][:_MAX_PROSE_WORDS]
            for text in column.texts
        ]
        matrix = arrays.bag_matrix(self._words)[0][which]
        holders = np.maximum(arrays.count_holders(matrix, table.names), 1)
        rarity = np.log((table.name_count + 10) / holders)
        self._matrix = arrays.unit_rows(arrays.weighted(matrix, rarity))
        self._filled = np.diff(matrix.indptr) > 0
        self._rarity = value_rarity(table, which, self._filled)

    def terms(self) -> list[list[str]]:
        return self._column.for_rows([words[:30] for words in self._words])

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        both = self._filled[a] & self._filled[b]
        cosine = arrays.products(self._matrix, self._matrix, a, b)
        gain = cosine * np.minimum(self._rarity[a], self._rarity[b])
        return [
            Signal("agrees", gain, 0.35, "similar {}", alone=0.3),
            Signal("differs", both * (1 - cosine / 0.3).clip(0), -0.4, seen=both),
        ]
