"""Compares dates and amounts."""

from functools import partial

import numpy as np

from gleanery.matching import bags, keys
from gleanery.matching.bags import Ints
from gleanery.matching.columns import sample_of
from gleanery.matching.compare_texts import value_rarity
from gleanery.matching.headers import hints
from gleanery.matching.keys import UNKNOWN, Moment
from gleanery.matching.signals import Signal, spoken
from gleanery.matching.table import Column, Table


class DateComparer:
    """Two dates agree as far as both are stated, so a day agrees with any time on that day."""

    def __init__(self, table: Table, column: Column) -> None:
        self._column = column
        moments, which = _moments(column), column.distinct[1]
        self._moments = np.array(moments, np.int64).reshape(-1, 5)[which]
        self._filled = (self._moments != UNKNOWN).any(axis=1)
        days = (moment[:4] if column.kind == "clock" else moment[:3] for moment in moments)
        self._days = bags.numbered(days)[1][which]
        self._other_years = [
            np.array([moment.year for moment in _moments(other)], np.int64)[other.distinct[1]]
            for other in table.columns
            if other.role == column.role == "life" and other is not column
        ]
        self._doors = [
            np.array(_moments(other), np.int64).reshape(-1, 5)[other.distinct[1], 3]
            for other in table.columns
            if column.role == "occasion"
            and other.kind == column.kind
            and "doors" in hints(other.name)
        ]
        self._rarity = value_rarity(table, self._days, self._filled)

    def terms(self) -> list[tuple[int, ...]]:
        days, minutes = self._days.tolist(), self._moments[:, 3].tolist()
        return [
            (day, -1 - day * 2000 - max(minute, 0)) if filled else ()
            for day, minute, filled in zip(days, minutes, self._filled, strict=True)
        ]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, role, noun = self._column.name, self._column.role, spoken(self._column.name)
        x, y = self._moments[a], self._moments[b]
        stated = (x != UNKNOWN) & (y != UNKNOWN)
        both = stated.any(axis=1)
        unequal = stated & (x != y)
        timed = role == "occasion" or self._column.kind == "clock"
        differs = unequal[:, : 4 if timed else 3].any(axis=1) & ~(stated[:, 4] & ~unequal[:, 4])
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
            *[Signal(f"{name} spans one life", lifelong, 1.2)] * bool(self._other_years),
            Signal(f"{name} slips", slips == 1, 0.5, f"nearly the same {noun}", whole, alone=0.8),
            Signal(f"{name} is near", near, -5.0, f"slightly {different}", both),
            Signal(f"{name} differs", far, -10.0, different, force="clash")
            if role == "life"
            else Signal(f"{name} differs", far, -5.5, different, both),
        ]


def _moments(column: Column) -> list[Moment]:
    """For each of the column's different cells."""
    read = {"year": keys.year_of, "clock": keys.clock_of}.get(
        column.kind, partial(keys.moment_of, day_first=_day_comes_first(column))
    )
    texts = (cell[0] if cell else "" for cell in column.distinct[0])
    return [read(text) or keys.year_of(text) or Moment() for text in texts]


def _day_comes_first(column: Column) -> bool:
    lead = 0
    for value in sample_of(column.values):
        if (moment := keys.moment_of(value)) and moment.day > 12:
            lead += value.startswith(str(moment.day)) - value.lstrip("0").startswith(
                f"{moment.month}/"
            )
    return lead >= 0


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
        numbers = [keys.number_of(cell[0]) if cell else None for cell in cells]
        self._numbers = np.array(numbers, np.float64)[which]
        self._values = bags.numbered(numbers)[1][which]
        self._filled = np.isfinite(self._numbers)
        self._numbers[~self._filled] = 0
        self._rarity = value_rarity(table, self._values, self._filled)

    def terms(self) -> list[tuple[int, ...]]:
        pairs = zip(self._values.tolist(), self._filled, strict=True)
        return [(value,) if filled else () for value, filled in pairs]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        name, noun = self._column.name, spoken(self._column.name)
        x, y = self._numbers[a], self._numbers[b]
        both = self._filled[a] & self._filled[b]
        gap = both * np.abs(x - y) / np.maximum(np.maximum(np.abs(x), np.abs(y)), 1e-9)
        cost = 8.0 if self._column.role == "identity" else 0.4
        gain = (both & (x == y)) * self._rarity[a]
        return [
            Signal(f"{name} agrees", gain, 0.5, f"same {noun}", alone=0.3),
            Signal(f"{name} differs", gap > 0, -cost, f"different {noun}", seen=both),
            Signal(
                f"{name} is far",
                ((gap - 0.2) / 0.5).clip(0, 1),
                -1.2,
                f"different {noun}",
                seen=both,
            ),
        ]
