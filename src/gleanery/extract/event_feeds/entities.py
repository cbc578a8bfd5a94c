"""Makes a feed's events and their venues into entities, and tells them again on a page."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta, timezone

from gleanery.core.entities.events import ZONE, is_multi_day, merge_values
from gleanery.core.entities.found import FoundEntity, Values
from gleanery.core.entities.types import EntityType, preset_types
from gleanery.core.text import fold_key, fold_words
from gleanery.core.urls import page_key
from gleanery.core.values.dates.time_zones import tzinfo_of
from gleanery.extract.entities.drafts import (
    EVENT_KINDS,
    VENUE_KINDS,
    Draft,
    Props,
    build_entities,
)
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues.names import is_room, is_same_venue, is_street
from gleanery.extract.event_feeds.events import FeedEvent, FeedVenue
from gleanery.extract.event_feeds.venues import list_venues
from gleanery.html.document import Document

METHOD = "feed"
_CONFIDENCE = 0.95
_DAY = len("2027-03-04")
_DOORS_TO_START = timedelta(minutes=90)
_LARGEST_OFFSET, _OFFSET_STEP = timedelta(hours=14), timedelta(minutes=15)


def is_event_type(entity_type: EntityType) -> bool:
    return not EVENT_KINDS.isdisjoint(entity_type.schema_org)


def is_venue_type(entity_type: EntityType) -> bool:
    return not (is_event_type(entity_type) or VENUE_KINDS.isdisjoint(entity_type.schema_org))


def build_feed_entities(
    events: Sequence[FeedEvent], entity_type: EntityType, url: str, today: date
) -> Iterator[tuple[str, FoundEntity]]:
    """Each entity with its key in the feed."""
    if is_event_type(entity_type):
        preset, drafts = "events", {event.key: _event_draft(event) for event in events}
    else:
        preset, drafts = "galleries", {k: _venue_draft(v) for k, v in list_venues(events).items()}
    page = TextPage(Document("", url), today)
    for key, draft in drafts.items():
        for found in build_entities(page, entity_type, [draft], preset_types()[preset]):
            yield key, found


def _event_draft(event: FeedEvent) -> Draft:
    props = {
        "name": event.title,
        "startDate": event.start_text,
        "endDate": event.end_text,
        "eventSchedule": {"scheduleTimezone": event.zone},
        "eventStatus": event.status,
        "location": _venue_props(event.venue),
        "url": event.url,
        "description": event.description,
    }
    when = " to ".join(filter(None, (event.start_text, event.end_text)))
    lines = (event.title, f"{when} {event.zone}".strip(), *event.venue[:2], event.description)
    return Draft(("Event",), props, METHOD, _CONFIDENCE, "\n".join(filter(None, lines)))


def _venue_draft(venue: FeedVenue) -> Draft:
    source = "\n".join(filter(None, venue))
    return Draft(("EventVenue",), _venue_props(venue), METHOD, _CONFIDENCE, source)


def _venue_props(venue: FeedVenue) -> Props:
    props = zip(("name", "address", "url", "telephone"), venue, strict=True)
    return {name: value for name, value in props if value}


class EventComparer:
    """Compares what a feed says of an event with what a page or another feed of its site says."""

    def __init__(self, entity_type: EntityType) -> None:
        self._type, field_for = entity_type, entity_type.field_for
        self._start, self._end = field_for("startDate"), field_for("endDate")
        self._doors, self._zone = field_for("doorTime"), field_for(ZONE)
        self._venue, self._url = field_for("location.name"), field_for("url")

    def day(self, values: Values) -> int:
        """The ordinal of its first day, or 0."""
        try:
            return date.fromisoformat(str(values.get(self._start))[:_DAY]).toordinal()
        except ValueError:
            return 0

    def rank(self, listed: Values, other: Values) -> tuple[float, ...] | None:
        """None if they are two events. Of several that fit, the highest is the likeliest."""
        gap = self._gap(listed, other)
        if gap is None:
            return None
        links = [
            page_key(str(one.get(self._url, ""))) for one in (listed, other) if self._url in one
        ]
        has_same_link = len(links) == 2 and links[0] == links[1]
        a, b = (str(one[self._type.label]) for one in (listed, other))
        has_same_title = fold_key(a) == fold_key(b)
        venue = self._compare_venues(listed.get(self._venue), other.get(self._venue))
        if has_same_title:
            is_same = (has_same_link or venue >= 0) and gap <= _DOORS_TO_START
        else:
            has_hours = [len(str(one[self._start])) > _DAY for one in (listed, other)]
            is_sure = has_same_link or (has_hours[0] == has_hours[1] and venue >= 0)
            is_same = not gap and is_sure and _is_within(a, b)
        return (has_same_title, -gap.total_seconds(), venue, has_same_link) if is_same else None

    def fill(self, listed: Values, other: Values, *, takes_times: bool) -> Values:
        """The feed's values, with those that only the other has, and the worse status."""
        times = (self._start, self._end, self._doors, self._zone)
        values = merge_values(
            self._type, listed, {n: v for n, v in other.items() if n not in times}
        )
        gap, own, shown = self._gap(listed, other), self._time(listed), self._time(other)
        if not takes_times or gap is None or gap > _DOORS_TO_START or shown is None:
            return values
        if own is None:  # the feed has only the day
            extra = {} if self._end in listed else {n: other[n] for n in times if n in other}
            return values | extra
        if self._is_in_unknown_zone(listed) and (offset := _implied_offset(own, shown)):
            for name in (self._start, self._end):
                if moment := self._time(listed, name):
                    values[name] = moment.astimezone(timezone(offset)).isoformat()
        is_run = is_multi_day(other[self._start], other.get(self._end, ""))
        extra = {n: other[n] for n in (self._doors, *(() if is_run else [self._end])) if n in other}
        return values if gap else extra | values

    def _gap(self, listed: Values, other: Values) -> timedelta | None:
        """How far apart they start. None if that is on different days."""
        own, shown = self._time(listed), self._time(other)
        if own and shown:
            if own.tzinfo and shown.tzinfo and own == shown:
                return timedelta()
            if self._is_in_unknown_zone(listed) and _implied_offset(own, shown) is not None:
                return timedelta()
        if not self.day(listed) or self.day(listed) != self.day(other):
            return None
        if not (own and shown):
            return timedelta()
        return abs(own.replace(tzinfo=None) - shown.replace(tzinfo=None))

    def _time(self, values: Values, name: str = "") -> datetime | None:
        text = str(values.get(name or self._start, ""))
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return None
        zone = moment.tzinfo or (
            tzinfo_of(str(values[self._zone])) if self._zone in values else None
        )
        return moment.replace(tzinfo=zone) if len(text) > _DAY else None

    def _is_in_unknown_zone(self, values: Values) -> bool:
        return str(values.get(self._start)).endswith("+00:00") and self._zone not in values

    def _compare_venues(self, a: object, b: object) -> int:
        """1 for the same, -1 for two houses, and 0 if one is missing, a room or a street."""
        if not (isinstance(a, str) and isinstance(b, str)):
            return 0
        if is_same_venue(a, b) or _is_within(a, b):
            return 1
        return 0 if is_room(a) != is_room(b) or is_street(a) != is_street(b) else -1


def _implied_offset(in_utc: datetime, shown: datetime) -> timedelta | None:
    """The offset from UTC at which a page's local time is the feed's time, if there is one."""
    offset = shown.replace(tzinfo=None) - in_utc.replace(tzinfo=None)
    is_possible = abs(offset) <= _LARGEST_OFFSET and not offset % _OFFSET_STEP
    return offset if is_possible and shown.utcoffset() in (None, offset) else None


def _is_within(a: str, b: str) -> bool:
    short, long = sorted((" ".join(fold_words(text)) for text in (a, b)), key=len)
    return bool(short) and f" {short} " in f" {long} "
