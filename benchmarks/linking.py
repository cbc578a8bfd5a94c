"""Measures what is lost when the rows of a table arrive as two lists with their own columns.

Each table is split in two, by source if it has two and else at random. The second list's columns
are renamed, reordered, joined and reformatted. F1 is compared with that of the same rows, from the
same two sources, under the table's own columns.
"""

import csv
import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.generated_tables import FAMILIES, LabelledTable
from benchmarks.pairwise import count_pairs
from gleanery.core.errors import UsageError
from gleanery.matching.columns.headers import hints
from gleanery.matching.linking.linker import link_lists
from gleanery.matching.linking.result import Linking
from gleanery.matching.matcher import Matcher

Row = dict[str, str]
Recipe = dict[str, list[str]]
"""The second list's headers, each with the table's columns that it is made of."""

WAYS = ("renamed", "swapped", "joined", "nameless")
_WHOLES = {
    "Customer": ({"given"}, {"middle"}, {"family"}),
    "Postal address": ({"house"}, {"address"}, {"city"}, {"region"}, {"postcode"}),
    "Position": ({"latitude"}, {"longitude"}),
}


def read_table(folder: Path, most: int) -> LabelledTable:
    """Whole clusters of a folder's records.csv and truth.csv, up to about `most` rows."""
    rows, truth = (
        list(csv.DictReader((folder / name).read_text("utf-8").splitlines(keepends=True)))
        for name in ("records.csv", "truth.csv")
    )
    cluster_of = {row["id"]: row["cluster"] for row in truth}
    share = most / len(rows)
    rows = [row for row in rows if Random(cluster_of[row["id"]]).random() < share]
    numbers: dict[str, int] = {}
    clusters = [numbers.setdefault(cluster_of[row.pop("id")], len(numbers)) for row in rows]
    sources = [row.pop("source") for row in rows] if "source" in rows[0] else None
    return LabelledTable(rows, clusters, sources)


def split_table(table: LabelledTable, rng: Random) -> list[int]:
    """Which of two lists each row goes to."""
    if table.sources is None:
        return [rng.randrange(2) for _ in table.records]
    ranked = [source for source, _ in Counter(table.sources).most_common()]
    return [ranked.index(source) % 2 for source in table.sources]


def draw_recipe(columns: Sequence[str], way: str, rng: Random) -> Recipe:
    if way == "swapped":
        headers = [*columns[1::-1], *columns[2:]]
        return {header: [column] for header, column in zip(headers, columns, strict=True)}
    recipe, rest = {}, list(columns)
    for header, kinds in _WHOLES.items() if way != "renamed" else ():
        found = (c for kind in kinds for c in rest if kind & hints(c) and "life" not in hints(c))
        if len(parts := list(dict.fromkeys(found))) > 1:
            recipe[header] = parts
            rest = [column for column in rest if column not in parts]
    recipe |= {f"their {column}": [column] for column in rest}
    headers = rng.sample(list(recipe), len(recipe))
    if way == "joined":
        return {header: recipe[header] for header in headers}
    return {f"col{number}": recipe[header] for number, header in enumerate(headers, 1)}


def rewrite_row(row: Row, recipe: Recipe) -> Row:
    def write(parts: list[str]) -> str:
        cells = [row[part] for part in parts if row[part]]
        if len(parts) > 1 and "family" in hints(parts[-1]) and len(cells) > 1:
            return f"{cells[-1]}, {' '.join(cells[:-1])}"
        return re.sub(r"^(\d{4})-(\d\d)-(\d\d)$", r"\2/\3/\1", ", ".join(cells))

    return {header: write(parts) for header, parts in recipe.items()}


def link_table(
    table: LabelledTable, sides: Sequence[int], recipe: Recipe
) -> tuple[Linking | None, int, int]:
    """The linking, with how many of the columns that both lists fill it missed or got wrong."""
    counts = Counter[int]()
    records = []
    for row, side in zip(table.records, sides, strict=True):
        counts[side] += 1
        records.append({"no": str(counts[side])} | (rewrite_row(row, recipe) if side else row))
    filled: list[set[str]] = [set(), set()]
    for row, side in zip(table.records, sides, strict=True):
        filled[side].update(column for column in row if row[column])
    wanted = {(part, header) for header, parts in recipe.items() for part in parts}
    needed = {(part, header) for part, header in wanted if part in filled[0] & filled[1]}
    try:
        linking = link_lists(records, [f"list {side + 1}" for side in sides], separate=True)
    except UsageError:
        return None, len(needed), 0
    assert linking is not None
    found = {
        (part, header)
        for column in linking.aligned
        for part in column.parts[sides[0]]
        for header in column.parts[1 - sides[0]]
    }
    return linking, len(needed - found), len(found - wanted)


def score(found: Sequence[int], real: Sequence[int]) -> float:
    total = count_pairs(found) + count_pairs(real)
    return 2 * count_pairs(zip(found, real, strict=True)) / total if total else 1.0


def _tables(
    folders: Sequence[Path], seeds: range, rows: int
) -> Iterator[tuple[str, LabelledTable]]:
    for folder in folders:
        yield folder.name, read_table(folder, rows)
    for seed in seeds:
        for name, generate in FAMILIES.items():
            yield f"{name} {seed}", generate(Random(seed), rows)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.linking", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="with records.csv and truth.csv")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 0), help="of made-up tables")
    parser.add_argument("--rows", type=int, default=1000)
    options = parser.parse_args()
    print(f"{'':22}{'shared':>8}", *(f"{way:>14}" for way in WAYS), " (F1, missed/wrong)")
    scores = []
    for name, table in _tables(options.folders, range(*options.seeds), options.rows):
        if not count_pairs(table.clusters):
            continue
        rng = Random(name)
        sides = split_table(table, rng)
        line = [score(Matcher(table.records, sources=sides).clusters(), table.clusters)]
        faults = []
        for way in WAYS:
            recipe = draw_recipe(list(table.records[0]), way, rng)
            linking, missed, wrong = link_table(table, sides, recipe)
            found = linking and Matcher(linking.records, sources=linking.sources).clusters()
            line.append(score(found, table.clusters) if found else 0)
            faults.append(f"{missed}/{wrong}")
        scores.append(line)
        cells = (f"{f1:8.3f} {fault:>5}" for f1, fault in zip(line[1:], faults, strict=True))
        print(f"{name:22}{line[0]:8.3f}", *cells, flush=True)
    means = [mean(column) for column in zip(*scores, strict=True)]
    print(f"{'mean':22}{means[0]:8.3f}", *(f"{f1:8.3f}      " for f1 in means[1:]))


if __name__ == "__main__":
    main()
