"""The events that a page's text shows."""

import re
from collections.abc import Iterator

from gleanery.core.entities.found import MAX_SOURCE_TEXT
from gleanery.core.entities.status import SCHEDULED, read_notice
from gleanery.core.text import truncate
from gleanery.extract.entities.anchors import Anchor, find_anchors
from gleanery.extract.entities.cues import TICKETS, is_section, name_key, plain
from gleanery.extract.entities.draft import Draft
from gleanery.extract.entities.eventness import ENOUGH, eventness
from gleanery.extract.entities.exhibitions import add_show_title, lists_shows, undated_shows
from gleanery.extract.entities.moments import iso_moment
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.pairing import Record, find_records
from gleanery.extract.entities.showings import showings_of
from gleanery.extract.entities.titles import Title, find_titles
from gleanery.extract.entities.venues import venue_in
from gleanery.extract.entities.when.days import Day
from gleanery.extract.entities.years import settle_years
from gleanery.html.headings import outbound_url

_MOST_DESCRIPTION = 2_000
_NOTHING_ON = re.compile(
    r"(?:(?:we are |museum |gallery |library )?closed|geschlossen|ferme|cerrado|chiuso|gesloten"
    r"|fermeture|relache|sommerpause|private (?:event|party|hire)|no events?|sin eventos"
    r"|keine (?:termine|veranstaltung\w*))(?:$| (?:for|por|pour|per|wegen|gesellschaft|found)\b)"
)
_MORE = re.compile(r"more|mehr|info|detail|plus|más|mais|meer|weiter", re.I)


def shown_events(page: Page, marked: list[Draft]) -> list[Draft]:
    """`marked` are the events of the structured data, whose names help to find the titles."""
    anchors = find_anchors(page)
    if not anchors and (marked or not lists_shows(page)):
        return []
    settle_years(page, anchors)
    names = {name_key(event.name) for event in marked if event.name}
    plain_anchors = [anchor for anchor in anchors if not anchor.is_prose]
    titles = find_titles(page, plain_anchors, names)
    groups = find_records(page, plain_anchors, titles)
    groups += _told_in_prose(page, anchors, titles, groups)
    events: list[Draft] = []
    accepted: list[Record] = []
    subjects = [r for records in groups for r in records if page.heads(r.title.element)]
    is_about_one = len(subjects) == 1 or 0 < len(marked) <= 2
    own_days = {anchor.mention.first for record in subjects for anchor in record.anchors}
    stated = (re.findall(r"\d+", iso_moment(page, e.text("startDate"))) for e in marked[:2])
    own_days |= {Day(*map(int, parts[:3])) for parts in stated if len(parts) > 2}
    for records in groups:
        evidence = eventness(page, records)
        is_marked = any(name_key(record.title.text) in names for record in records)
        if not is_marked and is_about_one and _is_accessory(page, records, own_days):
            continue
        if (evidence := evidence + 2 * is_marked) >= ENOUGH + _doubt(page, records):
            events += [e for record in records for e in _events_of(page, record, records, evidence)]
            accepted += records
    events += _called_off_without_a_date(page, accepted, titles)
    if not events and not marked and lists_shows(page):
        return undated_shows(page, titles)
    for event in events:
        add_show_title(page, event, titles)
    return sorted(events, key=lambda event: event.span or (0, 0))


def _called_off_without_a_date(
    page: Page, records: list[Record], titles: list[Title]
) -> Iterator[Draft]:
    """A card like the others, with a notice where its date was. It has not merely vanished."""
    styles = {record.title.style for record in records if not page.heads(record.title.element)}
    alike = [title for title in titles if title.style in styles]
    taken = {record.title.element for record in records}
    for before, title, after in zip([None, *alike], alike, [*alike[1:], None], strict=False):
        if title.element in taken:
            continue
        others, card = [one.element for one in (before, after) if one], title.element
        while card.parent and others and not any(map(card.parent.contains, others)):
            card = card.parent
        span = page.lines.span(card)
        lines = [page.lines.between(one.start, one.end) for one in page.lines.within(*span)[:20]]
        notice = title.notice or next(filter(None, map(read_notice, lines)), None)
        if notice and notice.status != SCHEDULED and not page.mentions_in(*span):
            link = title.element.link
            props = {"name": title.text, "url": link and outbound_url(page.document, link)}
            source, flags = page.lines.between(*span), ["The page gives no date."]
            place = (title.start, title.end)
            yield Draft(("Event",), props, "list", 0.5, source, flags, place, {}, span, [notice])


