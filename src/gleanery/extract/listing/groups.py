"""Finds a page's groups of like elements, and measures how much each looks like a list.

An item's first element is its head. The item may also span the siblings that follow the head.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from math import sqrt
from statistics import median
from typing import TypeVar

from gleanery.extract.listing.sections import (
    LONGEST_DAY,
    LONGEST_HEADING,
    is_day_heading,
    is_heading_like,
    looks_like_day,
)
from gleanery.extract.listing.table_rows import find_header_texts, find_row_label
from gleanery.html.tree import HEADINGS, Element, Item, Tree

T = TypeVar("T")

MAX_SPAN = 12
_SAMPLE_SIZE = 24
_COUSIN_LEVELS = 4
_MAX_LEAVES = 150
_MAX_LEAVES_BETWEEN = 16
_LONGEST_TEXT = 200
_IMAGE_INFORMATION = 3.0
_MIN_TEMPLATE_FIT = 0.3
_NEVER_ITEMS = frozenset(
    "br img input button label thead tfoot th option nav header footer".split()
)


@dataclass(slots=True)
class Group:
    """A candidate list, with its measurements."""

    items: list[Item]
    template: dict[str, float]
    """The places that most items fill, each with a measure of how long and varied its text is."""
    information: float
    """How much a typical item says: the sum of the template."""
    field_count: float
    """The number of such places. One that is often empty or constant counts for less than 1."""
    coherence: float
    """The share of the items' text that stands in the template's places."""
    linked_share: float
    """The share of the items that have a link of their own."""
    is_menu_like: bool
    """Whether each item is several links and nothing else."""
    log_odds: float = 0.0
    score: float = 0.0
    """The log-odds as a positive number, so that two groups can be compared by their ratio."""
    days: Sequence[list[Item]] = ()
    """The items by the day that they stand under, if some recur on another day."""

    @property
    def heads(self) -> list[Element]:
        return [item[0] for item in self.items]

    @property
    def length(self) -> int:
        return sum(part.length for item in self.items for part in item)

    @property
    def class_agreement(self) -> float:
        """How far the items have the same classes, from 0 to 1."""
        marks = [item[0].marks or ("",) for item in sample_evenly(self.items)]
        usual = Counter(marks).most_common(1)[0][0][:3]
        return sum(mark in own for own in marks for mark in usual) / len(marks) / len(usual)


def sample_evenly(values: list[T], size: int = _SAMPLE_SIZE) -> list[T]:
    return values if len(values) <= size else [values[i * len(values) // size] for i in range(size)]


# Finding like elements


def find_like_elements(tree: Tree) -> Iterator[list[Element]]:
    """Sets of like elements: siblings, cousins, those of one class, and rows under like headers."""
    alike: defaultdict[object, list[Element]] = defaultdict(list)
    headers: dict[object, tuple[str, ...]] = {}
    for element in tree.elements[1:]:
        if not element.length or element.tag in _NEVER_ITEMS:
            continue
        alike[element.path].append(element)
        if element.tag == "tr" and element.parent and element.parent.tag == "tbody":
            # One list may be cut into tables that have the same headers.
            shape = (element.parent, len(element.children))
            if shape not in headers:
                headers[shape] = find_header_texts(element)
            if headers[shape]:
                alike[headers[shape]].append(element)
            if len(element.children) > 2:  # perhaps only the first has any
                alike[len(element.children)].append(element)
            elif (label := find_row_label(element)).endswith(":"):  # a record may take several rows
                alike[element.parent, label].append(element)
        for mark in element.marks:
            alike[element.path, mark].append(element)
            alike[mark].append(element)
        if element.leaf_count:  # tells apart unclassed rows that alternate
            first = tree.leaves[element.first_leaf]
            alike[element.path, first.place, len(element.children)].append(element)
    seen: set[tuple[int, ...]] = set()
    for members in alike.values():
        if len(members) > 1:
            yield from _split_by_ancestor(_outermost(members), seen)


def _outermost(members: list[Element]) -> list[Element]:
    kept = members[:1]
    for element in members[1:]:
        if element.index > kept[-1].end:
            kept.append(element)
    return kept


def _split_by_ancestor(
    members: list[Element], seen: set[tuple[int, ...]]
) -> Iterator[list[Element]]:
    """The members as one set, and as the smaller sets under each near ancestor."""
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


# Making items of them


def build_group(tree: Tree, heads: list[Element], *, keep_all: bool = False) -> Group:
    """The items that start at these elements, less headers, adverts and other outliers."""
    group = measure_group(tree, [(head,) for head in heads])
    if not keep_all:
        kept = [item for item in group.items if not _is_outlier(tree, item, group.template)]
        if 1 < len(kept) < len(heads):
            group = measure_group(tree, kept)
        elif len(kept) < 2:
            group.items = kept
    if len(group.items) > 1 and (runs := _find_sibling_runs(group.heads)):
        spanned = measure_group(tree, runs)
        if spanned.information * spanned.coherence > 1.1 * group.information * group.coherence:
            return spanned
    return group


def _is_outlier(tree: Tree, item: Item, template: dict[str, float]) -> bool:
    head = item[0]
    if head.is_header_row:
        return True
    if len(template) > 1 and head.leaf_count == 1:
        leaf = tree.leaves[head.first_leaf]
        if not leaf.holder.link and looks_like_day(leaf.value):
            return True  # the heading of a day, in the markup of an item
    return template_fit(tree, item, template) < _MIN_TEMPLATE_FIT


def _find_sibling_runs(heads: list[Element]) -> list[Item] | None:
    """The heads with the siblings that follow each, if most heads have some."""
    gaps = (b.nth - a.nth for a, b in pairwise(heads) if a.parent is b.parent)
    spans = sorted(gap for gap in gaps if 1 < gap <= MAX_SPAN)
    if not spans or len(spans) < 0.6 * (len(heads) - 1):
        return None
    items = span_items(heads, spans[len(spans) * 9 // 10])
    return items if any(len(item) > 1 for item in items) else None


def span_items(heads: list[Element], span: int) -> list[Item]:
    """Items of up to `span` siblings. Each ends before the next head or section heading."""
    if span == 1:
        return [(head,) for head in heads]
    indexes = {head.index for head in heads}
    positions: dict[int, int] = {}
    items = []
    for head in heads:
        siblings = head.parent.children if head.parent else [head]
        if head.index not in positions:
            positions |= {sibling.index: n for n, sibling in enumerate(siblings)}
        following = siblings[positions[head.index] + 1 : positions[head.index] + span]
        items.append((head, *takewhile(lambda e: e.index not in indexes, following)))
    headings = _find_heading_kinds(items)
    return [(head, *takewhile(lambda e: _kind(e) not in headings, rest)) for head, *rest in items]


def _kind(element: Element) -> object:
    cells = len(element.children) if element.tag == "tr" else 0
    is_day = element.leaf_count == 1 and looks_like_day(element.text)
    return element.tag, element.marks[:1], cells, is_day and element.tag not in HEADINGS


def _find_heading_kinds(items: list[Item]) -> set[object]:
    """The kinds of spanned sibling that are section headings, and so no part of any item."""
    first, last = items[0][0], items[-1][-1]
    above = (e for e in first.siblings if first.nth - 3 <= e.nth < first.nth)
    above_list = {_kind(e) for e in above if 0 < e.length <= LONGEST_HEADING}
    in_last_item = set(map(_kind, items[-1][1:]))
    counts = Counter(kind for item in items for kind in set(map(_kind, item[1:])))
    list_goes_on = any(e.index > last.index and _kind(e) == _kind(first) for e in first.siblings)

    def is_heading(kind: object, element: Element) -> bool:
        if kind in in_last_item:
            is_irregular = counts[kind] < len(items) or list_goes_on
            return kind in above_list and is_heading_like(element) and is_irregular
        # It need not stand above the list, since a page may start in the middle of a section.
        own = first.node.css_first(", ".join(HEADINGS))
        outranks_items = element.tag in HEADINGS[:3] and (not own or element.tag < (own.tag or ""))
        return kind in above_list or element.is_header_row or outranks_items

    examples = {_kind(part): part for item in items for part in item[1:] if part.length}
    return {kind for kind, part in examples.items() if is_heading(kind, part)} - {_kind(first)}


# Measuring items


@dataclass(slots=True)
class _ItemText:
    by_place: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The text in each place, and its length."""
    links: set[str] = field(default_factory=set)
    length: int = 0
    """Of all its text, repeats included, with each run of text counted up to a cap."""
    link_length: int = 0
    longest: str = ""


