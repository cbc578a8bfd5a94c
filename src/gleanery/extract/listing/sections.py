"""Finds the headings that divide a list, such as days, and reads them as fields of its items."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.dates.words import NAMED_DAYS, vocabularies
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.cells import apply_pattern, read_cell
from gleanery.extract.listing.plan import HEADING, LEADING_TEXT, Cells, Field
from gleanery.extract.listing.selectors import tag_selector, write_item_selector
from gleanery.extract.pagination.controls import PAGE_WORD, is_in_pager
from gleanery.html.css import is_plain_name
from gleanery.html.document import Document
from gleanery.html.text import is_undisplayed
from gleanery.html.tree import HEADINGS, Element, Item, Tree

LONGEST_HEADING = 120
LONGEST_DAY = 60
_HEADING_TAGS = frozenset((*HEADINGS, "dt", "caption", "legend", "summary"))
_HEADING_NAME = re.compile(
    r"head(?:er|ing)|divider|separator|sticky|(?<![a-z])(?:day|month)(?![a-z])"
    r"|(?:group|section|category|date)[-_]*(?:title|name|label|head|row|bar)",
    re.IGNORECASE,
)
_DAY_LIKE = re.compile(
    r"^(?=.{5,40}$)(?:[^\W\d]+[.,]* ?){0,3}\d{1,4}(?:[-./年月 ,]|st|nd|rd|th|$)(?!.*[$€£])"
)
_DAY_AND_MONTH = re.compile(
    r"(?:[^\W\d]+[.,]* ?)?\d\d?(?:\.\d\d?\.|/\d\d?|[月월] ?\d\d?[日일])(?: ?\(?[^\W\d]+\)?)?"
)
_DAY_NUMBER = re.compile(r"\d\d?(?:st|nd|rd|th|er)?")
_BLOCKS_ABOVE_LIST = 4
_MAX_KINDS = 20
_MAX_LEVELS = 3
_MAX_PARTS = 12
_CONTINUED = phrase_pattern(words_in(load_toml(__package__, "words.toml")["continued"]))
_REMARK = re.compile(
    rf"\s*(?:[(\[（](?:{_CONTINUED}\.?|\d{{1,3}}(?: [^\W\d]+)?)[)\]）]"
    rf"|[,–—-] {_CONTINUED}\.?|[:：])$",
    re.IGNORECASE,
)


def is_heading_like(element: Element) -> bool:
    """Whether the markup makes the element the heading of what follows it."""
    if not 0 < element.length <= LONGEST_HEADING:
        return False
    if element.tag == "tr" and (element.is_header_row or len(element.children) == 1):
        return True
    inner = [child for child in element.children if child.length]
    is_named = element.tag in _HEADING_TAGS or _HEADING_NAME.search(element.names) is not None
    return is_named or (bool(inner) and inner[0].tag in HEADINGS)


def looks_like_day(text: str) -> bool:
    """A quick test by shape alone: a few words, then a number that is no price."""
    return _DAY_LIKE.search(text) is not None


@lru_cache(maxsize=4096)
def is_day_heading(text: str) -> bool:
    """Whether a heading is a date, with or without its year, or a weekday, in any language."""
    if not 0 < len(text) <= LONGEST_DAY:
        return False
    if _DAY_AND_MONTH.fullmatch(text) or scan_date(text, "en"):
        return True
    words = {word for word in re.findall(r"\w+", text.lower()) if not _DAY_NUMBER.fullmatch(word)}
    if not 0 < len(words) <= 2:
        return False
    return words <= NAMED_DAYS.keys() or any(words <= v.weekdays for v in vocabularies("en"))


# Learning the fields


@dataclass(eq=False)
class _Dividers:
    """Like elements that stand between the items."""

    elements: list[Element] = field(default_factory=list)
    above_items: set[int] = field(default_factory=set)
    """The numbers of the items that have one just above them."""


class _HeadingValues(NamedTuple):
    """One part of each divider, and what a field reads in it."""

    elements: list[Element]
    field: Field
    texts: list[str]
    is_date: bool

    @property
    def vary(self) -> bool:
        return len(set(self.texts)) > 1

    @property
    def are_days(self) -> bool:
        """Whether they are dates with a day, and not merely months or years."""
        return self.is_date and all(len(re.findall(r"\d+", text)) > 1 for text in self.texts)


def learn_section_fields(
    document: Document, items: list[Item], context: Context, taken: Sequence[str]
) -> tuple[list[Field], list[Field]]:
    """Two lists of heading fields: those that vary, outermost first, and those with one value."""
    names = list(taken)
    fields: list[Field] = []
    constants: list[Field] = []
    kinds = _find_dividers(document.tree, items)
    found = [(one, values) for one in kinds if (values := _choose_values(document, one, context))]
    # The day is the items' date. A lone month above the days, as on a calendar, adds nothing to it.
    if days := [pair for pair in found if pair[1].are_days and _are_headings(*pair)]:
        others = (pair for pair in found if pair not in days)
        found = [*days, *(pair for pair in others if pair[1].vary or not pair[1].is_date)]
    for dividers, values in found:
        if len(fields) == _MAX_LEVELS:
            break
        if values.vary:
            is_heading = _are_headings(dividers, values)
        else:
            is_heading = _is_lone_heading(dividers, values, items[0][0])
        if is_heading and (selector := _write_selector(document, values.elements, items)):
            # A lone heading becomes a field once another page has another. A date is one at once.
            is_field = values.vary or (values.is_date and "date" not in names)
            names.append(_choose_name(values.is_date, names))
            learned = replace(values.field, name=names[-1], selector=selector)
            (fields if is_field else constants).append(learned)
    return order_outer_first(document, fields), constants


def _find_dividers(tree: Tree, items: list[Item]) -> list[_Dividers]:
    kinds: dict[object, _Dividers] = {}
    start = 1
    for number, item in enumerate(items):
        blocks = list(_blocks_before(tree, start, item[0]))
        start = item[-1].end + 1
        for block in blocks if number else blocks[-_BLOCKS_ABOVE_LIST:]:
            for element in _find_captions(tree, block):
                cells = len(element.children) if element.tag == "tr" else 0
                kind = kinds.setdefault((element.path, element.marks[:1], cells), _Dividers())
                kind.elements.append(element)
                kind.above_items.add(number)
    merged: list[_Dividers] = []
    for kind in kinds.values():
        if twin := next((other for other in merged if _are_variants(other, kind)), None):
            twin.elements = sorted(twin.elements + kind.elements, key=lambda e: e.index)
            twin.above_items |= kind.above_items
        elif len(merged) < _MAX_KINDS:
            merged.append(kind)
    return merged


def _blocks_before(tree: Tree, start: int, head: Element) -> Iterator[Element]:
    """The largest elements with text from that index up to the item."""
    while start < head.index:
        element = tree.elements[start]
        if element.contains(head):
            start += 1
            continue
        if element.length and element.tag not in ("aside", "nav", "form", "footer", "button"):
            yield element
        start = element.end + 1


def _find_captions(tree: Tree, block: Element) -> list[Element]:
    found = [element for element in tree.within(block) if element.tag in HEADINGS]
    found = found or (block.children if block.tag in ("thead", "tbody") else [block])
    return [e for e in found if 0 < e.length <= LONGEST_HEADING and e.text and not is_in_pager(e)]


def _are_variants(a: _Dividers, b: _Dividers) -> bool:
    """Whether one is the other with a class more, as today's heading may have."""
    x, y = a.elements[0], b.elements[0]
    is_akin = bool(set(x.marks) & set(y.marks)) or (x.tag in HEADINGS and not (x.marks and y.marks))
    return x.path == y.path and is_akin and a.above_items.isdisjoint(b.above_items)


