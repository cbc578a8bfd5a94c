"""Goes from the group that scores best to the list's own items: not their parts, nor their rows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile

from gleanery.extract.listing.groups import Group, measure_group, sample_evenly, template_fit
from gleanery.extract.listing.sections import LONGEST_HEADING, is_heading_like, looks_like_day
from gleanery.extract.listing.slots import shared_marks
from gleanery.extract.listing.table_rows import find_header_texts, is_bold_row
from gleanery.html.tree import Element, Item, Leaf, Tree, is_styling

# What a list of records has at least.
_RECORD_FIELDS = 1.8
_RECORD_COHERENCE = 0.6
_RECORD_LINKED_SHARE = 0.8
_RECORD_INFORMATION = 3.5


def find_item_level(tree: Tree, group: Group, ranked: list[Group]) -> Group:
    """The whole list that the group stands for. `ranked` has the page's groups, best first."""
    group = _prefer_outer_items(_prefer_whole_list(group, ranked), ranked)
    group = _prefer_whole_cards(_prefer_inner_cards(group, ranked), ranked)
    return complete_group(tree, _prefer_items_to_sections(tree, group, ranked))


def _prefer_whole_list(best: Group, ranked: list[Group]) -> Group:
    """The whole list, where the best group is one of the like parts that it is cut into."""
    own, whole = set(best.heads), best
    for other in takewhile(lambda group: group.score >= 0.05 * best.score, ranked):
        is_more = len(other.items) > len(whole.items) and own.issubset(other.heads)
        if is_more and _continues(best, other):
            whole = other
    return whole


def _continues(part: Group, whole: Group) -> bool:
    """Whether the whole's other items are siblings of the same class, or in like containers."""
    if len(part.items[0]) != len(whole.items[0]):
        return False
    parents = {head.parent for head in part.heads}
    if all(head.parent in parents for head in whole.heads):
        # Featured items may say far more than the rest, which then only their links vouch for.
        are_items = whole.linked_share >= _RECORD_LINKED_SHARE or whole.score >= 0.5 * part.score
        return are_items and not all(map(is_styling, shared_marks(whole.heads)))
    if whole.score < (0.15 if find_header_texts(part.items[0][0]) else 0.5) * part.score:
        return False
    holders = set(map(_describe_holder, part.heads))
    are_alike = holders.issuperset(map(_describe_holder, whole.heads))
    return are_alike and whole.coherence >= 0.9 * part.coherence


def _describe_holder(head: Element) -> object:
    """Equal for items in containers that one template made, or in tables with the same headers."""
    holders = [(holder.path, holder.marks) for holder in head.with_ancestors(3)[1:]]
    return head.hidden, *(find_header_texts(head) or holders)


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
        is_same_level = len(other.items[0]) == 1 and best.items[0] in other.items
        if is_larger and not is_same_level and other.coherence > _RECORD_COHERENCE:
            parts = _group_by_outer(best, other)
            holds_all = all(
                number >= 0 and held[-1][0].index <= other.items[number][-1].end
                for number, held in parts.items()
            )
            if holds_all and len(parts) >= 0.8 * len(other.items):
                return other
    return best


def _prefer_whole_cards(best: Group, ranked: list[Group]) -> Group:
    """The cards, where the best group is their text, without the picture or the badge beside it."""
    for other in ranked:
        if other.score < 0.7 * best.score:
            break
        is_fuller = len(other.items) == len(best.items) and other.information > best.information
        if is_fuller and len(other.items[0]) == len(best.items[0]) == 1:
            if all(map(Element.contains, other.heads, best.heads)):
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


def complete_group(tree: Tree, group: Group) -> Group:
    """The group with the like siblings that it left out, grown to the items' outer elements."""
    if len(group.items[0]) > 1:
        return group
    heads = dict.fromkeys(group.heads)
    parents = dict.fromkeys(head.parent for head in heads if head.parent)
    if len(parents) == len(heads) and len({parent.path for parent in parents}) == 1:
        outer = measure_group(tree, [(parent,) for parent in parents])
        if outer.information >= group.information and outer.coherence > 0.8 * group.coherence:
            return complete_group(tree, outer)
    siblings = (sibling for parent in parents for sibling in parent.children)
    found = [e for e in siblings if e in heads or _is_missed_item(tree, e, group, parents)]
    found.sort(key=lambda element: element.index)
    if len(plain := [e for e in found if not (e.nth == 1 and _is_bold_header(e))]) > 1:
        found = plain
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


def _is_bold_header(row: Element) -> bool:
    below = row.siblings[1:3]
    return row.tag == "tr" and is_bold_row(row) and bool(below) and not any(map(is_bold_row, below))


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
