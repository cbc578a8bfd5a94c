"""The public functions that read one page's HTML. They fetch nothing and store nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gleanery.core.entities.types import EntityType, preset_types, read_type
from gleanery.core.errors import UsageError
from gleanery.core.paths import is_a_file
from gleanery.core.records import utc_now
from gleanery.core.text import suggest
from gleanery.core.urls import resolve
from gleanery.core.values.context import Context
from gleanery.extract.examples.runners_up import find_runners_up
from gleanery.extract.listing.analysis import analyse_page
from gleanery.extract.listing.typed_rows import convert_row
from gleanery.html.document import Document

if TYPE_CHECKING:
    from gleanery.extract.content.reader import Page

TypeName = str | PathLike[str]


@dataclass(frozen=True)
class Listing:
    """One page of a listing."""

    items: list[dict[str, Any]]
    """The typed rows, all with the same keys. Empty if the page holds no list."""
    next_url: str | None
    displayed: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """The same rows as the page words them."""
    warnings: list[str] = field(default_factory=list)
    """Where another list or title was nearly as likely."""


def read_listing(html: bytes | str, url: str, *, encoding: str | None = None) -> Listing:
    """Find the main list and the next page in a page's HTML. Nothing is fetched.

    `url` is the page's address, against which links are resolved. `encoding` is the charset of
    the HTTP header, if there was one.
    """
    document = _parse_document(html, url, encoding)
    context = Context(document.culture, utc_now())
    reading = analyse_page(document, context)
    fields = reading.plan.fields if reading.plan else ()
    shown = [f.name for f in fields if f.type != "currency"]
    return Listing(
        items=[convert_row(row.cells, fields, context) for row in reading.rows],
        next_url=reading.pager.next_url,
        displayed=[{name: row.cells.get(name) for name in shown} for row in reading.rows],
        warnings=[one.notice for one in find_runners_up(reading, context)],
    )


def read_page(html: bytes | str, url: str, *, encoding: str | None = None) -> "Page":
    """A page's main content as Markdown, with its title, authors and date. Nothing is fetched.

    `url` is the page's address, against which links are resolved. `encoding` is the charset of
    the HTTP header, if there was one. The bytes of a PDF are read too.
    """
    from gleanery.extract.content import pdf, pdf_markdown, reader  # read_listing does without

    if isinstance(html, bytes | bytearray | memoryview) and pdf.is_pdf(bytes(html[:1024])):
        return pdf_markdown.read_pdf_page(bytes(html), _absolute(url))
    return reader.MainContent.of_whole_page(_parse_document(html, url, encoding)).as_page()


def read_entities(
    html: bytes | str,
    url: str,
    *,
    encoding: str | None = None,
    fetched_at: datetime | date | str | None = None,
    types: TypeName | Iterable[TypeName] | None = None,
) -> dict[str, list[dict[str, Any]]]:
    """Find the entities in a page's HTML, by the name of their type. Nothing is fetched.

    `url` is the page's address, and `encoding` the charset of the HTTP header, if there was one.
    `fetched_at` decides the year of a date that lacks one; by default it is now. `types` are names
    of the preset (artists, galleries, events) or paths of type files; by default, the preset.
    """
    from gleanery.extract.entities.reader import read_page_entities  # read_listing does without it

    document = _parse_document(html, url, encoding)
    wanted, moment = _load_types(types), _parse_moment(fetched_at)
    found = read_page_entities(document, wanted, moment)
    return {
        entity_type.name: [
            {
                **{name: entity.values.get(name) for name in entity_type.fields},
                "page_url": document.url,
                "method": entity.method,
                "confidence": entity.confidence,
                "source_text": entity.source_text,
                "flags": list(entity.flags),
            }
            for entity in found[entity_type.name]
        ]
        for entity_type in wanted
    }


def _absolute(url: str) -> str:
    address = resolve(url, url) if isinstance(url, str) else None
    if address is None:
        raise UsageError(f"{url!r} is not an absolute URL.")
    return address


def _parse_document(html: bytes | str, url: str, encoding: str | None) -> Document:
    address = _absolute(url)
    if not isinstance(html, str | bytes | bytearray | memoryview):
        raise UsageError(f"html is text or bytes, not {type(html).__name__}.")
    return Document(html, address, encoding=encoding)


def _parse_moment(given: object) -> datetime:
    if given is None:
        return utc_now()
    if isinstance(given, datetime):
        return given
    if isinstance(given, date):
        return datetime.combine(given, time(12))
    try:
        return datetime.fromisoformat(str(given).strip())
    except ValueError as error:
        raise UsageError(f"fetched_at is {given!r}, not a date such as 2026-03-31.") from error


def _load_types(given: TypeName | Iterable[TypeName] | None) -> list[EntityType]:
    if given is None:
        return list(preset_types().values())
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes | dict)
    by_name: dict[str, EntityType] = {}
    for entity_type in map(_load_type, given if is_several else [given]):  # type: ignore[arg-type]
        if by_name.setdefault(entity_type.name, entity_type) != entity_type:
            raise UsageError(f"Two different types are named {entity_type.name}.")
    if not by_name:
        raise UsageError("types is empty. Leave it out to read artists, galleries and events.")
    return list(by_name.values())


def _load_type(given: object) -> EntityType:
    presets = preset_types()
    if not isinstance(given, str | PathLike):
        raise UsageError(f"A type is a preset's name or a type file's path, not {given!r}.")
    if isinstance(given, str) and given in presets:
        return presets[given]
    if isinstance(given, str) and given.isidentifier() and not is_a_file(given):
        raise UsageError(f"There is no preset or type file {given!r}. {suggest(given, presets)}")
    return read_type(Path(given))