def _choose_values(
    document: Document, dividers: _Dividers, context: Context
) -> _HeadingValues | None:
    """The part of the headings that is a date, if any is; otherwise their name."""
    options = list(_read_parts(document, dividers, context))
    if len({values.elements[0] for values in options}) > 1:  # a cell is safer than its whole row
        options = [values for values in options if values.elements[0].tag != "tr"]
    varied = [values for values in options if values.vary] or options
    dates = [values for values in varied if values.is_date]
    exact = [values for values in dates if values.field.attribute == f"{HEADING}:datetime"]
    return next(chain(exact, dates, varied), None)


def _read_parts(
    document: Document, dividers: _Dividers, context: Context
) -> Iterator[_HeadingValues]:
    """Each way to read a value from every divider."""
    parts: dict[object, list[Element]] = {}
    for element in dividers.elements:
        for part in document.tree.within(element)[:_MAX_PARTS]:
            place = (part.path, part.nth_of_type) if part is not element else ()
            parts.setdefault(place, []).append(part)
    for elements in (held for held in parts.values() if len(held) == len(dividers.elements)):
        for attribute in (":datetime", "", f":{LEADING_TEXT}"):
            unnamed = Field(name="", selector="", attribute=HEADING + attribute)
            texts = [_read_heading(document, element, unnamed) for element in elements]
            if all(any(map(str.isalnum, text)) for text in texts):
                is_date = ColumnEvidence.of(texts, context).decide(context).type == "date"
                yield _HeadingValues(elements, unnamed, texts, is_date)