def template_fit(tree: Tree, item: Item, template: dict[str, float]) -> float:
    """The share of the template that the item fills."""
    filled = _item_text(tree, item).by_place
    if template and template.keys() <= filled.keys():
        return 1.0
    total = sum(template.values()) + len(template)
    return sum(weight + 1 for place, weight in template.items() if place in filled) / (total or 1)


def measure_group(tree: Tree, items: list[Item]) -> Group:
    """Items that recur on several days are measured on their best day, where they vary most."""
    whole = _measure(tree, items)
    if not (days := split_recurring_items(tree, items)):
        return whole
    fullest = sorted(days, key=len, reverse=True)[:_SAMPLE_SIZE]
    measured = [_measure(tree, day) for day in fullest if len(day) > 1]
    best = max([whole, *measured], key=lambda group: group.information)
    linked = max(whole.linked_share, best.linked_share)
    return replace(best, items=items, coherence=whole.coherence, linked_share=linked, days=days)


def _measure(tree: Tree, items: list[Item]) -> Group:
    texts = [_item_text(tree, item) for item in sample_evenly(items)]
    by_place: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    for text in texts:
        for place, value in text.by_place.items():
            by_place[place].append(value)
    template, field_count, explained = {}, 0.0, 0
    for place, values in by_place.items():
        if len(values) * 2 < len(texts) or len(values) < min(2, len(texts)):
            continue
        share = len(values) / len(texts)
        variety = (len(set(values)) - 1) / max(1, len(values) - 1)
        lengths = [length for _, length in values]
        explained += sum(lengths)
        size = sqrt(median(lengths)) or _IMAGE_INFORMATION
        template[place] = share**1.5 * sqrt(variety) * size
        field_count += share**2 * min(1.0, 2 * variety)
    total = sum(text.length for text in texts)
    targets = Counter(link for text in texts for link in text.links)
    linked = sum(any(targets[link] == 1 for link in text.links) for text in texts)
    is_all_links = sum(text.link_length for text in texts) > 0.92 * total
    is_menu_like = is_all_links and targets.total() >= 3.5 * len(texts)
    information, coherence = sum(template.values()), explained / (total or 1)
    linked_share = linked / len(texts)
    return Group(items, template, information, field_count, coherence, linked_share, is_menu_like)


