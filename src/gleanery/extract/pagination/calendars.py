"""Finds a calendar's caption, the control that moves it on, and the days that say "+2 more"."""

import re
from dataclasses import dataclass

from gleanery.extract.listing.calendar_days import (
    LONGEST_CAPTION,
    Month,
    find_day_cells,
    find_month_name,
    read_month,
)
from gleanery.extract.listing.extraction import Row, heads_of_rows
from gleanery.extract.pagination.controls import (
    PAGE_WORD,
    Control,
    compile_words,
    count_left_out,
    find_controls,
    find_direction,
    find_target,
    is_in_pager,
)
from gleanery.html.document import Document
from gleanery.html.tree import Element

_PERIOD = compile_words("period")
_YEAR = r"(?<!\d)(?:19|20)\d\d"
_FIGURES = re.compile(r"\d\d?/\d\d?/\d{4} ?[-–—] ?\d")
_MONTH_WITH_ARROW = re.compile(r"([«‹<←]{0,2}) ?([^\W\d]{3,}\.?)(?: \d{4})? ?([»›>→]{0,2})")
_PICKER_NAME = re.compile(r"picker|pikaday|flatpickr|mini[-_]?cal", re.IGNORECASE)
_LONGEST_TOOLBAR = 200
_NEAR_LIST = 400
"""The most text between the calendar's toolbar and its events."""


@dataclass(frozen=True)
class Calendar:
    caption: str
    month: Month | None
    """The month in which the period on show starts. None if the caption has no year."""
    forward: Control


@dataclass(frozen=True)
class CrowdedDay:
    """A cell of a month's grid that has no room for all its events."""

    date: str
    control: Element
    url: str | None
    """None where a script shows the rest."""
    shown: list[Row]
    missing: int


def find_crowded_days(document: Document, rows: list[Row]) -> list[CrowdedDay]:
    """The days that count events which are not in the markup, not even hidden."""
    cells = find_day_cells(document)
    rows = [row for row in rows if row.parts] if cells else []
    events = [
        (head, row)
        for head, row in zip(heads_of_rows(document, rows), rows, strict=False)
        if not count_left_out(head.text)
    ]
    found = []
    for cell, date in cells.items():
        own = [(head, row) for head, row in events if cell.contains(head)]
        labels = (
            e
            for e in document.tree.within(cell)
            if e is not cell and e.own_text and not e.hidden and count_left_out(e.text)
        )
        control = next((e for e in labels if not any(head.contains(e) for head, _ in own)), None)
        if control is None or not events:
            continue
        control = control.link or control
        if (missing := count_left_out(control.text) - sum(head.hidden for head, _ in own)) > 0:
            url = find_target(document, control)
            found.append(CrowdedDay(date, control, url, [row for _, row in own], missing))
    return found


def find_calendar(document: Document, items: list[Element]) -> Calendar | None:
    """The calendar that the items are in. With no items, the first on the page."""
    controls = [
        (c, _find_direction(c, document)) for c in find_controls(document) if not c.element.hidden
    ]
    backs = [control.element for control, direction in controls if direction < 0]
    own, found = set(items), []
    for control, direction in controls:
        holders = control.element.with_ancestors()
        if direction <= 0 or control.says(PAGE_WORD) or own.intersection(holders):
            continue
        if any(e.tag == "aside" or _PICKER_NAME.search(e.names) for e in holders[:6]):
            continue
        calendar = _read_toolbar(document, control, backs)
        if calendar and _is_near(document, control.element, items):
            found.append(calendar)
    return max(found, key=lambda one: one.forward.says(_PERIOD), default=None)


def _find_direction(control: Control, document: Document) -> int:
    """Also for a link such as "February »", which names the month that it leads to."""
    named = _MONTH_WITH_ARROW.fullmatch(control.text)
    if named and bool(named[1]) != bool(named[3]) and find_month_name(named[2], document):
        return 1 if named[3] else -1
    return find_direction(control)


def _read_toolbar(document: Document, control: Control, backs: list[Element]) -> Calendar | None:
    """A bare "Next" under a dated heading is more often a pager, so it needs other signs."""
    says_period = control.says(_PERIOD)
    if not says_period and is_in_pager(control.element):
        return None
    for holder in control.element.ancestors():
        is_toolbar = holder.length <= _LONGEST_TOOLBAR
        if not (is_toolbar or says_period):
            return None
        if caption := _find_caption(document, holder, control.element):
            has_dated_url = control.url is None or re.search(_YEAR, control.url)
            is_sure = says_period or (has_dated_url and any(map(holder.contains, backs)))
            month, named = caption[1], find_month_name(control.text, document)
            names_next_month = month is not None and named == month.month % 12 + 1
            return Calendar(*caption, control) if is_sure or names_next_month else None
        if not is_toolbar:
            break
    return Calendar(control.url or "", None, control) if says_period else None


def _find_caption(
    document: Document, holder: Element, control: Element
) -> tuple[str, Month | None] | None:
    """The first short text that names a month, apart from links to the months around it."""
    for element in document.tree.within(holder)[:200]:
        is_own_text = element.own_text or all(c.own_text and not c.link for c in element.children)
        if not (0 < element.length <= LONGEST_CAPTION and is_own_text) or element.hidden:
            continue
        if element.link or element.contains(control) or control.contains(element):
            continue
        text = element.text
        if month := read_month(text, document):
            return text, month
        if _FIGURES.search(text) or (text.isalpha() and find_month_name(text, document)):
            return text, None
    return None


def _is_near(document: Document, control: Element, items: list[Element]) -> bool:
    if not items:
        return True
    start, end = min(e.first_leaf for e in items), max(e.last_leaf for e in items)
    leaves = document.tree.leaves
    between = leaves[control.last_leaf : start] + leaves[end : control.first_leaf]
    return sum(leaf.length for leaf in between if not leaf.holder.hidden) < _NEAR_LIST
