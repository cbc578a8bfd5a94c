"""An item's page: the facts that it states, and its main content as Markdown."""

from collections.abc import Collection
from functools import cached_property
from hashlib import blake2b
from itertools import chain

from gleanery.extract.content.blocks import Block
from gleanery.extract.content.reader import MainContent
from gleanery.extract.content.rendering import render_blocks
from gleanery.extract.details.facts import Fact, source_kind
from gleanery.extract.details.labels import LabelledValues, read_section_facts
from gleanery.extract.details.places import PLACE_KINDS, TemplatePlaces
from gleanery.extract.details.structured_data import read_meta_facts, read_schema_facts
from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.plan import Cell
from gleanery.html.boilerplate import Zone, Zones
from gleanery.html.document import Document
from gleanery.html.structured_data import MicrodataReader, Thing, read_json_ld
from gleanery.html.text import is_inline
from gleanery.html.tree import Element, is_small

_MAX_MARKED_ELEMENTS = 1000
_MAX_PROPERTY_LENGTH = 20_000


class DetailPage:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.zones = Zones(document)
        self._pairs = LabelledValues(document, self.zones)
        self.places = TemplatePlaces(document, self.zones, self._pairs)
        self.content = ItemContent(document, self.zones, self._pairs)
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


class ItemContent:
    """The page's main content, corrected by its fields and by what the site's other pages say."""

    def __init__(self, document: Document, zones: Zones, pairs: LabelledValues) -> None:
        self._document, self._zones, self._pairs = document, zones, pairs
        shown = (x for x in zones.tree.leaves if not x.holder.hidden and x.holder.tag != "img")
        self.leaves = [leaf for leaf in shown if zones.is_readable(leaf.holder)]
        """The page's text outside its boilerplate."""

    def markdown(self, boilerplate: Collection[str]) -> str:
        """`boilerplate` has the digests of the texts that are on all of the site's item pages."""
        zones, pairs = self._zones, self._pairs
        facts = self._find_facts(boilerplate)
        content = MainContent(self._document, revealed=facts)
        page, chosen = content.page, set(content.blocks)
        stated = {page.owners[e.index] for part in facts for e in zones.tree.within(part)}

        def is_own(block: Block) -> bool:
            is_shared = all(digest(piece) in boilerplate for piece in block.pieces)
            return not is_shared or block.element in stated or block.element is zones.title

        def is_wanted(block: Block) -> bool:
            is_text = zones.of(block.element) is Zone.CONTENT and not block.linked
            varies = bool(boilerplate) and is_text and is_own(block) and not block.element.hidden
            return block in chosen or block.element in stated or varies

        blocks = [b for b in page.blocks if zones.is_readable(b.element) and is_wanted(b)]
        blocks = blocks or content.blocks
        # Outside <main>, what all the pages share is kept only between the item's own texts.
        own = [at for at, b in enumerate(blocks) if is_own(b) or zones.in_main(b.element)]
        own = own or [0, len(blocks)]
        labels = (pair.parts[0] for pair in pairs.all if pair.parts[1:])
        bare = {e for e in labels if is_inline(e.tag) and not e.tail and e.text[-1:].isalnum()}
        return render_blocks(page, content.parts, blocks[own[0] : own[-1] + 1], bare)

    def _find_facts(self, boilerplate: Collection[str]) -> list[Element]:
        """The labels and values about the item. A sidebar's are, if any of their table varies."""
        pairs, within = self._pairs, self._zones.tree.within
        varying = {leaf.holder for leaf in self.leaves if digest(leaf.value) not in boilerplate}
        tables = {
            pair.block
            for pair in pairs.all
            if (boilerplate or pair.is_marked)
            and any(e in varying for part in pair.parts for e in within(part))
        }
        own = (pair for pair in pairs.all if pairs.is_about_item(pair) or pair.block in tables)
        return [part for pair in own for part in pair.parts]
