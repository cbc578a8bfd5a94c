"""Gives each item the heading that it stands under, on its own page or an earlier one."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from gleanery.extract.listing.cells import matched, read_cell
from gleanery.extract.listing.plan import HEADING, Cells, Field
from gleanery.html.document import Document
from gleanery.html.text import is_undisplayed
from gleanery.html.tree import HEADINGS, Element
from gleanery.html.words import any_word

_CONTINUED = any_word("continued")
_REMARK = re.compile(
    rf"\s*(?:[(\[（](?:{_CONTINUED}\.?|\d{{1,3}}(?: [^\W\d]+)?)[)\]）]"
    rf"|[,–—-] {_CONTINUED}\.?|[:：])$",
    re.IGNORECASE,
)


def heading_text(document: Document, element: Element, field: Field) -> str:
    """The heading's value, without a count of its items or a remark that it is continued."""
    attribute = (field.attribute or "").removeprefix(HEADING).removeprefix(":") or None
    return matched(_REMARK.sub("", read_cell(document, element.node, attribute)), field.pattern)


def headings_above(
    document: Document, heads: list[Element], fields: Sequence[Field], found: list[list[Element]]
) -> list[dict[str, tuple[str, Element]]]:
    """For each item, the value and element of each heading field. `found` are the fields' matches.

    Outer headings come first among the fields: a month's heading ends the day before it.
    """
    above: list[dict[str, tuple[str, Element]]] = [{} for _ in heads]
    outer: list[Element] = []
    for field, matches in zip(fields, found, strict=True):
        values = {e: heading_text(document, e, field) for e in matches if _is_seen(e)}
        ends = [e for e in (*outer, *_rivals(document, heads, matches)) if e not in values]
        marks = sorted([*values, *ends], key=lambda element: element.index)
        starts = [mark.index for mark in marks]
        nearest = [marks[at - 1] if (at := bisect_right(starts, h.index)) else None for h in heads]
        scopes: dict[Element, Element] = {}
        for head, mark in zip(heads, nearest, strict=True):
            if mark is not None and mark in values and mark not in scopes:
                scopes[mark] = next(e for e in mark.ancestors() if e.contains(head))
        # Where each section has its own wrapper, an item outside of them has no heading.
        is_wrapped = len(set(scopes.values())) == len(scopes)
        for own, head, mark in zip(above, heads, nearest, strict=True):
            if mark is not None and values.get(mark):
                if not is_wrapped or scopes[mark].contains(head):
                    own[field.name] = (values[mark], mark)
        outer += values
    return above


def outer_first(document: Document, fields: Sequence[Field]) -> list[Field]:
    """The fields, with the headings among them in the order in which they nest on this page."""
    tree = document.tree
    found = {f: tree.elements_of(document.select(f.selector)) for f in fields if f.is_heading}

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


def _is_seen(heading: Element) -> bool:
    """An empty cell heads nothing, nor does a hidden twin that a script will pin to the top."""
    parent = heading.parent
    is_wrapped = parent is not None and parent.length == heading.length
    holders = [heading, parent] if parent is not None and is_wrapped else [heading]
    return heading.length > 0 and not any(is_undisplayed(holder.node) for holder in holders)


def _rivals(document: Document, heads: list[Element], matches: list[Element]) -> list[Element]:
    """Other headings of the same or a higher rank, which open a section of another kind."""
    if not matches or matches[0].tag not in HEADINGS:
        return []
    holders = {holder for head in heads for holder in head.ancestors()}
    ranks = ", ".join(HEADINGS[: HEADINGS.index(matches[0].tag) + 1])
    rivals = set(document.tree.elements_of(document.select(ranks))) - set(heads)
    return [rival for rival in rivals if rival.parent in holders and not rival.hidden]


class OpenSections:
    """The headings in force at the end of a page, which the next page's first items are under."""

    def __init__(self, last: Cells) -> None:
        self.last = last
        self._earlier: list[Cells] = []

    def carry_into(self, rows: Sequence[Cells], fields: Sequence[Field]) -> None:
        """Complete the rows that stand above the page's first heading."""
        names = [field.name for field in fields if field.is_heading]
        if not (names and rows):
            return
        repeated = self._repeated(rows, names)
        unheaded = list(names)
        for number, cells in enumerate(rows):
            source = repeated[number] if number < len(repeated) else self.last
            is_new_section = False
            for name in names:
                if name in unheaded and (name in cells or is_new_section):
                    unheaded.remove(name)
                if name in unheaded and name in source:
                    cells[name] = source[name]
                is_new_section |= cells.get(name) != source.get(name)

    def end_page(self, rows: Sequence[Cells], fields: Sequence[Field]) -> None:
        if rows:
            self._earlier = list(rows)
            self.last = {
                f.name: rows[-1][f.name] for f in fields if f.is_heading and f.name in rows[-1]
            }

    def _repeated(self, rows: Sequence[Cells], names: list[str]) -> list[Cells]:
        """The last rows of the page before, if this page starts with them again."""

        def own(cells: Cells) -> Cells:
            return {name: cell for name, cell in cells.items() if name not in names}

        first = own(rows[0])
        for start, cells in enumerate(self._earlier):
            if own(cells) == first:
                pairs = zip(self._earlier[start:], rows, strict=False)
                if all(own(before) == own(now) for before, now in pairs):
                    return self._earlier[start:]
        return []
