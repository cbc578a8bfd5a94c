"""The main content of an item's page, as Markdown."""

from collections.abc import Collection
from hashlib import blake2b
from itertools import takewhile

from gleanery.extract.details.pairs import Pairs
from gleanery.extract.listing.cells import read_cell
from gleanery.html.boilerplate import Zone, Zones, is_main
from gleanery.html.document import Document
from gleanery.html.markdown import to_markdown
from gleanery.html.text import UNREAD_TAGS, is_hidden, is_inline
from gleanery.html.tree import HEADINGS, Element, Leaf

_DROP = "data-gleanery-drop"
_SOURCE = "data-gleanery-src"
_NEVER = ", ".join([*sorted(UNREAD_TAGS), "input", "meta", "link", f"[{_DROP}]"])
_LABEL = "data-gleanery-label"
_LAYOUT = "data-gleanery-layout"
_TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th")
_MAX_PICTURES = 200


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "replace"), digest_size=6).hexdigest()


class Content:
    def __init__(self, document: Document, zones: Zones, pairs: Pairs) -> None:
        self._document, self._zones, self._pairs = document, zones, pairs
        self.leaves = [
            leaf
            for leaf in zones.tree.leaves
            if zones.is_readable(leaf.holder)
            and not leaf.holder.hidden
            and leaf.holder.tag != "img"
        ]
        """The page's text outside its menus and rails."""

    def markdown(self, boilerplate: Collection[str]) -> str:
        """`boilerplate` has the digests of the texts that are on all of the site's item pages."""
        anchors = self._anchors(boilerplate)
        if not anchors:
            return ""
        root = _holder_of(anchors)
        root = next((e for e in (root, *root.ancestors()) if is_main(e)), root)
        while root.parent and (root.tag in (*HEADINGS, "tr", "tbody", "dl") or root.emphasis):
            root = root.parent
        return to_markdown(self._html(root, self._dropped(root, anchors)), self._document.base)

    def _anchors(self, boilerplate: Collection[str]) -> list[Element]:
        """The elements that are surely about the item."""
        zones = self._zones
        own = [leaf for leaf in self.leaves if digest(leaf.value) not in boilerplate] or self.leaves
        varying = {leaf.holder for leaf in own}
        text = [leaf for leaf in own if zones.of(leaf.holder) is Zone.CONTENT] or own
        inside = [leaf for leaf in text if zones.in_main(leaf.holder)]
        if _length(inside) * 2 > _length(text):
            text = inside
        anchors = [leaf.holder for leaf in text if not leaf.holder.link] or [
            leaf.holder for leaf in text
        ]
        for pair in self._pairs.all:
            varies = any(e in varying for part in pair.parts for e in zones.tree.within(part))
            if self._pairs.is_of_the_item(pair) or (varies and (boilerplate or pair.is_marked)):
                anchors.append(pair.parts[0])
        return [*anchors, zones.title] if zones.title else anchors

    def _dropped(self, root: Element, anchors: list[Element]) -> list[Element]:
        zones, elements = self._zones, self._zones.tree.elements
        needed: set[Element] = set()
        for anchor in anchors:
            holder: Element | None = anchor
            while holder is not None and holder not in needed:
                needed.add(holder)
                holder = holder.parent
        start, end = min(e.index for e in anchors), max(e.index for e in anchors)
        dropped, at = [], root.index + 1
        while at <= root.end:
            element = elements[at]
            if element not in needed and self._is_spare(element, not start <= at <= end, needed):
                dropped.append(element)
                at = element.end
            at += 1
        return [e for e in dropped if zones.title is None or not e.contains(zones.title)]

    def _is_spare(self, element: Element, at_edge: bool, needed: set[Element]) -> bool:
        zones, parent = self._zones, element.parent
        assert parent is not None
        if zones.of(element) is Zone.OUT:
            return True
        if element in self._pairs.taken:
            return zones.of(element) > zones.of(parent) or is_hidden(element.attributes)
        if zones.of(element) > zones.of(parent) or is_hidden(element.attributes):
            return True
        if zones.in_main(element) or parent not in needed or parent.own_text:
            return False
        # Outside any <main>, a menu or a footer shows only by its place and its links.
        leaves = zones.tree.leaves[element.first_leaf : element.last_leaf]
        links = [leaf for leaf in leaves if leaf.holder.link]
        is_menu = len(links) >= 3 and _length(links) > 0.8 * _length(leaves)
        is_block = element.tag in ("div", "table", "tr", "td", "center", "section", "form")
        return (is_menu and (at_edge or is_block)) or (at_edge and is_block and element.length > 0)

    def _bare_labels(self) -> set[Element]:
        """Labels that only a style sheet sets apart from their values."""
        labels = (pair.parts[0] for pair in self._pairs.all if pair.parts[1:])
        return {e for e in labels if is_inline(e.tag) and not e.tail and e.text[-1:].isalnum()}

    def _layout(self, root: Element) -> list[Element]:
        """The parts of tables that only lay out the page, and would put it all on one line."""
        inner = self._zones.tree.within(root)
        holding: set[Element] = set()
        for element in inner:
            if element.tag in ("table", "h1", "h2"):
                holding.update(takewhile(lambda e: e not in holding, element.ancestors()))
        parts: set[Element] = set()
        for element in inner:
            is_part = element.tag in _TABLE_PARTS and element.parent in parts
            if is_part or (element.tag == "table" and element in holding):
                parts.add(element)
        return list(parts)

    def _html(self, root: Element, dropped: list[Element]) -> str:
        """The root's markup less the dropped parts, made from a copy."""
        pictures = [e for e in self._zones.tree.within(root) if e.tag == "img"][:_MAX_PICTURES]
        marks = [(element.node, _DROP, "") for element in dropped]
        marks += [(e.node, _SOURCE, read_cell(self._document, e.node, "src")) for e in pictures]
        marks += [(element.node, _LABEL, "") for element in self._bare_labels()]
        marks += [(element.node, _LAYOUT, "") for element in self._layout(root)]
        for node, name, value in marks:
            node.attrs[name] = value
        copy = root.node.clone()
        for node, name, _ in marks:
            del node.attrs[name]
        for node in reversed(copy.css(_NEVER)):
            node.decompose()
        for node in copy.css("img"):
            if source := node.attributes.get(_SOURCE):
                node.attrs["src"] = source
            else:
                node.decompose()
        for node in copy.css("[style], [hidden]"):  # what is still hidden is a tab of facts
            for name in {"style", "hidden"}.intersection(node.attributes):
                del node.attrs[name]
        for node in copy.css(f"[{_LABEL}]"):
            node.insert_child(": ")
        for node in reversed(copy.css(f"[{_LAYOUT}]")):
            if node.mem_id != copy.mem_id:
                node.insert_after(self._document.parser.create_node("p"))
                node.unwrap(delete_empty=True)
        is_box = root.tag in ("body", "table", "td", "th", "li", "dd") and (
            root.tag != "table" or _LAYOUT in copy.attributes
        )
        return (copy.inner_html if is_box else copy.html) or ""


def _length(leaves: list[Leaf]) -> int:
    return sum(leaf.length for leaf in leaves)


def _holder_of(elements: list[Element]) -> Element:
    holder = min(elements, key=lambda element: element.index)
    last = max(elements, key=lambda element: element.index)
    while holder.parent and not holder.contains(last):
        holder = holder.parent
    return holder
