"""A fictional listing, and its true rows before and after some time has passed."""

import re
from dataclasses import dataclass, replace
from random import Random
from zlib import crc32

from benchmarks.healing.values import RANK, Kind, Row, Value


@dataclass(frozen=True)
class Field:
    label: str
    kind: Kind
    link: str | None = None  # may use {slug} and {id} of the value, and {row} of its row
    share: float = 1  # of the rows that have it


@dataclass(frozen=True)
class Listing:
    name: str
    heading: str
    rows: int
    box: str  # the element around the items, in the notation of markup.py
    item: str | None  # None makes it a table with headers
    fields: dict[str, Field]
    pages: int = 1
    language: str = "en"
    sidebar: bool = False
    classes: str = "semantic"  # of the furniture: semantic, utility, hashed or none

    @property
    def lead(self) -> str:
        """The field that tells the rows apart: the first that is not a rank."""
        return next(name for name, field in self.fields.items() if field.kind is not RANK)


def true_rows(listing: Listing, rng: Random, new_share: float) -> tuple[list[Row], list[Row]]:
    """The rows before and after. Those that stay drift in value and in place."""
    seen: set[str] = set()
    before = [_new_row(listing, rng, seen) for _ in range(listing.rows)]
    new = round(listing.rows * new_share)
    kept = rng.sample(range(listing.rows), listing.rows - new)
    kept.sort(key=lambda place: place + rng.uniform(-3, 3))
    after = [_drift(listing, before[place], rng) for place in kept]
    on_top = rng.random() < 0.5  # as where the newest come first
    for _ in range(new):
        after.insert(0 if on_top else rng.randint(0, len(after)), _new_row(listing, rng, seen))
    return _add_links_and_ranks(listing, before), _add_links_and_ranks(listing, after)


def _new_row(listing: Listing, rng: Random, seen: set[str]) -> Row:
    for _ in range(1000):
        row: Row = {}
        for name, field in listing.fields.items():
            if rng.random() < field.share:
                row[name] = field.kind.make(rng, row)
        if row[listing.lead].text not in seen:
            seen.add(row[listing.lead].text)
            return row
    raise ValueError(f"{listing.name} has too few different values of {listing.lead}.")


def _drift(listing: Listing, row: Row, rng: Random) -> Row:
    return {name: listing.fields[name].kind.drift(rng, value) for name, value in row.items()}


def _add_links_and_ranks(listing: Listing, rows: list[Row]) -> list[Row]:
    def finish(field: Field, value: Value, place: int, row: Row) -> Value:
        if field.kind is RANK:
            return Value(str(place), place)
        if value.parts:
            return replace(value, parts=tuple(finish(field, p, place, row) for p in value.parts))
        slug = re.sub(r"[^a-z0-9]+", "-", value.text.lower()).strip("-")
        ids = {"slug": slug, "id": _id(value), "row": _id(row[listing.lead])}
        return replace(value, link=field.link and field.link.format(**ids))

    return [
        {name: finish(listing.fields[name], value, place, row) for name, value in row.items()}
        for place, row in enumerate(rows, 1)
    ]


def _id(value: Value) -> int:
    return 1_000_000 + crc32(value.text.encode()) % 9_000_000
