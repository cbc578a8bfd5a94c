"""Compares street addresses part by part, and coordinates by their distance."""

from collections.abc import Iterable
from operator import contains

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist
from scipy.spatial import KDTree

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.signals import Signal, name_in_words
from gleanery.matching.compare.texts import WordAgreement, agreement_signals
from gleanery.matching.values.addresses import parse_address, spell_out
from gleanery.matching.values.coordinates import DEGREE

_NEARBY = 10

Metres = NDArray[np.float64]
_EARTH = 6_371_000.0
_NEIGHBOURS = 12
# Two fixes of one shop differ by tens of metres, and two of one town by a few kilometres.
_LEAST_SPACING, _MOST_SPACING = 100.0, 8000.0
_IMAGINED_SPACING = 200.0  # a handful of points says little about their spacing


class AddressComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._column = column = column.rewritten(spell_out)
        self._words = WordAgreement(table, column)
        # People move, whereas a firm at another address is more often another branch.
        self._is_of_people = table.is_of_people
        self._is_of_places = column.topic == "place" and not (
            table.label and table.label.kind == "person"
        )
        cells, self._cell_of = column.distinct
        found = [parse_address(", ".join(cell)) for cell in cells]
        self._texts = np.array(["".join(words) for words in self._words.aligner.words], object)
        self._streets = np.array([address.street for address in found], object)
        self._lengths = np.array([len(address.street) for address in found], np.int64)
        self._is_numbered = np.array([address.street.isdecimal() for address in found], bool)
        self._first = np.array([address.first for address in found], np.int64)
        self._last = np.array([address.last for address in found], np.int64)
        self._digits = np.array([str(address.first) for address in found], object)
        self._types = _number(address.street_type for address in found)
        self._directions = _number(address.direction for address in found)
        self._units = _number(address.unit for address in found)
        self._floors = _number(address.floor for address in found)

    def terms(self) -> list[list[str]]:
        found = self._words.terms()
        for terms, street, house in zip(found, self._streets, self._first.tolist(), strict=True):
            if street and house >= 0:
                terms.append(f"{house}:{street}")
        return [found[cell] for cell in self._cell_of.tolist()]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, noun = self._column.name, name_in_words(self._column.name)
        x, y = self._cell_of[a], self._cell_of[b]
        both, overlap, rarity, agreement = self._words.measure(a, b)

        def conflict(parts: Ints) -> Flags:
            return np.asarray((parts[x] > 0) & (parts[y] > 0) & (parts[x] != parts[y]))

        same_street, other_street = self._compare_streets(x, y)
        numbered = (self._first[x] >= 0) & (self._first[y] >= 0)
        gap = np.maximum(self._first[x] - self._last[y], self._first[y] - self._last[x])
        same_house = same_street & numbered & (gap <= 0)
        other_house = same_street & numbered & (gap > 0)
        mistyped = other_house & (np.minimum(self._first[x], self._first[y]) >= 10)
        digits = self._digits[x[mistyped]].tolist(), self._digits[y[mistyped]].tolist()
        mistyped[mistyped] = cpdist(*digits, scorer=OSA.distance) == 1
        other_unit = same_house & (conflict(self._units) | conflict(self._floors))
        other_side = same_street & conflict(self._directions)
        other_type = same_street & conflict(self._types)
        same_door = same_house & ~other_unit & ~other_side & ~other_type
        numerals = (overlap.numerals > 0) & ~same_door
        agreement = agreement * (1 - 0.6 * (numerals | other_house | other_unit))
        agreement = np.where(same_door, np.maximum(agreement, 0.85), agreement)
        agreement = np.where(other_street, np.minimum(agreement, 0.4), agreement)
        same = (same_door & (overlap.conflict == 0)) | (overlap.likeness > 0.999)
        same &= ~other_house & ~other_unit
        within = both & (overlap.conflict == 0) & (overlap.extra > 0)
        one_unit = same_house & ((self._units[x] > 0) != (self._units[y] > 0))
        streets = (self._lengths[x] > 0) & (self._lengths[y] > 0)
        other_number = numbered & (gap > 0)
        elsewhere = (other_street & numbered | other_house & ~mistyped) & self._is_of_places
        moved = other_street & other_number & self._is_of_people
        return [
            Signal(f"{name} is another place", elsewhere, -4.5, f"different {noun}"),
            # People move, but a name alone does not tell that from a namesake.
            Signal(f"{name} is another home", moved, -0.05, f"different {noun}", doubts=True),
            *agreement_signals(self._column, both, rarity, agreement, same, cost=3.0),
            Signal(f"{name} other street", other_street, -1.0, "another street", seen=streets),
            Signal(f"{name} other house", other_house, -1.5, "another house number", seen=numbered),
            Signal(f"{name} other flat", other_unit, -1.0, "another flat or unit"),
            Signal(f"{name} other direction", other_side, -2.0, "another street"),
            Signal(f"{name} other street type", other_type, -0.5, "another street"),
            Signal(
                f"{name} other town", same_door * overlap.conflict, -2.0, f"partly different {noun}"
            ),
            Signal(f"{name} numerals", numerals, -0.05),
            Signal(f"{name} flat in one", one_unit, -0.05),
            Signal(f"{name} same house", same_door, 0.05),
            Signal(f"{name} street only", same_street & ~numbered, 0.05),
            Signal(f"{name} house nearby", other_house & (gap <= _NEARBY), 0.05),
            Signal(f"{name} house mistyped", mistyped, 0.05),
            Signal(f"{name} within", within, 0.05),
        ]

    def _compare_streets(self, a: Ints, b: Ints) -> tuple[Flags, Flags]:
        """Whether it is one street, and whether it is two. A cross street leaves that open."""
        x, y, places = arrays.distinct_pairs(a, b)
        shorter, longer = np.sort([self._lengths[x], self._lengths[y]], axis=0)
        worded = ~self._is_numbered[x] & ~self._is_numbered[y]
        streets = self._streets[x].tolist(), self._streets[y].tolist()
        slips = worded * ((longer >= 5).astype(int) + (longer >= 9))
        same = (shorter > 0) & (cpdist(*streets, scorer=OSA.distance, score_cutoff=2) <= slips)
        other = (shorter > 0) & ~same
        for own, others in ((x, y), (y, x)):
            at = np.flatnonzero(other & worded & (self._lengths[own] >= 4))
            found = map(contains, self._texts[others[at]], self._streets[own[at]])
            at = at[np.fromiter(found, bool, len(at))]
            other[at] = False
            same[at] = (self._first[x[at]] >= 0) & (self._first[x[at]] == self._first[y[at]])
        return same[places], other[places]


