"""Writes rows as an Atom feed (RFC 4287). Every text is of the type `text`, so none is markup."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, time
from typing import TextIO
from xml.sax.saxutils import escape, quoteattr

from gleanery.core.entities.found import as_list
from gleanery.core.entities.status import CANCELLED, POSTPONED, read_status
from gleanery.files.exporters.entries import (
    find_parts,
    part_link,
    part_text,
    plain_text,
    read_entries,
    stable_uuid,
)
from gleanery.files.exporters.table import Entry, ExportTable, parse_iso_date

_NEVER = datetime(1970, 1, 1, tzinfo=UTC)
_OWN_ELEMENTS = ("title", "link", "description", "author")
_BOOKKEEPING = ("entity_id", "source_count", "updated_at", "raw_html", "raw_markdown")


def write_atom(table: ExportTable, file: TextIO) -> None:
    """It has no link to itself, since its address may be a secret."""
    parts, name = find_parts(table), plain_text(table.name) or "Gleanery"
    updated = max((_updated(entry, parts) for entry in read_entries(table)), default=_NEVER)
    head = [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<feed xmlns="http://www.w3.org/2005/Atom">',
        f"<id>{stable_uuid(table.id or table.about).urn}</id>",
        _text("title", name),
        *([_text("subtitle", plain_text(table.about))] if table.about else []),
        f"<updated>{updated.isoformat()}</updated>",
        _author(name),
    ]
    file.writelines(f"{line}\n" for line in head)
    for entry in read_entries(table):
        elements = "".join(f"  {element}\n" for element in _elements(entry, parts))
        file.write(f"<entry>\n{elements}</entry>\n")
    file.write("</feed>\n")


def _elements(entry: Entry, parts: Mapping[str, str]) -> Iterator[str]:
    row, link = entry.row, part_link(entry.row, parts)
    title = part_text(row, parts, "title") or link or "Untitled"
    status = read_status(part_text(row, parts, "status") or "")
    prefix = f"{status.capitalize()}: " if status and status in (CANCELLED, POSTPONED) else ""
    yield f"<id>{stable_uuid(entry.id).urn}</id>"
    yield _text("title", prefix + title)
    yield f"<updated>{_updated(entry, parts).isoformat()}</updated>"
    if link:
        yield f"<link href={quoteattr(link)}/>"
    if "author" in parts:
        yield from map(_author, filter(None, map(plain_text, as_list(row.get(parts["author"])))))
    shown = {*_BOOKKEEPING, *(parts.get(part) for part in _OWN_ELEMENTS)}
    cells = ((plain_text(name), plain_text(row[name])) for name in row if name not in shown)
    facts = " · ".join(f"{name}: {text}" for name, text in cells if text)
    yield _text("content", "\n\n".join(filter(None, (part_text(row, parts, "description"), facts))))


def _updated(entry: Entry, parts: Mapping[str, str]) -> datetime:
    """The row's own date if that has passed, so that reading it again does not make it news."""
    changed = datetime.fromisoformat(entry.changed)
    own = parse_iso_date(part_text(entry.row, parts, "published") or "")
    if own is None:
        return changed
    moment = own if isinstance(own, datetime) else datetime.combine(own, time())
    return min(moment.replace(tzinfo=moment.tzinfo or UTC), changed)


def _text(element: str, text: str) -> str:
    return f'<{element} type="text">{escape(text)}</{element}>'


def _author(name: str) -> str:
    return f"<author><name>{escape(name)}</name></author>"
