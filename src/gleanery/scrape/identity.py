"""When two rows are the same item, and when two lists are the same listing. Pure."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix
from urllib.parse import urlsplit

from gleanery.core.urls import is_web
from gleanery.core.urls.link_tokens import NamedLink, find_tokens, may_have_tokens, without_tokens
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.plan import Cell, Cells, Field, Roles, texts_of
from gleanery.extract.listing.sections import is_day_heading

_ENOUGH_IN_COMMON = 3
_ID_PATHS = ("id", "_id", "uuid", "guid", "node.id")


def digest(value: object) -> str:
    """A short hash of a JSON value. These are stored, so it must not change."""
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=12).hexdigest()


class RowIdentity:
    """Keys rows by what stays the same while a listing shifts under a run.

    A linked item is its link, title and dates: its rank or score may change between two pages,
    while one link may serve several nights of a show. Other rows are all that they display.
    A heading that names a day counts as a date, also where it has no year. In data, a record's id
    stands for its link.
    """

    def __init__(self, fields: Sequence[Field], user_key: Sequence[str] = ()) -> None:
        self._user_key = user_key
        record_id = next((f.name for f in fields if f.is_data and f.path in _ID_PATHS), None)
        self._link = record_id or Roles.of(fields).link
        self._stable = [field.name for field in fields if not (field.relative or field.late)]
        self._naming = [self._link, *_naming_fields(fields)]
        self._links_are_unique = bool(record_id) or any(
            field.name == self._link and field.unique for field in fields
        )
        # What stands under "Today" will stand under "Yesterday", so its own link names it better.
        self._headings = [
            field.name
            for field in fields
            if field.is_heading and not (field.late or (field.relative and self._links_are_unique))
        ]
        self._tokens = {field.name: field.tokens for field in fields if field.type == "url"}

    def keys(self, rows: Sequence[Row]) -> list[str]:
        return [self._key(row.cells) for row in rows]

    def _key(self, cells: Cells) -> str:
        if any(name in cells for name in self._user_key):
            names = self._user_key
        else:
            names = self._naming if self._links_are_unique and self._link in cells else self._stable
            days = (name for name in self._headings if is_day_heading(str(cells.get(name, ""))))
            names = [*names, *(name for name in days if name not in names)]
        return digest([self._value(cells, name) for name in names])

    def _value(self, cells: Cells, name: str) -> Cell | None:
        cell, tokens = cells.get(name), self._tokens.get(name)
        if cell is None or tokens is None:
            return cell
        if isinstance(cell, str):
            return without_tokens(cell, tokens)
        return [without_tokens(url, tokens) for url in cell]


def have_items_in_common(fields: Sequence[Field], before: list[Cells], now: list[Cells]) -> bool:
    naming = _naming_fields(fields)
    old, new = ({_name_of(cells, naming) for cells in rows} for rows in (before, now))
    return len(old & new) >= min(_ENOUGH_IN_COMMON, len(new))


def may_hold_tokens(fields: Sequence[Field], rows: list[Cells]) -> bool:
    """Whether the links that key these rows may have parts that change with each request."""
    link = Roles.of(fields).link
    addresses = [field for field in fields if field.type == "url"]
    keyed = [field for field in addresses if field.name == link and field.unique] or addresses
    return any(may_have_tokens(_urls_in(rows, field.name)) for field in keyed)


def mark_tokens(fields: Sequence[Field], before: list[Cells], now: list[Cells]) -> list[Field]:
    """Mark in each URL field the parts that differ between two readings of the same page."""
    link, naming = Roles.of(fields).link, _naming_fields(fields)

    def sightings(rows: list[Cells], name: str) -> list[NamedLink]:
        return [
            NamedLink((_name_of(cells, naming), number), url)
            for cells in rows
            for number, url in enumerate(texts_of(cells.get(name)))
        ]

    def mark(field: Field) -> Field:
        old, new = sightings(before, field.name), sightings(now, field.name)
        tokens = find_tokens(old, new, is_own_link=field.name == link)
        urls = set(_urls_in(now, field.name))
        stay_apart = len({without_tokens(url, tokens) for url in urls}) == len(urls)
        return replace(field, tokens=tokens, unique=field.unique and (stay_apart or not tokens))

    return [mark(field) if field.type == "url" else field for field in fields]


def _naming_fields(fields: Sequence[Field]) -> list[str]:
    """The title, or all texts where none is known to be it, and the dates."""
    stable = [field for field in fields if not (field.relative or field.late)]
    title = Roles.of(fields).title
    texts = [title] if title else [field.name for field in stable if field.type == "string"]
    return [*(texts or [""]), *(field.name for field in stable if field.type == "date")]


def _name_of(cells: Cells, naming: list[str]) -> str:
    return repr([cells.get(name) for name in naming])


def _urls_in(rows: list[Cells], name: str) -> list[str]:
    return [url for cells in rows for url in texts_of(cells.get(name))]


@dataclass(frozen=True)
class ListingProfile:
    """What a first page tells of which listing it is.

    A site that is down often answers with a page that has a list of its own, such as a few links.
    """

    size: int
    texts: frozenset[str]
    """The links, and the texts of the columns whose values mostly differ."""
    links: list[str]
    types: frozenset[str]
    """Which of `number` and `date` most rows have. A list of mere links has neither."""

    @classmethod
    def of(
        cls, rows: Sequence[Mapping[str, object]], links: Iterable[object], types: dict[str, str]
    ) -> "ListingProfile":
        """`types` has each column's type, by its name."""
        addresses = [link for link in links if isinstance(link, str) and is_web(link)]
        texts = set(addresses)
        usual = set()
        for name, type in types.items():
            values = [row[name] for row in rows if row.get(name) is not None]
            if type in ("number", "date") and len(values) * 2 > len(rows):
                usual.add(type)
            if type == "string" and len(set(map(str, values))) * 2 > len(values):
                texts.update(map(str, values))
        return cls(len(rows), frozenset(texts), addresses, frozenset(usual))

    @classmethod
    def of_cells(cls, rows: Sequence[Cells], fields: Sequence[Field]) -> "ListingProfile":
        link = Roles.of(fields).link
        return cls.of(rows, (cells.get(link) for cells in rows), {f.name: f.type for f in fields})