def _are_headings(dividers: _Dividers, values: _HeadingValues) -> bool:
    if all(PAGE_WORD.search(text) and re.search(r"\d", text) for text in values.texts):
        return False  # the marks that endless scrolling leaves between its pages
    by_markup = all(map(is_heading_like, dividers.elements))
    if len(dividers.above_items) < 2:
        return by_markup and values.is_date
    are_short = all(e.leaf_count <= 2 and e.length <= 60 for e in dividers.elements)
    return by_markup or values.is_date or (are_short and 0 in dividers.above_items)


def _is_lone_heading(dividers: _Dividers, values: _HeadingValues, first_item: Element) -> bool:
    """Whether the only divider on the page heads a section, and not the page or a table."""
    element, text = dividers.elements[0], values.texts[0]
    if not is_heading_like(element) or (element.is_header_row and len(element.children) > 1):
        return False
    distance = first_item.first_leaf - element.last_leaf
    is_near = distance <= (_MAX_PARTS if first_item.tag == "tr" else 2)
    if values.is_date:
        is_mostly_date = values.elements[0].length * 2 >= element.length
        return is_mostly_date and (is_near or 0 not in dividers.above_items)
    if dividers.above_items != {0} or element.tag == "h1" or PAGE_WORD.search(text):
        return False
    is_count = re.search(r"\d\D+\d", text) and not is_day_heading(text)
    return is_near and not is_count


def _choose_name(is_date: bool, taken: Sequence[str]) -> str:
    names = ("date", "section_date") if is_date else ("section", "subsection")
    numbered = (f"{names[1]}_{number}" for number in count(2))
    return next(name for name in chain(names, numbered) if name not in taken)


def _write_selector(document: Document, elements: list[Element], items: list[Item]) -> str | None:
    """A selector of these headings that finds no item, if there is one."""
    heads = {item[0] for item in items}
    wrappers = {e for head in heads for e in document.tree.within(head) if e.length == head.length}
    for selector in _selector_candidates(document, elements, items[-1][-1].end):
        found = set(document.select_elements(selector))
        if found.issuperset(elements) and found.isdisjoint(wrappers):
            return selector
    return None


def _selector_candidates(document: Document, elements: list[Element], end: int) -> Iterator[str]:
    """`end` is the index at which the list ends."""
    first = elements[0]
    row = first.parent
    if first.tag in ("td", "th") and row and len(row.children) == 1 and not row.marks + first.marks:
        spanning = "[colspan]" if "colspan" in first.attributes else ""
        only_cell = f"{tag_selector(first)}{spanning}:only-child"
        found = document.select_elements(only_cell)
        if [element for element in found if first.index <= element.index <= end] == elements:
            yield only_cell
    # Headings of empty sections below the last item are alike, and must not narrow the selector.
    later = document.tree.elements[end + 1 :]
    alike = [e for e in later if (e.path, e.marks) == (first.path, first.marks)]
    closest = write_item_selector(document, elements + alike)
    yield closest
    # Headings may differ from the items only by a class of state, or by having no link.
    yield from (f"{closest}.{name}" for name in first.get("class").split() if is_plain_name(name))
    yield f"{closest}:not(:has(a))"


def order_outer_first(document: Document, fields: Sequence[Field]) -> list[Field]:
    """The fields, with the headings among them in the order in which they nest on this page."""
    found = {f: document.select_elements(f.selector) for f in fields if f.is_heading}

    def is_outer(one: Field, other: Field) -> bool:
        if not (found[one] and found[other]):
            return False
        tags = found[one][0].tag, found[other][0].tag
        if tags[0] != tags[1] and set(tags) <= set(HEADINGS):
            return tags[0] < tags[1]
        starts = {element.first_leaf for element in found[other]}
        return sum(element.last_leaf in starts for element in found[one]) * 2 > len(found[one])

    nested = iter(sorted(found, key=lambda f: sum(is_outer(other, f) for other in found)))
    return [next(nested) if field.is_heading else field for field in fields]


