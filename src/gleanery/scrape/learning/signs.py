"""What page one shows of frames, tabs and calendars, and so of items that it does not hold."""

import re

from gleanery.core.notices import restate
from gleanery.extract.listing.analysis import ListingAnalysis
from gleanery.extract.listing.extraction import elements_of_rows, heads_of_rows
from gleanery.extract.listing.sections import is_day_heading
from gleanery.extract.pagination.calendars import Calendar, find_calendar, find_crowded_days
from gleanery.extract.pagination.tabs import find_tabs
from gleanery.html.aria import has_unseen_columns, tab_panel_around
from gleanery.html.frames import frame_around
from gleanery.scrape.frames import find_content_frames
from gleanery.scrape.learning.findings import Findings


def is_in_frame(page: ListingAnalysis) -> bool:
    return any(map(frame_around, heads_of_rows(page.document, page.rows[:1])))


def may_have_list_in_frame(page: ListingAnalysis) -> bool:
    return bool(find_content_frames(page.document, [p for row in page.rows for p in row.parts]))


def calendar_of(page: ListingAnalysis) -> Calendar | None:
    return find_calendar(page.document, elements_of_rows(page.document, page.rows))


def has_crowded_days(page: ListingAnalysis) -> bool:
    return bool(find_crowded_days(page.document, page.rows))


def links_to_months(page: ListingAnalysis) -> bool:
    """Whether the only way on is a link to the next month. A walk by links ends at an empty one."""
    calendar = calendar_of(page)
    url = calendar and calendar.forward.url
    return bool(url) and page.pager.next_url in (None, url)


def has_events(page: ListingAnalysis) -> bool:
    """Whether a calendar's list is more than its own days, whose names and numbers are short."""
    titles = [str(row.cells.get("title", "")) for row in page.rows]
    return sum(not is_day_heading(t) and bool(re.search(r"[^\W\d]{4}", t)) for t in titles) > 1


def note_what_is_unread(found: Findings, frame_errors: list[str]) -> Findings:
    """Say what the page shows signs of, and the run will not read."""
    document, notes = found.first.document, [found.note] if found.note else []
    heads = heads_of_rows(document, found.first.rows)
    if frame_errors and not is_in_frame(found.first):
        notes.append(f"The list was taken from the page itself, though {frame_errors[0]}.")
    if heads and has_unseen_columns(heads[0]):
        notes.append("The grid has more columns than fit in it, and draws only those that do.")
    if found.is_only_divided and not any(field.type == "date" for field in found.plan.fields):
        if calendar_of(found.first):
            notes.append("The calendar's markup does not tell which day each event is on.")
    if found.strategy in ("next_link", "numbered_pages") or found.engine == "firecrawl":
        if len(find_tabs(document, heads)) > len(set(map(tab_panel_around, heads))):
            notes.append("The list has tabs, and only the one that is open is read.")
    if found.engine == "firecrawl" and calendar_of(found.first):
        notes.append("The list is a calendar's, whose later months only the browser engine reads.")
    found.note = restate(" ".join(notes), *notes) or None
    return found
