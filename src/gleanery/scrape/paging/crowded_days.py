"""Gets the events that a month's grid leaves out behind "+2 more"."""

from collections import Counter
from dataclasses import replace

from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.calendar_days import DAY, find_day_cells
from gleanery.extract.listing.extraction import Row, extract, heads_of_rows
from gleanery.extract.listing.plan import ListPlan, Roles
from gleanery.extract.listing.selectors import write_item_selector
from gleanery.extract.pagination.calendars import CrowdedDay, find_crowded_days
from gleanery.extract.pagination.controls import count_left_out
from gleanery.fetch.errors import BadPageError
from gleanery.html.document import Document
from gleanery.html.page_status import Judgement
from gleanery.scrape.identity import RowIdentity
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.listing_tab import MAX_CALENDAR_TURNS, Tab
from gleanery.scrape.paging.walk import ListSnapshot
from gleanery.scrape.request import ScrapeRequest


class DayOpener:
    def __init__(self, pages: Pages, tab: Tab, request: ScrapeRequest) -> None:
        self._pages = pages
        self._tab = tab
        self._request = request

    def complete(self, month: ListSnapshot) -> ListSnapshot:
        """The view with all the events of its days. The tab is left on that month."""
        plan, days = self._tab.plan, find_crowded_days(month.document, month.rows)
        if not days:
            return month
        title = Roles.of(plan.fields).title
        rows = [row for row in month.rows if not count_left_out(str(row.cells.get(title)))]
        for day in days:
            rest = self._open(day, month)
            if len(rest) < day.missing and not day.url:  # an earlier popup may be in the way
                self._return_to(month)
                rest = self._open(day, month)
            if len(rest) < day.missing:
                reason = f"the events behind {day.control.text!r} on {day.date} could not be read"
                raise BadPageError(month.document.url, Judgement("error", reason))
            place = max(
                (n + 1 for n, row in enumerate(rows) if any(row is one for one in day.shown)),
                default=len(rows),
            )
            rows[place:place] = rest
        self._return_to(month)
        return ListSnapshot(month.document, rows, RowIdentity(plan.fields).keys(rows), rows)

    def _open(self, day: CrowdedDay, month: ListSnapshot) -> list[Row]:
        tab = self._tab
        if day.url:
            document = self._pages.get(day.url)
        else:
            if not _is_same_month(tab.view, month):
                self._return_to(month)
            now = find_crowded_days(tab.view.document, tab.view.rows)
            control = next((other.control for other in now if other.date == day.date), None)
            if control is None or not tab.switch(control.node):
                return []
            document = tab.view.document
        context = self._request.extraction.context_for(document)
        return _read_rest_of_day(day, tab.plan, document, context)

    def _return_to(self, month: ListSnapshot) -> None:
        """Close the popup, or else load the calendar again and turn to the month."""
        tab = self._tab
        if not _shows_only(tab.view, month):
            tab.press_escape()
        if _shows_only(tab.view, month):
            return
        tab.open(self._request.url)
        for _ in range(MAX_CALENDAR_TURNS):
            if _is_same_month(tab.view, month):
                return
            if not tab.turn_calendar():
                break
        reason = "its month was not found again after a day was opened"
        raise BadPageError(month.document.url, Judgement("error", reason))


def _read_rest_of_day(
    day: CrowdedDay, plan: ListPlan, document: Document, context: Context
) -> list[Row]:
    """The day's other events, from its opened cell, a popup or a page of its own."""
    title = Roles.of(plan.fields).title or "title"
    rows = [row for row in extract(document, plan) if title in row.cells]
    dated = list(zip(rows, _dates_of(document, rows), strict=True))
    inside, outside = ([row for row, date in dated if date == at] for at in (day.date, None))
    rest = _subtract(inside, day.shown, title) or _subtract(outside, day.shown, title)
    if len(rest) < day.missing:
        rest = _subtract(_read_other_markup(day, title, document, context), day.shown, title)
    dates = {f.name: day.date for f in plan.fields if (f.attribute or "").endswith(DAY)}
    return [replace(row, cells=row.cells | dates) for row in rest]


def _read_other_markup(
    day: CrowdedDay, title: str, document: Document, context: Context
) -> list[Row]:
    """The list outside the grid that has the day's shown events, under the grid's field names."""
    cells, known = find_day_cells(document), {row.cells.get(title) for row in day.shown}
    holders = [leaf.holder for leaf in document.tree.leaves if leaf.value in known]
    anchor = next(
        (e for e in holders if not e.hidden and cells.keys().isdisjoint(e.ancestors())), None
    )
    titles = [
        e for e in document.tree.elements if anchor and e.path == anchor.path and not e.hidden
    ]
    if len(titles) < 2:
        return []
    items = [one.widest_without([e for e in titles if e is not one]) for one in titles]
    own_plan = learn_list(document, context, write_item_selector(document, items))
    rows = extract(document, own_plan) if own_plan else []
    names: dict[str, str] = {}
    for shown in day.shown:
        for row in (row for row in rows if shown.cells.get(title) in row.cells.values()):
            for name, value in shown.cells.items():
                names |= {own: name for own, other in row.cells.items() if other == value}
    return [
        Row({name: row.cells[own] for own, name in names.items() if own in row.cells}, row.parts)
        for row in rows
    ]


def _subtract(rows: list[Row], shown: list[Row], title: str) -> list[Row]:
    """One title may have two showings in a day, so each shown row cancels only one."""
    left = Counter(str(row.cells.get(title)) for row in shown)
    rest = []
    for row in rows:
        text = str(row.cells.get(title, ""))
        left[text] -= 1
        if text and left[text] < 0 and not count_left_out(text):
            rest.append(row)
    return rest


def _dates_of(document: Document, rows: list[Row]) -> list[str | None]:
    """The date of the cell that each row is in."""
    cells = find_day_cells(document)
    return [
        next((cells[holder] for holder in head.ancestors() if holder in cells), None)
        for head in heads_of_rows(document, rows)
    ]


def _is_same_month(view: ListSnapshot, month: ListSnapshot) -> bool:
    days, wanted = (list(find_day_cells(one.document).values()) for one in (view, month))
    return days == wanted


def _shows_only(view: ListSnapshot, month: ListSnapshot) -> bool:
    """A popup that stayed open would add its events to the next month's."""
    outside, before = (_dates_of(one.document, one.rows).count(None) for one in (view, month))
    return _is_same_month(view, month) and outside <= before