def _item_text(tree: Tree, item: Item) -> _ItemText:
    """Cached on the tree, since many of the groups that are tried have the same items."""
    known = tree.records.get(item)
    if isinstance(known, _ItemText):
        return known
    found = tree.records[item] = _ItemText()
    holders: dict[str, list[Element]] = {}
    leaves = tree.leaves_of(item)[:_MAX_LEAVES]
    labels = [leaf.place for leaf in leaves if leaf.value.endswith(":")] if len(leaves) > 3 else []
    is_labelled = len(labels) - len(set(labels)) > 1  # only labels tell its values apart
    last_label = ""
    is_under_headers = len(item) == 1 and bool(find_header_texts(item[0]))
    for place, value, length, holder in leaves:
        if is_labelled and not holder.cell:
            label = value if value.endswith(":") else ""
            place, last_label = f"{place}{label}" if label else f"{last_label}{place}", label
        if length and len(value) > len(found.longest):
            found.longest = value
        if holder.cell and holder.cell.depth > item[0].depth:
            row = holder.cell.parent  # in the item's own table, a label tells the rows apart
            label = (
                find_row_label(row) if row and (row.depth > item[0].depth or is_labelled) else ""
            )
            place = f"{label}{holder.cell.nth}{place}"
        elif holder.tag == "th" and holder.depth > item[0].depth + 1:
            place = f"{value}{place}"
        elif is_under_headers and holder.depth > item[0].depth:
            # The same classes may serve in several columns.
            place = f"{holder.with_ancestors(holder.depth - item[0].depth - 1)[-1].nth}{place}"
        while holder.emphasis and holder.parent:
            holder = holder.parent
        # Unmarked siblings are told apart by order; a second of anything else is a repeat.
        alike = holders.setdefault(place, [holder])
        if holder not in alike and holder.parent is alike[0].parent and len(alike) < 6:
            if holder.tag not in ("a", "li"):
                alike.append(holder)
        length = min(length, _LONGEST_TEXT)
        if holder in alike:
            place = place if holder is alike[0] else f"{place}#{alike.index(holder)}"
            text, before = found.by_place.get(place, ("", 0))
            length = min(length, _LONGEST_TEXT - before)
            found.by_place[place] = (text + value, before + length)
        found.length += length
        if holder.link is not None:
            found.links.add(holder.link.get("href"))
            found.link_length += length
    return found


