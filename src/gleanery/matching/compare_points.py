"""Compares coordinates, in metres and against how closely the table's things lie."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from gleanery.matching.bags import Ints
from gleanery.matching.columns import Column
from gleanery.matching.points import DEGREE
from gleanery.matching.signals import Signal
from gleanery.matching.table import Table

Metres = NDArray[np.float64]

_EARTH = 6_371_000.0
_NEIGHBOURS = 12
# Two fixes of one shop differ by tens of metres, and two of one town by a few kilometres.
_LEAST_SPACING, _MOST_SPACING = 100.0, 8000.0
_IMAGINED_SPACING = 200.0  # a handful of points says little about their spacing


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
