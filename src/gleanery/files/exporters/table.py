"""The table that every exporter is given: named, typed columns and a stream of rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple


@dataclass(frozen=True)
class ExportColumn:
    name: str
    type: str = "string"
    multiple: bool = False
    role: str | None = None
    """`title` or `link`, for such a column under another name; `document` for Markdown."""


class Entry(NamedTuple):
    """A row with what a feed or a calendar needs to know it again. Times are ISO 8601, in UTC."""

    id: str
    """Unique anywhere, and the same in the next export."""
    created: str
    changed: str
    row: dict[str, Any]


@dataclass
class ExportTable:
    columns: Sequence[ExportColumn]
    rows: Callable[[], Iterator[dict[str, Any]]]
    """Gives the rows from the start, as often as it is called."""
    warnings: list[str] = field(default_factory=list)
    """What a writer could not keep."""
    about: str = ""
    """A sentence about the rows, for a format that people read."""
    name: str = ""
    id: str = ""
    """What the rows are of, such as a recipe's id. It stays when they change."""
    entries: Callable[[], Iterator[Entry]] | None = None
    """The rows as entries, if they have ids of their own."""
    parts: Mapping[str, str] | None = None
    """The column of each part of an entry (see `entries.py`), if that need not be guessed."""


def parse_iso_date(text: str) -> date | datetime | None:
    """The date or time that an ISO 8601 value names. None for a month alone."""
    if len(text) < len("2000-01-01"):
        return None
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
