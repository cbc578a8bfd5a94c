"""Gathers the mentions of each place, and gives the features by which it is judged a venue."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import log1p
from typing import NamedTuple

from gleanery.core.entities.found import as_list
from gleanery.extract.entities.drafts import Draft, as_text, first_text
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues.names import (
    NOT_A_VENUE,
    core_of,
    has_place_word,
    has_venue_word,
    is_bare_room,
    is_festival,
    is_locality,
    is_part_of_house,
    is_proper_name,
    is_room,
    is_same_venue,
    spelling_key,
)
from gleanery.extract.entities.venues.places import (
    READING,
    Cue,
    NamedPlace,
    is_name,
    is_nowhere,
    parse_place,
    split_parts,
    undated,
)
from gleanery.extract.entities.vocabulary import is_address, is_generic, is_person_name, name_key
from gleanery.extract.weights import Features

_GALLERY = re.compile(r"(?i)\b(?:gallery|theat(?:er|re)|auditorium)\b")
"""What a house calls the rooms that it names after donors."""
_GUESSES = {"venue_word", "town", "title", "slot", "below"}
_MIN_SLOT_SHARE = 0.25
_MAX_NAMESAKES = 20


@dataclass
class Host:
    """A place under all its spellings, with the events and the marked things that name it."""

    mentions: list[NamedPlace] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The most frequent spelling. Of two as frequent, the first."""
        return Counter(place.name for place in self.mentions).most_common(1)[0][0]


@dataclass(frozen=True)
class HostSetting:
    """What bears on every place of a page."""

    own_site: float
    """The probability that the site is a venue's own."""
    own_address: str
    own_cues: set[Cue]
    """How events name the owner. What others name in that way is no room of it."""
    is_artists_site: bool
    is_about_events: bool
    town_share: float
    """Of the events, those whose place is only a town."""
    event_count: int
    cue_counts: Counter[str]


def main_location(event: Draft) -> object:
    """Its first location that is not a stream."""
    locations = as_list(event.props.get("location"))
    return min(locations, key=_is_virtual, default=None)


def _is_virtual(location: object) -> bool:
    return isinstance(location, dict) and "VirtualLocation" in as_list(location.get("@type"))


def place_of(location: object) -> NamedPlace | None:
    """An event's `location`, or a marked venue, as a mention."""
    if not isinstance(location, dict):
        text = as_text(location)
        return parse_place(text, "markup", 0) or (NamedPlace(text, "markup") if text else None)
    if isinstance(read := location.get(READING), NamedPlace):
        return read
    if _is_virtual(location):
        return NamedPlace("Online", "markup")
    name, address = first_text(location, "name"), first_text(location, "address")
    if not name:
        address = as_text(location)
        return NamedPlace(address, "markup", address) if address else None
    # A marked name is kept whole, unless it goes on to its room, its street or its town.
    parsed = parse_place(name, "markup", 0)
    if parsed and (parsed.address or parsed.has_town or any(map(is_room, split_parts(name)))):
        return replace(parsed, address=address or parsed.address)
    return NamedPlace(name, "markup", address)


def places_of_events(page: TextPage, events: list[Draft]) -> list[NamedPlace | None]:
    """Each event's place. Cards that name none have it where the others have theirs."""
    places = [place_of(main_location(event)) for event in events]
    pairs = list(zip(events, places, strict=True))
    slots = Counter(slot for event, place in pairs if (slot := _slot_of(page, event, place)))
    for slot, count in slots.most_common(1):
        if count >= max(1 if slot.part_count > 1 else 2, _MIN_SLOT_SHARE * len(events)):
            return [place or _place_in_slot(page, event, slot) for event, place in pairs]
    return places


class _Slot(NamedTuple):
    """Where a card has its place: which part of which line, counted from the title's."""

    style: object
    line: int
    part: int
    part_count: int


def _slot_of(page: TextPage, event: Draft, place: NamedPlace | None) -> _Slot | None:
    if not (place and place.at and event.span and place.cue in ("venue_word", "town", "title")):
        return None
    number = page.lines.number_at(place.at + 1)
    line = page.lines.all[number]
    parts = split_parts(undated(page, line))
    if place.name not in parts:
        return None
    offset = number - page.lines.number_at(event.span[0] + 1)
    return _Slot(line.style, offset, parts.index(place.name), len(parts))


