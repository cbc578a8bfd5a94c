"""The labelled tables to fit on, and other tables cut from each.

Public benchmarks are large and full of duplicates. A user's table may be small, lack a column or
have no duplicate at all, and the model learns that only from tables that are so.
"""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.generated_tables import FAMILIES, LabelledTable
from gleanery.matching.columns.table import Table

_GENERATED_SIZES = (900, 700, 500, 400, 300, 300, 200, 200, 150, 150, 100, 60, 40, 25, 15, 10, 6, 6)
_SMALL_SIZES = (200, 100, 60, 30, 20, 12, 8, 8, 6, 6, 4, 4)
_TINY_SIZES = (30, 12, 8, 6, 4, 4)
_SCARCE_FAMILIES = ("catalogue", "registers")  # tidy tables, of which few are labelled
_GENERATED_WEIGHT = 0.6  # made-up tables are tidier than real ones


class Case(NamedTuple):
    name: str
    table: LabelledTable
    weight: float


def read_table(folder: Path) -> LabelledTable:
    """`records.csv` has an `id` and perhaps a `source`, and `truth.csv` each id's `cluster`."""

    def rows(name: str) -> list[dict[str, str]]:
        with (folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    records, truth = rows("records.csv"), {row["id"]: row["cluster"] for row in rows("truth.csv")}
    numbers: dict[str, int] = {}
    clusters = [numbers.setdefault(truth[record.pop("id")], len(numbers)) for record in records]
    sources = [record.pop("source") for record in records] if "source" in records[0] else None
    return LabelledTable(records, clusters, sources)


def generate_cases(family: str) -> Iterator[Case]:
    chance = Random(family)
    more = (500,) * 10 if family in _SCARCE_FAMILIES else ()
    for seed, size in enumerate(_GENERATED_SIZES + more):
        table = FAMILIES[family](Random(f"{family} {seed}"), size)
        weight = _GENERATED_WEIGHT * (0.8 if size >= 150 else 0.15)
        yield Case(f"{'made' if size >= 150 else 'small'} {seed}", table, weight)
        if size >= 150:
            yield from _cut_small(_Cutter(table, chance), chance, _TINY_SIZES, 0.06)


def cut_cases(name: str, table: LabelledTable) -> Iterator[Case]:
    chance = Random(name)
    cutter = _Cutter(table, chance)
    cut, repeating = cutter.cut, partial(_repeating, chance)

    def whole() -> int:
        return len(table.records)

    yield Case("whole", table, 3)
    if len(set(table.clusters)) < len(table.clusters):
        yield Case("distinct", cut(900, lambda: 1), 0.7)
        yield Case("rare", cut(1000, repeating(0.08, 2)), 0.8)
        yield Case("some", cut(700, repeating(0.25, 2)), 0.8)
        yield Case("few", cut(700, repeating(0.5, 3), sourced=chance.random() < 0.5), 1)
        yield Case("unsourced", cut(700, whole), 1)
        if cutter.can_be_bare:
            yield Case("bare", cut(700, repeating(0.4, 3), dropping=1), 0.8)
    if len(table.records[0]) > 2:
        yield Case("narrow", cut(700, whole, sourced=chance.random() < 0.5, dropping=0.45), 1)
    yield from _cut_small(cutter, chance, _SMALL_SIZES, 0.15)


def _cut_small(
    cutter: "_Cutter", chance: Random, sizes: Sequence[int], weight: float
) -> Iterator[Case]:
    for size in sizes:
        members = _repeating(
            chance, chance.choice((0, 0.15, 0.4, 0.8)), chance.choice((2, 2, 3, 6))
        )
        sourced, dropping = chance.random() < 0.3, chance.choice((0, 0, 0.45))
        yield Case(
            f"small {size}", cutter.cut(size, members, sourced=sourced, dropping=dropping), weight
        )


def _repeating(chance: Random, share: float, most: int) -> Callable[[], int]:
    """Draws how many rows a cluster keeps: several for this share of them, and else one."""
    return lambda: chance.randint(2, most) if chance.random() < share else 1


class _Cutter:
    def __init__(self, table: LabelledTable, chance: Random) -> None:
        self._table, self._chance = table, chance
        read = Table(table.records, sources=table.sources)
        self._names = [read.label.cells[row] if read.label else () for row in read.row_of.tolist()]
        # Without these the labels could not be told from the rows.
        optional = (c for c in read.columns if c.role == "detail" and c.topic != "variant")
        self._optional = {column.name for column in optional if column.kind != "point"}
        is_placed = any(column.topic == "place" for column in read.columns)
        self.can_be_bare = 0 < len(self._optional) == len(read.columns) - 1 and not is_placed
        members = defaultdict(list)
        for record, number in enumerate(table.clusters):
            members[number].append(record)
        self._clusters = list(members.values())

    def cut(
        self, size: int, members: Callable[[], int], *, sourced: bool = False, dropping: float = 0
    ) -> LabelledTable:
        """About `size` rows, with up to `members()` of each cluster, less some columns."""
        table, chance = self._table, self._chance
        # Neighbours in the alphabet keep the look-alikes that a random sample would lose.
        clusters = sorted(self._clusters, key=lambda c: str(self._names[chance.choice(c)]).lower())
        start = chance.randrange(len(clusters))
        clusters = clusters[start:] + clusters[:start]
        if size < 100 and chance.random() < 0.4:
            chance.shuffle(clusters)
        rows: list[int] = []
        while clusters and len(rows) < size:
            records = clusters.pop()
            rows += chance.sample(records, min(len(records), members(), max(2, size // 2)))
        gone = {name for name in sorted(self._optional) if chance.random() < dropping}
        return LabelledTable(
            [{k: v for k, v in table.records[row].items() if k not in gone} for row in rows],
            [table.clusters[row] for row in rows],
            [table.sources[row] for row in rows] if sourced and table.sources else None,
        )