def find_mismatch(known: ListingProfile, found: ListingProfile, *, is_lenient: bool) -> str | None:
    """Why `found` is plainly another list, if it is.

    With `is_lenient`, a redesign is expected, and only a poorer list counts as another.
    """
    if len(known.texts & found.texts) >= min(_ENOUGH_IN_COMMON, known.size):
        return None
    is_smaller = found.size * 2 <= known.size
    has_lost_types = bool(known.types) and known.types.isdisjoint(found.types)
    folder = _common_folder(known.links)
    is_in_folder = folder and sum(url.startswith(folder) for url in found.links) * 2 > found.size
    if is_in_folder and not (has_lost_types and is_smaller):
        return None
    if has_lost_types:
        return "none of its numbers or dates"
    if is_smaller:
        return f"{found.size:,} items in place of {known.size:,}"
    if is_lenient or (known.types and known.types <= found.types and not folder):
        return None
    return "no links like its links" if known.links else "nothing else in common with it"


def _common_folder(links: list[str]) -> str | None:
    """What nearly all the links start with, if that says more than their host and language."""
    if len(links) < 2:
        return None
    outliers = len(links) // 10
    start = commonprefix(sorted(links)[outliers : len(links) - outliers])  # noqa: RUF071
    if "?" in start:
        return start.partition("?")[0] + "?"
    parts = urlsplit(start)
    folders = parts.path.split("/")[1:-1]
    for depth, folder in enumerate(folders, 1):
        is_language = depth == 1 and len(folder.partition("-")[0]) == 2
        if not is_language:
            return f"{parts.scheme}://{parts.netloc}/{'/'.join(folders[:depth])}/"
    return None
