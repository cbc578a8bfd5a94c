"""Joins the titles, dates and times of a page's text into records, which may be events.

Dates of one style are taken together, and paired with the one style of title that suits them best.
That serves for cards, for titles under a day's heading, for dates under a title, and for plain runs
of lines, since in each a date and its title are nearer to each other than to the rest. A record's
showings are then each of its days, with the times that go with it.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import time, timedelta
from itertools import groupby, pairwise
from statistics import mean
from typing import NamedTuple

from gleanery.core.entities.status import read_notice
from gleanery.core.values.dates.calendars import Day
from gleanery.core.values.dates.clocks import Clock
from gleanery.core.values.dates.time_zones import find_zone, meaning_with_offset
from gleanery.extract.entities.drafts import Props
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.titles import Title
from gleanery.extract.entities.page import Span, TextPage
from gleanery.extract.entities.vocabulary import EXHIBITIONS
from gleanery.html.tree import Element

_MIN_SCORE = 0.3
_STYLES_TRIED, _ROUNDS, _NEIGHBOURS = 14, 3, 8
_MAX_GROUPS = 300
_MAX_DISTANCE = 2_500
_REJECTED = -9

_NEAR, _FAR = 60, 400
_SHORTEST_RUN = 10
_MIN_MINUTES_APART = 100  # a nearer time is the end of a showing, or a part of it
_PM_ASSUMED = "The page gives no am or pm, so pm was assumed."
_WITH_OFFSET = re.compile(r"[\d-]{10}T[\d:]{8}[+-]\d\d:\d\d")
TIME_PROPS = ("startDate", "endDate", "doorTime")


@dataclass(eq=False)
class EventRecord:
    """A title with its dates, which may or may not be an event."""

    title: Title
    anchors: list[DateAnchor]
    span: Span
    """The text that is about it."""
    holder: Element
    """The smallest element with both the title and a date."""
    is_under_day: bool = False
    score: float = 0.0


def find_records(
    page: TextPage, anchors: list[DateAnchor], titles: list[Title]
) -> list[list[EventRecord]]:
    """The records, in groups of one style. No two share a title."""
    styles: defaultdict[object, list[Title]] = defaultdict(list)
    for title in titles:
        styles[title.style].append(title)
    alike: defaultdict[object, list[DateAnchor]] = defaultdict(list)
    for anchor in anchors:
        alike[anchor.style, anchor.is_opening].append(anchor)
    starts, groups = [title.start for title in titles], []
    heading_styles = [title.style for title in titles if title.is_heading][:4]
    for every in sorted(alike.values(), key=len, reverse=True)[:_MAX_GROUPS]:
        left = every
        for _ in range(_ROUNDS):
            tried = dict.fromkeys([*heading_styles, *_nearby_styles(left, titles, starts)])
            options = [_pair(page, every, left, styles[style]) for style in tried]
            if left is not every:  # the leftovers of a list are not the dates of the page's subject
                options = [option for option in options if not has_subject(option)]
            best = max(options, key=_score_group, default=[])
            if not best or mean(record.score for record in best) < _MIN_SCORE:
                break
            groups.append(best)
            paired = {anchor for record in best for anchor in record.anchors}
            if not (left := [anchor for anchor in left if anchor not in paired]):
                break
    return _drop_duplicates(groups)


def has_subject(records: list[EventRecord]) -> bool:
    """Whether one of the records has the page's main heading for its title."""
    return any(record.title.is_heading for record in records)


