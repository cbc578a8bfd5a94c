"""Gives each event the status that its markup, its title or a notice beside it states."""

from collections.abc import Iterator

from gleanery.core.entities.status import (
    POSTPONED,
    SCHEDULED,
    StatusNotice,
    read_notice,
    read_status,
    worst_status,
)
from gleanery.extract.entities.cues import EVENTS, is_section, is_stock, name_key
from gleanery.extract.entities.draft import STATUS, Draft, Props, as_text, values_at
from gleanery.extract.entities.notice_owners import NoticeOwners, is_on
from gleanery.extract.entities.notices import (
    is_new_date,
    lines_with_status_words,
)
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.titles import tidied_title
from gleanery.extract.entities.when.days import Mention
from gleanery.html.text import STRUCK_TAGS

_SOURCE_LENGTH = 600
_VAGUE = "The page calls it rescheduled, and does not say whether this is the old date or the new."
_IN_CAPITALS = "The word that makes it {} may be a part of its title."


def add_statuses(page: Page, events: list[Draft]) -> None:
    if not events:
        return
    owners = NoticeOwners(page, events)
    for event, notice in (*owners.written(), *owners.marked(), *owners.in_sections()):
        event.notices.append(notice)
    for event in events:
        start = event.text("startDate")
        event.notices += _in_description(event)
        said = [notice.status_on(start) for notice in event.notices]
        if POSTPONED in said and _is_on_its_new_date(page, event):
            said = [status for status in said if status != POSTPONED]
        event.props[STATUS] = status = worst_status([*said, *_stated(event)])
        if any(notice.is_vague for notice in event.notices):
            if status != SCHEDULED and status not in _stated(event):
                event.flags = [*event.flags, _IN_CAPITALS.format(status)]
            elif not event.text("previousStartDate") and not _is_on_its_new_date(page, event):
                event.flags = [*event.flags, _VAGUE] if status == SCHEDULED else event.flags


def undated_subject(page: Page, events: list[Draft]) -> list[Draft]:
    """The event of a page that keeps its title, and has a notice in place of its date."""
    heading = page.heading
    if heading is None or any(event.method != "list" for event in events):
        return []
    if not lines_with_status_words(page):
        return []
    span = page.lines.span(heading)
    name, in_title = tidied_title(heading.text)
    if is_stock(name) or is_section(name) or read_notice(name):
        return []
    if any(name_key(event.name) == name_key(name) for event in events):
        return []
    source = page.lines.between(span[0], span[1] + _SOURCE_LENGTH)
    props: Props = {"name": name, "url": page.document.url}
    subject = Draft(
        ("Event",), props, "page", 0.5, source, ["The page gives no date."], span, about=span
    )
    owners = NoticeOwners(page, [subject, *events])
    notices = [notice for event, notice in owners.written() if event is subject]
    # An order or a train can be "Cancelled" too, so a bare word needs a page about events.
    is_event = not events and bool(EVENTS.search(page.topic))
    notices = [n for n in (*notices, in_title) if n and (n.is_about_this or is_event)]
    props[STATUS] = worst_status(notice.status for notice in notices if not notice.is_vague)
    return [] if props[STATUS] == SCHEDULED else [subject]


def _in_description(event: Draft) -> list[StatusNotice]:
    """Markup that has no status may open its description with a notice."""
    is_marked = event.method not in ("list", "page")
    notice = read_notice(event.text("description")[:200]) if is_marked else None
    return [notice] if notice else []


def _stated(event: Draft) -> Iterator[str | None]:
    for value in values_at(event.props, "eventStatus"):
        names = (
            [*values_at(value, "@id"), *values_at(value, "@type")]
            if isinstance(value, dict)
            else []
        )
        yield from map(read_status, [as_text(value), *names])


def _is_on_its_new_date(page: Page, event: Draft) -> bool:
    """Whether its date is labelled as the new one, or stands beside one that is struck out."""
    mentions = page.mentions_in(*event.about) if event.about else []
    own = [mention for mention in mentions if is_on(event, mention)]
    struck = [mention for mention in mentions if _is_struck(page, mention)]
    if own and struck and not any(is_on(event, mention) for mention in struck):
        return True
    return any(is_new_date(page, mention.start) for mention in own)


def _is_struck(page: Page, mention: Mention) -> bool:
    holder = page.lines.holder_at(mention.end - 1)
    return any(
        one.tag in STRUCK_TAGS or "line-through" in one.get("style") + one.get("class")
        for one in (holder, holder.parent or holder)
    )
