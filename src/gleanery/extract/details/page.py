"""An item's page, with everything that it states."""

from collections.abc import Iterator
from functools import cached_property

from gleanery.extract.details.content import MainContent, digest
from gleanery.extract.details.facts import Fact, source_kind
from gleanery.extract.details.labels import LabelledValues, read_section_facts
from gleanery.extract.details.places import PLACE_KINDS, TemplatePlaces
from gleanery.extract.details.structured_data import read_meta_facts, read_schema_facts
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
        self._pairs = LabelledValues(document, self.zones)
        self.places = TemplatePlaces(document, self.zones, self._pairs)
        self.content = MainContent(document, self.zones, self._pairs)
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
        json_ld = [f.value for f in self.facts.values() if source_kind(f.source) == "json-ld"]
        return digest(repr((text, json_ld)))

    def value(self, source: str) -> Cell:
        """What the source holds on this page. Empty if the page lacks it."""
        if source_kind(source) in PLACE_KINDS:
            return self.places.read(source)
        return self.facts[source].value if source in self.facts else ""

    def _stated(self) -> Iterator[Fact]:
        document = self.document
        yield from read_schema_facts(document, read_json_ld(document), self.title, "json-ld")
        yield from read_schema_facts(document, self._read_microdata(), self.title, "microdata")
        yield from self._pairs.facts()
        yield from read_section_facts(self.zones, self._pairs)
        yield from read_meta_facts(document)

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
        things = [thing for _, thing in reader.read(marked[:_MAX_MARKED_ELEMENTS], page=page)]
        return [page, *things]