def _number(parts: Iterable[str]) -> Ints:
    """A number for each different part, and 0 for none."""
    return arrays.numbered(["", *parts])[1][1:]


class PointComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._name = column.name
        cells, self._which = column.distinct
        self._filled = np.array([bool(cell) for cell in cells], bool)
        degrees = np.array([[*map(float, cell or "00")] for cell in cells]).reshape(-1, 2)
        north, east = np.radians(degrees).T
        directions = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
        self._places = _EARTH * np.stack(directions, axis=1)
        decimals = [max((len(part.partition(".")[2]) for part in c), default=0) for c in cells]
        self._blur = 0.7 * DEGREE * 10.0 ** -np.array(decimals, float)
        """How far rounding may have moved each point."""
        self._count = int(self._filled.sum())
        self._neighbours = np.full((len(cells), _NEIGHBOURS), np.inf)
        """The distances from each point to the nearest others."""
        self._spacing = _IMAGINED_SPACING
        if self._count > 1:
            points = self._places[self._filled]
            distances = KDTree(points).query(points, _NEIGHBOURS + 1)[0][:, 1:]
            self._neighbours[self._filled] = distances
            self._spacing = _spacing(distances)
        # A geocoder gives a town's centre to every address that it cannot find.
        named = np.unique(self._which << 32 | table.names) >> 32
        self._sharers = np.maximum(np.bincount(named, minlength=len(cells)) - 1, 1)

    def terms(self) -> list[list[tuple[int, ...]]]:
        """Cells of a fine and a coarse grid, each laid twice so that an edge parts few pairs."""
        grids = [
            np.floor(self._places / (size * self._spacing) + shift).astype(np.int64).tolist()
            for size in (1, 6)
            for shift in (0, 0.5)
        ]
        found = [
            [(number, *grid[at]) for number, grid in enumerate(grids)] if filled else []
            for at, filled in enumerate(self._filled.tolist())
        ]
        return [found[cell] for cell in self._which.tolist()]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, x, y = self._name, self._which[a], self._which[b]
        both = self._filled[x] & self._filled[y]
        distance = np.linalg.norm(self._places[x] - self._places[y], axis=1)
        blur = np.maximum(self._blur[x], self._blur[y])
        least, most = both * (distance - blur).clip(0), np.maximum(distance, blur)
        differs = _ramp(least, 0.7 * self._spacing, 8 * self._spacing)
        nearer = sum((self._neighbours[end] < most[:, None]).sum(axis=1) for end in (x, y)) / 2
        rivals = nearer + np.maximum(self._sharers[x], self._sharers[y])
        rarity = np.log((self._count + 30) / rivals).clip(0) * (1 - nearer / (_NEIGHBOURS + 4))
        close = 1 - _ramp(most, 0.05 * self._spacing, self._spacing)
        return [
            Signal(f"{name} agrees", both * rarity * (1 - differs), 0.6, "close by", alone=0.3),
            Signal(f"{name} is near", both * (1 - _ramp(most, 10, 300)), 0.5, "close by"),
            Signal(f"{name} is near for the table", both * close, 0.5, "close by"),
            Signal(f"{name} differs", differs, -6.0, "far apart", seen=both),
            Signal(f"{name} is streets away", _ramp(least, 100, 2000), -2.0, "far apart"),
            Signal(f"{name} is towns away", _ramp(least, 5000, 100_000), -3.0, "far apart"),
        ]


def _spacing(neighbours: Metres) -> float:
    """The usual distance to the next thing. The very nearest point is often the same thing's."""
    count = len(neighbours)
    usual = np.median(neighbours[:, min(2, count - 2)]) / 2
    trust = count / (count + 10)
    spacing = max(usual, 1) ** trust * _IMAGINED_SPACING ** (1 - trust)
    return float(np.clip(spacing, _LEAST_SPACING, _MOST_SPACING))


def _ramp(metres: Metres, start: float, end: float) -> Metres:
    """From 0 at `start` to 1 at `end`, by orders of magnitude."""
    return np.asarray(np.log(metres.clip(start, end) / start) / np.log(end / start))
