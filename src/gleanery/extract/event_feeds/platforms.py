"""Reads the JSON of The Events Calendar (WordPress) and of a Squarespace events page."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import partial
from typing import Any

from gleanery.core.entities.found import as_list
from gleanery.core.urls import resolve
from gleanery.core.values.dates.time_zones import sure_tzinfo
from gleanery.extract.data.paths import html_to_text
from gleanery.extract.event_feeds.events import (
    EventFeed,
    FeedEvent,
    FeedProblem,
    FeedVenue,
    NotAFeedError,
)

_Json = dict[str, Any]
_DECIMAL_OFFSET = re.compile(r"UTC([-+]\d\d?(?:\.\d+)?)")  # as WordPress writes it: UTC+5.5


def read_platform_json(data: Any, url: str) -> EventFeed:
    if isinstance(data, dict) and isinstance(data.get("events"), list) and "rest_url" in data:
        feed = _read_items(data["events"], _read_wordpress_event)
        feed.next_url = _link(url, data.get("next_rest_url")) or None
        return feed
    is_squarespace = isinstance(data, dict) and {"website", "collection"} <= data.keys()
    if is_squarespace and _text(data["collection"], "typeName").startswith("events"):
        return _read_squarespace(data, url)
    raise NotAFeedError("it is JSON, but no feed of events")


def _read_items(items: list[Any], read: Callable[[_Json, int], FeedEvent]) -> EventFeed:
    feed = EventFeed()
    for number, item in enumerate(items, 1):
        try:
            feed.events.append(read(item, number))
        except (ValueError, TypeError, KeyError, OverflowError, OSError):
            reason = f"{_text(item, 'title')[:60]!r}: its date is missing or not valid"
            feed.problems.append(FeedProblem(number, _text(item, "id"), reason))
    return feed


def _read_wordpress_event(item: _Json, number: int) -> FeedEvent:
    zone = _find_zone(_text(item, "timezone"))

    def moment(name: str) -> date:
        local = datetime.fromisoformat(item[name])
        return local.date() if item.get("all_day") else local.replace(tzinfo=zone)

    venue = next(iter(as_list(item.get("venue"))), None)
    region = _text(venue, "stateprovince") or _text(venue, "state") or _text(venue, "province")
    street, town, code, country = (_text(venue, n) for n in ("address", "city", "zip", "country"))
    address = _join(street, town, f"{region} {code}".strip(), country) if street or town else ""
    return FeedEvent(
        _text(item, "id"),
        _text(item, "title"),
        moment("start_date"),
        moment("end_date") if item.get("end_date") else None,
        FeedVenue(_text(venue, "venue"), address, _text(venue, "website"), _text(venue, "phone")),
        _link("about:blank", item.get("url")),
        _text(item, "description") or _text(item, "excerpt"),
        number=number,
    )


def _read_squarespace(data: _Json, url: str) -> EventFeed:
    zone = _find_zone(_text(data["website"], "timeZone")) or UTC
    items = [item for name in ("upcoming", "items", "past") for item in as_list(data.get(name))]
    feed = _read_items(items, partial(_read_squarespace_event, url, zone))
    paging = data.get("pagination")
    # Once past events have begun, the further pages only go back in time.
    if isinstance(paging, dict) and items and not data.get("past"):
        if following := _link(url, paging.get("nextPageUrl")):
            joined = f"{following}{'&' if '?' in following else '?'}format=json"
            feed.next_url = following if "format=json" in following else joined
    return feed


def _read_squarespace_event(url: str, zone: tzinfo, item: _Json, number: int) -> FeedEvent:
    def moment(name: str) -> datetime:
        return datetime.fromtimestamp(item[name] // 60_000 * 60, zone)  # from milliseconds

    start, place = moment("startDate"), item.get("location")
    lines = [_text(place, name) for name in ("addressLine1", "addressLine2")]
    address = _join(*lines, _text(place, "addressCountry")) if any(lines) else ""
    return FeedEvent(
        _text(item, "id"),
        _text(item, "title"),
        start,
        moment("endDate") if item.get("endDate") else None,
        FeedVenue(_text(place, "addressTitle"), address),
        _link(url, item.get("fullUrl")),
        _text(item, "body") or _text(item, "excerpt"),
        number=number,
    )


def _find_zone(name: str) -> tzinfo | None:
    """None for UTC, which is what a site has until its owner sets a zone."""
    if offset := _DECIMAL_OFFSET.fullmatch(name):
        return timezone(timedelta(hours=hours)) if (hours := float(offset[1])) else None
    return sure_tzinfo(name) if "/" in name else None


def _text(holder: Any, name: str) -> str:
    value = holder.get(name) if isinstance(holder, dict) else None
    return html_to_text(str(value)) if type(value) in (str, int) else ""


def _link(base: str, value: Any) -> str:
    return (resolve(base, value) or "") if value and isinstance(value, str) else ""


def _join(*parts: str) -> str:
    return ", ".join(filter(None, parts))
