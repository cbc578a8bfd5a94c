"""Writes a short selector for each column, and tries it against the items before offering it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from gleanery.extract.listing.columns import Column
from gleanery.extract.listing.selectors import tag_of
from gleanery.extract.listing.slots import Members, Slot
from gleanery.html.css import alternatives, select
from gleanery.html.document import Document
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import HEADINGS, Element, Item, is_styling

_TELLING_TAGS = (*HEADINGS, "time", "img", "address", "cite", "del", "dd", "dt", "blockquote")
_MAX_TRIES = 60
_MAX_FULL_TRIES = 24
_MAX_WRONG = 0.25
_AMBIGUOUS = 0.001


class FieldSelectors:
    def __init__(self, document: Document, items: list[Item]) -> None:
        self._tree = document.tree
        self._items = items
        self._heads = [item[0].node for item in items]
        self._owner = {
            element.index: number
            for number, item in enumerate(items)
            for part in item
            for element in self._tree.within(part)
        }
        holders = items[0][0].ancestors()
        self._root = next(e for e in holders if all(e.contains(item[0]) for item in items)).node

    def write(self, column: Column) -> str | None:
        """The column's selector, or None if each one tried reads many wrong values."""
        slot, members = column.slot, column.members
        if cell := _enclosing_cell(column):
            slot, members = cell, cell.members
        selector, errors = self._best(slot, column, members, members)
        if errors and len(column.slots) > 1:
            apart = (self._best(one, column, one.members, members)[0] for one in column.slots)
            union = ", ".join(dict.fromkeys(apart))
            if (union_errors := self._errors(union, column, members, members)) < errors:
                selector, errors = union, union_errors
        needed = column.name in ("title", "link")
        return selector if needed or errors <= _MAX_WRONG * len(members) else None

    def _best(
        self, slot: Slot, column: Column, members: Members, allowed: Members
    ) -> tuple[str, float]:
        candidates = list(islice(dict.fromkeys(_candidates(slot)), _MAX_TRIES))
        probes = [min(slot.members), max(slot.members)]
        likely = (s for s in candidates if all(self._finds(s, column, slot, n) for n in probes))
        best, fewest = candidates[-1], float("inf")
        for selector in islice(likely, _MAX_FULL_TRIES):
            errors = self._errors(selector, column, members, allowed)
            if errors < fewest:
                best, fewest = selector, errors
            if errors == 0:
                break
        if fewest == float("inf"):
            fewest = self._errors(best, column, members, allowed)
        return best, fewest

    def _finds(self, selector: str, column: Column, slot: Slot, item: int) -> bool:
        """A quick trial on one item, which most candidates fail."""
        if len(self._items[item]) > 1:
            return True
        head = self._heads[item]
        found = _readable(column, self._tree.elements_of(select(head, selector, [head])))
        return found[:1] == _readable(column, slot.members[item])[:1]

    def _errors(self, selector: str, column: Column, members: Members, allowed: Members) -> float:
        """The number of items that the selector misreads. It may also find what is `allowed`."""
        found: Members = {}
        for alternative in alternatives(selector):
            nodes = select(self._root, alternative, self._heads)
            for element in _readable(column, self._tree.elements_of(nodes)):
                if (item := self._owner.get(element.index)) is not None:
                    found.setdefault(item, []).append(element)
        errors = 0.0
        for item in found.keys() | members.keys():
            got = found.get(item, [])
            wanted = _readable(column, members.get(item) or allowed.get(item, []))
            if got != wanted:
                # The first match is the one read, but a second would stand in when it is missing.
                errors += _AMBIGUOUS if got[:1] == wanted[:1] and not column.multiple else 1
        return errors


def _readable(column: Column, elements: list[Element]) -> list[Element]:
    return [element for element in elements if element.length or column.attribute]


def _enclosing_cell(column: Column) -> Slot | None:
    """The table cell that holds only this text. It is a safer guide than the markup inside it."""
    if column.attribute or column.multiple or not column.header:
        return None
    if column.within(*STRUCK_TAGS):  # a cell's text leaves out what is struck out
        return None
    cell = next((slot for slot in column.slot.lineage() if slot.depth == 1), None)
    own = column.members
    if cell is None or any(
        held[0].length != (own[item][0].length if item in own else 0)
        for item, held in cell.members.items()
    ):
        return None
    return cell


def _steps(slot: Slot) -> tuple[list[str], list[str], list[str]]:
    """Selectors for the slot's own elements: those that tell, the plain, and those by position."""
    elements = slot.elements
    tag = tag_of(elements[0]) if len({element.tag for element in elements}) == 1 else ""
    marks = slot.marks
    telling = [mark for mark in marks if not is_styling(mark)][:3]
    telling += [tag + mark for mark in telling[:1]] + [tag] * (tag in _TELLING_TAGS)
    if slot.step:
        telling.insert(0 if slot.label else len(telling), slot.step)
    if tag in ("td", "th", "") and slot.parent:
        usual = Counter(element.nth for element in elements).most_common(1)[0][0]
        return [*telling, f"{tag}:nth-child({usual})"], [], []
    plain = [tag or "*", *(tag + mark for mark in marks if is_styling(mark))][:3]
    if len(marks) > 1:
        plain.append(tag + "".join(marks[:4]))
    if not any(element.get("class") for element in elements):
        plain.append(f"{tag}:not([class])")
    if slot.parent is None or slot.multiple:
        return telling, plain, []
    usual = Counter(element.nth_of_type for element in elements).most_common(1)[0][0]
    placed = [f"{tag}:nth-of-type({usual})"]
    if slot.share(lambda element: element.parent and element.parent.children[-1] is element) == 1:
        placed.append(f"{tag}:last-of-type")
    return telling, plain, placed


def _candidates(slot: Slot) -> Iterator[str]:
    """Selectors that might do, from the most likely to hold on other pages to the least."""
    if slot.is_head:
        yield ":scope"
        return
    lineage = [holder for holder in slot.lineage() if not holder.is_head]
    steps = [_steps(holder) for holder in lineage]
    telling, plain, placed = steps[0]
    yield from telling
    anchors = [own[0][:2] for own in steps[1:5]]
    for anchor in (anchor for level in anchors for anchor in level):
        yield from (f"{anchor} {step}" for step in (telling + plain)[:2])
    for anchor in anchors[0] if anchors else ():
        yield from (f"{anchor} > {step}" for step in telling[-2:] + plain[:2] + placed)
    yield from (step for step in plain if step not in ("span", "div", "*"))
    yield from placed
    # The whole path, with more and more of its steps by position.
    top = lineage[-1]
    start = ":scope + " + "* + " * (top.offset - 1) if top.offset else ":scope > "
    for exact in range(len(lineage) + 1):
        path = [
            (own[2] or own[0][-1:] or own[1])[0] if level < exact else (own[0] + own[1])[0]
            for level, own in enumerate(steps)
        ]
        if 1 < exact < len(lineage):
            yield " > ".join(reversed(path[:exact]))
        yield start + " > ".join(reversed(path))
