"""Writes short CSS selectors for items and fields, of the kind that will hold on other pages too.

Candidates are tried against the page, starting with those most likely to survive a change to it.
"""

import re
from collections.abc import Iterator
from itertools import islice, product
from math import inf
from statistics import mode
from typing import NamedTuple

from gleanery.extract.listing.columns import ListColumn
from gleanery.extract.listing.plan import Field
from gleanery.extract.listing.price_wording import LONGEST_CAPTIONED, read_caption
from gleanery.extract.listing.slots import Members, Slot, shared_marks
from gleanery.extract.listing.table_rows import find_header_texts, find_row_label, has_label
from gleanery.html.aria import panel_selector
from gleanery.html.css import is_plain_name, quote, select, split_selectors
from gleanery.html.document import Document
from gleanery.html.frames import FRAME_URL
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import HEADINGS, Element, Item, is_styling

_MAX_ITEM_CANDIDATES = 80
_MISSED_ITEM_COST = 3
_MAX_FIELD_CANDIDATES = 60
_MAX_FULL_CHECKS = 24
_MAX_WRONG_SHARE = 0.25
_SECOND_MATCH_COST = 0.001
_LANDMARK_TAGS = ("main", "table", "ul", "ol", "dl", "section", "nav", "body")
_SEMANTIC_TAGS = (*HEADINGS, "time", "img", "address", "cite", "del", "dd", "dt", "blockquote")


def tag_selector(element: Element) -> str:
    """The element's tag as a selector, unless it has a namespace."""
    return element.tag if is_plain_name(element.tag) else "*"


def anchor_selectors(element: Element) -> list[str]:
    """Selectors for an element that stands once on the page."""
    name, tag = element.get("id"), tag_selector(element)
    by_id = [f"#{name}"] if is_plain_name(name) and not re.search(r"\d{2}|\d$", name) else []
    by_tag = [tag] if tag in _LANDMARK_TAGS else []
    by_class = [tag + mark for mark in element.marks[:2]]
    if FRAME_URL in element.attributes:  # a link may lead to the frame's next page, with no host
        return [f":is(body, [{FRAME_URL}])", f"[{FRAME_URL}]"]
    if shared := panel_selector(element):  # the next tab's panel will have another id
        return [shared, *by_id]
    return [*by_id, *by_class, *by_tag]


def _shared_tag(elements: list[Element]) -> str:
    return tag_selector(elements[0]) if len({element.tag for element in elements}) == 1 else ""


# Items


def write_item_selector(document: Document, heads: list[Element]) -> str:
    """The simplest selector of these elements. Failing that, the one that comes closest."""
    wanted = set(heads)
    costs: dict[str, int] = {}
    extras: dict[str, list[Element]] = {}

    paths = {head.path for head in heads}

    def would_be_row(element: Element) -> bool:
        # An empty link, such as a drawn logo, still gives a row its link.
        return bool(element.leaf_count) or (element.link is element and element.path not in paths)

    def candidates() -> Iterator[str]:
        yield from islice(_item_candidates(heads), _MAX_ITEM_CANDIDATES)
        closest = min(costs, key=costs.__getitem__)
        yield from (closest + test for test in _exclusions(document, heads, extras[closest]))

    for selector in candidates():
        found = list(filter(would_be_row, document.select_elements(selector)))
        extras[selector] = [e for e in found if e not in wanted and not e.is_header_row]
        costs[selector] = len(extras[selector]) + _MISSED_ITEM_COST * len(wanted.difference(found))
        if not costs[selector]:
            break
    return min(costs, key=costs.__getitem__)


