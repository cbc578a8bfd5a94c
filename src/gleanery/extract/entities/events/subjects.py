"""The event that a page is about, where pairing its dates with its titles does not show it."""

import re
from datetime import date

from gleanery.core.values.dates.calendars import Day
from gleanery.extract.entities.drafts import Draft
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.records import EventRecord, has_subject
from gleanery.extract.entities.events.titles import Title
from gleanery.extract.entities.events.wording import FESTIVAL, heads_a_list
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import is_genre, normalize

_PROSE_REACH = 1_500
_BANNER_LINES = 12
_LONGEST_FESTIVAL = 31
_SURE_TITLE = 3.0

Groups = list[list[EventRecord]]


def settle_subject(
    page: TextPage,
    anchors: list[DateAnchor],
    titles: list[Title],
    groups: Groups,
    marked: list[Draft],
) -> Groups:
    """The groups, with the page's subject added, and without the sections that only repeat it."""
    if in_prose := _find_subject_in_prose(page, anchors, titles, groups):
        groups = [*(group for group in groups if not has_subject(group)), [in_prose]]
    elif not marked and (festival := _find_festival(page, anchors, groups)):
        return [*(g for g in groups if g[0].anchors[0] not in festival.anchors), [festival]]
    subjects = [r for records in groups for r in records if r.title.is_heading]
    if len(subjects) != 1 and not 0 < len(marked) <= 2:
        return groups
    own_days = {anchor.mention.first for record in subjects for anchor in record.anchors}
    stated = (re.findall(r"\d+", page.parse_moment(e.start)) for e in marked[:2])
    own_days |= {Day(*map(int, parts[:3])) for parts in stated if len(parts) > 2}
    return [group for group in groups if not _repeats_subject(group, own_days)]


def _find_festival(page: TextPage, anchors: list[DateAnchor], groups: Groups) -> EventRecord | None:
    """A festival's banner gives its days, and leaves its name to a logo and the page's title."""
    names = [name for name in page.title_parts if FESTIVAL.search(normalize(name))]
    names = [name for name in names if not (is_genre(name) or heads_a_list(name))]
    if len(names) != 1 or not anchors or not (last := anchors[0].mention.last):
        return None
    anchor, top = anchors[0], page.content_lines[:_BANNER_LINES]
    is_short = (last.to_date() - anchor.mention.first.to_date()).days < _LONGEST_FESTIVAL
    if not (is_short and top and anchor.start < top[-1].end) or anchor.is_prose:
        return None
    for group in groups:
        if (record := group[0]).anchors[0] is anchor:
            if len(group) > 1 or record.score >= _SURE_TITLE or record.title.element.link:
                return None
    line, features = page.lines.line_at(anchor.start), {"site_name": 1}
    title = Title(
        anchor.start, anchor.end, names[0], anchor.holder, (), features, _SURE_TITLE, True
    )
    return EventRecord(
        title, [anchor], (line.start, line.end + 200), anchor.holder, score=_SURE_TITLE
    )


def _repeats_subject(records: list[EventRecord], own_days: set[Day]) -> bool:
    """Whether it is a section of one event's page that only repeats that event's date."""
    first = records[0].title
    if (
        first.is_heading
        or first.element.link
        or any(r.title.features.get("in_markup") for r in records)
    ):
        return False
    return all(anchor.mention.first in own_days for r in records for anchor in r.anchors)


def _find_subject_in_prose(
    page: TextPage, anchors: list[DateAnchor], titles: list[Title], groups: list[list[EventRecord]]
) -> EventRecord | None:
    """The page's own subject, if only a sentence says when it is."""
    subject = max((t for t in titles if t.is_heading), key=lambda t: t.score, default=None)
    dated = [r.anchors[0] for group in groups for r in group if r.title.is_heading]
    if subject is None or not all(anchor.is_post_date or anchor.is_opening for anchor in dated):
        return None
    others = [record.title.start for group in groups for record in group]
    end = min([subject.end + _PROSE_REACH, *(start for start in others if start > subject.end)])
    near = [a for a in anchors if subject.start <= a.start < end and a.is_prose]
    posted = max(
        (anchor.mention.first.to_date() for anchor in dated if anchor.is_post_date),
        default=date.min,
    )
    near = [
        a for a in near if (a.mention.last or a.mention.first).to_date() >= posted
    ]  # or it is a report
    runs = [anchor for anchor in near if anchor.mention.last]
    closing = [anchor for anchor in near if anchor.mention.is_end]
    opening = [a for a in near if a.is_opening or (closing and 0 < closing[0].start - a.end < 120)]
    timed = [a for a in near if page.clocks_in(a.start - 20, a.end + 25)]
    timed += [a for a in near if a.mention.weekday is not None and _has_time_in_line(page, a)]
    if any(anchor.is_opening for anchor in dated):
        timed = opening = closing = []
    for anchor in [*runs, *timed, *(opening if closing else ()), *closing][:1]:
        holder = page.lines.around(subject.start, anchor.end)
        return EventRecord(subject, [anchor], (subject.start, end), holder, score=subject.score / 2)
    return None


def _has_time_in_line(page: TextPage, anchor: DateAnchor) -> bool:
    return bool(page.clocks_in(anchor.end, page.lines.line_at(anchor.end).end))
