"""Chooses the main list among the page's groups of like elements.

A group scores by its items' information: text that stands in the same place in most of them, and
differs from one to the next. A menu's items say little, and prose has no common places.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from math import prod, sqrt

from gleanery.core.stopping import raise_if_stopped
from gleanery.extract.listing.groups import (
    Group,
    build_group,
    find_like_elements,
    measure_group,
    sample_evenly,
    template_fit,
)
from gleanery.extract.listing.sections import LONGEST_HEADING, is_heading_like, looks_like_day
from gleanery.extract.weights import multiply_factors
from gleanery.html.boilerplate import ContentWeights, in_article
from gleanery.html.text import is_inline
from gleanery.html.tree import HEADINGS, Element, Item, Leaf, Tree

_SHORTLIST = 120
_MIN_SCORE = 5.0
# What a list of records has at least.
_RECORD_FIELDS = 1.8
_RECORD_COHERENCE = 0.6
_RECORD_LINKED_SHARE = 0.8
_RECORD_INFORMATION = 3.5
# A group's score is multiplied by the factor of each trait that it has.
_TRAIT_FACTORS = {
    "pager_follows": 1.5,
    "has_heading": 1.2,
    "only_two": 0.5,
    "starts_late": 0.5,
    "menu": 0.35,
    "part_of_article": 0.35,
    "links_in_prose": 0.3,
    "facets": 0.15,
    "plain_text": 0.03,
}


def find_main_group(tree: Tree, known_titles: Collection[str]) -> Group | None:
    """The page's main list. `known_titles` are those that its structured data lists."""
    ranked = _rank_groups(tree, known_titles)
    if not ranked or (ranked[0].score < _MIN_SCORE and not _is_table_with_header(ranked[0])):
        return None
    best = _prefer_outer_items(ranked[0], ranked)
    best = _prefer_inner_cards(best, ranked)
    return _complete_group(tree, _prefer_items_to_sections(tree, best, ranked))


def find_likely_groups(tree: Tree, limit: int) -> list[Group]:
    """The groups that come nearest to being the main list."""
    return [_complete_group(tree, group) for group in _rank_groups(tree)[:limit]]


# Scoring


