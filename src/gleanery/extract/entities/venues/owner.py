"""Judges whether a site is a venue's own, and not a festival's, a guide's or an artist's."""

import re
from collections.abc import Sequence
from math import log1p
from urllib.parse import urlsplit

from gleanery.extract.entities.drafts import VENUE_KINDS, Draft, Props
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues.contacts import find_contacts
from gleanery.extract.entities.venues.names import (
    NOT_A_VENUE,
    WORDS,
    Terms,
    core_of,
    has_place_word,
    has_venue_word,
    is_bare_room,
    is_festival,
    is_room,
    is_same_venue,
    terms_of,
)
from gleanery.extract.entities.venues.page_places import find_stated_host
from gleanery.extract.entities.venues.places import NamedPlace, address_lines, is_vague
from gleanery.extract.entities.venues.site_name import SiteName, marked_owners
from gleanery.extract.entities.vocabulary import CULTURE, is_person_name, normalize
from gleanery.extract.weights import Features

_MENUS = {name: Terms(entry).whole for name, entry in WORDS["menus"].items()}
_ROSTER, _SHOWS, _CURRENT, _PAST, _OWN_WORK = map(
    _MENUS.pop, ("roster", "shows", "current", "past", "own_work")
)
_THE_FESTIVAL = re.compile(
    r"\b(?:[Tt]h(?:e|is)|[Dd](?:as|es|u)|[Ll]e|[Ee]l|[Ii]l|[Hh]et) [Ff]estival"
)
_FESTIVAL_ENTRIES = Terms(WORDS["lists"]["festival_entries"]).whole
_DESCRIPTIONS = {name: Terms(entry) for name, entry in WORDS["descriptions"].items()}
_PERFORMER_KINDS = frozenset(("Person", "MusicGroup", "PerformingGroup"))
_MENU_ENTRIES = 80
_MAX_ENTRY = 60
_SAMPLE = 10
_FOOT_LINES = 50
_SURE_NAME = 8
"""The score of a name that the site gives itself in several places."""


def owner_features(
    page: TextPage,
    markup: PageMarkup,
    site: SiteName,
    name_score: float,
    events: Sequence[Draft],
    places: Sequence[NamedPlace | None],
) -> Features:
    """`places` has what each of the page's events says of its place."""
    name, is_plain = site.name, not has_place_word(site.name)
    kinds = {k for t in marked_owners(markup) if is_same_venue(t.name, name) for k in t.kinds}
    performers = markup.of_kinds(_PERFORMER_KINDS)[:20]
    description = page.document.meta("description") or page.document.meta("og:description")
    slogans = [part for part in page.title_parts[1:] if name not in part]
    about = " ".join([description[:200], *slogans])
    menus = _menu_features(page)
    is_house = has_venue_word(name) or bool(menus["artists_and_exhibitions"])
    host = None if is_house or any(places) else find_stated_host(page)
    return {
        "doubtful_name": max(0.0, 1 - name_score / _SURE_NAME),
        "venue_word": has_venue_word(name),
        "place_word": not is_plain,
        "culture_word": bool(CULTURE.search(normalize(name))),
        "festival_name": is_festival(name),
        "other_body_name": NOT_A_VENUE.occur_in(name) and not has_venue_word(name),
        "person_name": is_plain and is_person_name(name),
        "marked_as_venue": not VENUE_KINDS.isdisjoint(kinds),
        "marked_as_performer": any(thing.name == name for thing in performers),
        "described_as_venue": has_venue_word(about) or _DESCRIPTIONS["venue"].occur_in(about),
        "described_as_other": _DESCRIPTIONS["other"].occur_in(about),
        "street_address": _has_own_address(page),
        "heads_address": site.features.get("address_block", 0),
        "shows_nothing": not (places or menus["programme_menu"] or has_venue_word(name)),
        "has_times": bool(page.dates.clocks),
        "no_culture": not (menus["culture_menu"] or menus["nightlife_menu"] or is_house),
        "evening_events": sum(e.start[11:13] >= "18" for e in events[:_SAMPLE])
        / max(len(events[:_SAMPLE]), 1),
        **menus,
        "house_with_artists": has_venue_word(name) and not _ROSTER.isdisjoint(page.topic.split()),
        "lists_venues": page.lists_venues and not is_house,
        "festival_entry": not (is_house or _FESTIVAL_ENTRIES.isdisjoint(page.menu_entries)),
        "speaks_of_festival": bool(_THE_FESTIVAL.search(page.text[:3_000])),
        "states_a_host": bool(host and not is_owner(host.name, name) and not is_room(host.name)),
        **_event_features(name, places, is_house),
    }


