"""Chooses a page's venues, and gives each event its own."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

from gleanery.core.entities.found import as_list
from gleanery.extract.entities.drafts import VENUE_KINDS, Draft, Props, first_text
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues.hosts import (
    Host,
    HostSetting,
    gather_hosts,
    host_features,
    main_location,
    place_of,
    places_of_events,
)
from gleanery.extract.entities.venues.names import is_part_of_house, is_room
from gleanery.extract.entities.venues.owner import is_owner, owner_features, read_owner
from gleanery.extract.entities.venues.page_places import find_cv_places, find_page_host_places
from gleanery.extract.entities.venues.places import NamedPlace, is_vague
from gleanery.extract.entities.venues.site_name import SiteName, find_site_names
from gleanery.extract.entities.vocabulary import EVENTS
from gleanery.extract.weights import Features, LinearModel

MIN_PROBABILITY = 0.4
_SURELY_NO_VENUE = 0.15
_STATED = ("markup", "label", "class")
_SIGNS_OF_A_ROOM = ("room", "own_site_gallery", "own_site_same_address")
_UNKNOWN = re.compile(r"(?i)\btb[acd]\b")


@dataclass(frozen=True)
class VenueModels:
    name: LinearModel
    owner: LinearModel
    host: LinearModel


@cache
def fitted_models() -> VenueModels:
    files = (f"{name}_weights.toml" for name in ("name", "owner", "host"))
    return VenueModels(*(LinearModel.load(__package__, file) for file in files))


@dataclass(frozen=True)
class VenueCandidate:
    host: Host
    name: str
    features: Features
    probability: float

    @property
    def is_venue(self) -> bool:
        return self.probability >= MIN_PROBABILITY

    @property
    def is_room(self) -> bool:
        """Whether a place that is no venue is in the house, and not just a doubtful other one."""
        is_like = any(self.features.get(name) for name in _SIGNS_OF_A_ROOM)
        is_festival = self.features.get("festival_name")
        return is_like or (self.probability < _SURELY_NO_VENUE and not is_festival)


@dataclass(frozen=True)
class VenueJudgement:
    """All that was weighed on a page."""

    site_names: list[SiteName]
    owner: VenueCandidate | None
    owner_props: Props
    hosts: list[VenueCandidate]
    places: list[NamedPlace | None]
    """What each event says of its place."""

    @property
    def candidates(self) -> list[VenueCandidate]:
        return [self.owner, *self.hosts] if self.owner else self.hosts


def find_venues(page: TextPage, markup: PageMarkup, events: list[Draft]) -> list[Draft]:
    """The venues. The events, and the venues in the markup, are given the names chosen here."""
    judged = judge_venues(page, markup, events, fitted_models())
    kept = [one for one in judged.candidates if one.is_venue]
    candidate_of = {draft: one for one in judged.candidates for draft in one.host.drafts}
    venues = [
        _as_draft(page, one, judged.owner_props if one is judged.owner else {}) for one in kept
    ]
    for thing in markup.of_kinds(VENUE_KINDS):
        if one := candidate_of.get(thing):
            thing.props, thing.confidence = thing.props | {"name": one.name}, one.probability
    default = _default_venue(judged, kept, events)
    for event, place in zip(events, judged.places, strict=True):
        event.props["location"] = _choose_location(event, place, candidate_of.get(event), default)
    return venues


def judge_venues(
    page: TextPage, markup: PageMarkup, events: list[Draft], models: VenueModels
) -> VenueJudgement:
    places = places_of_events(page, events)
    site_names = find_site_names(page, markup, events, list(filter(None, places)))
    owner = None
    if site := max(site_names, key=lambda one: models.name.log_odds(one.features), default=None):
        score = models.name.log_odds(site.features)
        features = owner_features(page, markup, site, score, events, places)
        owner = VenueCandidate(Host(), site.name, features, models.owner.probability(features))
    is_own_site = owner is not None and owner.is_venue
    has_footer = site and is_own_site and not site.is_of_a_section
    owner_props = read_owner(page, markup, site.name) if site and has_footer else {}
    said = owner.features if owner else {}
    has_programme = said.get("programme_menu") and said["has_times"] and not said["other_menu"]
    is_about_events = bool(
        events or has_programme or said.get("festival_name") or EVENTS.search(page.topic)
    )
    mentions = _mentions(markup, events, places)
    if not is_own_site:
        mentions += [
            (place, None) for place in _places_outside_events(page, events, places, is_about_events)
        ]
    hosts = []
    for host in gather_hosts(mentions):
        if owner and is_owner(host.name, owner.name) and (is_own_site or not host.drafts):
            owner.host.mentions += host.mentions
            owner.host.drafts += host.drafts
        else:
            hosts.append(host)
    setting = HostSetting(
        own_site=owner.probability if owner else 0,
        own_address=first_text(owner_props, "address"),
        own_cues={place.cue for place in owner.host.mentions} if owner else set(),
        is_artists_site=bool(said.get("artist_menu") or said.get("marked_as_performer")),
        is_about_events=is_about_events,
        town_share=sum(map(is_vague, filter(None, places))) / max(len(places), 1),
        event_count=len(events),
        cue_counts=Counter(place.cue for place, _ in mentions),
    )
    weighed = [(host, host_features(host, setting)) for host in hosts]
    candidates = [VenueCandidate(h, h.name, f, models.host.probability(f)) for h, f in weighed]
    return VenueJudgement(site_names, owner, owner_props, candidates, places)


def _mentions(
    markup: PageMarkup, events: list[Draft], places: list[NamedPlace | None]
) -> list[tuple[NamedPlace, Draft | None]]:
    """The places of the events, and the venues in the markup."""
    found: list[tuple[NamedPlace | None, Draft | None]] = [*zip(places, events, strict=True)]
    for event in events:
        main, locations = main_location(event), as_list(event.props.get("location"))
        found += [(place_of(one), None) for one in locations if one is not main]
    found += [(place_of(thing.props), thing) for thing in markup.of_kinds(VENUE_KINDS)]
    return [(place, draft) for place, draft in found if place and not is_vague(place)]


def _places_outside_events(
    page: TextPage, events: list[Draft], places: list[NamedPlace | None], is_about_events: bool
) -> list[NamedPlace]:
    """Those on a CV, or else the whole page's host if most of its events name none."""
    placed = [place for place in places if place and not is_room(place.name)]
    found = list(find_cv_places(page))
    if is_about_events and not found and len(placed) <= len(events) / 2:
        cards = [event.about for event in events if event.about and event.method == "list"]
        found += find_page_host_places(page, cards if len(set(cards)) > 1 else [])
    read = {page.lines.number_at(place.at + 1) for place in placed if place.at}
    return [p for p in found if not p.at or page.lines.number_at(p.at + 1) not in read]


