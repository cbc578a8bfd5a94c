"""Learns the headings that divide a list, such as days or categories, as fields of its items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from gleanery.core.values.columns import Evidence
from gleanery.core.values.context import Context
from gleanery.extract.listing.days import names_day
from gleanery.extract.listing.groups import LONGEST_HEADING, is_heading_like
from gleanery.extract.listing.plan import HEADING, LEADING_TEXT, Field
from gleanery.extract.listing.sections import heading_text, outer_first
from gleanery.extract.listing.selectors import item_selector, tag_of
from gleanery.extract.pagination.controls import in_pager
from gleanery.extract.pagination.pager_words import PAGE
from gleanery.html.css import is_plain_name
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS, Element, Item, Tree

_BLOCKS_ABOVE_LIST = 4
_MAX_LEVELS = 3
_MAX_PARTS = 12


@dataclass(eq=False)
class _Kind:
    """Like elements that stand between the items."""

    elements: list[Element] = field(default_factory=list)
    before: dict[int, Element] = field(default_factory=dict)
    """By an item's number, the nearest of them in the gap above that item."""


@dataclass
class _Reading:
    elements: list[Element]
    field: Field
    texts: list[str]
    is_date: bool


def section_fields(
    document: Document, items: list[Item], context: Context, taken: Sequence[str]
) -> tuple[list[Field], list[Field]]:
    """The heading fields, outermost first; and apart, those with one value on this page."""
    names = list(taken)
    fields: list[Field] = []
    constants: list[Field] = []
    kinds = _kinds(document.tree, items)
    readings = [(kind, _best_reading(document, kind, context)) for kind in kinds]
    for kind, reading in readings:
        if reading is None or len(fields) == _MAX_LEVELS:
            continue
        if len(set(reading.texts)) > 1:
            is_field, is_constant = _divides(kind, reading), False
        else:
            is_field, is_constant = _judge_lone(kind, reading, items, "date" in names)
        if (is_field or is_constant) and (selector := _selector(document, reading.elements, items)):
            name = _free_name(reading.is_date, names)
            names.append(name)
            learned = replace(reading.field, name=name, selector=selector)
            (fields if is_field else constants).append(learned)
    return outer_first(document, fields), constants


def _kinds(tree: Tree, items: list[Item]) -> list[_Kind]:
    kinds: dict[object, _Kind] = {}
    start = 1
    for number, item in enumerate(items):
        blocks = list(_blocks(tree, start, item[0]))
        start = item[-1].end + 1
        for block in blocks if number else blocks[-_BLOCKS_ABOVE_LIST:]:
            for element in _captions(tree, block):
                cells = len(element.children) if element.tag == "tr" else 0
                kind = kinds.setdefault((element.path, element.marks[:1], cells), _Kind())
                kind.elements.append(element)
                kind.before[number] = element
    merged: list[_Kind] = []
    for kind in kinds.values():
        if twin := next((other for other in merged[:20] if _are_variants(other, kind)), None):
            twin.elements = sorted(twin.elements + kind.elements, key=lambda e: e.index)
            twin.before |= kind.before
        else:
            merged.append(kind)
    return merged[:20]


def _blocks(tree: Tree, start: int, head: Element) -> Iterator[Element]:
    """The largest elements with text from that index up to the item."""
    while start < head.index:
        element = tree.elements[start]
        if element.contains(head):
            start += 1
            continue
        if element.length and element.tag not in ("aside", "nav", "form", "footer", "button"):
            yield element
        start = element.end + 1


def _captions(tree: Tree, block: Element) -> list[Element]:
    found = [element for element in tree.within(block) if element.tag in HEADINGS]
    found = found or (block.children if block.tag in ("thead", "tbody") else [block])
    return [e for e in found if 0 < e.length <= LONGEST_HEADING and e.text and not in_pager(e)]


def _are_variants(a: _Kind, b: _Kind) -> bool:
    """Whether one is the other with a class more, as today's heading may have."""
    x, y = a.elements[0], b.elements[0]
    is_akin = bool(set(x.marks) & set(y.marks)) or (x.tag in HEADINGS and not (x.marks and y.marks))
    return x.path == y.path and is_akin and a.before.keys().isdisjoint(b.before)