def _menu_features(page: TextPage) -> Features:
    """How many words of each sort of site the short texts at the page's top and foot have."""
    runs = page.lines.runs
    edges = [*runs[:_MENU_ENTRIES], *runs[_MENU_ENTRIES:][-_MENU_ENTRIES:]]
    texts = (page.text[run.start : run.end] for run in edges if run.end - run.start < _MAX_ENTRY)
    entries = {normalize(text) for text in texts if "//" not in text}
    terms = terms_of(" | ".join([*entries, page.path]).split())
    counts = {name: len(words & terms) for name, words in _MENUS.items()}
    has_roster = not _ROSTER.isdisjoint(entries) and not _SHOWS.isdisjoint(entries)
    features = {f"{name}_menu": min(count, 3) / 2 for name, count in counts.items()}
    has_past = not _PAST.isdisjoint(entries) and not _CURRENT.isdisjoint(entries)
    return features | {
        "artists_and_exhibitions": has_roster,
        "current_and_past": has_past,
        "own_work_menu": not has_roster and not _OWN_WORK.isdisjoint(entries),
    }


def _has_own_address(page: TextPage) -> bool:
    lines = page.lines.all[-_FOOT_LINES:]
    return any(
        line in lines[-4:] or page.is_boilerplate(line.block) for line in address_lines(lines)
    )


def _event_features(name: str, places: Sequence[NamedPlace | None], is_house: bool) -> Features:
    """A venue has no need to say where its events are. If it does, it may name its rooms."""
    named = [place for place in places if place and not is_vague(place)]
    own = {other for other in {place.name for place in named} if is_owner(other, name)}
    others = [p for p in named if p.name not in own and (p.has_town or not is_room(p.name))]
    away = [place for place in others if place.cue not in ("venue_word", "below") or place.has_town]
    towns = [place for place in places if place and (place.has_town or is_vague(place))]
    count = max(len(places), 1)
    return {
        "has_events": bool(places),
        "events_in_rooms": sum(is_bare_room(place.name) for place in named) / count,
        "events_at_addresses": sum(bool(p.address) for p in away) / count * (not own),
        "hosts_an_event": bool(own),
        "events_unplaced": sum(place is None for place in places) / count,
        "events_elsewhere": len(away) / count * (not is_house),
        "events_perhaps_elsewhere": (len(others) - len(away)) / count * (not is_house),
        "other_places": log1p(len({place.name for place in others})) * (not is_house),
        "events_in_towns": sum(place.name not in own for place in towns) / count * (not is_house),
    }


def is_owner(name: str, owner: str) -> bool:
    """On its own site, "Lido Bar" and "Lido Club" are one house."""
    return is_same_venue(name, owner) or core_of(name) == core_of(owner) != ""


def read_owner(page: TextPage, markup: PageMarkup, name: str) -> Props:
    """The owner's details: those in the page's footer, unless its markup gives them."""
    home = "{0.scheme}://{0.netloc}/".format(urlsplit(page.document.url))
    footer = page.document.parser.css("footer, [class*=footer i], [id*=footer i], address")
    props: Props = find_contacts(page, page.tree.elements_of(footer)) | {"url": home}
    for thing in marked_owners(markup):
        if is_same_venue(thing.name, name) and "WebSite" not in thing.kinds:
            props |= thing.props
    return props | {"name": name}
