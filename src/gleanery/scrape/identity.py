"""When two rows are the same item."""

from collections.abc import Sequence
from dataclasses import replace

from gleanery.core.link_tokens import Sighting, find_tokens, may_have_tokens, without_tokens
from gleanery.extract.listing.days import names_day
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import Cell, Cells, Field
from gleanery.extract.repair.memory import texts_of
from gleanery.scrape.walk import digest


class Identity:
    """Keys rows by what stays the same while a listing shifts under a run.

    A linked item is its link, title and dates: its rank or score may change between two pages,
    while one link may serve several nights of a show. Other rows are all that they display.
    A heading that names a day counts as a date, also where it has no year.
    """

    def __init__(self, fields: Sequence[Field], key: Sequence[str] = ()) -> None:
        self._key = key
        self._link = Roles.of(fields).link
        self._steady = [field.name for field in fields if not (field.relative or field.late)]
        self._naming = [self._link, *_naming(fields)]
        self._links_name_items = any(field.name == self._link and field.unique for field in fields)
        # What stands under "Today" will stand under "Yesterday", so its own link names it better.
        self._headings = [
            field.name
            for field in fields
            if field.is_heading and not (field.late or (field.relative and self._links_name_items))
        ]
        self._tokens = {field.name: field.tokens for field in fields if field.type == "url"}

    def key(self, cells: Cells) -> str:
        if any(name in cells for name in self._key):
            names = self._key
        else:
            names = self._naming if self._links_name_items and self._link in cells else self._steady
            days = (name for name in self._headings if names_day(str(cells.get(name, ""))))
            names = [*names, *(name for name in days if name not in names)]
        return digest([self._value(cells, name) for name in names])

    def keys(self, rows: Sequence[Row]) -> list[str]:
        return [self.key(row.cells) for row in rows]

    def _value(self, cells: Cells, name: str) -> Cell | None:
        cell, tokens = cells.get(name), self._tokens.get(name)
        if cell is None or tokens is None:
            return cell
        if isinstance(cell, str):
            return without_tokens(cell, tokens)
        return [without_tokens(url, tokens) for url in cell]


def have_items_in_common(fields: Sequence[Field], before: list[Cells], now: list[Cells]) -> bool:
    naming = _naming(fields)
    old, new = ({_name_of(cells, naming) for cells in rows} for rows in (before, now))
    return len(old & new) >= min(3, len(new))


def may_hold_tokens(fields: Sequence[Field], rows: list[Cells]) -> bool:
    """Whether another sighting could change how these rows are keyed."""
    link = Roles.of(fields).link
    addresses = [field for field in fields if field.type == "url"]
    keyed = [field for field in addresses if field.name == link and field.unique] or addresses
    return any(may_have_tokens(_addresses(rows, field.name)) for field in keyed)


def with_tokens(fields: Sequence[Field], before: list[Cells], now: list[Cells]) -> list[Field]:
    """The fields with the tokens that two sightings of the listing show in their addresses."""
    link, naming = Roles.of(fields).link, _naming(fields)

    def marked(field: Field) -> Field:
        old, new = (
            [
                Sighting((_name_of(cells, naming), number), url)
                for cells in rows
                for number, url in enumerate(texts_of(cells.get(field.name)))
            ]
            for rows in (before, now)
        )
        tokens = find_tokens(old, new, is_own_link=field.name == link)
        urls = set(_addresses(now, field.name))
        stay_apart = len({without_tokens(url, tokens) for url in urls}) == len(urls)
        return replace(field, tokens=tokens, unique=field.unique and (stay_apart or not tokens))

    return [marked(field) if field.type == "url" else field for field in fields]


def _naming(fields: Sequence[Field]) -> list[str]:
    """The title, or all texts where none is known to be it, and the dates."""
    steady = [field for field in fields if not (field.relative or field.late)]
    title = Roles.of(fields).title
    texts = [title] if title else [field.name for field in steady if field.type == "string"]
    return [*(texts or [""]), *(field.name for field in steady if field.type == "date")]


def _name_of(cells: Cells, naming: list[str]) -> str:
    return repr([cells.get(name) for name in naming])


def _addresses(rows: list[Cells], name: str) -> list[str]:
    return [url for cells in rows for url in texts_of(cells.get(name))]
