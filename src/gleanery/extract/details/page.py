"""An item's page: the facts that it states, and its main content as Markdown."""

from collections.abc import Collection
from functools import cached_property
from hashlib import blake2b
from itertools import chain, takewhile

from selectolax.lexbor import LexborNode

from gleanery.extract.details.facts import Fact, source_kind
from gleanery.extract.details.labels import LabelledValues, read_section_facts
from gleanery.extract.details.places import PLACE_KINDS, TemplatePlaces
from gleanery.extract.details.structured_data import read_meta_facts, read_schema_facts
from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.plan import Cell
from gleanery.html.boilerplate import Zone, Zones, is_main
from gleanery.html.document import Document
from gleanery.html.markdown import to_markdown
from gleanery.html.structured_data import MicrodataReader, Thing, read_json_ld
from gleanery.html.text import UNREAD_TAGS, is_hidden, is_inline
from gleanery.html.tree import HEADINGS, Element, Leaf, is_small

_MAX_MARKED_ELEMENTS = 1000
_MAX_PROPERTY_LENGTH = 20_000
_DROP = "data-gleanery-drop"
_SOURCE = "data-gleanery-src"
_REMOVED = ", ".join([*sorted(UNREAD_TAGS), "input", "meta", "link", f"[{_DROP}]"])
_LABEL = "data-gleanery-label"
_LAYOUT = "data-gleanery-layout"
_TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th")
_MAX_PICTURES = 200


class DetailPage:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.zones = Zones(document)
        self._pairs = LabelledValues(document, self.zones)
        self.places = TemplatePlaces(document, self.zones, self._pairs)
        self.content = MainContent(document, self.zones, self._pairs)
        self.title = self.zones.title.text if self.zones.title else document.title[:400]

    @cached_property
    def facts(self) -> dict[str, Fact]:
        """By source, what the page states under a name of its own. Of two, the first counts."""
        stated = chain(
            read_schema_facts(self.document, read_json_ld(self.document), self.title, "json-ld"),
            read_schema_facts(self.document, self._read_microdata(), self.title, "microdata"),
            self._pairs.facts(),
            read_section_facts(self.zones, self._pairs),
            read_meta_facts(self.document),
        )
        facts: dict[str, Fact] = {}
        for fact in stated:
            facts.setdefault(fact.source, fact)
        return facts

    @cached_property
    def fingerprint(self) -> str:
        """Equal for pages that say the same, whatever their addresses and menus."""
        text = [leaf.value for leaf in self.content.leaves]
        json_ld = [f.value for f in self.facts.values() if source_kind(f.source) == "json-ld"]
        return digest(repr((text, json_ld)))

    def sources_in_tables_with(self, sources: Collection[str]) -> set[str]:
        """The sources of all the rows of those tables and lists that have one of these."""
        tables = {fact.block for fact in self.facts.values() if fact.source in sources} - {None}
        return {fact.source for fact in self.facts.values() if fact.block in tables}

    def value(self, source: str) -> Cell:
        """What the source holds on this page. Empty if the page lacks it."""
        if source_kind(source) in PLACE_KINDS:
            return self.places.read(source)
        return self.facts[source].value if source in self.facts else ""

    def _read_microdata(self) -> list[Thing]:
        """The page itself as a thing, and the outermost things outside its boilerplate."""
        document, root = self.document, self.document.parser.root

        def read_content(element: Element) -> str:
            if element.tag == "img":
                return read_cell(document, element.node, "src")
            return element.text if is_small(element, _MAX_PROPERTY_LENGTH) else ""

        page: Thing = {"@type": (root and root.attributes.get("itemtype")) or "WebPage"}
        readable = self.zones.readable
        marked = [e for e in readable if "itemscope" in e.attributes or e.get("itemprop")]
        reader = MicrodataReader(document, "microdata", read_content)
        things = [thing for _, thing in reader.read(marked[:_MAX_MARKED_ELEMENTS], page=page)]
        return [page, *things]


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "replace"), digest_size=6).hexdigest()


