"""Tells several events under one day's heading from the lines, or the acts, of one event."""

from collections import Counter
from itertools import pairwise
from urllib.parse import urlsplit

from gleanery.core.urls import split_host
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.titles import Title
from gleanery.extract.entities.page import Span, TextPage
from gleanery.html.tree import Element

Items = list[tuple[Title, Span]]


def find_day_items(
    page: TextPage, day: DateAnchor, names: list[Title], end: int, titled: Counter[Element]
) -> Items:
    """The title and the text of each event up to `end`, or nothing if there is only one.

    `titled` says how many titles of this style each element holds.
    """
    line = page.lines.line_at(day.start)
    if day.mention.last or (day.start < day.end and page.clocks_in(line.start, line.end)):
        return []
    if len({page.lines.number_at(name.start + 1) for name in names}) < len(names):
        if not all(page.clocks_in(a.end, b.start) for a, b in pairwise(names)):
            return []  # the acts of a bill, side by side
    cards = [_card_of(page, name, day, titled) for name in names]
    if not all(cards) and (slots := _time_slots(page, day, names, end)):
        return slots
    stops = [*(name.start for name in names[1:]), end]
    items = [
        (name, card or (page.lines.line_at(name.start + 1).start, stop))
        for name, card, stop in zip(names, cards, stops, strict=True)
    ]
    half = len(items) / 2
    if sum(any(m.first.day for m in page.mentions_in(*span)) for _, span in items) > half:
        return []  # they have days of their own
    if sum(bool(page.clocks_in(*span)) for _, span in items) > half:
        return items
    is_linked = all(name.score >= 2 and _has_own_page(page, name) for name in names)
    has_one_start = bool(page.clocks_in(day.end, items[0][1][0]))  # as the acts of a line-up do
    return items if is_linked and not has_one_start and names[0].start < day.end + 80 else []


def _card_of(page: TextPage, name: Title, day: DateAnchor, titled: Counter[Element]) -> Span | None:
    """The text of the element that this title has to itself, if that holds more than the title."""
    item = name.element
    while item.parent and titled[item.parent] == 1 and not item.parent.contains(day.holder):
        item = item.parent
    start, stop = page.lines.span(item)
    return None if titled[item] > 1 or stop - start < len(name.text) + 4 else (start, stop)


def _time_slots(page: TextPage, day: DateAnchor, names: list[Title], end: int) -> Items:
    """Where each event opens with its time, the first title after each time."""
    clocks = [clock for clock in page.clocks_in(day.end, end) if not clock.role]
    starts = [c.start for c in clocks if page.lines.line_at(c.start + 1).start == c.start]
    if len(starts) < 2 or names[0].start < starts[0]:
        return []
    items, waiting = [], iter(names)
    for start, stop in pairwise([*starts, end]):
        name = next((name for name in waiting if name.start >= start), None)
        if name is None or name.start >= stop:
            return []
        items.append((name, (start, stop)))
    return items


def _has_own_page(page: TextPage, title: Title) -> bool:
    """Whether it links to a page of this site. An act of a line-up links to its own site."""
    link = title.element.link
    if link is None:
        return False
    urls = (page.document.link(link.get("href")) or page.document.url, page.document.url)
    return len({split_host(urlsplit(url).hostname or "")[1] for url in urls}) == 1
