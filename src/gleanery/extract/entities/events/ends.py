"""Tells when a record's second date is the end of its first, though no dash joins them."""

from datetime import datetime, timedelta

from gleanery.core.values.dates.clocks import Clock
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.records import EventRecord
from gleanery.extract.entities.page import TextPage

_LONGEST_NIGHT = timedelta(hours=16)
_LATEST_MORNING = 12
_CLOSING_REACH = 400


def join_ends(page: TextPage, records: list[EventRecord], anchors: list[DateAnchor]) -> None:
    """Make ranges of such dates. `records` are of one style, and `anchors` all of the page's."""
    spans = {record: span for record in records if (span := _timed_pair(page, record))}
    # If one record of a list runs overnight, the others' second dates are ends too.
    has_nights = any(_is_night(*span) for span in spans.values())
    is_uniform = all(len(_timed(page, record)) <= 2 for record in records)
    for record, (start, end) in spans.items():
        first, second = _timed(page, record)
        is_repeated = start.date() == end.date() and _is_run_on(page, first, second)
        if _is_night(start, end) or is_repeated or (has_nights and is_uniform):
            first.mention.last, first.mention.end = second.mention.first, second.end
            record.anchors = [first]
    for record in records:
        if record.title.is_heading and len(record.anchors) == 1:
            _join_opening_and_closing(record, anchors)


def clock_after(page: TextPage, anchor: DateAnchor) -> Clock | None:
    return next(iter(page.clocks_in(anchor.end, anchor.end + 8)), None)


def _timed(page: TextPage, record: EventRecord) -> list[DateAnchor]:
    return [anchor for anchor in record.anchors if clock_after(page, anchor)]


def _timed_pair(page: TextPage, record: EventRecord) -> tuple[datetime, datetime] | None:
    """The two moments of a record that has a date and a time, straight after another."""
    timed = _timed(page, record)
    if len(timed) != 2 or any(a.mention.last or a.mention.is_end for a in timed):
        return None
    first, second = timed
    if {a.mention.first for a in record.anchors} - {first.mention.first, second.mention.first}:
        return None  # a badge may repeat one of the days, but add none
    opens, closes = clock_after(page, first), clock_after(page, second)
    if (
        not opens
        or not closes
        or opens.until
        or closes.until
        or not 0 <= second.start - opens.end < 4
    ):
        return None
    start = datetime.combine(first.mention.first.to_date(), opens.at)
    end = datetime.combine(second.mention.first.to_date(), closes.at)
    return (start, end) if start < end else None


def _is_night(start: datetime, end: datetime) -> bool:
    is_early = end.hour < (_LATEST_MORNING if start.hour > 21 else 9)
    return start.date() < end.date() and end - start <= _LONGEST_NIGHT and is_early


def _is_run_on(page: TextPage, first: DateAnchor, second: DateAnchor) -> bool:
    """Whether only a space parts the two. Two showings have a comma, or a line each."""
    opens = clock_after(page, first)
    return opens is not None and not page.text[opens.end : second.start].strip(" ")


def _join_opening_and_closing(record: EventRecord, anchors: list[DateAnchor]) -> None:
    """As in "Opening on 7 May, the show runs through 20 June", in either order."""
    (own,) = record.anchors
    if own.mention.last:
        return
    near = [a for a in anchors if a is not own and abs(a.start - own.start) < _CLOSING_REACH]
    for other in near:
        first, last = (other, own) if own.mention.is_end else (own, other)
        is_start = not (first.mention.is_end or first.mention.last or first.is_post_date)
        is_named = first.is_opening or (first is own and own.is_prose)
        if is_start and is_named and last.mention.is_end:
            if first.mention.first.to_date() < last.mention.first.to_date():
                first.mention.last, record.anchors = last.mention.first, [first]
                return
