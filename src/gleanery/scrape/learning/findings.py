"""What analysis has found out about a listing so far, and the Structure that it comes to."""

from dataclasses import dataclass, field

from gleanery.core.options import Engine
from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted
from gleanery.core.version import VERSION
from gleanery.extract.listing.analysis import ListingAnalysis
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.html.document import Document
from gleanery.scrape.identity import RowIdentity
from gleanery.scrape.structure import (
    AnalysisNotes,
    Confidence,
    ContentStructure,
    Navigation,
    PagingPlan,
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
_DIVIDED = "Tabs, or the months of a calendar, each show a part of the items."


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
    is_divided: bool = False
    """Whether it has tabs or months, which a browser goes through on top of any paging."""
    is_only_divided: bool = False
    """Whether those are all its paging, so that `second` is another tab or month."""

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
        how = _DIVIDED if self.is_only_divided else _DESCRIPTIONS[self.strategy]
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
                    description=f"{how} Page one has {size}.",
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
