"""Compares dates and amounts."""

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.signals import Signal
from gleanery.matching.compare.texts import value_rarity
from gleanery.matching.values.amounts import read_amounts
from gleanery.matching.values.dates import in_zone, local_offsets, read_moments
from gleanery.matching.values.keys import UNKNOWN

_REMAKE_YEARS = 5
_NUMBER_COSTS = {"variant": 1.5, "place": 2.0, "volatile": 0.3}


class DateComparer:
    """Two dates agree as far as both are stated, so a day agrees with any time on that day."""

    def __init__(self, table: Table, column: Column) -> None:
        self._column = column
        is_release = "fixed" in column.hints or column.hints == {"year"}
        self._dates_a_work = table.is_of_works and is_release
        moments, which = read_moments(column), column.distinct[1]
        self._moments = np.array(moments, np.int64).reshape(-1, 5)[which]
        """For each row, the fields of its `Moment`."""
        self._local = [
            np.array([in_zone(moment, offset) for moment in moments], np.int64)[which]
            for offset in local_offsets(column, moments, table.names)
        ]
        """The same, with times in UTC moved to each zone that the table's local times are in."""
        self._filled = (self._moments != UNKNOWN).any(axis=1)
        days = (moment[:4] if column.kind == "clock" else moment[:3] for moment in moments)
        self._days = arrays.factorize(days)[1][which]
        self._other_years = [
            _moments_by_row(other)[:, 0]
            for other in table.columns
            if other.role == column.role == "life" and other is not column
        ]
        self._doors = [
            _moments_by_row(other)[:, 3]
            for other in table.columns
            if column.role == "occasion" and other.kind == column.kind and "doors" in other.hints
        ]
        self._rarity = value_rarity(table, self._days, self._filled)
        # Where very many dates are the first of January, it stands for a bare year.
        first = (self._moments[:, 1:4] == (1, 1, UNKNOWN)).all(axis=1) & (column.role != "occasion")
        other_firsts = (self._moments[:, 2] == 1).sum() - first.sum()  # as of monthly bills
        self._is_year = first & (first.sum() >= max(5, 0.05 * self._filled.sum(), other_firsts))

    def terms(self) -> list[tuple[int, ...]]:
        moments = self._local[0] if self._local else self._moments
        days, minutes = self._days.tolist(), moments[:, 3].tolist()
        if self._local:
            days = arrays.factorize(map(tuple, moments[:, :3].tolist()))[1].tolist()
        return [
            (day, -1 - day * 2000 - max(minute, 0)) if filled else ()
            for day, minute, filled in zip(days, minutes, self._filled, strict=True)
        ]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        role = self._column.role
        x, y = self._moments[a], self._moments[b]
        stated = (x != UNKNOWN) & (y != UNKNOWN)
        stated[(self._is_year[a] != self._is_year[b]) & (x[:, 0] == y[:, 0]), 1:] = False
        both = stated.any(axis=1)
        unequal = stated & (x != y)
        timed = role == "occasion" or self._column.kind == "clock"
        differs = unequal[:, : 4 if timed else 3].any(axis=1) & ~(stated[:, 4] & ~unequal[:, 4])
        for local in self._local:
            u, v = local[a, : 4 if timed else 3], local[b, : 4 if timed else 3]
            differs_locally = ((u != v) & (u != UNKNOWN) & (v != UNKNOWN)).any(axis=1)
            differs &= differs_locally | stated[:, 3:].all(axis=1)
        for doors in self._doors:  # a listing may time a show by its doors
            is_by_doors = stated[:, 3] & ((doors[a] == y[:, 3]) | (doors[b] == x[:, 3]))
            differs &= ~is_by_doors | unequal[:, :3].any(axis=1)
        rarity = np.minimum(self._rarity[a], self._rarity[b])
        rarity = np.where(stated[:, 2], rarity + 1, np.minimum(rarity, 4))
        alone = 0.8 if role == "life" and self._column.kind == "date" else 0.3
        agrees = Signal("agrees", (both & ~differs) * rarity, 0.7, "same {}", alone=alone)
        if role == "occasion":
            return [agrees, Signal("differs", differs, -3.0, "different {}", force="veto")]
        if self._column.topic == "volatile":
            return [agrees, Signal("differs", differs, -0.3, "different {}", seen=both)]
        whole = stated[:, :3].all(axis=1)
        slips = np.where(differs & whole, _slips(x, y), 0)
        years = np.where(stated[:, 0], np.abs(x[:, 0] - y[:, 0]), 0)
        near = differs & np.where(whole, slips == 2, years <= 2)
        signals = [agrees]
        if self._other_years:
            # Sources disagree on a birth more often than namesakes die in one year.
            shared = [(other[a] == other[b]) & (other[a] != UNKNOWN) for other in self._other_years]
            near |= differs & (slips != 1) & np.any(shared, axis=0)
            signals.append(Signal("spans one life", both & ~differs & np.any(shared, axis=0), 1.2))
        if self._dates_a_work:  # the same title many years later is a remake or a new edition
            remade = years >= _REMAKE_YEARS
            signals.append(Signal("is years later", remade, -0.5, "different {}", doubts=True))
        far = differs & (slips != 1) & ~near
        return [
            *signals,
            Signal("slips", slips == 1, 0.5, "nearly the same {}", seen=whole, alone=0.8),
            Signal("is near", near, -5.0, "slightly different {}", seen=both),
            Signal("differs", far, -10.0, "different {}", force="clash")
            if role == "life"
            else Signal("differs", far, -5.5, "different {}", seen=both),
        ]


