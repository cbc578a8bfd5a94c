"""An item's page, with everything that it states."""

from collections.abc import Iterator
from functools import cached_property

from gleanery.extract.details.content import Content, digest
from gleanery.extract.details.entity import Graph
from gleanery.extract.details.facts import Fact, kind_of
from gleanery.extract.details.meta import meta_facts
from gleanery.extract.details.pairs import Pairs
from gleanery.extract.details.places import PLACE_KINDS, Places
from gleanery.extract.details.properties import thing_facts
from gleanery.extract.details.sections import section_facts
from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.plan import Cell
from gleanery.html.boilerplate import Zones
from gleanery.html.document import Document
from gleanery.html.structured_data import MicrodataReader, Thing, read_json_ld
from gleanery.html.tree import Element, is_small

_MAX_MARKED_ELEMENTS = 1000
_MAX_PROPERTY_LENGTH = 20_000


class DetailPage:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.zones = Zones(document)
        self._pairs = Pairs(document, self.zones)
        self.places = Places(document, self.zones, self._pairs)
        self.content = Content(document, self.zones, self._pairs)
        self.title = self.zones.title.text if self.zones.title else document.title[:400]

    @cached_property
    def facts(self) -> dict[str, Fact]:
        """By source, what the page states under a name of its own. Of two, the first counts."""
        facts: dict[str, Fact] = {}
        for fact in self._stated():
            facts.setdefault(fact.source, fact)
        return facts

    @cached_property
    def fingerprint(self) -> str:
        """Equal for pages that say the same, whatever their addresses and menus."""
        text = [leaf.value for leaf in self.content.leaves]
        return digest(
            repr((text, [f.value for s, f in self.facts.items() if kind_of(s) == "json-ld"]))
        )

    def value(self, source: str) -> Cell:
        """What the source holds on this page. Empty if the page lacks it."""
        if kind_of(source) in PLACE_KINDS:
            return self.places.read(source)
        return self.facts[source].value if source in self.facts else ""

    def _stated(self) -> Iterator[Fact]:
        document = self.document
        blocks = {
            "json-ld": read_json_ld(document),
            "microdata": self._read_microdata(),
        }
        for kind, things in blocks.items():
            graph = Graph(things)
            if thing := graph.main(document, self.title):
                yield from thing_facts(document, graph, thing, kind)
        yield from self._pairs.facts()
        yield from section_facts(self.zones, self._pairs)
        yield from meta_facts(document)

    def _read_microdata(self) -> list[Thing]:
        """The page itself as a thing, and the outermost things outside its boilerplate."""
        document, root = self.document, self.document.parser.root

        def read_content(element: Element) -> str:
            if element.tag == "img":
                return read_cell(document, element.node, "src")
            return element.text if is_small(element, _MAX_PROPERTY_LENGTH) else ""

        page: Thing = {"@type": (root and root.attributes.get("itemtype")) or "WebPage"}
        marked = [
            e for e in self.zones.readable if "itemscope" in e.attributes or e.get("itemprop")
        ]
        reader = MicrodataReader(document, "microdata", read_content)
        return [
            page,
            *(thing for _, thing in reader.read(marked[:_MAX_MARKED_ELEMENTS], page=page)),
        ]
