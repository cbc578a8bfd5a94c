"""What recon found out about a listing, and the Structure that follows from it."""

from dataclasses import dataclass, field

from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted
from gleanery.core.version import VERSION
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.reader import Reading
from gleanery.fetch.execution import Engine
from gleanery.html.document import Document
from gleanery.scrape.structure import (
    Analysis,
    Confidence,
    Content,
    Navigation,
    Pagination,
    Strategy,
    Structure,
)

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
    first: Reading
    plan: ListPlan
    engine: Engine
    strategy: Strategy = "none"
    confidence: Confidence = "high"
    reasoning: str = "No link or control leads to more items."
    navigation: dict[str, object] = field(default_factory=dict)
    note: str | None = None
    second: Document | None = None
    """Page two, once it has been seen."""
    screenshot: bytes | None = None
    needs_browser: bool = False
    """Whether the page shows that it has more items, which only a browser could get."""

    @property
    def structure(self) -> Structure:
        plan, count = self.plan, len(extract(self.first.document, self.plan))
        size = counted(count, "item")
        return Structure(
            engine=self.engine,
            pagination=Pagination(
                strategy=self.strategy,
                confidence=self.confidence,
                navigation_schema=Navigation.model_validate(
                    {
                        "item_selector": plan.item_selector,
                        "item_span": plan.item_span,
                        "hidden_selector": plan.hidden,
                        **self.navigation,
                    }
                ),
                ai_analysis=Analysis(
                    description=f"{_DESCRIPTIONS[self.strategy]} Page one has {size}.",
                    pagination_type_reasoning=self.reasoning,
                    special_notes=self.note,
                    analyzed_at=iso(utc_now()),
                    analyzer_version=VERSION,
                ),
            ),
            content_structure=Content(typical_fields=list(plan.fields), items_per_page=count),
        )