# Reading the fields


def read_headings_above(
    document: Document, heads: list[Element], matches: Sequence[tuple[Field, list[Element]]]
) -> Iterator[tuple[Element, str, str, Element]]:
    """For each item under a heading: its head, the field's name, the value and the heading.

    `matches` are what each field's selector finds, outer ones first: a month ends the day before.
    """
    outer: list[Element] = []
    for one, found in matches:
        values = {e: _read_heading(document, e, one) for e in found if _is_displayed(e)}
        borders = {*values, *outer, *_find_other_headings(document, heads, found)}
        for head, heading in _pair_with_headings(heads, set(values), borders):
            if values[heading]:
                yield head, one.name, values[heading], heading
        outer += values


def _pair_with_headings(
    heads: list[Element], headings: set[Element], borders: set[Element]
) -> list[tuple[Element, Element]]:
    """Each item with the last border above it, if that border is one of the headings."""
    ordered = sorted(borders, key=lambda element: element.index)
    starts = [border.index for border in ordered]
    pairs = [(head, ordered[at - 1]) for head in heads if (at := bisect_right(starts, head.index))]
    pairs = [(head, border) for head, border in pairs if border in headings]
    wrappers: dict[Element, Element] = {}
    for head, heading in pairs:
        if heading not in wrappers:
            wrappers[heading] = next(e for e in heading.ancestors() if e.contains(head))
    if len(set(wrappers.values())) < len(wrappers):
        return pairs
    # Where each section has its own wrapper, an item outside of them has no heading.
    return [(head, heading) for head, heading in pairs if wrappers[heading].contains(head)]


def _read_heading(document: Document, element: Element, field: Field) -> str:
    """The heading's value, without a count of its items or a remark that it is continued."""
    attribute = (field.attribute or "").removeprefix(HEADING).removeprefix(":") or None
    text = _REMARK.sub("", read_cell(document, element.node, attribute))
    return apply_pattern(text, field.pattern)


def _is_displayed(heading: Element) -> bool:
    """An empty cell heads nothing, nor does a hidden copy that a script will pin to the top."""
    holders = (holder for holder in heading.with_ancestors(1) if holder.length == heading.length)
    return heading.length > 0 and not any(is_undisplayed(holder.node) for holder in holders)


def _find_other_headings(
    document: Document, heads: list[Element], matches: list[Element]
) -> list[Element]:
    """Headings of the same or a higher level, which open a section of another kind."""
    if not matches or matches[0].tag not in HEADINGS:
        return []
    holders = {holder for head in heads for holder in head.ancestors()}
    levels = ", ".join(HEADINGS[: HEADINGS.index(matches[0].tag) + 1])
    others = set(document.select_elements(levels)) - set(heads)
    return [other for other in others if other.parent in holders and not other.hidden]


class OpenSections:
    """The headings in force at the end of a page, which the next page's first items are under."""

    def __init__(self, last: Cells) -> None:
        self.last = last
        self._previous_rows: list[Cells] = []

    def carry_into(self, rows: Sequence[Cells], fields: Sequence[Field]) -> None:
        """Complete the rows that stand above the page's first heading."""
        names = [field.name for field in fields if field.is_heading]
        if not (names and rows):
            return
        overlap = self._find_overlap(rows, names)
        still_open = list(names)
        for number, cells in enumerate(rows):
            source = overlap[number] if number < len(overlap) else self.last
            is_new_section = False
            for name in names:
                if name in still_open and (name in cells or is_new_section):
                    still_open.remove(name)
                if name in still_open and name in source:
                    cells[name] = source[name]
                is_new_section |= cells.get(name) != source.get(name)

    def end_page(self, rows: Sequence[Cells], fields: Sequence[Field]) -> None:
        if rows:
            self._previous_rows = list(rows)
            names = (field.name for field in fields if field.is_heading)
            self.last = {name: rows[-1][name] for name in names if name in rows[-1]}

    def _find_overlap(self, rows: Sequence[Cells], names: list[str]) -> list[Cells]:
        """The last rows of the page before, if this page starts with them again."""

        def own(cells: Cells) -> Cells:
            return {name: cell for name, cell in cells.items() if name not in names}

        first = own(rows[0])
        for start, cells in enumerate(self._previous_rows):
            if own(cells) == first:
                tail = self._previous_rows[start:]
                if all(own(before) == own(now) for before, now in zip(tail, rows, strict=False)):
                    return tail
        return []
