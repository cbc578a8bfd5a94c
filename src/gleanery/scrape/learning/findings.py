"""What analysis found out about a listing, and the Structure and sample that are kept of it."""

from dataclasses import dataclass, field

from gleanery.core.options import Engine
from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted, storable
from gleanery.core.values.context import Context
from gleanery.core.version import VERSION
from gleanery.extract.listing.analysis import ListingAnalysis
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.typed_rows import convert_row
from gleanery.html.document import Document
from gleanery.html.markdown import to_markdown
from gleanery.scrape.identity import RowIdentity
from gleanery.scrape.recipes.sources import SourceSample
from gleanery.scrape.structure import (
    AnalysisNotes,
    Confidence,
    ContentStructure,
    Navigation,
    PagingPlan,
    Strategy,
    Structure,
)

_SAMPLE_ITEMS = 5
_EXCERPT_LENGTH = 500
_DESCRIPTIONS: dict[Strategy, str] = {
    "next_link": "A link leads from each page to the next.",
    "numbered_pages": "The pages are numbered.",
    "load_more_button": "A button adds more items to the page.",
    "infinite_scroll": "Scrolling brings more items.",
    "spa": "A script replaces the items when its pager is clicked.",
    "none": "All the items are on one page.",
}


@dataclass
class Findings:
    first: ListingAnalysis
    plan: ListPlan
    engine: Engine
    strategy: Strategy = "none"
    confidence: Confidence = "high"
    reasoning: str = "No link or control leads to more items."
    navigation: dict[str, object] = field(default_factory=dict)
    """The paging's fields of `Navigation`."""
    note: str | None = None
    second: Document | None = None
    """Page two, once it has been seen."""
    screenshot: bytes | None = None
    needs_browser: bool = False
    """Whether the page shows that it has more items, which only a browser could get."""

    @property
    def has_confirmed_paging(self) -> bool:
        return self.strategy != "none" and self.confidence != "low"

    def mark_unconfirmed(self, error: Exception | None) -> None:
        cause = f": {error}" if error else ""
        self.confidence, self.reasoning = "low", f"Page two could not confirm it{cause}."

    def has_new_rows(self, other_page: Document) -> bool:
        identity = RowIdentity(self.plan.fields)
        known = set(identity.keys(extract(self.first.document, self.plan)))
        return not known.issuperset(identity.keys(extract(other_page, self.plan)))

    @property
    def structure(self) -> Structure:
        plan, count = self.plan, len(extract(self.first.document, self.plan))
        size = counted(count, "item")
        items = {
            "item_selector": plan.item_selector,
            "item_span": plan.item_span,
            "hidden_selector": plan.hidden,
        }
        return Structure(
            engine=self.engine,
            pagination=PagingPlan(
                strategy=self.strategy,
                confidence=self.confidence,
                navigation_schema=Navigation.model_validate(items | self.navigation),
                ai_analysis=AnalysisNotes(
                    description=f"{_DESCRIPTIONS[self.strategy]} Page one has {size}.",
                    pagination_type_reasoning=self.reasoning,
                    special_notes=self.note,
                    analyzed_at=iso(utc_now()),
                    analyzer_version=VERSION,
                ),
            ),
            content_structure=ContentStructure(
                typical_fields=list(plan.fields), items_per_page=count
            ),
        )


def make_sample(document: Document, plan: ListPlan, screenshot: bytes | None) -> SourceSample:
    rows = extract(document, plan)[:_SAMPLE_ITEMS]
    context = Context(document.culture, utc_now())
    html = storable("".join(row.html for row in rows) or document.html[:50_000])
    return SourceSample(
        markdown_excerpt=to_markdown(html, document.base)[:_EXCERPT_LENGTH],
        html_excerpt=html[:_EXCERPT_LENGTH],
        sample_items=[convert_row(row.cells, plan.fields, context) for row in rows],
        screenshot=screenshot,
    )
