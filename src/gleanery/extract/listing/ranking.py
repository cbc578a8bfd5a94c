"""Chooses the main list among the page's repeated groups.

A group is worth what its records say: text that stands in the same place in most of them, and
differs from one to the next. Menus say little each; prose has no common places.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from math import sqrt

from gleanery.core.stopping import raise_if_stopped
from gleanery.extract.listing.groups import DAY, LONGEST_HEADING, is_heading_like, repeated_groups
from gleanery.extract.listing.templates import SAMPLE, Group, describe, likeness, profile, spread
from gleanery.html.regions import Regions, in_article
from gleanery.html.text import is_inline
from gleanery.html.tree import HEADINGS, Element, Item, Tree

_SHORTLIST = 120
_MIN_SCORE = 5.0


def main_group(tree: Tree, known_texts: Collection[str] = ()) -> Group | None:
    """The page's main list. `known_texts` are titles that its structured data lists."""
    ranked = _ranked_groups(tree, known_texts)
    if not ranked or (ranked[0].score < _MIN_SCORE and not _is_headed_table(ranked[0])):
        return None
    best = _finest(_holder(ranked[0], ranked), ranked)
    return _whole(tree, _without_sections(tree, best, ranked))


def likely_groups(tree: Tree, limit: int) -> list[Group]:
    """The groups that come nearest to being the main list."""
    return [_whole(tree, group) for group in _ranked_groups(tree)[:limit]]