def _item_candidates(heads: list[Element]) -> Iterator[str]:
    tag, marks = _shared_tag(heads), shared_marks(heads)
    by_class = [tag + mark for mark in marks[:3]]
    if len(marks) > 1:
        by_class.append(tag + "".join(marks[:3]))
    if all(head.get("role") == "row" for head in heads) and tag != "tr":
        yield "[role=row]"  # its classes may tell a state that only this page's rows are in
    yield from (step for step in by_class if not is_styling(step.removeprefix(tag)))
    yield from _under_near_ancestors(heads, by_class, tag or "*")
    ancestors = list(heads[0].ancestors())
    common = [element for element in ancestors if element.contains(heads[-1])]
    for holder in common[:4]:
        for anchor in anchor_selectors(holder)[:2]:
            yield from (f"{anchor} {step}" for step in by_class[:2])
    yield from by_class
    if len({head.path for head in heads}) > 1 and (headers := find_header_texts(heads[0])):
        yield f"table:has(tr:contains({quote(max(headers, key=len))})) > * > tr"
    if len({head.path for head in heads}) > 1:
        anchors = (anchor for holder in common[:4] for anchor in anchor_selectors(holder)[:1])
        yield from (f"{anchor} {tag or '*'}" for anchor in anchors)
    # The whole path by tags, and then with the position of each common ancestor.
    path, own = ancestors[:-1][:12][::-1], by_class[0] if by_class else tag or "*"
    yield " > ".join([*map(tag_selector, path), own])
    yield " > ".join([*(nth_selector(e) if e in common else tag_selector(e) for e in path), own])


def nth_selector(element: Element) -> str:
    return f"{tag_selector(element)}:nth-of-type({element.nth_of_type})"


def _under_near_ancestors(heads: list[Element], by_class: list[str], tag: str) -> Iterator[str]:
    path, holders = "", heads
    for _ in range(8):
        if any(holder.parent is None for holder in holders):
            break
        holders = list(dict.fromkeys(holder.parent for holder in holders if holder.parent))
        first = holders[0]
        shared = [tag_selector(first) + mark for mark in shared_marks(holders)[:2]]
        for anchor in anchor_selectors(first) if len(holders) == 1 else shared:
            yield from (f"{anchor} {step}" for step in by_class[:2])
            yield from (f"{anchor} > {path}{step}" for step in [*by_class[:1], tag])
        path = f"{tag_selector(first)} > {path}"


def _exclusions(document: Document, heads: list[Element], extras: list[Element]) -> Iterator[str]:
    """Pseudo-classes that the items pass and some extra matches may not, mildest first."""
    theirs = dict.fromkeys(mark for extra in extras for mark in extra.marks)
    foreign = [mark for mark in theirs if not any(mark in head.marks for head in heads)]
    yield from (f":not({mark})" for mark in foreign[:4])
    if len(foreign) > 1:
        yield f":not({', '.join(foreign[:6])})"

    def contents(element: Element) -> dict[str, None]:
        inner = (e for e in document.tree.within(element)[1:80] if e.length)
        return dict.fromkeys(step for e in inner for step in (*e.marks[:1], tag_selector(e)))

    held = [contents(head) for head in heads]
    always = [step for step in held[0] if all(step in other for other in held)]
    always.sort(key=lambda step: not re.search(r"title|name|^h\d$|^a$", step))
    yield from (f":has({step})" for step in always[:12])
    if len(labels := set(map(find_row_label, heads))) == 1 and (label := labels.pop()):
        yield has_label(label)
    if heads[0].tag == "tr":
        yield f":has(> :nth-child({min(len(head.children) for head in heads)}))"
    yield ":not(:first-child)"


# Fields


