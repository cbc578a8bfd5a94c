"""The page's repeated groups: every set of elements that might be its list."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from gleanery.html.tree import HEADINGS, Element, Item, Tree

MAX_SPAN = 12
LONGEST_HEADING = 120
DAY = re.compile(
    r"^(?=.{5,40}$)(?:[^\W\d]+[.,]* ?){0,3}\d{1,4}(?:[-./年月 ,]|st|nd|rd|th|$)(?!.*[$€£])"
)
"""Text that looks like the heading of a day, in any language."""
_COUSIN_LEVELS = 4
_HEADING_TAGS = frozenset((*HEADINGS, "dt", "caption", "legend", "summary"))
_HEADING_NAME = re.compile(
    r"head(?:er|ing)|divider|separator|sticky|(?<![a-z])(?:day|month)(?![a-z])"
    r"|(?:group|section|category|date)[-_]*(?:title|name|label|head|row|bar)",
    re.IGNORECASE,
)
_NEVER_ITEMS = frozenset(
    "br img input button label thead tfoot th option nav header footer".split()
)


def repeated_groups(tree: Tree) -> Iterator[list[Element]]:
    """Sets of like elements: siblings, cousins under like parents, and bearers of one class."""
    alike: defaultdict[object, list[Element]] = defaultdict(list)
    for element in tree.elements[1:]:
        if not element.length or element.tag in _NEVER_ITEMS:
            continue
        alike[element.path].append(element)
        for mark in element.marks:
            alike[element.path, mark].append(element)
            alike[mark].append(element)
        if element.last_leaf > element.first_leaf:  # tells apart unclassed rows that alternate
            first = tree.leaves[element.first_leaf]
            alike[element.path, first.place, len(element.children)].append(element)
    seen: set[tuple[int, ...]] = set()
    for members in alike.values():
        if len(members) < 2:
            continue
        yield from _by_ancestor(_outermost(members), seen)


def spanning(heads: list[Element]) -> list[Item] | None:
    """The heads with the siblings that follow each, where records are such runs."""
    gaps = Counter(b.nth - a.nth for a, b in pairwise(heads) if a.parent is b.parent)
    longer = [gap for gap in gaps.elements() if 1 < gap <= MAX_SPAN]
    if len(longer) < 0.6 * (len(heads) - 1) or not longer:
        return None
    items = with_span(heads, sorted(longer)[len(longer) * 9 // 10])
    return items if any(len(item) > 1 for item in items) else None


def is_heading_like(element: Element) -> bool:
    """Whether the markup makes the element the heading of what follows it."""
    if not 0 < element.length <= LONGEST_HEADING:
        return False
    if element.tag == "tr" and (element.is_header_row or len(element.children) == 1):
        return True
    inner = [child for child in element.children if child.length]
    is_named = element.tag in _HEADING_TAGS or _HEADING_NAME.search(element.names) is not None
    return is_named or (bool(inner) and inner[0].tag in HEADINGS)


def with_span(heads: list[Element], span: int) -> list[Item]:
    if span == 1:
        return [(head,) for head in heads]
    indexes = {head.index for head in heads}
    positions: dict[int, int] = {}
    items = []
    for head in heads:
        siblings = head.parent.children if head.parent else [head]
        if head.index not in positions:
            positions |= {sibling.index: n for n, sibling in enumerate(siblings)}
        parts = [head]
        for sibling in siblings[positions[head.index] + 1 : positions[head.index] + span]:
            if sibling.index in indexes:
                break
            parts.append(sibling)
        items.append(tuple(parts))
    leading = _leading_kinds(items)
    return [_cut_at(item, leading) for item in items] if leading else items


def _kind(element: Element) -> object:
    cells = len(element.children) if element.tag == "tr" else 0
    is_day = element.last_leaf - element.first_leaf == 1 and DAY.search(element.text) is not None
    return element.tag, element.marks[:1], cells, is_day and element.tag not in HEADINGS


def _leading_kinds(items: list[Item]) -> set[object]:
    """The kinds of sibling that head the items after them, and are no part of the one before."""
    first = items[0][0]
    siblings = first.parent.children if first.parent else []
    above = [e for e in siblings if first.nth - 3 <= e.nth < first.nth and e.length]
    opening = {_kind(e) for e in above if e.length <= LONGEST_HEADING}
    closing = set(map(_kind, items[-1][1:]))
    following = {_kind(part): part for item in items for part in item[1:] if part.length}
    counts = Counter(kind for item in items for kind in set(map(_kind, item[1:])))
    last = items[-1][-1]
    goes_on = any(e.index > last.index and _kind(e) == _kind(first) for e in siblings)
    leading = set()
    for kind, element in following.items():
        if kind in closing:
            is_irregular = counts[kind] < len(items) or goes_on
            is_leading = kind in opening and is_heading_like(element) and is_irregular
        else:  # a page may start in the middle of a section
            outranks = element.tag in HEADINGS[: min(_rank(first), 3)]
            is_leading = kind in opening or element.is_header_row or outranks
        if is_leading and kind != _kind(first):
            leading.add(kind)
    return leading


def _rank(element: Element) -> int:
    """The level of the element's first heading, or one below all if it has none."""
    heading = element.node.css_first(", ".join(HEADINGS))
    return HEADINGS.index(heading.tag or "") if heading else len(HEADINGS)


def _cut_at(item: Item, kinds: set[object]) -> Item:
    end = next((at for at, part in enumerate(item) if at and _kind(part) in kinds), len(item))
    return item[:end]


def _outermost(members: list[Element]) -> list[Element]:
    kept = members[:1]
    for element in members[1:]:
        if element.index > kept[-1].end:
            kept.append(element)
    return kept


def _by_ancestor(members: list[Element], seen: set[tuple[int, ...]]) -> Iterator[list[Element]]:
    """The members as one group, and as the smaller groups under each near ancestor."""
    whole = tuple(element.index for element in members)
    if len(whole) < 2 or whole in seen:
        return
    seen.add(whole)
    yield members
    holders = members
    for _ in range(_COUSIN_LEVELS):
        holders = [holder.parent or holder for holder in holders]
        parts: defaultdict[int, list[Element]] = defaultdict(list)
        for holder, member in zip(holders, members, strict=True):
            parts[holder.index].append(member)
        if len(parts) == 1:
            return
        for part in parts.values():
            if len(part) > 1 and (key := tuple(e.index for e in part)) not in seen:
                seen.add(key)
                yield part
