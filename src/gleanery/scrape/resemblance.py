"""Whether a list that was just learned can be the listing that a recipe knew. Pure.

A site that is down often answers with a page that has a list of its own, such as a few links.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import urlsplit

from gleanery.core.urls import is_web
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import Cells, Field

_TELLING_TYPES = ("number", "date")


@dataclass(frozen=True)
class FirstPage:
    """A listing's first page, as far as it tells which listing it is."""

    size: int
    texts: frozenset[str]
    """The texts and links that only one row has."""
    links: list[str]
    types: frozenset[str]
    """Of the columns that most rows fill, the types that a list of mere links lacks."""

    @classmethod
    def of(
        cls, rows: Sequence[Mapping[str, object]], links: Iterable[object], types: dict[str, str]
    ) -> "FirstPage":
        """`types` has each column's, by its name."""
        addresses = [link for link in links if isinstance(link, str) and is_web(link)]
        texts = set(addresses)
        usual = set()
        for name, type in types.items():
            values = [row[name] for row in rows if row.get(name) is not None]
            if len(values) * 2 > len(rows):
                usual.add(type)
            if type == "string" and len(set(map(str, values))) * 2 > len(values):
                texts.update(map(str, values))
        return cls(len(rows), frozenset(texts), addresses, frozenset(usual & {*_TELLING_TYPES}))

    @classmethod
    def of_cells(cls, rows: Sequence[Cells], fields: Sequence[Field]) -> "FirstPage":
        link = Roles.of(fields).link
        return cls.of(rows, (cells.get(link) for cells in rows), {f.name: f.type for f in fields})


def unlikeness(known: FirstPage, found: FirstPage, *, is_lenient: bool) -> str | None:
    """Why `found` is plainly another list, if it is.

    With `is_lenient`, a redesign is expected, and only a poorer list is another.
    """
    is_smaller = found.size * 2 <= known.size
    lost_types = bool(known.types) and known.types.isdisjoint(found.types)
    if len(known.texts & found.texts) >= min(3, known.size):
        return None
    folder = _folder_of(known.links)
    is_in_folder = folder and sum(url.startswith(folder) for url in found.links) * 2 > found.size
    if is_in_folder and not (lost_types and is_smaller):
        return None
    if lost_types:
        return "none of its numbers or dates"
    if is_smaller:
        return f"{found.size:,} items in place of {known.size:,}"
    if is_lenient or (known.types and known.types <= found.types and not folder):
        return None
    return "no links like its links" if known.links else "nothing else in common with it"


def _folder_of(links: list[str]) -> str | None:
    """What nearly all the links start with, if that says more than their host and language."""
    ordered = sorted(links)
    if len(ordered) < 2:
        return None
    spare = len(ordered) // 10
    letters = zip(ordered[spare], ordered[-1 - spare], strict=False)
    start = "".join(a for a, _ in takewhile(lambda both: both[0] == both[1], letters))
    parts = urlsplit(start)
    if "?" in start:
        return start.partition("?")[0] + "?"
    folders = parts.path.split("/")[1:-1]
    for depth, folder in enumerate(folders, 1):
        if not (depth == 1 and len(folder.partition("-")[0]) == 2):
            return f"{parts.scheme}://{parts.netloc}/{'/'.join(folders[:depth])}/"
    return None