class FieldSelectorWriter:
    def __init__(self, document: Document, items: list[Item]) -> None:
        self._tree = document.tree
        self._items = items
        self._matches: dict[str, list[Element]] = {}
        self._heads = [item[0].node for item in items]
        self._item_numbers = {
            element: number
            for number, item in enumerate(items)
            for part in item
            for element in self._tree.within(part)
        }
        holders = items[0][0].ancestors()
        self._root = next(e for e in holders if all(e.contains(item[0]) for item in items)).node

    def write_fields(self, columns: list[ListColumn]) -> list[Field]:
        """A field for each column that has a selector."""
        return [
            Field(
                name=column.name,
                type="url" if column.is_url else "string",
                selector=selector,
                attribute=column.attribute,
                pattern=column.pattern,
                multiple=column.multiple,
            )
            for column in columns
            if (selector := self._write(column))
        ]

    def _write(self, column: ListColumn) -> str | None:
        """The column's selector, or None if each one tried reads many wrong values."""
        slot, members = column.slot, column.members
        if cell := _find_enclosing_cell(column):
            slot, members = cell, cell.members
        # A value that is only a part of its element's text is missing where the element is not.
        is_part = bool(column.pattern or (column.attribute and column.holds_prices))
        allowed = slot.members | members if is_part else members
        selector, errors = self._find_best(slot, column, members, allowed)
        if errors and len(column.slots) > 1:
            parts = [self._find_best(one, column, one.members, members)[0] for one in column.slots]
            for order in (parts, parts[::-1]):  # the commoner may also find a former price
                union = ", ".join(dict.fromkeys(order))
                if (union_errors := self._count_errors(union, column, members, members)) < errors:
                    selector, errors = union, union_errors
        is_needed = column.name in ("title", "link")
        return selector if is_needed or errors <= _MAX_WRONG_SHARE * len(members) else None

    def _find_best(
        self, slot: Slot, column: ListColumn, members: Members, allowed: Members
    ) -> tuple[str, float]:
        candidates = list(islice(dict.fromkeys(_field_candidates(slot)), _MAX_FIELD_CANDIDATES))
        probes = [min(slot.members), max(slot.members)]
        likely = (s for s in candidates if all(self._finds(s, column, slot, n) for n in probes))
        best, fewest = candidates[-1], inf
        for selector in islice(likely, _MAX_FULL_CHECKS):
            errors = self._count_errors(selector, column, members, allowed)
            if errors < fewest:
                best, fewest = selector, errors
            if errors == 0:
                break
        return best, fewest if fewest < inf else self._count_errors(best, column, members, allowed)

    def _finds(self, selector: str, column: ListColumn, slot: Slot, item: int) -> bool:
        """A quick check on one item, which most candidates fail."""
        if len(self._items[item]) > 1:
            return True
        head = self._heads[item]
        found = _readable(column, self._tree.elements_of(select(head, selector, [head])))
        return found[:1] == _readable(column, slot.members[item])[:1]

    def _count_errors(
        self, selector: str, column: ListColumn, members: Members, allowed: Members
    ) -> float:
        """The number of items that the selector misreads. It may also find what is `allowed`."""
        found: Members = {}
        for alternative in split_selectors(selector):
            if alternative not in self._matches:
                nodes = select(self._root, alternative, self._heads)
                self._matches[alternative] = self._tree.elements_of(nodes)
            for element in _readable(column, self._matches[alternative]):
                if (item := self._item_numbers.get(element)) is not None:
                    found.setdefault(item, []).append(element)
        errors = 0.0
        for item in found.keys() | members.keys():
            got = found.get(item, [])
            wanted = _readable(column, members.get(item) or allowed.get(item, []))
            if got != wanted:
                # The first match is the one read, but a second would stand in when it is missing.
                errors += _SECOND_MATCH_COST if got[:1] == wanted[:1] and not column.multiple else 1
        return errors


def _readable(column: ListColumn, elements: list[Element]) -> list[Element]:
    return [element for element in elements if element.length or column.attribute]


def _find_enclosing_cell(column: ListColumn) -> Slot | None:
    """The table cell that holds only this text. It is a safer guide than the markup inside it."""
    if column.attribute or column.multiple or not column.header:
        return None
    cell = next((slot for slot in column.slot.lineage if slot.depth == 1), None)
    if cell is None or column.is_within(*STRUCK_TAGS):  # a cell's text omits what is struck out
        return None
    lengths = {item: held[0].length for item, held in column.members.items()}
    is_all = all(held[0].length == lengths.get(item, 0) for item, held in cell.members.items())
    return cell if is_all else None