def _moments_by_row(column: Column) -> Ints:
    return np.array(read_moments(column), np.int64).reshape(-1, 5)[column.distinct[1]]


def _slips(x: Ints, y: Ints) -> Ints:
    """In how many digits whole dates differ. A swap of day and month is one slip."""
    first, second = (m[:, 0] * 10_000 + m[:, 1] * 100 + m[:, 2] for m in (x, y))
    wrong = sum((first // 10**place % 10 != second // 10**place % 10) * 1 for place in range(8))
    swapped = (x[:, 0] == y[:, 0]) & (x[:, 1] == y[:, 2]) & (x[:, 2] == y[:, 1])
    return np.where(swapped, 1, wrong)


class NumberComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._column = column
        cells, which = column.distinct
        read = read_amounts(column)
        amounts = [read.get(cell[0]) if cell else None for cell in cells]
        self._filled = np.array([amount is not None for amount in amounts], bool)[which]
        pairs = np.array([amount or (0, 0) for amount in amounts], np.float64).reshape(-1, 2)
        self._numbers, self._steps = pairs[which].T
        self._values = arrays.factorize(a and f"{a.value:.14g}" for a in amounts)[1][which]
        self._rarity = value_rarity(table, self._values, self._filled)

    def terms(self) -> list[tuple[int, ...]]:
        pairs = zip(self._values.tolist(), self._filled, strict=True)
        return [(value,) if filled else () for value, filled in pairs]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        column = self._column
        x, y = self._numbers[a], self._numbers[b]
        both = self._filled[a] & self._filled[b]
        same = both & (self._values[a] == self._values[b])
        gap = (both & ~same) * np.abs(x - y)
        share = gap / np.maximum(np.maximum(np.abs(x), np.abs(y)), 1e-9)
        is_age = "age" in column.hints and column.topic != "variant"
        if is_age:
            rounds = gap <= 1  # a birthday may lie between two records
        else:
            coarse, fine = (f(self._steps[a], self._steps[b]) for f in (np.maximum, np.minimum))
            # A price is cut short as often as it is rounded. 1 TB is not a rounded 1.2 TB.
            reach = 0.501 if column.topic == "variant" else 0.999
            rounds = (coarse > fine) & (gap <= reach * coarse) & (share <= 0.05)
        rounds &= both & ~same & (column.role != "identity")
        rarity = np.minimum(self._rarity[a], self._rarity[b])
        cost = 8.0 if column.role == "identity" else _NUMBER_COSTS.get(column.topic, 0.4)
        signals = [
            Signal("agrees", same * rarity, 0.5, "same {}", alone=0.3),
            Signal("rounds", rounds * rarity, 0.35, "nearly the same {}", alone=0.3),
            Signal("differs", both & ~same & ~rounds, -cost, "different {}", seen=both),
            Signal("is far", ((share - 0.2) / 0.5).clip(0, 1), -1.2, "different {}", seen=both),
        ]
        if is_age:
            signals.append(Signal("is years off", ((gap - 2) / 8).clip(0, 1), -6.0, "different {}"))
        return signals
