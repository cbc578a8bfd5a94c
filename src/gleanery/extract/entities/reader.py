"""Reads the entities of one page."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from gleanery.core.entities.found import FoundEntity
from gleanery.core.entities.types import EntityType, preset_types
from gleanery.extract.entities.agreement import agreed_events
from gleanery.extract.entities.artists import artists_of
from gleanery.extract.entities.draft import EVENT_KINDS, PERFORMER_KINDS, VENUE_KINDS, Draft
from gleanery.extract.entities.events import shown_events
from gleanery.extract.entities.galleries import venues_of
from gleanery.extract.entities.labelled import labelled_things
from gleanery.extract.entities.mapping import entities_of
from gleanery.extract.entities.markup import Markup
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.performers import add_performers
from gleanery.extract.entities.schedules import with_schedules
from gleanery.extract.entities.statuses import add_statuses, undated_subject
from gleanery.html.document import Document


def read_page_entities(
    document: Document, types: Sequence[EntityType], fetched_at: datetime
) -> dict[str, list[FoundEntity]]:
    """The page's entities, by the name of their type."""
    reader = _Reader(Page(document, fetched_at.date()))
    return {entity_type.name: reader.read(entity_type) for entity_type in types}


class _Reader:
    """A type is read by what it maps to in schema.org, whatever it is called."""

    def __init__(self, page: Page) -> None:
        self._page, self._markup = page, Markup(page)

    def read(self, entity_type: EntityType) -> list[FoundEntity]:
        page, kinds = self._page, frozenset(entity_type.schema_org)
        marked, like = self._markup.of_kinds(kinds), None
        if kinds & EVENT_KINDS:
            like = "events"
            drafts = [e for e in self._programme[0] if e.kinds == ("Event",) or kinds & {*e.kinds}]
        elif kinds & (PERFORMER_KINDS - {"Person"}):
            like, drafts = "artists", artists_of(page, self._markup, *self._programme)
        elif kinds & VENUE_KINDS:
            like, drafts = "galleries", [*marked, *self._programme[1]]
        else:
            drafts = [*marked, *labelled_things(page, entity_type)]
        return entities_of(page, entity_type, drafts, preset_types()[like] if like else None)

    @cached_property
    def _programme(self) -> tuple[list[Draft], list[Draft]]:
        """The events, and the venues."""
        page, marked = self._page, self._markup.of_kinds(EVENT_KINDS)
        events = agreed_events(page, with_schedules(page, marked), shown_events(page, marked))
        add_statuses(page, events)
        venues = venues_of(page, self._markup, events)
        for event in events:
            add_performers(page, event)
        return [*undated_subject(page, events), *events], venues
