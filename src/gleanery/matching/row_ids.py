"""Finds the columns that are about the row, and not about the thing that the row describes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gleanery.matching import keys
from gleanery.matching.columns import Column, ColumnKind
from gleanery.matching.headers import other_words
from gleanery.matching.kinds import numbers_rows

_UUID = re.compile(r"(?i)\{?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\}?|[\da-f]{24,}")
_SECONDS = re.compile(r"\d:\d\d:(?!00)\d\d")
# Under these headers, 1 2 3 4 are true values, and a number of its own is the thing's.
_OF_THE_THING = frozenset(
    """variant article model house postcode address age phone life year price amount measure
    volatile""".split()
)
_ENOUGH_ROWS = 20


def without_row_ids(columns: Sequence[Column], sources: int) -> list[Column]:
    """An id that never repeats is dropped. One that now and then does is kept for when it does."""
    kept = []
    for column in columns:
        if column.role != "detail" or column.kind in ("point", "email"):
            kept.append(column)
        elif not _is_upkeep(column) and not _counts_rows(
            column, sources, is_first=column is columns[0]
        ):
            repeats = len(column.values) - len(column.tally)
            if repeats > max(1, 0.1 * len(column.values)) or not _is_id(column):
                kept.append(column)
            elif repeats:
                kind: ColumnKind = "url" if column.kind == "url" else "code"
                kept.append(replace(column, kind=kind, per_row=True))
    return kept


def _is_upkeep(column: Column) -> bool:
    """Such as "created at" and "updated by", but not "registered address"."""
    if "upkeep" not in column.hints or column.hints & {"address", "postcode", "area", "phone"}:
        return False
    is_author = other_words(column.name, "upkeep")[-1:] == ("by",)
    return is_author or column.kind in ("date", "year", "clock", "number", "code")


def _counts_rows(column: Column, sources: int, *, is_first: bool) -> bool:
    if column.hints & _OF_THE_THING or column.kind == "phone":
        return False
    is_headed = is_first or column.hints & {"id", "number"}
    if column.kind == "number" and not is_headed and len(column.cells) < _ENOUGH_ROWS:
        return False  # four flats may well have one, two, three and four rooms
    return numbers_rows(column.name if _is_short(column) else "", column.values, sources)


def _is_short(column: Column) -> bool:
    return column.share(lambda value: " " in value) < 0.5


def _is_id(column: Column) -> bool:
    if column.kind == "url":
        return _are_pages_of_few_sites(column)
    if column.kind == "date":
        return column.share(_SECONDS.search) > 0.7
    if column.share(_UUID.fullmatch) > 0.7:
        return True
    if column.hints & _OF_THE_THING or column.kind == "phone" or not _is_short(column):
        return False
    is_serial = "number" in column.hints and column.share(lambda value: len(value) >= 4) > 0.5
    if "id" in column.hints or (is_serial and "code" not in column.hints):
        return "official" not in column.hints
    is_long = len(column.cells) >= _ENOUGH_ROWS and column.filled == 1
    return (
        column.kind == "code"
        and not column.hints
        and is_long
        and len(column.tally) == len(column.cells)
    )


def _are_pages_of_few_sites(column: Column) -> bool:
    """As the links of a scraped listing are. Each firm's own site is no id."""
    pages = [found[1] for value in column.sample if (found := keys.site_and_page(value))]
    hosts = Counter(page.partition("/")[0] for page in pages)
    is_deep = sum("/" in page or "?" in page for page in pages) >= 0.9 * len(pages)
    return is_deep and len(hosts) <= max(2, len(pages) / 5) and len(hosts) < len(pages)