def _rank_groups(tree: Tree, known_titles: Collection[str] = ()) -> list[Group]:
    regions = ContentWeights(tree)

    def rough_score(heads: list[Element]) -> float:
        text = sum(min(head.length, 600) for head in heads)
        return sqrt(len(heads) * text) * _region_weight(regions, heads)

    groups = []
    for heads in sorted(find_like_elements(tree), key=rough_score, reverse=True)[:_SHORTLIST]:
        raise_if_stopped()
        weights = [regions.weight(head.parent or head) for head in heads]
        least = 0.55 * sorted(weights)[len(weights) // 2]  # the same cards may also fill a sidebar
        group = build_group(tree, [h for h, w in zip(heads, weights, strict=True) if w >= least])
        if len(group.items) > 1:
            group.score = _score(tree, regions, group, known_titles)
            groups.append(group)
    return sorted(groups, key=lambda group: (-group.score, group.items[0][0].depth))


def _region_weight(regions: ContentWeights, heads: list[Element]) -> float:
    sample = sample_evenly(heads, 5)
    return sum(regions.weight(head.parent or head) for head in sample) / len(sample)


def _score(
    tree: Tree, regions: ContentWeights, group: Group, known_titles: Collection[str]
) -> float:
    items = group.items
    distinct_items = sum(
        len({tuple(leaf.value for leaf in tree.leaves_of(item)[:8]) for item in day})
        for day in group.days or [items]
    )
    leaves_inside = sum(item[-1].last_leaf - item[0].first_leaf for item in items)
    leaves_spanned = max(1, items[-1][-1].last_leaf - items[0][0].first_leaf)
    region = _region_weight(regions, group.heads)
    sample = sample_evenly(items) if known_titles else []
    titled = sum(any(x.value in known_titles for x in tree.leaves_of(item)) for item in sample)
    features = {
        "size": distinct_items**0.75,
        "information": group.information,
        "coherence": group.coherence**0.6,
        "several_fields": min(1.0, 0.25 + 0.375 * max(0.0, group.field_count - 1)),
        "links": 0.6 + 0.4 * group.linked_share,
        "same_classes": group.class_agreement**0.6,
        "contiguity": sqrt(min(1.0, 1.1 * leaves_inside / leaves_spanned)),
        "region": region,
        "in_structured_data": 1 + titled / max(1, len(sample)),
    }
    traits = _find_traits(tree, regions, group, region)
    return float(prod(features.values())) * multiply_factors(_TRAIT_FACTORS, traits)


def _find_traits(
    tree: Tree, regions: ContentWeights, group: Group, region: float
) -> dict[str, object]:
    items = group.items
    head = items[len(items) // 2][0]
    is_bare = group.field_count < 1.5 and group.linked_share < 0.5 and head.tag not in ("li", "tr")
    is_plain_text = is_bare or _is_paragraph(tree, head)
    is_unmarked = head.tag not in ("li", "tr", "div", "dt") and not head.marks
    return {
        "pager_follows": regions.pager_follows(items[-1][-1]),
        "has_heading": any(element.tag in HEADINGS for element in tree.within(head)[:60]),
        "only_two": len(items) == 2,
        "starts_late": len(items[0]) > 1 and _starts_late(items[0]),
        "menu": group.is_menu_like,
        "part_of_article": not is_plain_text and is_unmarked and in_article(head),
        "links_in_prose": is_inline(head.tag) and head.parent and head.parent.own_text,
        "facets": region < 0.9 and group.information < 12,  # a word and a count, in the margin
        "plain_text": is_plain_text,
    }


def _is_paragraph(tree: Tree, element: Element) -> bool:
    """Whether the element is running text, and not an entry that opens with a name."""
    if element.tag != "p" or element.marks or element.length < 60 or not element.own_text:
        return False
    opening = tree.leaves[element.first_leaf].holder
    return opening is element and not any(child.tag == "br" for child in element.children)


def _starts_late(first: Item) -> bool:
    """Whether the first item's run of siblings really begins one element earlier."""
    head, last = first[0], first[-1]
    before = [e for e in head.siblings if e.nth == head.nth - 1]
    return any(e.length and e.tag == last.tag and e.marks[:1] == last.marks[:1] for e in before)


def _is_table_with_header(group: Group) -> bool:
    """Column headers make rows a list, however little their values vary."""
    row = group.items[0][0]
    table = next((holder for holder in row.ancestors() if holder.tag == "table"), None)
    if row.tag != "tr" or table is None or len(row.children) < 2:
        return False
    firsts = (section.children[0] for section in table.children if section.children)
    headers = (first for first in firsts if first.is_header_row and first.length)
    return any(len(header.children) == len(row.children) for header in headers)


# Choosing the right level of nesting


def _group_by_outer(inner: Group, outer: Group) -> dict[int, list[Item]]:
    """The inner items by the number of the last outer item that starts before them, or by -1."""
    starts = [head.index for head in outer.heads]
    found: defaultdict[int, list[Item]] = defaultdict(list)
    for item in inner.items:
        found[bisect_right(starts, item[0].index) - 1].append(item)
    return found


def _prefer_outer_items(best: Group, ranked: list[Group]) -> Group:
    """The items, where the best group is a small part that each of them has several of."""
    for other in ranked:
        if other.score < 0.4 * best.score:
            break
        is_larger = len(other.items) > 2 and best.length < 0.7 * other.length
        if is_larger and other.coherence > _RECORD_COHERENCE:
            parts = _group_by_outer(best, other)
            holds_all = all(
                number >= 0 and held[-1][0].index <= other.items[number][-1].end
                for number, held in parts.items()
            )
            if holds_all and len(parts) >= 0.8 * len(other.items):
                return other
    return best


def _prefer_inner_cards(best: Group, ranked: list[Group]) -> Group:
    """The cards, where the best group is the rows of a grid that hold them."""
    for other in ranked:
        if other.score < 0.25 * best.score:
            break
        if _are_cards_of(best, other):
            return _prefer_inner_cards(other, ranked)
    return best


def _are_cards_of(rows: Group, cards: Group) -> bool:
    if len(cards.items) < 1.5 * len(rows.items) or cards.length < 0.8 * rows.length:
        return False
    is_uniform = cards.coherence >= _RECORD_COHERENCE and cards.class_agreement >= 0.8
    is_rich = cards.information >= 0.45 * rows.information and cards.score >= 0.5 * rows.score
    # A table's row counts each card in its cells as more fields, and so outscores them by far.
    is_table = cards.items[0][0].tag == "td" and cards.length >= 0.95 * rows.length
    if cards.field_count < _RECORD_FIELDS or not is_uniform or not (is_rich or is_table):
        return False
    first, last = rows.items[0][0], rows.items[-1][-1]
    inside = sum(first.index <= head.index <= last.end for head in cards.heads)
    return inside >= 0.7 * len(cards.items)


def _prefer_items_to_sections(tree: Tree, best: Group, ranked: list[Group]) -> Group:
    """The items, where the best group is the days or categories that they are listed under."""
    inner = [group for group in ranked if _are_sections_of(tree, best, group)]
    strong = (group for group in inner if group.score >= 0.5 * inner[0].score)
    return max(strong, key=lambda group: len(group.items), default=best)


def _are_sections_of(tree: Tree, sections: Group, records: Group) -> bool:
    """Whether each of the `sections` is only a heading, followed by some of the `records`."""
    if not _may_fill_sections(tree, sections, records):
        return False
    members = _group_by_outer(records, sections)
    if -1 in members or len(members) < 0.6 * len(sections.items):
        return False
    headings = []
    for number, items in members.items():
        heading = _find_section_heading(tree, sections.items[number], items)
        if heading is None or (heading.holder.link and not records.linked_share):
            return False
        headings.append(heading)
    sizes = {len(items) for items in members.values()}
    has_linked_heading = any(heading.holder.link for heading in headings)
    are_linked = records.linked_share >= _RECORD_LINKED_SHARE
    if sizes != {1}:  # a linked heading may instead be the title of an item with several parts
        are_records = len(sizes) > 1 and records.field_count >= _RECORD_FIELDS and are_linked
        return not has_linked_heading or are_records
    # One item a day on this page does not mean one a day on the next.
    are_days = not has_linked_heading and all(looks_like_day(h.value) for h in headings)
    are_apart = len(sections.items[0]) > 1 or records.items[0][0].tag in ("li", "tr", "article")
    return are_days and are_apart and are_linked


def _may_fill_sections(tree: Tree, sections: Group, records: Group) -> bool:
    """Whether the items are records: they have fields or a link, or are lines under a date."""
    if records.coherence < _RECORD_COHERENCE or len(records.items) < len(sections.items) - 1:
        return False
    if records.field_count >= _RECORD_FIELDS:
        return True
    if records.information < _RECORD_INFORMATION:
        return False
    if records.linked_share >= _RECORD_LINKED_SHARE:
        return True
    firsts = (x for head in sample_evenly(sections.heads) for x in tree.leaves_of((head,))[:1])
    are_lines = records.items[0][0].tag in ("li", "dd")
    return are_lines and all(is_heading_like(x.holder) and looks_like_day(x.value) for x in firsts)


def _find_section_heading(tree: Tree, section: Item, members: list[Item]) -> Leaf | None:
    """The section's first text, if the section is a short heading and then these members."""
    first = members[0][0]
    opening = tree.leaves[section[0].first_leaf : first.first_leaf]
    if not opening or not all(leaf.length for leaf in opening):
        return None
    heading = opening[0]
    holders = (e for e in heading.holder.with_ancestors() if not e.contains(first))
    is_heading = any(map(is_heading_like, holders)) or looks_like_day(heading.value)
    inside = sum(part.length for member in members for part in member)
    rest = sum(part.length for part in section) - inside
    return heading if is_heading and rest <= LONGEST_HEADING else None


# Completing the chosen group


def _complete_group(tree: Tree, group: Group) -> Group:
    """The group with the like siblings that it left out, grown to the items' outer elements."""
    if len(group.items[0]) > 1:
        return group
    heads = dict.fromkeys(group.heads)
    parents = dict.fromkeys(head.parent for head in heads if head.parent)
    if len(parents) == len(heads) and len({parent.path for parent in parents}) == 1:
        outer = measure_group(tree, [(parent,) for parent in parents])
        if outer.information >= group.information and outer.coherence > 0.8 * group.coherence:
            return _complete_group(tree, outer)
    siblings = (sibling for parent in parents for sibling in parent.children)
    found = [e for e in siblings if e in heads or _is_missed_item(tree, e, group, parents)]
    found.sort(key=lambda element: element.index)
    while len(found) > 3 and _is_plain_header(tree, found[0], found[1:]):
        del found[0]
    return replace(group, items=[(element,) for element in found])


def _is_missed_item(
    tree: Tree, element: Element, group: Group, parents: Collection[Element]
) -> bool:
    if element.tag != group.items[0][0].tag or element.is_header_row or element.hidden:
        return False
    if group.field_count <= 1.5 or any(map(element.contains, parents)):
        return False
    return template_fit(tree, (element,), group.template) >= 0.6


def _is_plain_header(tree: Tree, first: Element, rest: list[Element]) -> bool:
    """Whether a table's first row, though made of `td`, lacks what every other row has."""
    if first.tag != "tr":
        return False

    def traits(row: Element) -> set[object]:
        digits = {cell.nth for cell in row.children if any(map(str.isdigit, cell.text))}
        return {*digits, *("link" for leaf in tree.leaves_of((row,)) if leaf.holder.link)}

    others = [traits(row) for row in sample_evenly(rest[1:])]
    own = traits(first)
    return not own - {"link"} and bool(set.intersection(*others) - own)
