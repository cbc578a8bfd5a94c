"""Reads the events of an RSS or Atom feed, from the elements that calendars add to its items.

An item's own date is when it was published. One with no other date gives only its link.
"""

import re
from datetime import date, datetime, time
from email.utils import parsedate_to_datetime
from typing import Any

from gleanery.core.entities.status import read_status
from gleanery.extract.data.feeds import parse_feed
from gleanery.extract.data.paths import html_to_text
from gleanery.extract.event_feeds.events import EventFeed, FeedEvent, FeedProblem
from gleanery.extract.event_feeds.venues import parse_location

# As in RSS's event module (ev:startdate), xCal (xcal:dtstart) and calendar plugins (mec:startDate).
_PREFIX = r"(?:\w+_)?(?:event_?)?"
_START, _END = (
    re.compile(rf"{_PREFIX}(?:{side}_?date(?:_?time)?|dt{side})|\w*events?_{side}")
    for side in ("start", "end")
)
_START_HOUR, _END_HOUR = (
    re.compile(rf"{_PREFIX}{side}_?(?:hour|time)") for side in ("start", "end")
)
_LOCATION = re.compile(rf"{_PREFIX}(?:location|venue)")
_STATUS = re.compile(rf"{_PREFIX}status")
_DECLARED_ENCODING = re.compile(r"\A(\s*<\?xml[^>]*?)\s+encoding=\S+?[\"']")
_CLOCK = re.compile(r"(\d\d?)(?:[:.](\d\d))?(?::\d\d)? ?(?:([ap])\.?m\.?)?", re.I)


def read_rss(text: str, url: str) -> EventFeed:
    parsed = parse_feed(_DECLARED_ENCODING.sub(r"\1", text).encode(errors="replace"), url, "utf-8")
    feed = EventFeed()
    for number, entry in enumerate(parsed["entries"], 1):
        uid = entry.get("id") or entry.get("link", "")
        try:
            start = _read_moment(entry, _START, _START_HOUR)
            end = start and _read_moment(entry, _END, _END_HOUR)
        except ValueError:
            start = None
            if not entry.get("link"):  # or else its page may say it more plainly
                reason = f"{entry.get('title', '')[:60]!r}: its date is not valid"
                feed.problems.append(FeedProblem(number, uid, reason))
        if start and entry.get("title"):
            venue = parse_location(html_to_text(_find(entry, _LOCATION)))
            texts = entry.get("link", ""), entry.get("description", "")
            status = read_status(_find(entry, _STATUS)) or ""
            event = FeedEvent(uid, entry["title"], start, end, venue, *texts, status, number)
            feed.events.append(event)
        elif entry.get("link"):
            feed.links.append(entry["link"])
    feed.next_url = parsed["next"] if feed.events else None
    return feed


def _find(entry: dict[str, Any], name: re.Pattern[str]) -> str:
    return next((str(value).strip() for key, value in entry.items() if name.fullmatch(key)), "")


def _read_moment(
    entry: dict[str, Any], day_name: re.Pattern[str], hour_name: re.Pattern[str]
) -> date | None:
    if not (text := _find(entry, day_name)):
        return None
    if not text[:4].isdigit():
        return parsedate_to_datetime(text)
    if len(text) > len("2027-03-04"):
        return datetime.fromisoformat(text)
    day = date.fromisoformat(text)
    if clock := _CLOCK.fullmatch(_find(entry, hour_name)):
        hour, half = int(clock[1]), (clock[3] or "").lower()
        hour = hour % 12 + 12 * (half == "p") if half else hour
        return datetime.combine(day, time(hour, int(clock[2] or 0)))
    return day