def _ranked_groups(tree: Tree, known_texts: Collection[str] = ()) -> list[Group]:
    regions = Regions(tree)

    def place_weight(heads: list[Element]) -> float:
        sample = spread(heads, 5)
        return sum(regions.weight(head.parent or head) for head in sample) / len(sample)

    def promise(heads: list[Element]) -> float:
        return sqrt(len(heads) * sum(min(head.length, 600) for head in heads)) * place_weight(heads)

    groups = []
    for heads in sorted(repeated_groups(tree), key=promise, reverse=True)[:_SHORTLIST]:
        raise_if_stopped()
        weights = [regions.weight(head.parent or head) for head in heads]
        least = 0.55 * sorted(weights)[len(weights) // 2]  # the same cards may also fill a sidebar
        group = describe(tree, [h for h, w in zip(heads, weights, strict=True) if w >= least])
        if len(group.items) > 1:
            weight = place_weight([item[0] for item in group.items])
            is_facet = weight < 0.9 and group.worth < 12  # a word and a count, in the margin
            group.score = _score(tree, group) * weight * (0.15 if is_facet else 1)
            group.score *= 1.5 if regions.pager_follows(group.items[-1][-1]) else 1
            if known_texts:
                sample = spread(group.items, SAMPLE)
                listed = (any(x.value in known_texts for x in tree.leaves_of(i)) for i in sample)
                group.score *= 1 + sum(listed) / len(sample)
            groups.append(group)
    return sorted(groups, key=lambda group: (-group.score, group.items[0][0].depth))


def _is_headed_table(group: Group) -> bool:
    """Column headers make rows a list, however little their values vary."""
    row = group.items[0][0]
    table = next((holder for holder in row.ancestors() if holder.tag == "table"), None)
    if row.tag != "tr" or table is None or len(row.children) < 2:
        return False
    firsts = (section.children[0] for section in table.children if section.children)
    return any(
        f.is_header_row and f.length and len(f.children) == len(row.children) for f in firsts
    )


def _score(tree: Tree, group: Group) -> float:
    items = group.items
    head = items[len(items) // 2][0]
    count = sum(
        len({tuple(leaf.value for leaf in tree.leaves_of(item)[:8]) for item in day})
        for day in group.days or [items]
    )
    score = count**0.75 * group.worth * group.coherence**0.6
    score *= min(1.0, 0.25 + 0.375 * max(0.0, group.fields - 1))
    score *= (0.6 + 0.4 * group.linked) * group.kinship**0.6 * (0.35 if group.menu_like else 1)
    if len(items) == 2:
        score *= 0.5
    if any(element.tag in HEADINGS for element in tree.within(head)[:60]):
        score *= 1.2
    is_bare = group.fields < 1.5 and group.linked < 0.5 and head.tag not in ("li", "tr")
    if is_bare or _is_paragraph(tree, head):
        score *= 0.03
    elif head.tag not in ("li", "tr", "div", "dt") and not head.marks and in_article(head):
        score *= 0.35
    if len(items[0]) > 1 and _starts_late(items[0]):
        score *= 0.5
    if is_inline(head.tag) and head.parent and head.parent.own_text:
        score *= 0.3  # links in prose
    # Parts picked from all over the page are no list.
    first, last = items[0][0], items[-1][-1]
    between = tree.leaves[first.first_leaf : last.last_leaf]
    inside = sum(item[-1].last_leaf - item[0].first_leaf for item in items)
    return float(score) * sqrt(min(1.0, 1.1 * inside / max(1, len(between))))


def _is_paragraph(tree: Tree, element: Element) -> bool:
    """Whether the element is running text, and not an entry that opens with a name."""
    if element.tag != "p" or element.marks or element.length < 60 or not element.own_text:
        return False
    opening = tree.leaves[element.first_leaf].holder
    return opening is element and not any(child.tag == "br" for child in element.children)


def _starts_late(first: Item) -> bool:
    """Whether the first record's run of siblings really begins one element earlier."""
    head, last = first[0], first[-1]
    before = [e for e in head.parent.children if e.nth == head.nth - 1] if head.parent else []
    return any(e.length and e.tag == last.tag and e.marks[:1] == last.marks[:1] for e in before)


def _holder(best: Group, ranked: list[Group]) -> Group:
    """The records, where the best group is a small part that each of them has several of."""
    for other in ranked:
        if other.score < 0.4 * best.score:
            break
        if len(other.items) > 2 and best.length < 0.7 * other.length and other.coherence > 0.6:
            starts = [item[0].index for item in other.items]
            homes = {bisect_right(starts, item[0].index) - 1: item[0] for item in best.items}
            held = sum(n >= 0 and e.index <= other.items[n][-1].end for n, e in homes.items())
            if held == len(homes) >= 0.8 * len(other.items):
                return other
    return best


def _finest(best: Group, ranked: list[Group]) -> Group:
    """The cards, where the best group is the rows or sections that hold them."""
    for other in ranked:
        if other.score < 0.25 * best.score:
            break
        finer = len(other.items) >= 1.5 * len(best.items) and other.fields >= 1.8
        # A row of a table that is a grid counts each of its cards as more fields.
        is_grid = other.items[0][0].tag == "td" and other.length >= 0.95 * best.length
        rich = is_grid or (other.worth >= 0.45 * best.worth and other.score >= 0.5 * best.score)
        alike = other.coherence >= 0.6 and other.kinship >= 0.8 and rich
        if finer and alike and other.length >= 0.8 * best.length:
            first, last = best.items[0][0], best.items[-1][-1]
            inside = sum(first.index <= item[0].index <= last.end for item in other.items)
            if inside >= 0.7 * len(other.items):
                return _finest(other, ranked)
    return best


def _without_sections(tree: Tree, best: Group, ranked: list[Group]) -> Group:
    """The records, where the best group is the days or categories that they are listed under."""
    inner = [group for group in ranked if _are_sections_of(tree, best, group)]
    whole = (group for group in inner if group.score >= 0.5 * inner[0].score)
    return max(whole, key=lambda group: len(group.items), default=best)


def _are_sections_of(tree: Tree, sections: Group, records: Group) -> bool:
    """Whether each of the first is only a heading and then some of the second."""
    is_record = records.fields >= 1.8 or (records.linked >= 0.8 and records.worth >= 3.5)
    is_line = records.items[0][0].tag in ("li", "dd") and records.worth >= 3.5
    is_record = is_record or (is_line and _all_days(tree, sections))
    if not is_record or records.coherence < 0.6 or len(records.items) < len(sections.items) - 1:
        return False
    starts = [item[0].index for item in sections.items]
    held: defaultdict[int, list[Item]] = defaultdict(list)
    for item in records.items:
        held[bisect_right(starts, item[0].index) - 1].append(item)
    if -1 in held or len(held) < 0.6 * len(starts):
        return False
    headings = []
    for number, members in held.items():
        section = sections.items[number]
        opening = tree.leaves[section[0].first_leaf : members[0][0].first_leaf]
        if not opening or not all(leaf.length for leaf in opening):
            return False
        holders = (opening[0].holder, *opening[0].holder.ancestors())
        own = [e for e in holders if not e.contains(members[0][0])]
        inside = sum(part.length for member in members for part in member)
        rest = sum(part.length for part in section) - inside
        is_titled = any(map(is_heading_like, own)) or DAY.search(opening[0].value)
        if (
            not is_titled
            or rest > LONGEST_HEADING
            or (opening[0].holder.link and not records.linked)
        ):
            return False
        headings.append(opening[0])
    if any(len(members) > 1 for members in held.values()):
        is_even = len({len(members) for members in held.values()}) == 1
        is_linked = any(leaf.holder.link for leaf in headings)
        return not is_linked or (not is_even and records.fields >= 1.8 and records.linked >= 0.8)
    # One item a day on this page does not mean one a day on the next.
    is_dated = all(DAY.search(leaf.value) and not leaf.holder.link for leaf in headings)
    is_apart = len(sections.items[0]) > 1 or records.items[0][0].tag in ("li", "tr", "article")
    return is_dated and is_apart and records.linked >= 0.8


def _all_days(tree: Tree, sections: Group) -> bool:
    """Whether each opens with a heading that looks like a day."""
    heads = [item[0] for item in spread(sections.items, SAMPLE)]
    firsts = [leaf for head in heads for leaf in tree.leaves_of((head,))[:1]]
    return all(is_heading_like(leaf.holder) and DAY.search(leaf.value) for leaf in firsts)


def _whole(tree: Tree, group: Group) -> Group:
    """The group with the like siblings that it left out, grown to the records' outer elements."""
    if len(group.items[0]) > 1:
        return group
    heads = [item[0] for item in group.items]
    parents = dict.fromkeys(head.parent for head in heads if head.parent)
    if len(parents) == len(heads) and len({parent.path for parent in parents}) == 1:
        outer = profile(tree, [(parent,) for parent in parents])
        if outer.worth >= group.worth and outer.coherence > 0.8 * group.coherence:
            return _whole(tree, outer)
    taken = set(heads)
    siblings = [
        sibling
        for parent in parents
        for sibling in parent.children
        if sibling in taken
        or (
            sibling.tag == heads[0].tag
            and not (sibling.is_header_row or sibling.hidden)
            and group.fields > 1.5
            and not any(head.parent and sibling.contains(head.parent) for head in heads)
            and likeness(tree, (sibling,), group.template) >= 0.6
        )
    ]
    siblings.sort(key=lambda sibling: sibling.index)
    while len(siblings) > 3 and _is_plain_header(tree, siblings[0], siblings[1:]):
        del siblings[0]
    return replace(group, items=[(sibling,) for sibling in siblings])


def _is_plain_header(tree: Tree, first: Element, rest: list[Element]) -> bool:
    """Whether a table's first row, though made of `td`, lacks what every other row has."""
    if first.tag != "tr":
        return False

    def traits(row: Element) -> set[object]:
        digits = {cell.nth for cell in row.children if any(map(str.isdigit, cell.text))}
        return {*digits, *("link" for leaf in tree.leaves_of((row,)) if leaf.holder.link)}

    others = [traits(row) for row in spread(rest[1:], SAMPLE)]
    own = traits(first)
    return not own - {"link"} and bool(set.intersection(*others) - own)
