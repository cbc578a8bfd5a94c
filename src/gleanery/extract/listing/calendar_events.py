"""Finds the events in a month's grid, and gives a calendar's events their whole dates."""

import re
from collections import Counter
from dataclasses import replace

from gleanery.extract.listing.calendar_days import DAY, find_day_cells, read_day
from gleanery.extract.listing.extraction import Row, heads_of_rows
from gleanery.extract.listing.plan import HEADING, Field, ListPlan
from gleanery.extract.listing.ranking import find_likely_groups
from gleanery.extract.listing.sections import is_day_heading
from gleanery.extract.listing.selectors import tag_selector, write_item_selector
from gleanery.extract.listing.slots import shared_marks
from gleanery.extract.pagination.calendars import find_calendar
from gleanery.extract.pagination.controls import count_left_out
from gleanery.html.document import Document
from gleanery.html.tree import Element, Tree

_WHOLE_DATE = re.compile(r"(?<!\d)\d{4}(?!\d)")


def select_grid_events(document: Document, main: list[Element]) -> str | None:
    """A selector of the events in a month's grid, unless the page's `main` list is elsewhere."""
    cells = list(find_day_cells(document))
    if not cells:
        return None
    grid = cells[0].common_ancestor(cells[-1])
    if main and not any(grid.contains(head) or head.contains(grid) for head in main):
        return None
    events = [event for cell in cells for event in _find_events(document.tree, cell)]
    if not events:
        return None if main else _select_events_over(document, grid)
    path = Counter(event.path for event in events).most_common(1)[0][0]
    alike = [event for event in events if event.path == path]
    # Another month may have them on other days, in other numbers, or across several.
    tag, marks = tag_selector(alike[0]), shared_marks(alike)
    if marks:
        found = document.select_elements(tag + marks[0])
        if all(grid.contains(element) for element in found):
            return tag + marks[0]
    return write_item_selector(document, alike)


def _select_events_over(document: Document, grid: Element) -> str | None:
    """Events in a layer of their own, which may say too little to pass for a list elsewhere."""
    holder = grid.parent or grid
    for group in find_likely_groups(document.tree, 3):
        if all(head.index > grid.end and holder.contains(head) for head in group.heads):
            return write_item_selector(document, group.heads) if holder.depth else None
    return None


def add_whole_dates(document: Document, plan: ListPlan, rows: list[Row]) -> ListPlan | None:
    """The plan with a whole `date`, if the rows are a calendar's and show only a part of theirs."""
    heads, cells = heads_of_rows(document, rows), find_day_cells(document)
    if heads and all(any(holder in cells for holder in head.ancestors()) for head in heads):
        selector = _select_cells(document, list(cells))
        day = Field(name="date", selector=selector, attribute=f"{HEADING}:{DAY}")
        kept = (field for field in plan.fields if not field.is_heading)
        fields = (replace(f, name="time") if f.name == "date" else f for f in kept)
        return replace(plan, fields=(*{f.name: f for f in fields}.values(), day), constants=())
    partial = next((f for f in plan.fields if _holds_partial_days(document, f, rows)), None)
    if partial is None or find_calendar(document, heads) is None:
        return None
    attribute = f"{HEADING}:{DAY}" if partial.is_heading else DAY
    day = replace(partial, name="date", attribute=attribute)
    others = [f for f in plan.fields if f is partial or f.name != "date" or not f.is_heading]
    if any(f.name == "date" and f is not partial for f in others):
        day = replace(day, name=partial.name)
    return replace(plan, fields=tuple(day if f is partial else f for f in others))


def _holds_partial_days(document: Document, field: Field, rows: list[Row]) -> bool:
    filled = [row for row in rows if field.name in row.nodes]
    if not filled or field.pattern or field.multiple or field.attribute not in (None, HEADING):
        return False
    texts = [str(row.cells[field.name]) for row in filled]
    if any(_WHOLE_DATE.search(text) or ":" in text for text in texts):
        return False
    are_days = all(map(is_day_heading, texts))
    return are_days and all(read_day(document, row.nodes[field.name]) for row in filled)


def _select_cells(document: Document, cells: list[Element]) -> str:
    """It may find more than the cells, since `read_day` gives no date for anything else."""
    tag, marks = tag_selector(cells[0]), shared_marks(cells)
    if marks or tag == "td":
        return tag + "".join(marks[:1])
    return write_item_selector(document, cells)


def _find_events(tree: Tree, cell: Element) -> list[Element]:
    """What follows the day's number, split where like elements repeat."""
    number = tree.leaves[cell.first_leaf].holder
    holders = [leaf.holder for leaf in tree.leaves_of((cell,))[1:] if leaf.length]
    holders = [holder for holder in holders if holder is not cell and holder is not number]
    holders = [holder for holder in holders if not count_left_out(holder.text)]
    if not holders:
        return []
    box = holders[0].common_ancestor(holders[-1])
    parts = [child for child in box.children if child.length and not child.contains(number)]
    parts = [part for part in parts if not count_left_out(part.text)]
    kinds = Counter((part.tag, part.marks[:1]) for part in parts)
    usual = [p for p in parts if (p.tag, p.marks[:1]) == kinds.most_common(1)[0][0]]
    are_several = len(usual) > 1 and (usual[0].marks or usual[0].tag not in ("span", "b"))
    if box is cell or (are_several and not box.link):
        return [_narrow(part) for part in usual]
    return [box.link or box]


def _narrow(event: Element) -> Element:
    """The smallest element with all the event's text, or its link."""
    while not event.own_text and event.tag != "a":
        filled = [child for child in event.children if child.length]
        if len(filled) != 1:
            break
        event = filled[0]
    return event
