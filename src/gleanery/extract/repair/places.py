"""Where a column stands: what the page calls it, in words that show and in its markup."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.plan import FOLLOWING_TEXT
from gleanery.html.document import Document
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import Element, Tree, is_styling, split_words

_TABLE_PARTS = {
    "table": ("table", "grid"),
    "cell": ("td", "th", "cell", "gridcell", "rowheader", "columnheader"),
    "header": ("th", "columnheader"),
}
_SAMPLE = 16
_MARKUP_SAMPLE = 50
_LONGEST_CAPTION = 40
_OPENING_LABEL = re.compile(r"([^\W\d][^:：\d]{0,28})[:：](?!//)")
_AROUND_NUMBER = re.compile(r"(\D{0,24})\d[\d.,]*[kKM]?\b(\D{0,24})")


@dataclass(frozen=True)
class Place:
    caption: tuple[str, ...] = ()
    """The stems of its table header or its label."""
    unit: tuple[str, ...] = ()
    """The stems of the words around its number."""
    marks: tuple[str, ...] = ()
    """The stems of the classes that it bears."""
    struck: bool = False
    spot: tuple[int, ...] = ()
    """Its position among its siblings, and that of its parent."""


def stems(text: str) -> tuple[str, ...]:
    """A text's words, cut so that `Beds` and `1 bed` meet. Signs count, as in `+/-` and `%`."""
    words = re.findall(r"[^\W\d_]+|\d+|[%#+°]", text.casefold())
    return tuple(sorted({(word.rstrip("s") or word)[:6] for word in words}))


def place_of(
    document: Document, nodes: Sequence[LexborNode], rows: Sequence[Row], attribute: str | None
) -> Place:
    """The place of the column whose values were read from these nodes."""
    tree = document.tree
    elements = tree.elements_of(list(nodes[:_SAMPLE]))
    if not elements:
        return Place()
    heads = set(tree.elements_of([part for row in rows for part in row.parts]))
    if attribute == FOLLOWING_TEXT:  # the element is what comes before the value
        return Place(_shared([element.text for element in elements], enough=2))
    readers = (_header, _data_label, _own_label, lambda e: _neighbour(tree, e, heads))
    captions = (
        _shared([reader(element) for element in elements], enough=1 if reader is _header else 2)
        for reader in readers
    )
    unit = _shared([_unit(element) for element in elements], enough=2)
    marks = _shared([_marks(element, heads) for element in elements], enough=1)
    struck = all(any(e.tag in STRUCK_TAGS for e in (one, *one.ancestors())) for one in elements)
    spots = Counter(
        tuple(e.nth for e in takewhile(lambda e: e not in heads, (one, one.parent or one)))
        for one in elements
    )
    return Place(next(filter(None, captions), ()), unit, marks, struck, spots.most_common(1)[0][0])


def markup_of(document: Document, rows: Sequence[Row]) -> dict[str, float]:
    """For each kind of element, such as a second `span.tag`, the share of items that have one."""
    tree, sample = document.tree, rows[:_MARKUP_SAMPLE]
    found: Counter[str] = Counter()
    for row in sample:
        inside = (e for part in tree.elements_of(row.parts) for e in tree.within(part)[:300])
        counts = Counter(map(kind_of, inside))
        found.update(f"{kind} {n}" for kind, count in counts.items() for n in range(count))
    return {kind: round(count / len(sample), 2) for kind, count in found.most_common(400)}


def kind_of(element: Element) -> str:
    return element.tag + "".join(element.marks[:1])


def neighbours_of(document: Document, rows: Sequence[Row]) -> list[Element]:
    """The items' siblings that have text, and are no items."""
    parts = document.tree.elements_of([part for row in rows for part in row.parts])
    parents, taken = dict.fromkeys(part.parent for part in parts), set(parts)
    siblings = (child for parent in parents if parent for child in parent.children)
    return [sibling for sibling in siblings if sibling.length and sibling not in taken]


def _shared(texts: list[str], enough: int) -> tuple[str, ...]:
    """The stems that nearly all the texts consist of."""
    found, count = Counter(map(stems, texts)).most_common(1)[0]
    return found if count >= max(enough, 0.7 * len(texts)) else ()


def _marks(element: Element, heads: set[Element]) -> str:
    """The words in the classes of the two nearest elements that bear any, within the item."""
    holders = takewhile(lambda holder: holder not in heads, (element, *element.ancestors()))
    named = ([mark for mark in holder.marks if not is_styling(mark)] for holder in holders)
    marks = [mark for own in islice(filter(None, named), 2) for mark in own]
    return " ".join(split_words(" ".join(re.split("__|=", mark)[-1] for mark in marks)))


def _header(element: Element) -> str:
    """The text above the element's cell, in a table made of its own tags or of roles."""
    cell = next((e for e in (element, *element.ancestors()) if _is(e, "cell")), None)
    row = cell and cell.parent
    table = row and next((e for e in row.ancestors() if _is(e, "table")), None)
    if cell is None or row is None or table is None:
        return ""
    above = [
        other
        for section in table.children[:4]
        for other in (section, *section.children[:3])
        if other.index < row.index
        and len(other.children) == len(row.children)
        and all(_is(c, "header") or not c.length or section.tag == "thead" for c in other.children)
    ]
    headers = (c for other in above for c in other.children if c.nth == cell.nth)
    return " ".join(header.text or header.get("title") for header in headers if _is(header, "cell"))


def _is(element: Element, part: str) -> bool:
    return element.tag in _TABLE_PARTS[part] or element.get("role") in _TABLE_PARTS[part]


def _data_label(element: Element) -> str:
    near = (element, element.parent or element)
    return next(filter(None, (e.get(n) for e in near for n in ("data-label", "aria-label"))), "")


def _own_label(element: Element) -> str:
    found = element.length <= 120 and _OPENING_LABEL.match(element.text)
    return found[1] if found else ""


def _unit(element: Element) -> str:
    found = element.length <= 120 and _AROUND_NUMBER.fullmatch(element.text)
    return f"{found[1]} {found[2]}" if found else ""


def _neighbour(tree: Tree, element: Element, heads: set[Element]) -> str:
    """The short text that shares the smallest holder with the element, before it if any is."""
    for holder in element.ancestors():
        before = tree.leaves[holder.first_leaf : element.first_leaf][-1:]
        after = tree.leaves[element.last_leaf : holder.last_leaf][:1]
        for leaf in before or after:
            is_pair = holder.last_leaf - holder.first_leaf <= 3 and holder not in heads
            is_words = 0 < leaf.length <= _LONGEST_CAPTION and leaf.holder.tag != "button"
            return leaf.value if is_words and (is_pair or before) else ""
        if holder in heads:
            break
    return ""
