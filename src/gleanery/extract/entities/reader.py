"""Reads the entities of one page."""

from collections.abc import Sequence, Set
from datetime import datetime
from functools import cached_property

from gleanery.core.entities.found import FoundEntity
from gleanery.core.entities.types import EntityType, preset_types
from gleanery.extract.entities.artists import SURE_VENUE, ArtistNames, Candidates, PageArtists
from gleanery.extract.entities.custom_types import find_labelled_entities
from gleanery.extract.entities.drafts import (
    EVENT_KINDS,
    GROUP_KINDS,
    VENUE_KINDS,
    Draft,
    build_entities,
)
from gleanery.extract.entities.events.detection import find_text_events
from gleanery.extract.entities.events.marked import merge_events
from gleanery.extract.entities.events.status import add_statuses, find_undated_subject
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues import find_venues
from gleanery.extract.entities.vocabulary import name_key
from gleanery.html.document import Document


def read_page_entities(
    document: Document, types: Sequence[EntityType], fetched_at: datetime
) -> dict[str, list[FoundEntity]]:
    """The page's entities, by the name of their type."""
    reader = EntityReader(TextPage(document, fetched_at.date()))
    return {entity_type.name: reader.read(entity_type) for entity_type in types}


class EntityReader:
    """Chooses the method for a type by its schema.org kinds, whatever the type is called.

    `known_artists` has the keys of names that are known to be artists from beyond the page.
    """

    def __init__(self, page: TextPage, known_artists: Set[str] = frozenset()) -> None:
        self._page, self._markup, self._known_artists = page, PageMarkup(page), known_artists
        self.artist_names: ArtistNames | None = None
        """None until artists or events have been read."""

    def read(self, entity_type: EntityType) -> list[FoundEntity]:
        page, kinds = self._page, frozenset(entity_type.schema_org)
        marked, preset = self._markup.of_kinds(kinds), None
        if kinds & EVENT_KINDS:
            preset, (events, _) = "events", self._events_and_artists
            drafts = [e for e in events if e.kinds == ("Event",) or kinds & {*e.kinds}]
        elif kinds & GROUP_KINDS:
            preset, drafts = "artists", self._events_and_artists[1]
        elif kinds & VENUE_KINDS:
            others = [one for one in marked if VENUE_KINDS.isdisjoint(one.kinds)]  # a type's own
            preset, drafts = "galleries", [*others, *self._find_venues()]
        else:
            drafts = [*marked, *find_labelled_entities(page, entity_type)]
        return build_entities(page, entity_type, drafts, preset_types()[preset] if preset else None)

    def find_artist_candidates(self) -> Candidates:
        return Candidates(self._page, self._markup, *self._events_and_venues)

    def _find_venues(self) -> list[Draft]:
        """Without those whose name is more likely an artist's."""
        venues = self._events_and_venues[1]
        if all(venue.confidence >= SURE_VENUE for venue in venues):
            return venues
        artists = {name_key(artist.name) for artist in self._events_and_artists[1]}
        return [venue for venue in venues if name_key(venue.name) not in artists]

    @cached_property
    def _events_and_artists(self) -> tuple[list[Draft], list[Draft]]:
        """The events, now with their performers, and the artists."""
        artists = PageArtists(self.find_artist_candidates(), self._known_artists)
        self.artist_names = artists.names
        events, venues = self._events_and_venues
        acts = {name_key(one.name) for one in artists.drafts} & {name_key(v.name) for v in venues}
        for event in events if acts else ():
            if name_key(event.text("location")) in acts:
                event.props["location"] = None
        return events, artists.drafts

    @cached_property
    def _events_and_venues(self) -> tuple[list[Draft], list[Draft]]:
        page, marked = self._page, self._markup.of_kinds(EVENT_KINDS)
        events = merge_events(page, marked, find_text_events(page, marked))
        add_statuses(page, events)
        venues = find_venues(page, self._markup, events)
        return [*find_undated_subject(page, events), *events], venues