def _nearby_styles(
    anchors: list[DateAnchor], titles: list[Title], starts: list[int]
) -> list[object]:
    votes: Counter[object] = Counter()
    for anchor in anchors[:: max(1, len(anchors) // 30)]:
        at = bisect_left(starts, anchor.start)
        for title in titles[max(0, at - 3 * _NEIGHBOURS) : at + _NEIGHBOURS]:
            votes[title.style] += max(1, round(10 * title.score + 15))
    return [style for style, _ in votes.most_common(_STYLES_TRIED)]


def _pair(
    page: TextPage, every: list[DateAnchor], wanted: list[DateAnchor], titles: list[Title]
) -> list[EventRecord]:
    """The records that these titles would make with `wanted`, a part of `every` anchor."""
    dated = _count_within([anchor.holder for anchor in every])
    titled = _count_within([title.element for title in titles])
    members: defaultdict[Element, list[DateAnchor | Title]] = defaultdict(list)
    for anchor in wanted:
        members[_nearest_holder(anchor.holder, titled)].append(anchor)
    for title in titles:
        if (holder := _nearest_holder(title.element, dated)) in members:
            members[holder].append(title)
    records: list[EventRecord] = []
    for holder, inside in members.items():
        inside.sort(key=lambda one: (one.start, isinstance(one, Title)))
        records += _pair_in_holder(page, holder, inside, titled)
    variety = len({record.title.text for record in records}) / max(1, len(records))
    for record in records:
        record.score = _score_record(record, dated)
        if len(records) > 2:  # titles differ, and halls and genres recur
            record.score += min(0.6, 2 * variety - 1)
    return [record for record in records if record.score > -1.5]


def _count_within(elements: Sequence[Element]) -> Counter[Element]:
    """For each element of the page, how many of these it is or contains."""
    return Counter(holder for element in elements for holder in element.with_ancestors())


def _nearest_holder(element: Element, holders: Counter[Element]) -> Element:
    while element not in holders and element.parent:
        element = element.parent
    return element


def _pair_in_holder(
    page: TextPage, holder: Element, inside: list[DateAnchor | Title], titled: Counter[Element]
) -> Iterator[EventRecord]:
    anchors, titles = _by_type(inside)
    if not titles:
        return
    if len(titles) == 1 and (titled[holder] == 1 or len(anchors) == 1):
        whole = _whole_card(holder, titled)
        yield EventRecord(titles[0], anchors, page.lines.span(whole), holder)
        return
    runs = [list(run) for _, run in groupby(inside, key=type)]
    is_date_first = _is_date_first(runs)
    if isinstance(runs[0][0], DateAnchor) != is_date_first:
        runs = runs[1:]
    limit = page.lines.span(holder)[1]
    for at in range(0, len(runs) - 1, 2):
        end = runs[at + 2][0].start if at + 2 < len(runs) else limit
        days, names = _by_type([*runs[at], *runs[at + 1]])
        if not is_date_first:
            yield EventRecord(names[-1], days, (names[-1].start, end), holder)
        elif len(names) > 1 and (spans := _items_of_day(page, days[-1], names, end, titled)):
            for name, span in zip(names, spans, strict=True):
                yield EventRecord(name, days[-1:], span, holder, is_under_day=True)
        else:
            same_line = page.lines.line_at(days[-1].start).start
            days = [day for day in days if day.start >= same_line]
            yield EventRecord(names[0], days, (days[0].start, end), holder)


def _by_type(mixed: list[DateAnchor | Title]) -> tuple[list[DateAnchor], list[Title]]:
    anchors = [one for one in mixed if isinstance(one, DateAnchor)]
    return anchors, [one for one in mixed if isinstance(one, Title)]


def _is_date_first(runs: list[list[DateAnchor | Title]]) -> bool:
    opens_with_date = isinstance(runs[0][0], DateAnchor)
    if opens_with_date or len(runs) % 2 == 0:
        return opens_with_date
    # There is a title at both ends, so one of them is a stray: the nearer side wins.
    gaps = [after[0].start - before[-1].end for before, after in pairwise(runs)]
    return sum(gaps[1::2]) < sum(gaps[::2])


def _whole_card(holder: Element, titled: Counter[Element]) -> Element:
    """The whole card, of which the title and the date may be one corner."""
    while holder.parent and titled[holder.parent] == 1 and holder.tag not in ("article", "li"):
        if holder.parent.length > holder.length + _MAX_DISTANCE or holder.parent.parent is None:
            break
        holder = holder.parent
    return holder


def _items_of_day(
    page: TextPage, day: DateAnchor, names: list[Title], end: int, titled: Counter[Element]
) -> list[Span] | None:
    """The text of each of several events under one day, or None if they are lines of one."""
    lines, spans = page.lines, []
    line = lines.line_at(day.start)
    if day.mention.last or page.clocks_in(line.start, line.end):
        return None
    for name, following in zip(names, [*(n.start for n in names[1:]), end], strict=True):
        item = name.element
        while item.parent and titled[item.parent] == 1 and not item.parent.contains(day.holder):
            item = item.parent
        start, stop = lines.span(item)
        if titled[item] > 1 or stop - start < len(name.text) + 4:
            start, stop = lines.line_at(name.start + 1).start, following
        spans.append((start, stop))
    if sum(any(m.first.day for m in page.mentions_in(*span)) for span in spans) > len(spans) / 2:
        return None  # they have days of their own
    is_timed = sum(bool(page.clocks_in(*span)) for span in spans) > len(spans) / 2
    is_linked = all(name.score >= 2 and name.element.link for name in names)
    return spans if is_timed or (is_linked and names[0].start < day.end + 80) else None


def _score_record(record: EventRecord, dated: Counter[Element]) -> float:
    title = record.title
    gap = min(max(a.start - title.end, title.start - a.end) for a in record.anchors)
    if record.is_under_day:
        return title.score
    if gap > _MAX_DISTANCE * (3 if title.is_heading else 1):
        return _REJECTED
    if len(record.anchors) > 2 and record.anchors[0].mention.is_bare and not title.is_heading:
        return _REJECTED
    is_crowded = dated[record.holder] > len(record.anchors) and title.score < 1
    return title.score - min(gap / 250, 1.5 if title.is_heading else 4) - (1 if is_crowded else 0)


def _score_group(records: list[EventRecord]) -> float:
    """A date with a title of its own counts for more than one that shares it with others."""

    def weigh(record: EventRecord) -> float:
        days = len({anchor.mention.first for anchor in record.anchors})
        if days == 1:
            return record.score + 1.5
        return (min(record.score, 3) + 1.5) * (0.75 + 0.25 * days)

    return sum(map(weigh, records))


def _drop_duplicates(groups: list[list[EventRecord]]) -> list[list[EventRecord]]:
    """A card's second date, as in a badge or a footnote, makes no second event."""

    def rank(group: list[EventRecord]) -> tuple[bool, int, bool, float]:
        first = group[0].anchors[0]
        score = mean(record.score for record in group) + 0.5 * bool(first.mention.last)
        return first.is_opening, -len(group), group[0].is_under_day, -score

    taken: dict[Element, list[EventRecord]] = defaultdict(list)
    kept = []
    for group in sorted(groups, key=rank):
        own = []
        for record in group:
            earlier = [*taken.get(record.title.element, ()), *taken.get(record.holder, ())]
            original = next((r for r in earlier if _is_duplicate(r, record)), None)
            if original is None:
                own.append(record)
            elif original.title.element is record.title.element:
                first = record.anchors[0]
                is_in_card = original.span[0] <= first.start < original.span[1]
                if (is_in_card or original.title.is_heading) and not first.is_opening:
                    _merge_anchors(original, record.anchors)
        for record in own:
            for element in {record.title.element, record.holder}:
                taken[element].append(record)
        if own:
            kept.append(own)
    return kept


def _merge_anchors(record: EventRecord, anchors: list[DateAnchor]) -> None:
    """Add a second statement of the record's dates, which may have times, or more days."""
    days = {anchor.mention.first for anchor in record.anchors}
    if any(anchor.mention.last for anchor in (*record.anchors, *anchors)):
        record.anchors = sorted([*record.anchors, *anchors], key=lambda anchor: anchor.start)
    elif days < {anchor.mention.first for anchor in anchors}:
        record.anchors = anchors
    elif len(days) == 1 and days == {anchor.mention.first for anchor in anchors}:
        record.anchors = [*record.anchors, *anchors]


def _is_duplicate(first: EventRecord, second: EventRecord) -> bool:
    return first.title.element is second.title.element or (
        first.span[0] <= second.title.start < first.span[1]
        and second.span[0] <= first.title.start < second.span[1]
    )


class Showing(NamedTuple):
    props: Props
    span: Span
    flags: list[str]


def find_showings(page: TextPage, record: EventRecord) -> Iterator[Showing]:
    anchors = _choose_anchors(page, record)
    if record.is_under_day:
        rows = [(anchors[0], record.span)]
    elif len({anchor.mention.first for anchor in anchors}) == 1:
        spans = [(a, _span_with(page, record.span, a)) for a in anchors]
        rows = [max(spans, key=lambda row: bool(_find_clocks(page, record, *row)))]
    else:
        rows = list(zip(anchors, _day_spans(page, record, anchors), strict=True))
    for anchor, span in rows:
        clocks = _find_clocks(page, record, anchor, span)
        if not clocks and len(rows) > 1:
            clocks = _shared_clocks(page, record, anchors)
        for start in _find_starts(page, clocks):
            flags = [*anchor.flags, _PM_ASSUMED] if start and start.is_guess else [*anchor.flags]
            yield Showing(_time_props(page, anchor, start, clocks), span, flags)


def _span_with(page: TextPage, span: Span, anchor: DateAnchor) -> Span:
    """The record's span if the date is in it, or else the text round the date."""
    if span[0] <= anchor.start <= span[1]:
        return span
    return page.lines.line_at(anchor.start).start, anchor.end + _NEAR


def _choose_anchors(page: TextPage, record: EventRecord) -> list[DateAnchor]:
    """Prefer timed performances to their run, and make one run of two distant days with no time."""
    anchors = record.anchors
    if runs := [anchor for anchor in anchors if anchor.mention.last]:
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
        is_near = gap < _NEAR or (is_brief and (gap < _FAR or record.is_under_day))
        is_labelled = clock.role in ("doors", "start") and (is_brief or gap < _FAR)
        if clock.role != "other" and not page.is_boilerplate(holder) and (is_near or is_labelled):
            if _is_of_day(page, clock, anchor) and (gap < _NEAR or not anchor.mention.last):
                found.append(clock)
    line = page.lines.line_at(anchor.start)
    if any(anchor.end <= clock.start < line.end for clock in found):
        return [clock for clock in found if clock.role or clock.start >= line.start]
    return found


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
        minutes = 60 * (clock.at.hour - last.at.hour) + clock.at.minute - last.at.minute
        if minutes < _MIN_MINUTES_APART:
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
    last, until = _find_end(anchor, start, clocks)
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
    anchor: DateAnchor, start: Clock | None, clocks: list[Clock]
) -> tuple[Day | None, time | None]:
    """The last day and its time. A time before the start is on the next day."""
    first, last = anchor.mention.first, anchor.mention.last
    ending = _with_role(clocks, "end")
    until = (start.until if start else None) or (ending.at if ending else None)
    if start and until and not last and first.day:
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