def _place_in_slot(page: TextPage, event: Draft, slot: _Slot) -> NamedPlace | None:
    if not (event.span and event.about):
        return None
    number = page.lines.number_at(event.span[0] + 1) + slot.line
    line = page.lines.all[min(max(number, 0), len(page.lines.all) - 1)]
    if line.style != slot.style or not event.about[0] <= line.start + 1 < event.about[1]:
        return None
    parts = split_parts(undated(page, line))
    name = parts[slot.part] if len(parts) >= slot.part_count else ""
    return NamedPlace(name, "slot", at=line.start) if is_name(name) else None


def gather_hosts(mentions: Iterable[tuple[NamedPlace, Draft | None]]) -> list[Host]:
    """One host for each place. A short name joins a longer one only if there is just one."""
    by_key: defaultdict[str, Host] = defaultdict(Host)
    for place, draft in mentions:
        if _may_be_a_venue(place):
            host = by_key[spelling_key(place.name)]
            host.mentions.append(place)
            host.drafts += [draft] if draft else []
    by_core: defaultdict[str, list[str]] = defaultdict(list)
    for key, host in by_key.items():
        by_core[core_of(host.name)].append(key)
    for keys in (keys for keys in by_core.values() if 1 < len(keys) <= _MAX_NAMESAKES):
        names = {key: by_key[key].name for key in keys}
        for key in sorted(keys, key=len):
            longer = [k for k in keys if len(k) > len(key) and is_same_venue(names[key], names[k])]
            if len(longer) == 1:
                short = by_key.pop(key)
                by_key[longer[0]].mentions += short.mentions
                by_key[longer[0]].drafts += short.drafts
    return list(by_key.values())


def _may_be_a_venue(place: NamedPlace) -> bool:
    if place.name == place.address or is_nowhere(place.name):
        return False
    if place.cue == "markup":  # whose names may be anything, such as "1015" or "Paradise: East"
        return not (is_locality(place.name) or is_address(place.name) or is_generic(place.name))
    return is_name(place.name) or is_bare_room(place.name)


def host_features(host: Host, setting: HostSetting) -> Features:
    name, cues = host.name, {place.cue for place in host.mentions}
    addresses = [place.address for place in host.mentions if place.address]
    is_at_home = _is_same_address(addresses, setting.own_address)
    has_address = bool(addresses) and not is_at_home
    has_town, is_plain = any(place.has_town for place in host.mentions), not has_place_word(name)
    is_listed = max(setting.cue_counts[cue] for cue in cues) >= max(3, setting.event_count / 2)
    return {
        **{f"by_{cue}": 1.0 for cue in cues},
        "venue_word": has_venue_word(name),
        "own_site_gallery": setting.own_site * bool(_GALLERY.search(name)) * (not has_address),
        "place_word": not is_plain and not is_festival(name),
        "bare_room": is_bare_room(name),
        "room": is_room(name),
        "part_of_house": is_part_of_house(name),
        "festival_name": is_festival(name),
        "other_body_name": NOT_A_VENUE.occur_in(name) and not has_venue_word(name),
        "person_name": is_plain and is_person_name(name),
        "person_below_title": cues == {"below"} and is_plain and is_person_name(name),
        "not_a_proper_name": not is_proper_name(name),
        "extra_words": min(4, max(0, name.count(" ") - 4)),
        "has_address": has_address,
        "has_town": has_town,
        "among_towns": setting.town_share * is_plain,
        "mentions": log1p(min(len(host.mentions) - 1, 5)),
        "others_have_one": is_listed * (1 - setting.own_site),
        "own_site": setting.own_site,
        "own_site_no_address": setting.own_site * (not has_address and not has_town),
        "own_site_same_address": setting.own_site * is_at_home,
        "own_site_room": setting.own_site * is_room(name),
        "named_like_owner": not setting.own_cues.isdisjoint(cues & {"markup", "label", "class"}),
        "own_site_guess": setting.own_site * (cues <= _GUESSES),
        "own_site_cv": setting.own_site * (cues == {"cv"}),
        "title_on_artists_site": "title" in cues and setting.is_artists_site,
        "not_about_events": not setting.is_about_events and cues.isdisjoint(("cv", "markup")),
        "no_event_names_it": setting.event_count > 0 and not host.drafts and "cv" not in cues,
    }


def _is_same_address(addresses: Sequence[str], own: str) -> bool:
    streets = (name_key(address.partition(",")[0])[:10] for address in addresses)
    return bool(own) and any(street in name_key(own) for street in streets)
