"""Compares what marks the variant in two names: size, colour, edition, year, tier and the like."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gleanery.core.word_lists import words_in
from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints, ItemLists, flags_at
from gleanery.matching.columns.table import Column
from gleanery.matching.compare.alignment import Aligner, Side
from gleanery.matching.compare.signals import Signal
from gleanery.matching.values.variants import kinds_of, read_traits
from gleanery.matching.words import salience, word_lists

_MAX_TRAITS = 12
_MAX_TEXT = 300
_OFTEN_UNSAID = {
    ("edition", "1"),
    ("opposite", "new"),
    ("version", "hardcover"),
    ("version", "paperback"),
}
_ROUNDING = 0.011  # 55 inches are sold as 139 cm and as 140 cm

_FOR = words_in(word_lists("variant_words.toml")["meant_for"])


class _Kind(NamedTuple):
    """The weights and reasons of a conflict, and of a value that only one name has."""

    differs: float
    differs_reason: str
    in_one: float = -0.05
    in_one_reason: str = ""


_KINDS = {
    "size": _Kind(-4.0, "different size"),
    "colour": _Kind(-4.0, "different colour"),
    "edition": _Kind(-4.0, "different edition or part", -3.5, "only one is numbered"),
    "year": _Kind(-2.0, "different year"),
    "tier": _Kind(-4.0, "different tier", -3.0, "different tier"),
    "version": _Kind(-3.0, "different version", -2.0, "different version"),
    "accessory": _Kind(-1.0, "different accessory", -0.5, "one is an accessory"),
    "opposite": _Kind(-4.0, "opposite words", -0.3),
}
_BITS = {kind: 1 << place for place, kind in enumerate([*_KINDS, "number", "for", "other"])}


class Contrast(NamedTuple):
    differs: Flags
    """On one scale, each has a value that the other lacks."""
    in_one: Flags
    agrees: Flags


class VariantComparer:
    def __init__(self, column: Column) -> None:
        cells, self._cell_of = column.distinct
        lists = [read_traits(" ".join(cell)[:_MAX_TEXT])[:_MAX_TRAITS] for cell in cells]
        traits = [trait for found in lists for trait in found]
        self._lists = ItemLists(lists)
        self._filled = np.array([bool(cell) for cell in cells], bool)
        scales, numbers = arrays.numbered(trait[:2] for trait in traits)
        self._bits = 1 << numbers
        self._masks = {
            kind: sum(1 << n for n, scale in enumerate(scales) if scale[0] == kind)
            for kind in _KINDS
        }
        words = arrays.numbered(value for _, _, value in traits)[1].tolist()
        self._values = np.array(
            [t[2] if isinstance(t[2], float) else n for t, n in zip(traits, words, strict=True)]
        )
        self._telling = np.array(
            [(kind, value) not in _OFTEN_UNSAID for kind, _, value in traits], bool
        )
        self._any_edition = sum(1 << n for n, s in enumerate(scales) if s == ("edition", "any"))

    def contrast(self, a: Ints, b: Ints) -> dict[str, Contrast]:
        x, y = self._cell_of[a], self._cell_of[b]
        counts = self._lists.counts
        some = np.flatnonzero((counts[x] + counts[y] > 0) & self._filled[x] & self._filled[y])
        differing, lone, shared = scales = np.zeros((3, len(a)), np.int64)
        for part in arrays.batches(len(some)):
            scales[:, some[part]] = self._scales(x[some[part]], y[some[part]])
        result = {}
        for kind, mask in self._masks.items():
            differs = differing & mask != 0
            in_one = lone & (self._any_edition if kind == "edition" else mask) != 0
            result[kind] = Contrast(differs, in_one & ~differs, (shared & mask != 0) & ~differs)
        return result

    def _scales(self, x: Ints, y: Ints) -> tuple[Ints, Ints, Ints]:
        """As bits, the scales where both have an unmatched value, either has, and they meet."""
        (left_pair, left), (right_pair, right) = self._lists.items(x), self._lists.items(y)
        i, j = self._lists.crossed(x, y)
        equal = self._bits[left[i]] == self._bits[right[j]]
        equal &= np.abs(self._values[left[i]] - self._values[right[j]]) < _ROUNDING

        def scales_of(pair: Ints, items: Ints, chosen: Flags) -> Ints:
            result = np.zeros(len(x), np.int64)
            np.bitwise_or.at(result, pair[chosen], self._bits[items[chosen]])
            return result

        left_only, right_only = ~flags_at(i[equal], len(left)), ~flags_at(j[equal], len(right))
        return (
            scales_of(left_pair, left, left_only) & scales_of(right_pair, right, right_only),
            scales_of(left_pair, left, left_only & self._telling[left])
            | scales_of(right_pair, right, right_only & self._telling[right]),
            scales_of(left_pair, left, ~left_only),
        )


class TraitWords:
    """Matches the words in which two names give one trait differently: 1 TB and 1000 GB."""

    def __init__(self, aligner: Aligner) -> None:
        places = {kind: place for place, kind in enumerate(_KINDS)}
        kinds = (kind for found in map(kinds_of, aligner.texts, aligner.words) for kind in found)
        self._kinds = np.fromiter((places.get(kind, -1) for kind in kinds), np.int8)
        self._other_bits = np.array([*map(_bit_of_other, aligner.vocabulary)], np.int64)

    def unmatched(self, side: Side) -> Ints:
        """For each pair, a bit for each kind of word that the side has and the other lacks."""
        lacking = np.flatnonzero(side.match == 0)
        kinds = self._kinds[side.at[lacking]].astype(np.int64)
        bits = np.where(kinds < 0, self._other_bits[side.word[lacking]], 1 << kinds.clip(0))
        found = np.zeros(len(side.counts), np.int64)
        np.bitwise_or.at(found, side.pair[lacking], bits)
        return found

    def match(self, side: Side, contrasts: Mapping[str, Contrast], part: slice) -> None:
        """The side is of this part of the pairs."""
        alike = np.array([found.agrees[part] & ~found.in_one[part] for found in contrasts.values()])
        kinds = self._kinds[side.at]
        side.match[(kinds >= 0) & alike[kinds, side.pair]] = 1


def _bit_of_other(word: str) -> int:
    if word.isdecimal() and len(word) <= 4:  # a longer one is more often a shop's own code
        return _BITS["number"]
    if word in _FOR:
        return _BITS["for"]
    return _BITS["other"] if salience(word) == 1 else 0


def variant_signals(
    contrasts: Mapping[str, Contrast],
    unmatched_number: Flags,
    same_words: Flags,
    left: Ints,
    right: Ints,
) -> list[Signal]:
    """`left` and `right` are the two names' `TraitWords.unmatched`."""
    if not contrasts:
        return []
    either = left | right
    only_traits = either & (_BITS["other"] | _BITS["number"]) == 0
    only_numbers = (left == _BITS["number"]) & (right == _BITS["number"])
    signals = [Signal("label number is all", only_numbers, -2.0, "different number", parts=True)]
    for name, found in contrasts.items():
        kind = _KINDS[name]
        # A number that ends one name may stand in the middle of the other.
        in_one = found.in_one & unmatched_number if name == "edition" else found.in_one
        if name == "tier":  # "Air" is none where the other name has "Airlines", but "+" is one
            in_one = in_one & ((either != 0) | same_words)
        signals += [
            Signal(f"label {name} differs", found.differs, kind.differs, kind.differs_reason),
            Signal(f"label {name} in one", in_one, kind.in_one, kind.in_one_reason),
        ]
        if name != "year":
            # A shop may leave out a colour or "cartridge", but hardly "Pro" or "case for".
            tells = (
                either & _BITS["for"] != 0 if name == "accessory" else name in ("tier", "version")
            )
            is_all = only_traits & (found.differs | in_one & tells)
            reason = kind.in_one_reason if name in ("tier", "accessory") else kind.differs_reason
            signals.append(Signal(f"label {name} is all", is_all, -3.5, reason, parts=True))
        if name in ("size", "colour", "edition", "year"):
            signals.append(Signal(f"label {name} agrees", found.agrees, 0.05))
    return signals
