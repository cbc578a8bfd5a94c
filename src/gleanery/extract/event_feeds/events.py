"""An event as any feed gives it, and the limits on a feed."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gleanery.core.errors import GleaneryError

DAYS_BACK, DAYS_AHEAD = 30, 365
"""The horizon: how far from today a repeating event is expanded."""
MAX_EVENTS = 20_000
KEY_PREFIX = "uid:"
"""Begins the row key of an event that has its feed's own id, which outlasts a change of date."""


class FeedError(GleaneryError):
    """The feed cannot be read. Its message follows the feed's name and a colon."""


class NotAFeedError(FeedError):
    pass


class FeedPage(NamedTuple):
    url: str
    text: str


class FeedVenue(NamedTuple):
    name: str = ""
    address: str = ""
    website: str = ""
    phone: str = ""


@dataclass(frozen=True)
class FeedEvent:
    uid: str
    """Its id in the feed. That of an occurrence ends in the date on which its rule puts it."""
    title: str
    start: date
    """A day, or a time in the venue's zone if that is known."""
    end: date | None = None
    """The time at which it ends, or its last day."""
    venue: FeedVenue = field(default_factory=FeedVenue)
    url: str = ""
    description: str = ""
    status: str = ""
    number: int = 0
    """Which of the feed's entries it comes from, counted from 1."""

    @property
    def key(self) -> str:
        return KEY_PREFIX + (self.uid or f"{self.title} {self.start}")

    @property
    def zone(self) -> str:
        return zone_name(getattr(self.start, "tzinfo", None))

    @property
    def start_text(self) -> str:
        return self._format(self.start)

    @property
    def end_text(self) -> str:
        return self._format(self.end) if self.end and self.end != self.start else ""

    def _format(self, moment: date) -> str:
        """In ISO 8601. A time has an offset only where its zone has no name."""
        if not isinstance(moment, datetime):
            return moment.isoformat()
        if moment.tzinfo and (zone := getattr(self.start, "tzinfo", None)):
            moment = moment.astimezone(zone)
        return (moment.replace(tzinfo=None) if self.zone else moment).isoformat(timespec="seconds")


class FeedProblem(NamedTuple):
    """An entry that could not be read, in a feed that otherwise can."""

    number: int
    uid: str
    reason: str


@dataclass
class EventFeed:
    events: list[FeedEvent] = field(default_factory=list)
    problems: list[FeedProblem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out by design, in sentences."""
    links: list[str] = field(default_factory=list)
    """The pages of the entries that state no event's date."""
    next_url: str | None = None


def zone_name(zone: tzinfo | None) -> str:
    """Empty for UTC too, which says nothing of where the venue is."""
    is_place = isinstance(zone, ZoneInfo) and "/" in zone.key and not zone.key.startswith("Etc/")
    return str(zone) if is_place else ""


def is_utc(moment: date) -> bool:
    zone = getattr(moment, "tzinfo", None)
    return zone is UTC or str(zone) in ("UTC", "Etc/UTC", "GMT", "Etc/GMT")


def day_of(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def check_event_count(count: int) -> None:
    if count > MAX_EVENTS:
        raise FeedError(f"it has more than the limit of {MAX_EVENTS:,} events")
