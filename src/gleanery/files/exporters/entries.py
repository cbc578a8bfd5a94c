"""Reads a table's rows as the entries of a feed or a calendar.

The parts of an entry are `title`, `link`, `description`, `author`, `start`, `end`, `zone`, `place`
and `status`; and `published`, for a date that says when the row was written.
"""

import json
import re
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from gleanery.core.entities.found import as_list
from gleanery.core.entities.types import preset_types
from gleanery.core.records import iso, utc_now
from gleanery.core.urls import is_web, resolve
from gleanery.files.exporters.table import Entry, ExportColumn, ExportTable

_NAMESPACE = uuid.UUID("5d0c6a3e-8f47-4b1a-9c52-7e3b1f64a9d8")  # ids depend on it: never change it
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x1c-\x1f\x85\u2028\u2029]")
# What XML or iCalendar cannot hold, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")

Row = Mapping[str, Any]


def stable_uuid(name: str) -> uuid.UUID:
    return uuid.uuid5(_NAMESPACE, name.encode(errors="replace").decode())


def entry_ids(scope: str) -> Callable[[str], str]:
    """A function from a row's key to its entry's id. Rows with one key are numbered in turn."""
    seen: Counter[str] = Counter()

    def id_of(key: str) -> str:
        seen[key] += 1
        return stable_uuid(f"{scope} {seen[key]} {key}").hex

    return id_of


def read_entries(table: ExportTable) -> Iterator[Entry]:
    """Rows that have no ids are known by their link, or else by all their values."""
    if table.entries:
        yield from table.entries()
        return
    parts, id_of, now = find_parts(table), entry_ids(table.id), iso(utc_now())
    for row in table.rows():
        yield Entry(id_of(part_link(row, parts) or json.dumps(row)), now, now, row)


def find_parts(table: ExportTable) -> Mapping[str, str]:
    """The column of each part that the table has. An event's are named as for `import`."""
    if table.parts is not None:
        return table.parts
    single = [column for column in table.columns if not column.multiple]
    texts, dates = ([c for c in single if c.type == kind] for kind in ("string", "date"))
    roles = {column.role: column.name for column in single}
    end = _find_event_column(dates, "end_ts")
    starts = [column for column in dates if column.name != end] or dates
    parts = {
        "title": roles.get("title") or _find_event_column(single, "title") or _first(texts),
        "link": roles.get("link") or _find_column(single, ("link", "url")),
        "description": _find_event_column(texts, "description") or roles.get("document"),
        "author": _find_column(table.columns, ("author", "authors")),
        "start": _find_event_column(starts, "start_ts") or _first(starts),
        "end": end,
        "zone": _find_event_column(texts, "timezone"),
        "place": _find_event_column(texts, "venue_name"),
        "status": _find_event_column(texts, "status"),
        "published": _find_column(dates, ("published", "date")),
    }
    return {part: name for part, name in parts.items() if name}


def part_text(row: Row, parts: Mapping[str, str], part: str) -> str | None:
    return plain_text(row.get(parts[part])) or None if part in parts else None


def part_link(row: Row, parts: Mapping[str, str]) -> str | None:
    """Only a web address: an app would run a `javascript:` one, or open a `file:` one."""
    text = part_text(row, parts, "link")
    url = text and resolve(text, text)
    return url if url and is_web(url) else None


def plain_text(value: Any) -> str:
    """A cell as text, with one kind of line break and no other control characters."""
    text = ", ".join(str(one) for one in as_list(value) if one is not None)
    return _FORBIDDEN.sub("", _LINE_BREAK.sub("\n", text)).strip()


def _find_event_column(columns: Sequence[ExportColumn], field: str) -> str | None:
    return _find_column(columns, (field, *preset_types()["events"].fields[field].aliases))


def _find_column(columns: Sequence[ExportColumn], names: Sequence[str]) -> str | None:
    by_name = {column.name.lower(): column.name for column in columns}
    return next(filter(None, (by_name.get(name.replace(" ", "_")) for name in names)), None)


def _first(columns: Sequence[ExportColumn]) -> str | None:
    return columns[0].name if columns else None
