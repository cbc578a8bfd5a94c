"""The showings of a record: each of its days, with the times that go with it."""

import re
from collections.abc import Iterator
from datetime import time, timedelta
from itertools import pairwise
from typing import NamedTuple

from gleanery.core.entities.status import read_notice
from gleanery.core.values.dates.calendars import Day
from gleanery.core.values.dates.clocks import Clock
from gleanery.core.values.dates.time_zones import find_zone, meaning_with_offset
from gleanery.extract.entities.drafts import Props
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.ends import clock_after
from gleanery.extract.entities.events.records import EventRecord
from gleanery.extract.entities.events.wording import OPENING
from gleanery.extract.entities.page import Span, TextPage
from gleanery.extract.entities.vocabulary import EXHIBITIONS, normalize

_NEAR, _FAR = 60, 400
_SHORTEST_RUN = 10
_MIN_MINUTES_APART = 100  # a nearer time is the end of a showing, or a part of it
_PM_ASSUMED = "The page gives no am or pm, so pm was assumed."
_TIME_LABEL = re.compile(r"(?:times?|(?:uhr)?zeit|heure|hora|orario|tijd) ?:", re.I)
_WITH_OFFSET = re.compile(r"[\d-]{10}T[\d:]{8}[+-]\d\d:\d\d")
TIME_PROPS = ("startDate", "endDate", "doorTime")


class Showing(NamedTuple):
    props: Props
    span: Span
    flags: list[str]


def find_showings(page: TextPage, record: EventRecord) -> Iterator[Showing]:
    anchors = _choose_anchors(page, record)
    if record.is_under_day:
        rows = [(anchors[0], record.span)]
    elif len({anchor.mention.first for anchor in anchors}) == 1 and not _are_rows(page, anchors):
        spans = [(a, _span_with(page, record.span, a)) for a in anchors]
        rows = [max(spans, key=lambda row: bool(_find_clocks(page, record, *row)))]
    else:
        rows = list(zip(anchors, _day_spans(page, record, anchors), strict=True))
    for anchor, span in rows:
        clocks = _find_clocks(page, record, anchor, span)
        if not clocks and len(rows) > 1:
            clocks = _shared_clocks(page, record, anchors)
        if not (clocks or anchor.mention.last or anchor.mention.is_end) and page.usual_start:
            clocks = [page.usual_start]
        for start in _find_starts(page, clocks):
            flags = [*anchor.flags, _PM_ASSUMED] if start and start.is_guess else [*anchor.flags]
            yield Showing(_time_props(page, anchor, start, clocks), span, flags)


def _are_rows(page: TextPage, anchors: list[DateAnchor]) -> bool:
    """Whether one day is written once for each of its showings, and is not merely repeated."""
    clocks = [clock_after(page, anchor) for anchor in anchors]
    starts = [clock for clock in clocks if clock and not clock.role]
    if not 1 < len(starts) == len(anchors) or len({anchor.style for anchor in anchors}) > 1:
        return False
    return all(_minutes_between(*pair) >= _MIN_MINUTES_APART for pair in pairwise(starts))


def _minutes_between(first: Clock, second: Clock) -> int:
    return 60 * (second.at.hour - first.at.hour) + second.at.minute - first.at.minute


def _span_with(page: TextPage, span: Span, anchor: DateAnchor) -> Span:
    """The record's span if the date is in it, or else the text round the date."""
    if span[0] <= anchor.start <= span[1]:
        return span
    return page.lines.line_at(anchor.start).start, anchor.end + _NEAR