def _best_reading(document: Document, kind: _Kind, context: Context) -> _Reading | None:
    """The part of the headings that is a date, if any is; otherwise their name."""
    parts: dict[object, list[Element]] = {}
    for element in kind.elements:
        for part in document.tree.within(element)[:_MAX_PARTS]:
            place = (part.path, part.nth_of_type) if part is not element else ()
            parts.setdefault(place, []).append(part)
    readings = []
    for elements in (held for held in parts.values() if len(held) == len(kind.elements)):
        for attribute in (":datetime", "", f":{LEADING_TEXT}"):
            trial = Field(name="", selector="", attribute=HEADING + attribute)
            texts = [heading_text(document, element, trial) for element in elements]
            if all(any(map(str.isalnum, text)) for text in texts):
                is_date = Evidence.of(texts, context).decide(context).type == "date"
                readings.append(_Reading(elements, trial, texts, is_date))
    readings = [reading for reading in readings if not _is_wrapper(reading, readings)]
    varied = [reading for reading in readings if len(set(reading.texts)) > 1] or readings
    dates = [reading for reading in varied if reading.is_date]
    exact = [reading for reading in dates if reading.field.attribute == f"{HEADING}:datetime"]
    return next(iter(exact or dates or varied), None)


def _is_wrapper(reading: _Reading, others: list[_Reading]) -> bool:
    """Whether it is a row of a table, of which one cell is the safer guide."""
    first = reading.elements[0]
    return first.tag == "tr" and any(other.elements[0] is not first for other in others)


def _divides(kind: _Kind, reading: _Reading) -> bool:
    if all(PAGE.search(text) and re.search(r"\d", text) for text in reading.texts):
        return False  # the marks that endless scrolling leaves between its pages
    is_named = all(map(is_heading_like, kind.elements))
    if len(kind.before) < 2:
        return is_named and reading.is_date
    if 0 not in kind.before:
        return is_named or reading.is_date
    is_plain = all(e.last_leaf - e.first_leaf <= 2 and e.length <= 60 for e in kind.elements)
    return is_named or reading.is_date or is_plain


def _judge_lone(
    kind: _Kind, reading: _Reading, items: list[Item], has_date: bool
) -> tuple[bool, bool]:
    """Whether a page's only heading is a field, or will be one if another page has another."""
    element, head = kind.elements[0], items[0][0]
    if not is_heading_like(element) or (element.is_header_row and len(element.children) > 1):
        return False, False
    is_near = head.first_leaf - element.last_leaf <= (_MAX_PARTS if head.tag == "tr" else 2)
    if reading.is_date:
        is_whole = reading.elements[0].length * 2 >= element.length
        is_close = 0 not in kind.before or is_near
        return is_whole and is_close and not has_date, is_whole and is_close and has_date
    if list(kind.before) != [0] or element.tag == "h1" or PAGE.search(reading.texts[0]):
        return False, False
    is_count = re.search(r"\d\D+\d", reading.texts[0]) and not names_day(reading.texts[0])
    return False, is_near and not is_count


def _free_name(is_date: bool, taken: Sequence[str]) -> str:
    names = ("date", "section_date") if is_date else ("section", "subsection")
    numbered = (f"{names[1]}_{number}" for number in count(2))
    return next(name for group in (names, numbered) for name in group if name not in taken)


def _selector(document: Document, elements: list[Element], items: list[Item]) -> str | None:
    """A selector of these headings that finds no item, if there is one."""
    heads = {item[0] for item in items}
    wrappers = {e for head in heads for e in document.tree.within(head) if e.length == head.length}
    for selector in _selectors(document, elements, items[-1][-1].end):
        found = set(document.tree.elements_of(document.select(selector)))
        if found.issuperset(elements) and found.isdisjoint(wrappers):
            return selector
    return None


def _selectors(document: Document, elements: list[Element], end: int) -> Iterator[str]:
    """`end` is the index at which the list ends."""
    first = elements[0]
    row = first.parent
    if first.tag in ("td", "th") and row and len(row.children) == 1 and not row.marks + first.marks:
        lone = f"{tag_of(first)}{'[colspan]' * ('colspan' in first.attributes)}:only-child"
        found = document.tree.elements_of(document.select(lone))
        if [element for element in found if first.index <= element.index <= end] == elements:
            yield lone
    # Headings of empty sections below the last item are alike, and must not narrow the selector.
    later = document.tree.elements[end + 1 :]
    alike = [e for e in later if (e.path, e.marks) == (first.path, first.marks)]
    nearest = item_selector(document, elements + alike)
    yield nearest
    # Headings may differ from the items only by a class of state, or by having no link.
    yield from (f"{nearest}.{name}" for name in first.get("class").split() if is_plain_name(name))
    yield f"{nearest}:not(:has(a))"