class _Steps(NamedTuple):
    """Selectors of a slot's own elements, without their ancestors."""

    semantic: list[str]
    """By what they are. A table cell's position counts as such."""
    plain: list[str]
    """By their tag, or by classes that only style them."""
    positional: list[str]


def _find_steps(slot: Slot) -> _Steps:
    tag = _shared_tag(slot.elements)
    semantic = [mark for mark in slot.marks if not is_styling(mark)][:3]
    if semantic:
        semantic.append(tag + semantic[0])
    if tag in _SEMANTIC_TAGS:
        semantic.append(tag)
    if slot.parent and (slot.elements[0].is_grid_cell or "aria-colindex" in (slot.selector or "")):
        # A cell's classes tell its state or its looks, which all the cells may come to share.
        place = f"[role={slot.elements[0].get('role')}]:nth-child({slot.elements[0].nth})"
        return _Steps([slot.selector or place], [], [])
    if slot.selector:
        semantic.insert(0 if slot.label else len(semantic), slot.selector)
    if tag in ("td", "th", "") and slot.parent:
        return _Steps([*semantic, f"{tag}:nth-child({mode(e.nth for e in slot.elements)})"], [], [])
    plain = [tag or "*", *(tag + mark for mark in slot.marks if is_styling(mark))][:3]
    if len(slot.marks) > 1:
        plain.append(tag + "".join(slot.marks[:4]))
    if not any(element.get("class") for element in slot.elements):
        plain.append(f"{tag}:not([class])")
    return _Steps(
        semantic, plain, [*_positional_steps(slot, tag), *_steps_past_captions(slot, tag)]
    )


def _steps_past_captions(slot: Slot, tag: str) -> list[str]:
    """For a line whose position shifts, since only some items have one such as "Delivery $5"."""
    if slot.parent is None or slot.multiple or read_caption(slot.elements[0].text):
        return []
    others = (e for other in slot.parent.children if other is not slot for e in other.elements)
    captions = (
        read_caption(e.text) for e in others if e.tag == tag and e.length <= LONGEST_CAPTIONED
    )
    words = sorted({caption.words for caption in captions if caption})
    return (
        [tag + "".join(f":not({tag}:contains({quote(word)}))" for word in words)] if words else []
    )


def _positional_steps(slot: Slot, tag: str) -> list[str]:
    if slot.parent is None or slot.multiple:
        return []
    steps = [f"{tag}:nth-of-type({mode(element.nth_of_type for element in slot.elements)})"]
    if all(element.parent and element.parent.children[-1] is element for element in slot.elements):
        steps.append(f"{tag}:last-of-type")
    return steps


def _field_candidates(slot: Slot) -> Iterator[str]:
    lineage = [holder for holder in slot.lineage if holder.parent or holder.offset]
    if not lineage:  # the slot is the item's head
        yield ":scope"
        return
    levels = [_find_steps(holder) for holder in lineage]
    semantic, plain, positional = levels[0]
    yield from semantic
    for holder in levels[1:5]:
        for anchor, step in product(holder.semantic[:2], (semantic + plain)[:2]):
            yield f"{anchor} {step}"
    for parent in levels[1:2]:
        for anchor, step in product(parent.semantic[:2], semantic[-2:] + plain[:2] + positional):
            yield f"{anchor} > {step}"
    yield from (step for step in plain if step not in ("span", "div", "*"))
    yield from positional
    yield from _path_candidates(levels, lineage[-1].offset)


def _path_candidates(levels: list[_Steps], offset: int) -> Iterator[str]:
    """The whole path from the item's head, with more and more of its inner steps by position."""
    start = ":scope + " + "* + " * (offset - 1) if offset else ":scope > "
    strict = [(steps.positional or steps.semantic[-1:] or steps.plain)[0] for steps in levels]
    loose = [(steps.semantic + steps.plain)[0] for steps in levels]
    for count in range(len(levels) + 1):
        if 1 < count < len(levels):
            yield " > ".join(reversed(strict[:count]))
        yield start + " > ".join(reversed(strict[:count] + loose[count:]))