def _is_accessory(page: Page, records: list[Record], own_days: set[Day]) -> bool:
    """On one event's page: a section that repeats its date, or a menu of links to others."""
    first = records[0]
    if page.heads(first.title.element):
        return False
    link = first.title.element.link
    if link and len(records) > 2:
        return link.contains(first.holder) and len(page.lines.within(*first.span)) == 1
    return not link and all(a.mention.first in own_days for r in records for a in r.anchors)


def _doubt(page: Page, records: list[Record]) -> float:
    """A lone record has no likeness to others to speak for its title."""
    if len(records) > 2:
        return 0
    first = records[0]
    mention = first.anchors[0].mention
    is_today = mention.first == page.today.timetuple()[:3] and not mention.last
    if is_today and not page.clocks_in(mention.start, mention.end + 30):
        return 4  # sites print the day of the visit
    if page.heads(first.title.element):
        return 3 * is_section(first.title.text)
    return 0.7 + max(0, 1.5 - max(record.worth for record in records))


def _told_in_prose(
    page: Page, anchors: list[Anchor], titles: list[Title], groups: list[list[Record]]
) -> list[list[Record]]:
    """The page's own subject, if only a sentence says when it is."""
    subject = max((t for t in titles if page.heads(t.element)), key=lambda t: t.score, default=None)
    if subject is None or any(page.heads(r.title.element) for group in groups for r in group):
        return []
    others = [record.title.start for group in groups for record in group]
    end = min([subject.end + 1_500, *(start for start in others if start > subject.end)])
    for anchor in anchors:
        is_timed = anchor.mention.last or page.clocks_in(anchor.start - 20, anchor.end + 25)
        if subject.start <= anchor.start < end and anchor.is_prose and is_timed:
            holder = page.lines.around(subject.start, anchor.end)
            return [[Record(subject, [anchor], (subject.start, end), holder)]]
    return []


def _events_of(page: Page, record: Record, group: list[Record], evidence: float) -> Iterator[Draft]:
    if _NOTHING_ON.match(plain(record.title.text)):
        return
    is_subject = page.heads(record.title.element)
    shared = {
        "name": record.title.text,
        "url": page.document.url if is_subject else _link(page, record),
        "description": _description(page, record, is_subject),
    }
    venue = venue_in(page, record.span, record.title)
    confidence = min(
        0.85, 0.4 + 0.05 * evidence + 0.04 * max(record.worth, 0) + 0.01 * len(group[:5])
    )
    for showing in showings_of(page, record):
        own = venue_in(page, showing.span, record.title) if showing.span != record.span else None
        start, end = showing.span
        source = page.lines.between(max(start, record.title.start - 300), end)[:MAX_SOURCE_TEXT]
        date = page.lines.between(record.anchors[0].start, record.anchors[0].end)
        missing = [
            text for text in (record.title.text, date * record.is_under_day) if text not in source
        ]
        yield Draft(
            ("Event",),
            shared | showing.props | {"location": own or venue},
            "page" if is_subject else "list",
            confidence - 0.1 * bool(showing.flags),
            "\n".join([*missing, source]),
            showing.flags,
            (record.title.start, record.title.end),
            about=record.span,
            notices=[record.title.notice] if record.title.notice else [],
        )


def _link(page: Page, record: Record) -> str | None:
    """The title's link, or else the record's first that is not to a ticket shop."""
    runs = page.lines.runs_in(*record.span)[:60]
    links = [record.title.element.link, record.holder.link, *(run.holder.link for run in runs)]
    for number, link in enumerate(links):
        if link and (url := outbound_url(page.document, link)) and url.startswith("http"):
            is_own = name_key(record.title.text)[:12] in name_key(url) or _MORE.search(link.text)
            if number < 2 or (is_own and not TICKETS.search(plain(link.text[:40]))):
                return url
    return None


def _description(page: Page, record: Record, is_subject: bool) -> str:
    start, end = record.span
    end = max(end, record.title.end + 3_000) if is_subject else end
    lines = page.lines.within(max(start, record.title.end + 1), end)[:80]
    texts = [
        page.text[line.start : line.end] for line in lines if not page.is_furniture(line.block)
    ]
    prose = [text for text in texts if len(text) > 80 and text.count(" ") > 10]
    text = "\n\n".join(prose[: 4 if is_subject else 2])
    return truncate(text, _MOST_DESCRIPTION)
