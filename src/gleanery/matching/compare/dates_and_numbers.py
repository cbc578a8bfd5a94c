"""Compares dates and amounts."""

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.headers import hints
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.signals import Signal, name_in_words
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
        is_of_works = table.label is not None and table.label.kind != "person"
        is_of_works &= any("work" in other.hints for other in table.columns)
        is_release = "fixed" in column.hints or column.hints == {"year"}
        self._dates_a_work = is_of_works and is_release
        moments, which = read_moments(column), column.distinct[1]
        self._moments = np.array(moments, np.int64).reshape(-1, 5)[which]
        self._local = [
            np.array([in_zone(moment, offset) for moment in moments], np.int64)[which]
            for offset in local_offsets(column, moments, table.names)
        ]
        """The same, with times in UTC moved to each zone that the table's local times are in."""
        self._filled = (self._moments != UNKNOWN).any(axis=1)
        days = (moment[:4] if column.kind == "clock" else moment[:3] for moment in moments)
        self._days = arrays.numbered(days)[1][which]
        self._other_years = [
            np.array([moment.year for moment in read_moments(other)], np.int64)[other.distinct[1]]
            for other in table.columns
            if other.role == column.role == "life" and other is not column
        ]
        self._doors = [
            np.array(read_moments(other), np.int64).reshape(-1, 5)[other.distinct[1], 3]
            for other in table.columns
            if column.role == "occasion"
            and other.kind == column.kind
            and "doors" in hints(other.name)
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
            days = arrays.numbered(map(tuple, moments[:, :3].tolist()))[1].tolist()
        return [
            (day, -1 - day * 2000 - max(minute, 0)) if filled else ()
            for day, minute, filled in zip(days, minutes, self._filled, strict=True)
        ]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, role, noun = self._column.name, self._column.role, name_in_words(self._column.name)
        x, y = self._moments[a], self._moments[b]
        stated = (x != UNKNOWN) & (y != UNKNOWN)
        stated[(self._is_year[a] != self._is_year[b]) & (x[:, 0] == y[:, 0]), 1:] = False
        both = stated.any(axis=1)
        unequal = stated & (x != y)
        timed = role == "occasion" or self._column.kind == "clock"
        differs = unequal[:, : 4 if timed else 3].any(axis=1) & ~(stated[:, 4] & ~unequal[:, 4])
        for local in self._local:
            u, v = local[a, : 4 if timed else 3], local[b, : 4 if timed else 3]
            differs &= ((u != v) & (u != UNKNOWN) & (v != UNKNOWN)).any(axis=1) | stated[:, 3:].all(
                axis=1
            )
        for doors in self._doors:  # a listing may time a show by its doors
            is_by_doors = stated[:, 3] & ((doors[a] == y[:, 3]) | (doors[b] == x[:, 3]))
            differs &= ~is_by_doors | unequal[:, :3].any(axis=1)
        rarity = np.minimum(self._rarity[a], self._rarity[b])
        rarity = np.where(stated[:, 2], rarity + 1, np.minimum(rarity, 4))
        alone = 0.8 if role == "life" and self._column.kind == "date" else 0.3
        agrees = Signal(
            f"{name} agrees", (both & ~differs) * rarity, 0.7, f"same {noun}", alone=alone
        )
        different = f"different {noun}"
        if role == "occasion":
            return [agrees, Signal(f"{name} differs", differs, -3.0, different, force="veto")]
        if self._column.topic == "volatile":
            return [agrees, Signal(f"{name} differs", differs, -0.3, different, both)]
        whole = stated[:, :3].all(axis=1)
        slips = np.where(differs & whole, _slips(x, y), 0)
        years = np.where(stated[:, 0], np.abs(x[:, 0] - y[:, 0]), 0)
        near = differs & np.where(whole, slips == 2, years <= 2)
        # Sources disagree on a birth more often than namesakes die in one year.
        for other in self._other_years:
            near |= differs & (slips != 1) & (other[a] == other[b]) & (other[a] != UNKNOWN)
        far = differs & (slips != 1) & ~near
        lifelong = np.zeros(len(a), bool)
        for other in self._other_years:
            lifelong |= both & ~differs & (other[a] == other[b]) & (other[a] != UNKNOWN)
        return [
            agrees,
            *([Signal(f"{name} spans one life", lifelong, 1.2)] if self._other_years else []),
            *self._remakes(years),
            Signal(f"{name} slips", slips == 1, 0.5, f"nearly the same {noun}", whole, alone=0.8),
            Signal(f"{name} is near", near, -5.0, f"slightly {different}", both),
            Signal(f"{name} differs", far, -10.0, different, force="clash")
            if role == "life"
            else Signal(f"{name} differs", far, -5.5, different, both),
        ]

    def _remakes(self, years: Ints) -> list[Signal]:
        """A work of the same title from many years later is a remake or a new edition."""
        if not self._dates_a_work:
            return []
        name = self._column.name
        reason = f"different {name_in_words(name)}"
        return [Signal(f"{name} is years later", years >= _REMAKE_YEARS, -0.5, reason, doubts=True)]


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
        self._values = arrays.numbered(a and f"{a.value:.14g}" for a in amounts)[1][which]
        self._rarity = value_rarity(table, self._values, self._filled)

    def terms(self) -> list[tuple[int, ...]]:
        pairs = zip(self._values.tolist(), self._filled, strict=True)
        return [(value,) if filled else () for value, filled in pairs]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        column, name, noun = self._column, self._column.name, name_in_words(self._column.name)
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
        different = f"different {noun}"
        signals = [
            Signal(f"{name} agrees", same * rarity, 0.5, f"same {noun}", alone=0.3),
            Signal(f"{name} rounds", rounds * rarity, 0.35, f"nearly the same {noun}", alone=0.3),
            Signal(f"{name} differs", both & ~same & ~rounds, -cost, different, seen=both),
            Signal(f"{name} is far", ((share - 0.2) / 0.5).clip(0, 1), -1.2, different, seen=both),
        ]
        if is_age:
            signals.append(
                Signal(f"{name} is years off", ((gap - 2) / 8).clip(0, 1), -6.0, different)
            )
        return signals
