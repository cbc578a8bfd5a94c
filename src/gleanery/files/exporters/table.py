"""The table that every exporter is given: named, typed columns and a stream of rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any


@dataclass(frozen=True)
class ExportColumn:
    name: str
    type: str = "string"
    multiple: bool = False
    role: str | None = None
    """`title` or `link`, for such a column under another name; `document` for Markdown."""


@dataclass
class ExportTable:
    columns: Sequence[ExportColumn]
    rows: Callable[[], Iterator[dict[str, Any]]]
    """Gives the rows from the start, as often as it is called."""
    warnings: list[str] = field(default_factory=list)
    """What a writer could not keep."""
    about: str = ""
    """A sentence about the rows, for a format that people read."""


def parse_iso_date(text: str) -> date | datetime | None:
    """The date or time that an ISO 8601 value names. None for a month alone."""
    if len(text) < len("2000-01-01"):
        return None
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
