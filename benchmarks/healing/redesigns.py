"""The ways in which a page's template changes. None changes what a reader would see in it.

Every choice is drawn from the seed and the element, so that all pages of a listing agree.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

from benchmarks.healing.listing import Listing
from benchmarks.healing.markup import Node, map_nodes, restyle

INLINE = set("a b br code del em i img ins s small span strong time phrase slot".split())
# Nothing may stand between these and their parents.
BOUND = set("body thead tbody tr th td li dt dd".split())
TABLE_ROLES = {"table": "table", "tr": "row", "th": "columnheader", "td": "cell"}
NEW_TAGS = {
    old: new.split()
    for olds, new in {
        "table thead tbody tr th td ul ol dl dd p nav main aside header footer": "div",
        "article section address figure figcaption blockquote": "div",
        "li": "div article",
        "div": "section",
        "dt": "h5 div",
        "h1 h2": "h3 div",
        "h3 h4 h5": "h2 div",
        "span": "small em b",
        "b strong em i small time code ins": "span",
        "del": "s",
        "s": "del",
    }.items()
    for old in olds.split()
}


def rename_classes(page: Node, seed: str) -> Node:
    """Every class gets a new name, and markup that had none gets some."""
    if not any(node.classes for node in page.walk()):
        page = map_nodes(page, lambda n: replace(n, classes=(n.tag,)) if n.is_element else n)
    return restyle(page, Random(seed).choice(["hashed", "modules", "utility"]), f"{seed}/new")


def add_wrappers(page: Node, seed: str) -> Node:
    def wrap(node: Node) -> Node:
        rng = Random(f"{seed}/{node.tag}/{node.fields}")
        if node.tag == "each":
            free = not any(getattr(child, "tag", "") in BOUND for child in node.children)
            return node.holding(Node("div", ("col",), node.children)) if free else node
        if not node.is_element or not node.fields or node.tag in ("img", "thead", "tbody", "tr"):
            return node
        rigid = node.tag in ("table", "ul", "ol", "dl") or node.into
        if not rigid and (node.tag in BOUND or rng.random() < 0.6):
            flat = node.tag in INLINE or node.tag in ("p", "h2", "h3", "h4", "h5")
            blocks = any(below.tag not in INLINE for below in list(node.walk())[1:])
            inner = "span" if flat and not blocks else "div"
            node = node.holding(Node(inner, ("inner",), node.children))
        if node.tag not in BOUND and rng.random() < 0.6:
            inline = all(below.tag in INLINE for below in node.walk())
            node = Node("span" if inline else "div", ("wrap",), (node,))
        return node

    return map_nodes(_shed_classes(page, seed, 0.6), wrap)


def change_tags(page: Node, seed: str) -> Node:
    """A table becomes a grid of divs, which half of the time has ARIA roles."""
    roles = TABLE_ROLES if Random(seed).random() < 0.5 else {}

    def retag(node: Node) -> Node:
        tag = Random(f"{seed}/{node.tag}").choice(NEW_TAGS.get(node.tag, [node.tag]))
        if node.tag in roles:
            return replace(node, tag=tag, attributes=(("role", roles[node.tag]),))
        if node.tag in TABLE_ROLES:  # a style sheet needs something to lay the grid out by
            return replace(node, tag=tag, classes=(f"grid-{TABLE_ROLES[node.tag]}", *node.classes))
        return replace(node, tag=tag)

    return map_nodes(_shed_classes(page, seed, 0.6), retag)


def reorder_fields(items: Node, listing: Listing, seed: str) -> Node:
    """Look-alikes swap places, each with its label or header. Often the rest move too."""

    def reorder(node: Node) -> Node:
        if node.tag in ("phrase", "each", "table"):
            return node
        groups = defaultdict(list)
        for place, child in enumerate(node.children):
            if isinstance(child, Node) and child.fields:
                first = child.fields[0]
                look = "lead" if first == listing.lead else listing.fields[first].kind.look
                groups[look].append(place)
        cycles = [places for places in groups.values() if len(places) > 1]
        # The seed leaves out the tag, so that a table's two rows move alike.
        if not cycles or Random(f"{seed}/{node.fields}").random() < 0.5:
            cycles.append([places[0] for places in groups.values() if len(places) == 1])
        children = list(node.children)
        for places in cycles:
            for place, source in zip(places, places[1:] + places[:1], strict=True):
                children[place] = node.children[source]
        return node.holding(*children)

    return map_nodes(_shed_classes(items, seed, 1, keep_item=True), reorder)


def remove_field(node: Node, name: str) -> Node:
    """Its label, header and cell go with it."""
    kept = [c for c in node.children if isinstance(c, str) or set(c.fields) != {name}]
    return node.holding(*(c if isinstance(c, str) else remove_field(c, name) for c in kept))


def _shed_classes(tree: Node, seed: str, share: float, *, keep_item: bool = False) -> Node:
    """Drops classes that single out one element of an item, by which a selector would survive."""

    def shed(each: Node) -> Node:
        if each.tag != "each":
            return each
        uses = Counter(name for node in each.walk() for name in node.classes)
        gone = {name for name, count in uses.items() if count == 1}
        gone = {name for name in gone if Random(f"{seed}/{name}").random() < share}
        if keep_item:  # items that still match, with the wrong fields, mislead the most
            gone -= {name for child in each.children for name in getattr(child, "classes", ())}
        return map_nodes(
            each, lambda n: replace(n, classes=tuple(c for c in n.classes if c not in gone))
        )

    return map_nodes(tree, shed)
