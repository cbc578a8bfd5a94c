"""Turn a family's things into a table: list some more than once, lose values, shuffle."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from .formats import Style, choose_headers, draw_date
from .noise import Noise, slugify
from .vocabulary import Vocabulary

Row = dict[str, str]
Thing = TypeVar("Thing")

DUPLICATE_SHARES = (0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.6, 0.9)
# Columns that are filled or empty together.
PARTNERS = {"longitude": "latitude", "house": "road"}


@dataclass(frozen=True)
class LabelledTable:
    """Rows with the same number in `clusters` are one thing. `sources` is None for one list."""

    records: list[Row]
    clusters: list[int]
    sources: list[str] | None


@dataclass(frozen=True)
class Layout:
    """A table's columns, by the part that they play in telling things apart."""

    # What a thing is called. Never emptied.
    names: Sequence[str]
    # What tells namesakes apart. Never emptied.
    keys: Sequence[str] = ()
    # May be missing from a row or from a whole source.
    others: Sequence[str] = ()
    # What is new on every row of one thing, such as a payment's amount. Never emptied.
    occasions: Sequence[str] = ()


@dataclass(frozen=True)
class Source:
    name: str
    style: Style
    unfilled: frozenset[str]


def choose_columns(rng: Random, **chances: float) -> list[str]:
    return [column for column, chance in chances.items() if rng.random() < chance]


def build_table(
    words: Vocabulary,
    size: int,
    things: Iterator[Thing],
    write: Callable[[Thing, Noise], Row],
    layout: Layout,
    *,
    shares: Sequence[float] = DUPLICATE_SHARES,
    several_sources: float = 0.4,
    count_rows: Callable[[], int] | None = None,
) -> LabelledTable:
    """A table of `size` rows, each a thing as `write` lists it.

    One of `shares` is the chance that a thing is listed again, unless `count_rows` says how often.
    """
    rng = words.rng
    share = rng.choice(shares)
    # A handful of rows with a 2% share would nearly always be a table with no duplicates.
    share = share and max(share, 2 / size)
    level = rng.choice([0, 0.2, 0.5, 0.5, 0.8, 1, 1, 1.4])
    again = rng.choice([0, 0.15, 0.3, 0.6])
    sources = _invent_sources(words, layout, rng.random() < several_sources)
    once_in_a_source = len(sources) > 1 and count_rows is None and rng.random() < 0.7
    odd_styles = [Style(rng, words.language) for _ in range(3)]
    untidiness = rng.choice([0, 0.1, 0.4]) if len(sources) == 1 else 0
    missing = rng.choice([0, 0.05, 0.15, 0.3, 0.5])
    gaps = {column: missing * rng.uniform(0, 1.6) for column in layout.others}
    bookkeeping = choose_columns(rng, entered=0.2, status=0.15, note=0.1, row_number=0.12)
    columns = _order_columns(rng, layout)
    defining = [c for c in columns if PARTNERS.get(c, c) in (*layout.names, *layout.keys)]

    listed: list[tuple[Row, int, str]] = []
    identities: set[str] = set()
    namesakes: dict[str, list[tuple[Row, int]]] = defaultdict(list)
    for cluster, thing in enumerate(things):
        if len(listed) >= size:
            break
        plain = write(thing, Noise(words, 0))
        identity = "|".join(slugify(plain[column]) for column in defining)
        if identity in identities:
            continue
        identities.add(identity)
        count = count_rows() if count_rows else _count_rows(rng, share, again)
        unknown = {column for column in layout.others if rng.random() < gaps[column]}
        if once_in_a_source:
            listers = rng.sample(sources, min(count, len(sources)))
        else:
            listers = rng.choices(sources, k=count)
        for copy, source in enumerate(listers[: size - len(listed)]):
            # First listings have slips too, or a slip alone would give a duplicate away.
            noise = Noise(words, level if copy else level / 2)
            lost = {column for column in layout.others if noise.happens(gaps[column] / 2)}
            row = _empty_cells(write(thing, noise), columns, unknown | lost | source.unfilled)
            rivals = namesakes[slugify(" ".join(row[column] for column in layout.names))]
            if any(other != cluster and not _differ(row, rival) for rival, other in rivals):
                continue  # Nobody could tell from the rows that these are two things.
            rivals.append((row, cluster))
            style = rng.choice(odd_styles) if rng.random() < untidiness else source.style
            cells = row | _invent_bookkeeping(words, bookkeeping, len(listed))
            listed.append(({k: style.write(k, v) for k, v in cells.items()}, cluster, source.name))

    rng.shuffle(listed)
    if "row_number" in bookkeeping:
        for number, (row, _, _) in enumerate(listed, rng.choice([1, 1001, 204_551])):
            row["row_number"] = str(number)
    headers = choose_headers(rng, columns + bookkeeping, words.language)
    # A stacked export does not always say where each row came from.
    named = len(sources) > 1 and rng.random() < 0.75
    return LabelledTable(
        [dict(zip(headers, row.values(), strict=True)) for row, _, _ in listed],
        [cluster for _, cluster, _ in listed],
        [source for _, _, source in listed] if named else None,
    )


def _invent_sources(words: Vocabulary, layout: Layout, several: bool) -> list[Source]:
    rng = words.rng
    lack = rng.choice([0, 0.15, 0.4]) if several else 0
    return [
        Source(
            f"list_{number + 1}",
            Style(rng, words.language),
            frozenset(column for column in layout.others if rng.random() < lack),
        )
        for number in range(rng.choice([2, 2, 2, 3, 4, 7]) if several else 1)
    ]


def _order_columns(rng: Random, layout: Layout) -> list[str]:
    columns = list(dict.fromkeys([*layout.names, *layout.keys, *layout.others, *layout.occasions]))
    if rng.random() < 0.3:  # The name is not always first.
        cut = rng.randrange(len(columns))
        return columns[cut:] + columns[:cut]
    return columns


def _count_rows(rng: Random, share: float, again: float) -> int:
    if rng.random() >= share:
        return 1
    count = 2
    while rng.random() < again:
        count += 1
    return count


def _empty_cells(row: Row, columns: Iterable[str], empty: set[str]) -> Row:
    return {key: "" if PARTNERS.get(key, key) in empty else row[key] for key in columns}


def _differ(row: Mapping[str, str], other: Mapping[str, str]) -> bool:
    return any(
        value and other[column] and slugify(value) != slugify(other[column])
        for column, value in row.items()
    )


def _invent_bookkeeping(words: Vocabulary, columns: Iterable[str], number: int) -> Row:
    """Cells that are about the row, not about its thing."""
    if not columns:
        return {}
    cells = {
        "entered": str(draw_date(words.rng, 2019, 6)),
        "status": words.pick("status", flatness=0.3),
        "note": words.pick("note") if words.rng.random() < 0.2 else "",
        "row_number": str(number),
    }
    return {column: cells[column] for column in columns}
