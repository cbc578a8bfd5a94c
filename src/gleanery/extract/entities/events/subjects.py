"""The event that a page is about, where pairing its dates with its titles does not show it."""

import re
from dataclasses import replace
from datetime import date

from gleanery.core.values.dates.calendars import Day
from gleanery.extract.entities.drafts import Draft
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.records import EventRecord, has_subject
from gleanery.extract.entities.events.title_features import PageNames
from gleanery.extract.entities.events.titles import Title
from gleanery.extract.entities.events.wording import FESTIVAL, heads_a_list
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import VENUES, is_generic, is_genre, name_key, normalize
from gleanery.html.tree import Element

_PROSE_REACH = 1_500
_BANNER_LINES = 12
_LONGEST_FESTIVAL = 31
_SURE_TITLE = 3.0
_FESTIVAL_MENU = frozenset(("line up", "lineup", "camping", "passes"))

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
    is_at_home = page.is_home and not _FESTIVAL_MENU.isdisjoint(page.menu_entries)
    if is_at_home and not names:
        names = [name for name in page.title_parts if PageNames(page).is_site(name_key(name))]
    if len(names) != 1 or not anchors or not (last := anchors[0].mention.last):
        return None
    anchor, top = anchors[0], page.content_lines[:_BANNER_LINES]
    is_short = (last.to_date() - anchor.mention.first.to_date()).days < _LONGEST_FESTIVAL
    if not (is_short and top and anchor.start < top[-1].end) or anchor.is_prose:
        return None
    for group in groups:
        if (record := group[0]).anchors[0] is anchor:
            is_slogan = is_at_home and name_key(names[0]) not in name_key(record.title.text)
            is_sure = record.score >= _SURE_TITLE and not is_slogan
            if len(group) > 1 or is_sure or record.title.element.link:
                return None
    return _make_festival(page, names[0], anchor)


def find_festival_in_menu(page: TextPage) -> EventRecord | None:
    """The event whose own site this is, where the site's menu or header gives its days."""
    for mention in page.dates.mentions[:1]:
        line, holder = page.lines.line_at(mention.start), page.lines.holder_at(mention.start)
        top = page.lines.all[:_BANNER_LINES]
        if line not in top or mention.start > line.start + 1 or holder.link or mention.is_weak:
            continue
        anchor, site = DateAnchor(replace(mention), holder, ()), PageNames(page)
        is_in_menu = page.is_boilerplate(holder) or _is_in_site_header(page, holder)
        if is_in_menu and mention.first.year and _is_short_run(anchor):
            for name in (*page.title_parts, *(one.text for one in top)):
                if site.is_site(name_key(name)) and not VENUES.search(normalize(name)):
                    return _make_festival(page, name, anchor)
    return None


def drop_site_run(page: TextPage, anchors: list[DateAnchor]) -> list[DateAnchor]:
    """Without a festival's days in the site's header, on a page about something else."""
    heading = page.heading
    if heading is None or not anchors or not _is_short_run(run := anchors[0]):
        return anchors
    start, name = page.lines.span(heading)[0], heading.text
    if run.end > start or is_generic(name) or heads_a_list(name):
        return anchors
    if PageNames(page).is_site(name_key(name)) or FESTIVAL.search(normalize(name)):
        return anchors
    if _is_in_site_header(page, run.holder) and not page.is_home:
        return anchors[1:]
    if len(anchors) < 2 or anchors[1].start < start or anchors[1].is_opening:
        return anchors
    is_apart = page.lines.number_at(start + 1) - page.lines.number_at(run.end) > 2
    first, last = run.mention.first, run.mention.last or run.mention.first
    is_during = first.to_date() <= anchors[1].mention.first.to_date() <= last.to_date()
    return anchors[1:] if is_apart and is_during else anchors


def _is_in_site_header(page: TextPage, element: Element) -> bool:
    above = element.with_ancestors()
    if any(one.tag in ("main", "article") for one in above):
        return False
    headers = (one for one in above if one.tag in ("header", "nav"))
    return any(not (page.heading and header.contains(page.heading)) for header in headers)


def _is_short_run(anchor: DateAnchor) -> bool:
    first, last = anchor.mention.first, anchor.mention.last
    return bool(last and first.day and (last.to_date() - first.to_date()).days < _LONGEST_FESTIVAL)


def _make_festival(page: TextPage, name: str, anchor: DateAnchor) -> EventRecord:
    line, features = page.lines.line_at(anchor.start), {"site_name": 1}
    title = Title(anchor.start, anchor.end, name, anchor.holder, (), features, _SURE_TITLE, True)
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