def _as_draft(page: TextPage, venue: VenueCandidate, owner_props: Props) -> Draft:
    """The details that events or markup give of a venue come before those of the footer."""
    mentions, drafts = venue.host.mentions, venue.host.drafts
    props: Props = {}
    for draft in drafts:
        is_marked = not VENUE_KINDS.isdisjoint(draft.kinds)
        if isinstance(stated := draft.props if is_marked else main_location(draft), dict):
            props = {name: value for name, value in stated.items() if value} | props
    if address := next((place.address for place in mentions if place.address), None):
        props.setdefault("address", address)
    props = owner_props | props | {"name": venue.name}
    if drafts:
        method, source = drafts[0].method, drafts[0].source
    elif not mentions or not mentions[0].at:
        method, source = "page", page.document.title
    else:
        method, source = "page", page.lines.line_at(mentions[0].at + 1).text
    return Draft(("Place",), props, method, venue.probability, source)


def _default_venue(
    judged: VenueJudgement, kept: list[VenueCandidate], events: list[Draft]
) -> str | None:
    """The venue of events that name none: the site's owner, or the one host of the whole page."""
    if judged.owner and judged.owner.is_venue:
        return judged.owner.name
    if len(kept) != 1:
        return None
    host, of_events = kept[0].host, set(judged.places)
    if any(place.cue != "cv" and place not in of_events for place in host.mentions):
        return kept[0].name
    days = [event.day for event in events if event.day and not event.is_run]
    first, last = min(days, default=""), max(days, default="")
    is_during = any(d.is_run and d.day <= first <= last <= d.text("endDate") for d in host.drafts)
    return kept[0].name if is_during else None


def _choose_location(
    event: Draft, place: NamedPlace | None, named: VenueCandidate | None, default: str | None
) -> object:
    """A room gives way to its house. Another place that the page states stays, venue or not."""
    location = main_location(event)
    if place and named and named.is_venue:
        details = location if isinstance(location, dict) else {"address": place.address}
        return details | {"name": named.name}
    if place and place.cue in _STATED:
        if not (default and (is_part_of_house(place.name) or (named and named.is_room))):
            return None if _UNKNOWN.search(place.name) else location
        if isinstance(location, dict):
            return location | {"name": default}
    return {"name": default} if default else None
