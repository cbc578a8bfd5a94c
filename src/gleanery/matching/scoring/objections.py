"""The differences that keep a pair from being merged, however sure the pair model is."""

from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats
from gleanery.matching.columns.column import Column
from gleanery.matching.compare.evidence import Evidence, TableComparer
from gleanery.matching.compare.signals import Signal
from gleanery.matching.compare.word_changes import LONGEST, MOST_CHANGES

_AGREES = 0.3
_SHORT_NAME, _WORDY_NAME = 4, 7  # telling words
_FEW_CHANGES = 2
_FEW_NAMES = 3  # an address or a website that more names share is a building's or a group's
_SUPPORTED, _VOUCHED = 1.5, 4.0  # nats from the other columns
_STRAY = 6  # beside a name with this many times its rows, a name is likely a stray form of it


class Objections:
    def __init__(self, comparison: TableComparer, evidence: Evidence) -> None:
        self._comparison, self._evidence = comparison, evidence
        self._table, self._signals = comparison.table, comparison.signals
        self._values = partial(comparison.values, evidence)

    @cached_property
    def parted(self) -> Flags:
        """The pairs that are of other variants, makers or measurements."""
        separates = self._evidence.total([signal.separates for signal in self._signals]) > 0
        return np.asarray(separates | self._are_other_measurements())

    @cached_property
    def doubted(self) -> Flags:
        """The pairs with a lesser difference, and no address, contact or code in common."""
        doubted = self._evidence.total([signal.doubts for signal in self._signals]) > 0
        identified = self._evidence.total([*map(self._identifies, self._signals)]) > _AGREES
        return np.asarray(doubted & ~identified)

    @cached_property
    def replaced(self) -> Flags:
        """The pairs in which each name has a word of its own."""
        return self._values("label word replaced") + self._values("label asides differ") > 0

    @cached_property
    def reworded(self) -> Flags:
        """The pairs whose names differ by a word, and which nothing of their own ties together."""
        differ = self.replaced | (self._values("label word added") > 0)
        return np.asarray(differ & ~self._tied)

    def other_names(self, is_loose: Flags) -> Flags:
        """The reworded pairs that are more likely two things: a firm and its subsidiary, or a paper
        and its sequel.

        A pair `is_loose` if its table is seen to list most things more than once, each time in its
        own words. Then only short names with little else in common are held to their words. In any
        table, long titles of offers are left to the pair model unless nearly all their words agree.
        """
        table, evidence = self._table, self._evidence
        size = np.rint(self._values("label size") * LONGEST)
        changes = np.rint(self._values("label changes") * MOST_CHANGES)
        records = np.bincount(table.names[table.row_of])[table.names]
        fewer, more = np.sort([records[evidence.a], records[evidence.b]], axis=0)
        is_stray = more >= _STRAY * fewer
        is_bare = (size <= _SHORT_NAME) & (self._support < _VOUCHED) & ~is_stray
        is_plain = (size < _WORDY_NAME) | (changes <= _FEW_CHANGES) | table.is_of_works
        # Papers and songs are seldom retitled by putting one word for another.
        is_swapped = (self._values("label word replaced") > 0) & (changes == 1)
        is_bare |= is_swapped & table.is_of_works & ~is_stray
        is_sequel = self._may_be_sequels() & ~is_loose
        return np.asarray(self.reworded & np.where(is_loose, is_bare, is_plain) | is_sequel)

    @cached_property
    def _support(self) -> Floats:
        """All that the columns beside the name say for each pair."""
        gains = [max(s.weight, 0) * (s.column is not None) for s in self._signals]
        return self._evidence.total(gains)

    def _may_be_sequels(self) -> Flags:
        """The works with a subtitle added or of another year: both, or one and little in common."""
        years = {
            f"{column.name} is near" for column in self._table.columns if column.kind == "year"
        }
        is_later = self._evidence.total([signal.key in years for signal in self._signals]) > 0
        is_later &= self._table.is_of_works
        is_subtitled = self._values("label subtitle added") > 0
        is_alone = self._support < _SUPPORTED
        return np.asarray(
            (is_later & is_subtitled | (is_later | is_subtitled) & is_alone) & ~self._tied
        )

    @cached_property
    def _tied(self) -> Flags:
        """Whether the rows share a model number, or an address, contact or code that few have."""
        table, evidence = self._table, self._evidence
        tied = self._values("model agrees") + self._values("model within") > _AGREES
        for place, column in enumerate(table.columns):
            own = [s.column == place and self._identifies(s) for s in self._signals]
            if any(own) and "postcode" not in column.hints:
                cells = column.distinct[1]
                holders = arrays.count_distinct(cells, table.names)[cells]
                is_rare = np.minimum(holders[evidence.a], holders[evidence.b]) <= _FEW_NAMES
                if column.kind == "point":  # in a sparse table, the next bridge is close by too
                    near = [s.key == f"{column.name} is near" for s in self._signals]
                    is_rare &= evidence.total(near) > _AGREES
                tied |= (evidence.total(own) > _AGREES) & (is_rare | (column.role != "detail"))
        return np.asarray(tied)

    def _are_other_measurements(self) -> Flags:
        """The pairs whose figures mostly differ, as those of two samples from one site do.

        Prices, ratings and other figures that change with time are left out. A shared contact or
        code overrules the figures.
        """
        columns, signals = self._table.columns, self._signals

        def count(chosen: Iterable[Column], *outcomes: str) -> Floats:
            keys = {f"{column.name} {outcome}" for column in chosen for outcome in outcomes}
            is_chosen = np.array([signal.key in keys for signal in signals])
            return np.asarray((self._evidence.values[:, is_chosen] > 0).sum(axis=1)).ravel()

        figures = [c for c in columns if (c.kind, c.topic) == ("number", "other")]
        keys = [c for c in columns if c.topic == "contact" or c.kind == "code"]
        differing, agreeing = count(figures, "differs"), count(figures, "agrees", "rounds")
        return np.asarray((differing >= 2) & (differing >= agreeing) & (count(keys, "agrees") == 0))

    def _identifies(self, signal: Signal) -> bool:
        """Whether it is an agreement that identifies a thing: a shared phone, but not a town."""
        if signal.column is None:
            return signal.key == "model agrees"
        column = self._table.columns[signal.column]
        is_key = column.topic in ("place", "contact") or column.role in ("life", "occasion")
        is_employer = column.topic == "maker" and self._table.is_of_people
        agreements = (f"{column.name} {what}" for what in ("agrees", "slips", "has one mailbox"))
        return (is_key or is_employer or column.kind == "code") and signal.key in agreements
