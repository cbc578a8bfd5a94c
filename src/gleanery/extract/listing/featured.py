"""Finds items that belong to the list but wear other markup, such as a featured first story."""

from collections.abc import Callable, Iterator

from gleanery.extract.listing.columns import Column
from gleanery.extract.listing.slots import link_shape
from gleanery.html.regions import Regions
from gleanery.html.tree import HEADINGS, Element, Item, Tree

Named = dict[str, Column]

_LEVELS = 4
_NEIGHBOURS = 4
_CHECKED = ("title", "link", "price", "date", "author", "image", "description")


def featured_items(
    tree: Tree, items: list[Item], columns: Named, read: Callable[[Element], Named]
) -> list[tuple[Element, Named]]:
    """Elements just before the list that have the fields of its items, each with its columns."""
    usual = {
        n: c for n, c in columns.items() if n in _CHECKED and len(c.values) >= 0.7 * len(items)
    }
    if "title" not in usual or len(items[0]) > 1 or items[0][0].tag == "tr":
        return []
    if len(usual) < 3 and not columns["title"].within(*HEADINGS):
        return []
    lengths = sorted(item[0].length for item in items)
    regions = Regions(tree)
    place = regions.weight(items[0][0].parent or tree.root)
    found: list[tuple[Element, Named]] = []
    for element in _before(items[0][0], regions):
        sized = lengths[0] / 3 <= element.length <= max(400, 8 * lengths[-1])
        if not sized or element.hidden or regions.weight(element) < 0.24 * place:
            continue
        if any(taken.contains(element) for taken, _ in found) or _holds_several(tree, element):
            continue
        own = read(element)
        if _is_like(own, usual):
            found.append((element, own))
    return sorted(found, key=lambda pair: pair[0].index)


def _before(first: Element, regions: Regions) -> Iterator[Element]:
    """The near siblings before the list and before its holders, and what they wrap."""
    element = first
    for _ in range(_LEVELS):
        if element.parent is None:
            return
        earlier = [e for e in element.parent.children if e.index < element.index and e.length]
        for sibling in earlier[-_NEIGHBOURS:]:
            while len(inner := [e for e in sibling.children if e.length]) == 1:
                has_image = any(
                    e.last_leaf > e.first_leaf for e in sibling.children if not e.length
                )
                if sibling.own_text or sibling.tag == "a" or has_image:
                    break
                sibling = inner[0]
            yield sibling
            yield from inner[:_NEIGHBOURS] if regions.weight(sibling) >= 1 else ()
        element = element.parent


def _holds_several(tree: Tree, element: Element) -> bool:
    headings = [e.place for e in tree.within(element) if e.tag in HEADINGS]
    return len(headings) > len(set(headings))


def _is_like(own: Named, usual: Named) -> bool:
    if "title" not in own or own["title"].texts[0] in usual["title"].texts:
        return False
    if "link" in usual:
        if "link" not in own or own["link"].texts[0] in usual["link"].texts:
            return False
        shapes = {_shape(element) for element in usual["link"].slot.elements}
        if _shape(own["link"].slot.elements[0]) not in shapes and len(shapes) <= 3:
            return False
    typed = [name for name, column in usual.items() if column.format.type in ("number", "date")]
    if not all(name in own and own[name].format.type == usual[name].format.type for name in typed):
        return False
    shared = usual.keys() & own.keys()
    is_headed = own["title"].within(*HEADINGS) or "title" in " ".join(own["title"].slot.marks)
    return is_headed and len(shared) >= max(2, 0.7 * len(usual)) and bool(typed or "link" in shared)


def _shape(link: Element) -> tuple[str, int]:
    return link_shape(link), link.get("href").partition("?")[0].count("/")
