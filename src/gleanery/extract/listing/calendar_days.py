"""Reads the day that a calendar shows only in part, as "5" or "Mon 5 May" under "May 2025"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby, pairwise
from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborNode

from gleanery.core.values.dates.words import vocabularies
from gleanery.html.document import Document
from gleanery.html.text import text_of
from gleanery.html.tree import Element, Tree

DAY = "day"
"""As a field's attribute: the whole date of the day that the element stands for."""
LONGEST_CAPTION = 60
_YEAR = r"(?<!\d)((?:19|20)\d\d)(?!\d)"
_YEAR_FIRST = re.compile(rf"{_YEAR} ?[-/.年년] ?(1[0-2]|0?[1-9])(?!\d)")
_YEAR_LAST = re.compile(rf"(?<![\d/.])(?:(\d\d?)([/.]))?(\d\d?)[/.]{_YEAR}")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DAY_NUMBER = re.compile(r"(?<![\d:.])([0-3]?\d)(?![\d:]|\.\d)")
_DATED = "[data-date], [data-day], time[datetime]"
_FEWEST_DAYS = 28


@dataclass(frozen=True, order=True)
class Month:
    year: int
    month: int

    def __str__(self) -> str:
        return f"{self.year:04}-{self.month:02}"

    def plus(self, months: int) -> "Month":
        year, month = divmod(self.year * 12 + self.month - 1 + months, 12)
        return Month(year, month + 1)


_GRIDS: WeakKeyDictionary[Document, dict[Element, str]] = WeakKeyDictionary()
_CAPTIONS: WeakKeyDictionary[Document, list[tuple[int, Month]]] = WeakKeyDictionary()


def read_month(text: str, document: Document) -> Month | None:
    """The first month that the text names with a year, in the page's language or in figures."""
    year = re.search(_YEAR, text)
    if year is None:
        return None
    if month := find_month_name(text, document):
        # "Dec 28 - Jan 3, 2026" starts in the year before.
        last = find_month_name(" ".join(reversed(text[: year.start()].split())), document)
        return Month(int(year[1]) - (month > (last or month)), month)
    if found := _YEAR_FIRST.search(text):
        return Month(int(found[1]), int(found[2]))
    dates = _YEAR_LAST.findall(text)
    if not dates:
        return None
    first, mark, second, own_year = dates[0]
    is_day_first = mark != "/" or first == second or any(int(one[0] or 0) > 12 for one in dates)
    if not (is_day_first or any(int(one[2]) > 12 for one in dates)):
        return None
    month = int(second if is_day_first else first)
    return Month(int(own_year), month) if 1 <= month <= 12 else None


def find_month_name(text: str, document: Document) -> int | None:
    for word in re.findall(r"[^\W\d]{3,}", text.lower()):
        for vocabulary in vocabularies(document.culture.language):
            if word in vocabulary.months:
                return vocabulary.months[word]
            if word in vocabulary.weekdays:
                break
    return None


def read_day(document: Document, node: LexborNode) -> str:
    """In ISO 8601. Empty if neither the element nor a caption above it completes the date."""
    elements = document.tree.elements_of([node])
    if not elements:
        return ""
    cells = find_day_cells(document)
    if any(holder in cells for holder in elements[0].with_ancestors()):
        return next(cells[holder] for holder in elements[0].with_ancestors() if holder in cells)
    text = text_of(node)
    number, caption = _DAY_NUMBER.search(text), _find_month_above(document, elements[0])
    if number is None or caption is None or len(text) > LONGEST_CAPTION:
        return ""
    named = find_month_name(text, document) or caption.month
    month = caption.plus((named - caption.month + 6) % 12 - 6)
    day = f"{month}-{int(number[1]):02}"
    return day if _parse(day) else ""


def find_day_cells(document: Document) -> dict[Element, str]:
    """The cells of the page's fullest grid of a month, each with its date."""
    if document not in _GRIDS:
        grids = (_date_cells(document, cells) for cells in _find_like_cells(document.tree))
        _GRIDS[document] = max(grids, key=lambda grid: sum(e.length for e in grid), default={})
    return _GRIDS[document]


def _find_like_cells(tree: Tree) -> list[list[Element]]:
    """Sets of like elements that each open with the number of a day, in a calendar's order."""
    by_path: dict[int, list[Element]] = {}
    for element in tree.elements:
        if element.leaf_count and len(element.siblings) > 1 and _opening_number(tree, element):
            by_path.setdefault(element.path, []).append(element)
    found = []
    for cells in (cells for cells in by_path.values() if len(cells) >= _FEWEST_DAYS):
        for _, run in groupby(cells, key=lambda cell: cell.with_ancestors(2)[-1]):
            days = list(run)
            numbers = [_opening_number(tree, cell) for cell in days]
            in_order = all(b == a + 1 or (b == 1 and a >= 28) for a, b in pairwise(numbers))
            if _FEWEST_DAYS <= len(days) <= 42 and in_order and _stand_in_weeks(days):
                found.append(days)
    return found


def _stand_in_weeks(days: list[Element]) -> bool:
    """A ranked list counts from 1 too, but has something to say under every number."""
    return len(days[10].siblings) == 7 or sum(day.length <= 12 for day in days) >= 3


def _opening_number(tree: Tree, element: Element) -> int:
    text = tree.leaves[element.first_leaf].value
    found = re.fullmatch(r"(?:[^\W\d]{3,4}\.? )?([0-3]?\d)[.日]?", text) if len(text) < 9 else None
    return int(found[1]) if found else 0


def _date_cells(document: Document, cells: list[Element]) -> dict[Element, str]:
    numbers = [_opening_number(document.tree, cell) for cell in cells]
    if 1 not in numbers:
        return {}
    first = numbers.index(1)
    start = _parse(_stated_day(cells[first]))
    if start is None and (month := _find_month_above(document, cells[0])):
        start = date(month.year, month.month, 1)
    if start is None:
        return {}
    days = [start + timedelta(days=place - first) for place in range(len(cells))]
    agree = [day.day for day in days] == numbers
    return {cell: day.isoformat() for cell, day in zip(cells, days, strict=True)} if agree else {}


def _stated_day(cell: Element) -> str:
    node = cell.node.css_first(_DATED)
    values = (value or "" for value in node.attributes.values()) if node else ()
    return next((found[0] for value in values if (found := _ISO_DAY.match(value))), "")


def _parse(day: str) -> date | None:
    try:
        return date.fromisoformat(day)
    except ValueError:  # such as the 31st of a shorter month
        return None


def _find_month_above(document: Document, element: Element) -> Month | None:
    """The nearest caption above. Links and buttons name the months around it, and do not count."""
    if document not in _CAPTIONS:
        holders = {leaf.holder for leaf in document.tree.leaves if re.search(_YEAR, leaf.value)}
        lines = (e.parent if e.length <= 4 and e.parent else e for e in holders)
        short = (e for e in lines if e.length <= LONGEST_CAPTION and not (e.link or e.hidden))
        months = ((e.index, read_month(e.text, document)) for e in short if e.tag != "button")
        _CAPTIONS[document] = sorted((index, month) for index, month in months if month)
    above = [month for index, month in _CAPTIONS[document] if index < element.index]
    return above[-1] if above else None
