"""The page's repeated groups: every set of elements that might be its list."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from gleanery.reading.tree import Element, Item, Tree

MAX_SPAN = 12
_COUSIN_LEVELS = 4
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
    span = sorted(longer)[len(longer) * 9 // 10]
    return with_span(heads, span)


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
    return items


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
