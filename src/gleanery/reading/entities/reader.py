"""Reads the entities of one page."""

from collections.abc import Sequence
from datetime import datetime

from gleanery.core.entities.found import Found
from gleanery.core.entities.types import EntityType
from gleanery.reading.document import Document
from gleanery.reading.entities.mapping import entities_of
from gleanery.reading.entities.markup import Markup
from gleanery.reading.entities.page import Page

READER_VERSION = 1
"""Raised when a page would be read differently, so that stored pages are read again."""


def read_page_entities(
    document: Document, types: Sequence[EntityType], fetched_at: datetime
) -> dict[str, list[Found]]:
    """The page's entities, by the name of their type."""
    page = Page(document, fetched_at.date())
    markup = Markup(page)
    return {
        t.name: entities_of(page, t, markup.of_kinds(frozenset(t.schema_org)), None) for t in types
    }
