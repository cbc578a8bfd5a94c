"""Makes plain dates of those that are spread over three columns, or run together as digits."""

import re

from gleanery.matching import keys
from gleanery.matching.columns import Cell, Column, merged
from gleanery.matching.headers import other_words

_SMALL = re.compile(r"(\d\d?)(?:\.0)?")
_YEAR_LAST = re.compile(r"([0-3]?\d)([0-3]\d)((?:19|20)\d\d)")


def with_separators(column: Column) -> Column:
    """03142020 under a date's header is 03/14/2020."""
    if not column.hints & {"date", "life"} or column.share(_YEAR_LAST.fullmatch) < 0.9:
        return column
    return column.rewritten(lambda v: "/".join(m.groups()) if (m := _YEAR_LAST.fullmatch(v)) else v)


def with_whole_dates(columns: list[Column]) -> list[Column]:
    for year in [column for column in columns if column.kind == "year"]:
        owner = other_words(year.name, "year", "when")
        month, day = (_part(columns, hint, owner) for hint in ("month", "day"))
        if month and day:
            cells = list(map(_date, year.cells, month.cells, day.cells))
            whole = Column(" ".join([*owner, "date"]), "date", year.role, cells)
            columns = merged(columns, [year, month, day], whole)
    return columns


def _part(columns: list[Column], hint: str, owner: tuple[str, ...]) -> Column | None:
    headed = (
        column
        for column in columns
        if hint in column.hints
        # "Birth day" is read as the one word "birthday".
        and other_words(column.name, hint, "when")
        in (owner, () if "life" in column.hints else owner)
    )
    return next((c for c in headed if c.share(_SMALL.fullmatch) >= 0.7), None)


def _date(year: Cell, month: Cell, day: Cell) -> Cell:
    """As much of it as is stated."""
    moment = keys.year_of(year[0]) if year else None
    if moment is None:
        return year
    parts = [f"{moment.year:04}", _small_number(month), _small_number(day)]
    return ("-".join(parts[: parts.index("")] if "" in parts else parts),)


def _small_number(cell: Cell) -> str:
    found = _SMALL.fullmatch(cell[0]) if cell else None
    return f"{int(found[1]):02}" if found and int(found[1]) else ""
