"""Reads a feed of any format. Servers call feeds all sorts of things, so the content decides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from gleanery.core.errors import LimitError
from gleanery.core.limits import MAX_FEED_MEGABYTES
from gleanery.extract.data.parsing import DataError, parse_json
from gleanery.extract.event_feeds.calendars import read_calendar
from gleanery.extract.event_feeds.events import (
    EventFeed,
    FeedError,
    FeedPage,
    NotAFeedError,
    check_event_count,
)
from gleanery.extract.event_feeds.formats import is_calendar
from gleanery.extract.event_feeds.platforms import read_platform_json
from gleanery.extract.event_feeds.rss import read_rss
from gleanery.extract.links.feeds import is_feed, read_feed


def read_whole_feed(pages: Sequence[FeedPage], today: date) -> EventFeed:
    return join_feed_pages([read_feed_page(page, today) for page in pages])


def read_feed_page(page: FeedPage, today: date) -> EventFeed:
    """Raises `FeedError` if it is cut off, damaged, over a limit or no feed."""
    text = page.text.lstrip("\ufeff \t\r\n")
    if len(text) > MAX_FEED_MEGABYTES << 20:
        raise FeedError(f"it is larger than the limit of {MAX_FEED_MEGABYTES} MB")
    body = text.encode(errors="replace")
    try:
        if is_calendar(body):
            return read_calendar(text, page.url, today)
        if text.startswith("{"):
            data = parse_json(text)
            if not is_feed(body):
                return read_platform_json(data, page.url)
            return EventFeed(links=[link.url for link in read_feed(body, page.url, None).links])
        if is_feed(body):
            return read_rss(text, page.url)
    except (DataError, LimitError) as error:
        raise FeedError(str(error).rstrip(".")) from error
    raise NotAFeedError("it is no feed" if text else "it is empty")


def join_feed_pages(parts: Sequence[EventFeed]) -> EventFeed:
    """One feed, in which no two events have the same key."""
    whole = EventFeed(next_url=parts[-1].next_url if parts else None)
    for part in parts:
        whole.events += part.events
        whole.problems += part.problems
        whole.notes += part.notes
        whole.links += part.links
    # An event may be on two pages, and the dates of a series may share an id.
    events = {(e.uid, e.title, e.start_text, e.venue): e for e in whole.events if e.title}.values()
    check_event_count(len(events))
    per_key = Counter(event.key for event in events)
    whole.events = [
        replace(e, uid=f"{e.uid or e.title} {e.start_text} {e.venue.name}")
        if per_key[e.key] > 1
        else e
        for e in events
    ]
    return whole
