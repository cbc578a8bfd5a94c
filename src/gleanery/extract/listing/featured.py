"""Finds items that belong to the list but have other markup, such as a featured first story."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from gleanery.extract.listing.column_selection import select_columns
from gleanery.extract.listing.columns import ColumnFinder, ListColumn
from gleanery.extract.listing.slots import link_prefix
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.tree import HEADINGS, Element, Item, Tree, is_styling

ColumnsByName = dict[str, ListColumn]

_LEVELS = 4
_NEIGHBOURS = 4
_COMPARED_FIELDS = ("title", "link", "price", "date", "author", "image", "description")
_UNNUMBERED = -1
"""A featured item's number until it joins the list."""


def find_featured_items(
    tree: Tree, finder: ColumnFinder, items: list[Item], columns: list[ListColumn]
) -> list[tuple[Element, ColumnsByName]]:
    """Elements just before the list that have the fields of its items, each with its columns."""
    compared = (column for column in columns if column.name in _COMPARED_FIELDS)
    usual = {column.name: column for column in compared if len(column.values) >= 0.7 * len(items)}
    if "title" not in usual or len(items[0]) > 1 or items[0][0].tag == "tr":
        return []
    if len(usual) < 3 and not usual["title"].is_within(*HEADINGS):
        return []
    found: list[tuple[Element, ColumnsByName]] = []
    for element in _find_candidates(tree, items):
        if not any(taken.contains(element) for taken, _ in found):
            own = {c.name: c for c in select_columns(finder, {_UNNUMBERED: (element,)})[0]}
            if _is_new_item(own, usual) and _has_like_fields(own, usual):
                found.append((element, own))
    return sorted(found, key=lambda pair: pair[0].index)


def merge_featured_item(
    columns: list[ListColumn], own: ColumnsByName, number: int
) -> list[ListColumn]:
    """The list's columns, each with the featured item's value as that of item `number`."""
    for slot in {slot for column in own.values() for slot in column.slots}:
        slot.members = {number: slot.members[_UNNUMBERED]}
    merged = []
    for column in columns:
        alike = (c for c in own.values() if _have_same_markup(c, column))
        other = next(alike, None) or own.get(column.name)
        if other is not None and other.attribute == column.attribute:
            column = column.merge(replace(other, values={number: other.texts}))
        merged.append(column)
    return merged


def _find_candidates(tree: Tree, items: list[Item]) -> Iterator[Element]:
    """Those elements before the list that have the size of one item, and stand in no margin."""
    lengths = [item[0].length for item in items]
    shortest, longest = min(lengths) / 3, max(400, 8 * max(lengths))
    regions = ContentWeights(tree)
    least_weight = 0.24 * regions.weight(items[0][0].parent or tree.root)
    for element in _elements_before(items[0][0], regions):
        if shortest <= element.length <= longest and regions.weight(element) >= least_weight:
            headings = [e.place for e in tree.within(element) if e.tag in HEADINGS]
            if not element.hidden and len(headings) == len(set(headings)):
                yield element


def _elements_before(first: Element, regions: ContentWeights) -> Iterator[Element]:
    """The near siblings before the list and before its holders, and what they wrap."""
    for element, parent in islice(pairwise((first, *first.ancestors())), _LEVELS):
        earlier = [e for e in parent.children if e.index < element.index and e.length]
        for sibling in earlier[-_NEIGHBOURS:]:
            while len(inner := [e for e in sibling.children if e.length]) == 1:
                has_image = any(
                    e.last_leaf > e.first_leaf for e in sibling.children if not e.length
                )
                if sibling.own_text or sibling.tag == "a" or has_image:
                    break
                sibling = inner[0]
            yield sibling
            if regions.weight(sibling) >= 1:
                yield from inner[:_NEIGHBOURS]


def _is_new_item(own: ColumnsByName, usual: ColumnsByName) -> bool:
    """Whether it has a title, and a link if the list does, that no item of the list has."""
    names = usual.keys() & {"title", "link"}
    return all(name in own and own[name].texts[0] not in usual[name].texts for name in names)


def _has_like_fields(own: ColumnsByName, usual: ColumnsByName) -> bool:
    if "link" in usual:
        shapes = set(map(_link_shape, usual["link"].slot.elements))
        if _link_shape(own["link"].slot.elements[0]) not in shapes and len(shapes) <= 3:
            return False
    typed = [name for name, column in usual.items() if column.format.type in ("number", "date")]
    if not all(name in own and own[name].format.type == usual[name].format.type for name in typed):
        return False
    shared = usual.keys() & own.keys()
    is_headed = own["title"].is_within(*HEADINGS) or "title" in " ".join(own["title"].slot.marks)
    return is_headed and len(shared) >= max(2, 0.7 * len(usual)) and bool(typed or "link" in shared)


def _link_shape(link: Element) -> tuple[str, int]:
    return link_prefix(link), link.get("href").partition("?")[0].count("/")


def _have_same_markup(a: ListColumn, b: ListColumn) -> bool:
    looks = [(c.slot.tag, c.slot.marks, c.attribute, c.pattern) for c in (a, b)]
    return looks[0] == looks[1] and not all(map(is_styling, a.slot.marks))