def _choose_anchors(page: TextPage, record: EventRecord) -> list[DateAnchor]:
    """Prefer timed performances to their run, and make one run of two distant days with no time."""
    anchors = record.anchors
    if runs := [anchor for anchor in anchors if anchor.mention.last]:
        head = anchors[0]
        if head.start < record.title.start < runs[0].start and not record.title.is_heading:
            if head.mention.first.to_date() < runs[0].mention.first.to_date():
                return [head]  # the run is the next entry of a list that has its dates first
        timed = [a for a in anchors if not a.mention.last and page.clocks_in(a.end, a.end + 12)]
        is_played = len(timed) > 1 and not EXHIBITIONS.search(page.topic)
        is_repeated = len({anchor.style for anchor in runs}) > 1
        return timed if is_played else [run for run in runs if not is_repeated or run is runs[0]]
    if len(anchors) == 2 and not page.clocks_in(*record.span):
        first, last = (anchor.mention.first.to_date() for anchor in anchors)
        between = page.text[anchors[0].end : anchors[1].start]
        if (last - first).days >= _SHORTEST_RUN and not {",", "&", "+"} & {*between[:3]}:
            anchors[0].mention.last = anchors[1].mention.first
            return anchors[:1]
    return anchors


def _day_spans(page: TextPage, record: EventRecord, anchors: list[DateAnchor]) -> Iterator[Span]:
    """The text that goes with each of several days."""
    for at, anchor in enumerate(anchors):
        others = [a.holder for a in anchors[max(0, at - 1) : at + 2] if a is not anchor]
        others.append(record.title.element)
        row = anchor.holder.widest_without(others)
        start, end = page.lines.span(row)
        if any(map(row.contains, others)) or not page.clocks_in(start, end):
            following = anchors[at + 1].start if at + 1 < len(anchors) else record.span[1]
            start, end = anchor.start, min(following, anchor.end + _FAR)
        yield start, end


def _find_clocks(
    page: TextPage, record: EventRecord, anchor: DateAnchor, span: Span
) -> list[Clock]:
    """The times near the date, and labelled ones further off, but none that is another day's."""
    found = []
    for clock in page.clocks_in(*span):
        holder = page.lines.holder_at(clock.start)
        gap = max(clock.start - anchor.end, anchor.start - clock.end)
        line = page.lines.line_at(clock.start)
        is_brief = len(line.text) < 120
        is_near = (
            gap < _NEAR
            or (anchor.is_prose and anchor.end < clock.start and line.start <= anchor.start)
            or (is_brief and (gap < _FAR or record.is_under_day))
        )
        is_labelled = clock.role in ("doors", "start") and (is_brief or gap < _FAR)
        if clock.role != "other" and not page.is_boilerplate(holder) and (is_near or is_labelled):
            is_of_run = not anchor.mention.last or _is_time_of_run(page, clock, gap)
            if is_of_run and _is_of_day(page, clock, anchor):
                found.append(clock)
    line = page.lines.line_at(anchor.start)
    if any(anchor.end <= clock.start < line.end for clock in found):
        return [clock for clock in found if clock.role or clock.start >= line.start]
    return found


def _is_time_of_run(page: TextPage, clock: Clock, gap: int) -> bool:
    """The hours of an exhibition's opening night are not those of its run."""
    line = page.lines.line_at(clock.start)
    if OPENING.search(normalize(page.text[max(line.start, clock.start - 60) : clock.start])):
        return False
    return gap < _NEAR or bool(_TIME_LABEL.match(line.text))


def _is_of_day(page: TextPage, clock: Clock, anchor: DateAnchor) -> bool:
    line = page.lines.line_at(clock.start)
    before = page.mentions_in(line.start, clock.start)
    if not before:
        return True
    is_same_day = before[-1].first.month_and_day == anchor.mention.first.month_and_day
    return is_same_day or before[-1].start == anchor.start


def _shared_clocks(page: TextPage, record: EventRecord, anchors: list[DateAnchor]) -> list[Clock]:
    """The time of "3, 4 and 5 May, 8pm", or the only one that the record gives."""
    clocks = [clock for clock in page.clocks_in(*record.span) if clock.role != "other"]
    is_between = any(anchors[0].start < clock.start < anchors[-1].start for clock in clocks)
    is_one = len({clock.at for clock in clocks if clock.role in ("", "start")}) == 1
    return clocks if is_one and not is_between else []


