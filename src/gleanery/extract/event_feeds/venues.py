"""The venues of a feed's events."""

import re
from collections.abc import Iterable
from functools import lru_cache

from gleanery.core.text import clean, fold_key
from gleanery.extract.entities.venues.names import is_bare_room, is_locality, is_street
from gleanery.extract.entities.venues.places import is_name, is_nowhere, parse_place
from gleanery.extract.event_feeds.events import FeedEvent, FeedVenue


@lru_cache(maxsize=1024)
def parse_location(text: str) -> FeedVenue:
    """Split one text, such as "Weir Hall, 4 Mill Lane, Leeds", into a name and an address."""
    text = ", ".join(filter(None, (clean(line).strip(",") for line in text[:500].splitlines())))
    if not text or text.startswith(("http://", "https://")):
        return FeedVenue()
    first = text.partition(", ")[0]
    place = parse_place(text, "markup", 0)
    if place is None or place.is_town:
        return FeedVenue(address=text) if is_street(first) else FeedVenue(first)
    # A name with a dash or brackets is kept whole, unless it begins with its room.
    name = first if first.startswith(place.name) and not re.search(r"\d", first) else place.name
    rest = text.partition(name)[2].strip(" ,|·•–—@-")
    parts = rest.split(", ")
    is_address = any(is_street(part) or is_locality(part) for part in parts)
    while is_address and is_bare_room(parts[0]) and len(parts) > 1:
        del parts[0]
    return FeedVenue(name, ", ".join(parts) if is_address else "")


def list_venues(events: Iterable[FeedEvent]) -> dict[str, FeedVenue]:
    """Each house once, by a key. Two of one name differ if their addresses share no number."""
    found: dict[str, FeedVenue] = {}
    for venue in dict.fromkeys(event.venue for event in events):
        name = venue.name
        if not name or is_nowhere(name) or is_bare_room(name) or not is_name(name):
            continue
        key = f"venue:{fold_key(name)}"
        while key in found and _are_apart(found[key], venue):
            key += "+"
        known = found.get(key, venue)
        found[key] = FeedVenue(*(old or new for old, new in zip(known, venue, strict=True)))
    return found


def _are_apart(a: FeedVenue, b: FeedVenue) -> bool:
    first, second = (set(re.findall(r"\d+", venue.address)) for venue in (a, b))
    return bool(first and second) and first.isdisjoint(second)
