"""Goes through what divides a listing in the browser: its tabs, or a calendar's months.

Each division may have paging of its own, which the caller follows before it asks for the next.
"""

from collections.abc import Generator

from gleanery.core.text import counted
from gleanery.extract.listing.calendar_days import Month
from gleanery.extract.listing.extraction import Row, elements_of_rows
from gleanery.extract.listing.likeness import are_same_kind, name_rows
from gleanery.extract.pagination.tabs import TabControl, find_tabs
from gleanery.fetch.errors import BadPageError
from gleanery.html.page_status import Judgement
from gleanery.scrape.ending import StopReason
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.paging.listing_tab import HORIZON_MONTHS, MAX_CALENDAR_TURNS, Tab, shown_rows
from gleanery.scrape.paging.walk import ListSnapshot

Divisions = Generator[ListSnapshot, None, StopReason | None]
"""Yields the first view of each further division. Returns what there is to say of the end."""


class Divider:
    """Make it while the tab shows the listing's first division."""

    def __init__(self, tab: Tab, wanted: ExtractionConfig) -> None:
        self._tab = tab
        self._wanted = wanted
        self._first = tab.view
        self._calendar = tab.calendar
        self._tabs = [] if self._calendar else self._find_tabs()
        self._shown: set[str] = set()
        self.has_moved = False
        """Whether the calendar has gone on to another month, with items or without."""
        self.note_shown(shown_rows(tab.view))

    @property
    def kind(self) -> str | None:
        return "calendar" if self._calendar else "tabs" if self._tabs else None

    def note_shown(self, rows: list[Row]) -> None:
        """A tab that opens on rows which have all been shown only sorts or filters them."""
        if self._tabs:
            self._shown |= name_rows(rows, self._tab.plan)

    def walk(self) -> Divisions:
        return self._walk_months() if self._calendar else self._walk_tabs()

    def _find_tabs(self) -> list[TabControl]:
        view = self._tab.view
        return find_tabs(view.document, elements_of_rows(view.document, shown_rows(view)))

    def _walk_tabs(self) -> Divisions:
        tab, first, others = self._tab, self._first, []
        context = self._wanted.context_for(first.document)
        for control in (control for control in self._tabs if not control.is_current):
            self._open_tab(control)
            view = tab.rewind()
            rows = shown_rows(view)
            if rows and name_rows(rows, tab.plan) <= self._shown:
                continue
            pair = (first.document, shown_rows(first)), (view.document, rows)
            if are_same_kind(*pair, tab.plan, context):
                self.note_shown(rows)
                yield view
            else:
                others.append(repr(control.label))
        if not others:
            return None
        message = f"Left out, for showing nothing like the listing's items: {_name_tabs(others)}."
        return StopReason("no_new_items", message)

    def _open_tab(self, control: TabControl) -> None:
        document, was = self._tab.view.document, control.element
        alike = [e for e in document.tree.elements if e.path == was.path]
        named = [e for e in alike if (e.text or e.get("aria-label")).startswith(control.label)]
        same = min(named, key=lambda e: (e.length, abs(e.index - was.index)), default=None)
        if same is None or not self._tab.switch(same.node):
            reason = f"its tab {control.label!r} could not be clicked"
            raise BadPageError(document.url, Judgement("error", reason))

    def _walk_months(self) -> Divisions:
        tab, limit = self._tab, self._wanted.page_count
        horizon, is_users = self._find_horizon()
        for turns in range(MAX_CALENDAR_TURNS):
            calendar = tab.calendar
            if calendar is None or calendar.forward.disabled:
                return None
            if limit and turns + 1 >= limit:
                return StopReason("page_limit")
            if horizon is None and not limit and turns >= HORIZON_MONTHS:
                return _stop_at_horizon(counted(turns + 1, "page"))
            if not tab.turn_calendar():
                return None
            self.has_moved = True
            month = tab.calendar and tab.calendar.month
            if month and horizon and month > horizon and (is_users or not limit):
                return StopReason("date_range") if is_users else _stop_at_horizon(str(horizon))
            if tab.view.rows:
                yield tab.view
        return StopReason(
            "safety_cap", f"Stopped after {MAX_CALENDAR_TURNS:,} pages of the calendar."
        )

    def _find_horizon(self) -> tuple[Month | None, bool]:
        """The last month to read, and whether the user chose it."""
        first, span = self._calendar.month if self._calendar else None, self._wanted.date_range
        if first is None:
            return None, False
        if span and span.end:
            return Month(int(span.end[:4]), int(span.end[5:7] or 12)), True
        if span and span.start:
            first = max(first, Month(int(span.start[:4]), int(span.start[5:7] or 1)))
        return first.plus(HORIZON_MONTHS), False


def _stop_at_horizon(reach: str) -> StopReason:
    message = (
        f"The calendar goes on. It was read up to {reach}, which is the horizon. "
        "Give a last date or a number of pages to read further."
    )
    return StopReason("date_range", message)


def _name_tabs(labels: list[str]) -> str:
    return f"the {'tab' if len(labels) == 1 else 'tabs'} {', '.join(labels)}"