def _find_starts(page: TextPage, clocks: list[Clock]) -> list[Clock | None]:
    """The start, or each of several that are listed side by side, or else the doors' time."""
    if labelled := _with_role(clocks, "start"):
        return [labelled]
    doors = {clock.at for clock in clocks if clock.role == "doors"}
    bare = [clock for clock in clocks if clock.role == "" and clock.at not in doors]
    listed = bare[:1]
    for clock in bare[1:]:
        last = listed[-1]
        between = page.text[last.end : clock.start].strip(" \n,;|·•/&+")
        is_next = between in ("", "and", "und", "et", "y", "e") or read_notice(between)
        if not is_next or last.until or clock.until or page.has_class_word(clock.start, "end"):
            break
        if last.zone and clock.zone != last.zone:
            break  # "5pm PT / 8pm ET" is one time
        if _minutes_between(last, clock) < _MIN_MINUTES_APART:
            break
        listed.append(clock)
    return [*listed] or [_with_role(clocks, "doors")]


def _time_props(
    page: TextPage, anchor: DateAnchor, start: Clock | None, clocks: list[Clock]
) -> Props:
    first, last = anchor.mention.first, anchor.mention.last
    if anchor.mention.is_end:
        return {"endDate": first.iso()}
    props: Props = {"startDate": first.iso(start.at if start else None)}
    stamp = page.parse_moment(anchor.timestamp)
    if stamp.startswith(props["startDate"]) and (start or ("T00:00" not in stamp and not last)):
        props["startDate"] = stamp  # which may add the offset, or the time
    last, until = _find_end(page, anchor, start, clocks)
    if last:
        offset = props["startDate"][19:] if until and last.day else ""
        props["endDate"] = last.iso(until) + offset
    if doors := _with_role(clocks, "doors"):
        props["doorTime"] = first.iso(doors.at)
    if start and (zone := start.zone or _shared_zone(page, clocks)):
        props["eventSchedule"] = {"scheduleTimezone": zone}
        drop_wrong_offsets(page, props, zone)
    return props


def _find_end(
    page: TextPage, anchor: DateAnchor, start: Clock | None, clocks: list[Clock]
) -> tuple[Day | None, time | None]:
    """The last day and its time. A time before the start is on the next day."""
    first, last = anchor.mention.first, anchor.mention.last
    ending = _with_role(clocks, "end")
    until = (start.until if start else None) or (ending.at if ending else None)
    if start and last and start.start < anchor.end and (closing := clock_after(page, anchor)):
        until = closing.until or closing.at  # as in "3 May, 10pm – 4 May, 2am"
    if start and until and last in (None, first) and first.day:
        day = first.to_date() + timedelta(days=1 if until < start.at else 0)
        last = Day(day.year, day.month, day.day)
    return last, until


def drop_wrong_offsets(page: TextPage, props: Props, zone: str) -> None:
    """Remove offsets that contradict the zone named in the text. Templates write one all year."""
    named = find_zone(zone, page.culture)
    for name in TIME_PROPS:
        moment = props.get(name)
        if isinstance(moment, str) and _WITH_OFFSET.fullmatch(moment):
            if named and named.name and not meaning_with_offset(named, moment):
                props[name] = moment[:19]


def _shared_zone(page: TextPage, clocks: list[Clock]) -> str:
    """The zone of "Doors 7pm, show 8pm, ends 11pm ET", or else the page's."""
    zones = {clock.zone for clock in clocks if clock.zone}
    is_bracketed = any(page.text[c.start - 1 : c.start] == "(" for c in clocks if c.zone)
    return zones.pop() if len(zones) == 1 and not is_bracketed else page.zone


def _with_role(clocks: list[Clock], role: str) -> Clock | None:
    return next((clock for clock in clocks if clock.role == role), None)