class MainContent:
    def __init__(self, document: Document, zones: Zones, pairs: LabelledValues) -> None:
        self._document, self._zones, self._pairs = document, zones, pairs
        shown = (x for x in zones.tree.leaves if not x.holder.hidden and x.holder.tag != "img")
        self.leaves = [leaf for leaf in shown if zones.is_readable(leaf.holder)]
        """The page's text outside its boilerplate."""

    def markdown(self, boilerplate: Collection[str]) -> str:
        """`boilerplate` has the digests of the texts that are on all of the site's item pages."""
        core = self._core_elements(boilerplate)
        if not core:
            return ""
        core.sort(key=lambda element: element.index)
        root = core[0].common_ancestor(core[-1])
        root = next((e for e in root.with_ancestors() if is_main(e)), root)
        while root.parent and (root.tag in (*HEADINGS, "tr", "tbody", "dl") or root.emphasis):
            root = root.parent
        return to_markdown(self._copy_html(root, self._dropped(root, core)), self._document.base)

    def _core_elements(self, boilerplate: Collection[str]) -> list[Element]:
        """The elements that are surely about the item."""
        zones = self._zones
        own = [leaf for leaf in self.leaves if digest(leaf.value) not in boilerplate] or self.leaves
        varying = {leaf.holder for leaf in own}
        holders = [leaf.holder for leaf in self._most_central(own)]
        core = [holder for holder in holders if not holder.link] or holders
        for pair in self._pairs.all:
            varies = any(e in varying for part in pair.parts for e in zones.tree.within(part))
            if self._pairs.is_about_item(pair) or (varies and (boilerplate or pair.is_marked)):
                core.append(pair.parts[0])
        return [*core, zones.title] if zones.title else core

    def _most_central(self, leaves: list[Leaf]) -> list[Leaf]:
        """Those in the content zone, and in `<main>` if that has most of them."""
        text = [leaf for leaf in leaves if self._zones.of(leaf.holder) is Zone.CONTENT] or leaves
        inside = [leaf for leaf in text if self._zones.in_main(leaf.holder)]
        return inside if _length(inside) * 2 > _length(text) else text

    def _dropped(self, root: Element, core: list[Element]) -> list[Element]:
        """The outermost elements to leave out. `core` is in the page's order."""
        needed = _ancestors_of(core).union(core)
        dropped, at = [], root.index + 1
        while at <= root.end:
            element = self._zones.tree.elements[at]
            at_edge = not core[0].index <= at <= core[-1].index
            if element not in needed and self._is_droppable(element, at_edge, needed):
                dropped.append(element)
                at = element.end
            at += 1
        return dropped

    def _is_droppable(self, element: Element, at_edge: bool, needed: set[Element]) -> bool:
        zones, parent = self._zones, element.parent
        assert parent is not None
        zone = zones.of(element)
        if zone is Zone.OUT or zone > zones.of(parent) or is_hidden(element.attributes):
            return True
        if element in self._pairs.taken or zones.in_main(element):
            return False
        if parent not in needed or parent.own_text:
            return False
        # Outside any <main>, a menu or a footer shows only by its place and its links.
        leaves = zones.tree.leaves[element.first_leaf : element.last_leaf]
        links = [leaf for leaf in leaves if leaf.holder.link]
        is_menu = len(links) >= 3 and _length(links) > 0.8 * _length(leaves)
        is_block = element.tag in ("div", "table", "tr", "td", "center", "section", "form")
        return (is_menu and (at_edge or is_block)) or (at_edge and is_block and element.length > 0)

    def _layout_tables(self, root: Element) -> list[Element]:
        """The parts of tables that only lay out the page, and would put it all on one line."""
        inner = self._zones.tree.within(root)
        holding = _ancestors_of([e for e in inner if e.tag in ("table", "h1", "h2")])
        parts: set[Element] = set()
        for element in inner:
            is_part = element.tag in _TABLE_PARTS and element.parent in parts
            if is_part or (element.tag == "table" and element in holding):
                parts.add(element)
        return list(parts)

    def _marked_copy(self, root: Element, dropped: list[Element]) -> LexborNode:
        """A copy of the root, in which attributes mark the elements that are to be changed."""
        pictures = [e for e in self._zones.tree.within(root) if e.tag == "img"][:_MAX_PICTURES]
        marks = [(element.node, _DROP, "") for element in dropped]
        marks += [(e.node, _SOURCE, read_cell(self._document, e.node, "src")) for e in pictures]
        # Labels that only a style sheet sets apart from their values.
        labels = (pair.parts[0] for pair in self._pairs.all if pair.parts[1:])
        bare = {e for e in labels if is_inline(e.tag) and not e.tail and e.text[-1:].isalnum()}
        marks += [(element.node, _LABEL, "") for element in bare]
        marks += [(element.node, _LAYOUT, "") for element in self._layout_tables(root)]
        for node, name, value in marks:
            node.attrs[name] = value
        copy = root.node.clone()
        for node, name, _ in marks:
            del node.attrs[name]
        return copy

    def _copy_html(self, root: Element, dropped: list[Element]) -> str:
        """The root's markup without the dropped parts. The page itself is left as it is."""
        copy = self._marked_copy(root, dropped)
        for node in reversed(copy.css(_REMOVED)):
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
        is_box = root.tag in ("body", "td", "th", "li", "dd") or _LAYOUT in copy.attributes
        return (copy.inner_html if is_box else copy.html) or ""


def _ancestors_of(elements: list[Element]) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        found.update(takewhile(lambda holder: holder not in found, element.ancestors()))
    return found


def _length(leaves: list[Leaf]) -> int:
    return sum(leaf.length for leaf in leaves)