# Items that recur from day to day


def split_recurring_items(tree: Tree, items: list[Item]) -> list[list[Item]]:
    """The items by the day that they stand under, if some recur on another day. Else empty."""
    if len(items) < 4 or not items[0][0].leaf_count:
        return []
    # The search for days is slow, and most groups can be ruled out without it.
    gaps = [after[0].first_leaf - before[-1].last_leaf for before, after in pairwise(items)]
    if not 0 < max(gaps) <= _MAX_LEAVES_BETWEEN:
        return []
    distinct = len({_item_text(tree, item).longest for item in items})
    are_constant = distinct == 1 and all(
        item[-1].last_leaf - item[0].first_leaf == 1 for item in items
    )
    if distinct == len(items) or are_constant:
        return []
    days: list[list[Item]] = [[]]
    end = max(0, items[0][0].first_leaf - _MAX_LEAVES_BETWEEN)
    headings: set[str] = set()
    remarks = []
    for item in items:
        between = tree.leaves[end : item[0].first_leaf]
        named = [_find_day_around(leaf.holder, item[0]) for leaf in between]
        if heading := next(filter(None, reversed(named)), None):
            others = (leaf.value for leaf, day in zip(between, named, strict=True) if not day)
            remarks.append(re.sub(r"[\W\d]", "", "".join(others)))
            if heading in headings:
                return []
            headings.add(heading)
            days.append([])
        days[-1].append(item)
        end = item[-1].last_leaf
    days = [day for day in days if day]
    if len(days) < 2:
        return []
    # Where each date comes with words of its own, the dates belong to cards and these are tags.
    if len(set(remarks[1:]) - {""}) > max(1, len(days) / 2):
        return []
    names = [{_item_text(tree, item).longest for item in day} for day in days]
    return days if len(set().union(*names)) < sum(map(len, names)) else []


def _find_day_around(element: Element, head: Element) -> str | None:
    """The day that the element names, alone or with its neighbours outside of the item."""
    day = None
    while element.parent and element.length <= LONGEST_DAY and not element.contains(head):
        is_widest = element.parent.length > element.length or element.parent.contains(head)
        if is_widest and element.length and is_day_heading(element.text):
            day = element.text
        element = element.parent
    return day
