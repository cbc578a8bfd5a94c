"""What a group of elements has in common: the places that its records fill."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from statistics import median
from typing import TypeVar

from gleanery.extract.listing.days import recurring_days
from gleanery.extract.listing.groups import DAY, spanning
from gleanery.html.tree import Element, Item, Tree

T = TypeVar("T")

SAMPLE = 24
_MAX_LEAVES = 150
_LONGEST_TEXT = 200
_IMAGE_WORTH = 3.0


@dataclass(slots=True)
class Group:
    items: list[Item]
    template: dict[str, float]
    """The places that most records fill, and what each is worth."""
    fields: float
    coherence: float
    linked: float
    """The share of records that have a link of their own."""
    menu_like: bool
    """Whether each record is several links and nothing else."""
    score: float = 0.0
    days: Sequence[list[Item]] = ()
    """The records by the day that they stand under, if some come back on another day."""

    @property
    def length(self) -> int:
        return sum(part.length for item in self.items for part in item)

    @property
    def kinship(self) -> float:
        """How far the records bear the same classes, from 0 to 1."""
        marks = [item[0].marks or ("",) for item in spread(self.items, SAMPLE)]
        usual = Counter(marks).most_common(1)[0][0][:3]
        return sum(mark in own for own in marks for mark in usual) / len(marks) / len(usual)

    @property
    def worth(self) -> float:
        return sum(self.template.values())


def describe(tree: Tree, heads: list[Element], *, keep_all: bool = False) -> Group:
    """The records that start at these elements, less headers, adverts and other strangers."""
    group = profile(tree, [(head,) for head in heads])
    if not keep_all:
        kept = [item for item in group.items if not _is_stranger(tree, item, group.template)]
        if 1 < len(kept) < len(heads):
            group = profile(tree, kept)
        elif len(kept) < 2:
            group.items = kept
    if len(group.items) > 1 and (runs := spanning([item[0] for item in group.items])):
        spanned = profile(tree, runs)
        if spanned.worth * spanned.coherence > 1.1 * group.worth * group.coherence:
            return spanned
    return group


def likeness(tree: Tree, item: Item, template: dict[str, float]) -> float:
    """The share of the template that the item fills."""
    places = _record(tree, item).texts
    total = sum(worth + 1 for worth in template.values())
    return sum(worth + 1 for place, worth in template.items() if place in places) / (total or 1)


def spread(values: list[T], size: int) -> list[T]:
    return values if len(values) <= size else [values[i * len(values) // size] for i in range(size)]


def _is_stranger(tree: Tree, item: Item, template: dict[str, float]) -> bool:
    if item[0].is_header_row:
        return True
    leaves = tree.leaves_of(item) if item[0].last_leaf - item[0].first_leaf == 1 else []
    if len(template) > 1 and leaves and not leaves[0].holder.link and DAY.search(leaves[0].value):
        return True  # the heading of a day, in the markup of an item
    return likeness(tree, item, template) < 0.3


@dataclass(slots=True)
class _Record:
    """One item's text by place."""

    texts: dict[str, tuple[str, int]]
    links: set[str]
    length: int
    """Of all its text, repeats included, with each run of text counted up to a cap."""
    link_length: int


def _record(tree: Tree, item: Item) -> _Record:
    """Many of the groups that are tried have the same items."""
    if (known := tree.records.get(item)) is None:
        known = tree.records[item] = _read_record(tree, item)
    assert isinstance(known, _Record)
    return known


def _read_record(tree: Tree, item: Item) -> _Record:
    record = _Record({}, set(), 0, 0)
    holders: dict[str, list[Element]] = {}
    for place, value, length, holder in tree.leaves_of(item)[:_MAX_LEAVES]:
        if holder.cell and holder.cell.depth > item[0].depth:
            place = f"{holder.cell.nth}{place}"
        while holder.emphasis and holder.parent:
            holder = holder.parent
        # Unmarked siblings are told apart by order; a second of anything else is a repeat.
        alike = holders.setdefault(place, [holder])
        if holder not in alike and holder.parent is alike[0].parent and len(alike) < 6:
            alike += [holder] * (holder.tag not in ("a", "li"))
        length = min(length, _LONGEST_TEXT)
        if holder in alike:
            place = place if holder is alike[0] else f"{place}#{alike.index(holder)}"
            text, before = record.texts.get(place, ("", 0))
            length = min(length, _LONGEST_TEXT - before)
            record.texts[place] = (text + value, before + length)
        record.length += length
        if holder.link is not None:
            record.links.add(holder.link.get("href"))
            record.link_length += length
    return record


def profile(tree: Tree, items: list[Item]) -> Group:
    """Records that come back on several days vary as much as those of one day do."""
    whole = _measure(tree, items)
    if not (days := recurring_days(tree, items)):
        return whole
    fullest = sorted(days, key=len, reverse=True)[:SAMPLE]
    measured = [_measure(tree, day) for day in fullest if len(day) > 1]
    best = max([whole, *measured], key=lambda group: group.worth)
    linked = max(whole.linked, best.linked)
    return replace(best, items=items, coherence=whole.coherence, linked=linked, days=days)


def _measure(tree: Tree, items: list[Item]) -> Group:
    records = [_record(tree, item) for item in spread(items, SAMPLE)]
    values: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    for record in records:
        for place, text in record.texts.items():
            values[place].append(text)
    template, fields, explained = {}, 0.0, 0
    for place, found in values.items():
        if len(found) * 2 < len(records) or (len(found) < 2 and len(records) > 1):
            continue
        share = len(found) / len(records)
        variety = (len(set(found)) - 1) / max(1, len(found) - 1)
        lengths = [length for _, length in found]
        explained += sum(lengths)
        template[place] = share**1.5 * sqrt(variety) * (sqrt(median(lengths)) or _IMAGE_WORTH)
        fields += share**2 * min(1.0, 2 * variety)
    total = sum(record.length for record in records)
    targets = Counter(link for record in records for link in record.links)
    linked = sum(any(targets[link] == 1 for link in record.links) for record in records)
    all_links = sum(record.link_length for record in records) > 0.92 * total
    menu_like = all_links and targets.total() >= 3.5 * len(records)
    return Group(
        items, template, fields, explained / (total or 1), linked / len(records), menu_like
    )
