"""Drops the second reading of an event that a page shows twice, as in a banner and a list."""

from collections import defaultdict

from gleanery.extract.entities.drafts import Draft
from gleanery.extract.entities.vocabulary import name_key

_MAX_COMPARED = 50


def drop_repeats(events: list[Draft]) -> list[Draft]:
    """The reading with a time, or else the surer one, is kept, and takes what it lacks."""
    by_day: defaultdict[str, list[Draft]] = defaultdict(list)
    for event in events:
        by_day[event.day].append(event)
    repeats = set()
    for day, alike in by_day.items():
        if not day or not 1 < len(alike) <= _MAX_COMPARED:
            continue
        kept: list[Draft] = []
        for event in sorted(
            alike, key=lambda e: ("T" not in e.start, e.method != "page", -e.confidence)
        ):
            if first := next((one for one in kept if _is_repeat(one, event)), None):
                first.props = event.props | {name: v for name, v in first.props.items() if v}
                first.notices = [*first.notices, *event.notices]
                repeats.add(event)
            else:
                kept.append(event)
    return [event for event in events if event not in repeats]


def _is_repeat(first: Draft, second: Draft) -> bool:
    short, long = sorted((name_key(first.name), name_key(second.name)), key=len)
    if short not in long or not first.start.startswith(second.start[:16]):
        return False
    urls = {event.text("url") for event in (first, second)}
    places = {name_key(event.text("location")) for event in (first, second)} - {""}
    if len(urls) == 1 and "" not in urls:
        return len(places) < 2 or first.span != second.span
    return short == long and len(places) < 2 and "" in urls
