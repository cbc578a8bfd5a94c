"""What recon learns about a listing. Each version of a Source is one Structure."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.fetch.execution import Engine

Strategy = Literal[
    "next_link", "numbered_pages", "load_more_button", "infinite_scroll", "spa", "none"
]
Confidence = Literal["high", "medium", "low"]

BY_ACTION = ("load_more_button", "infinite_scroll", "spa")


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Overrides(Model):
    """The user's word, which outranks analysis."""

    item_selector: str | None = None
    next_selector: str | None = None
    engine: Engine | None = None
    model: str | None = None
    prompt: str | None = None


class Navigation(Model):
    item_selector: str
    item_span: int = 1
    hidden_selector: str | None = None
    next_selector: str | None = None
    """None where the control is found anew on each page, as a page number must be."""
    href_template: str | None = None
    page_param: str | None = None
    start_page: int = 1
    scroll_target: str | None = None
    """With a pager, it means that each page is scrolled to its end before the next."""
    end_condition: Literal["no_next_link", "duplicate_items", "empty_page"] = "no_next_link"


class Analysis(Model):
    description: str
    pagination_type_reasoning: str
    special_notes: str | None = None
    analyzed_at: str | None
    analyzer_version: str
    model_used: str | None = None


class Pagination(Model):
    strategy: Strategy
    confidence: Confidence
    limit_strategy: Literal["page_count", "item_count", "end_condition"] = "end_condition"
    navigation_schema: Navigation
    ai_analysis: Analysis


class Content(Model):
    typical_fields: list[Field]
    items_per_page: int
    ai_detected: bool = False


class Structure(Model):
    engine: Engine
    pagination: Pagination
    content_structure: Content

    @property
    def navigation(self) -> Navigation:
        return self.pagination.navigation_schema

    @property
    def plan(self) -> ListPlan:
        fields = tuple(self.content_structure.typical_fields)
        navigation = self.navigation
        return ListPlan(
            navigation.item_selector,
            fields,
            navigation.item_span,
            hidden=navigation.hidden_selector,
        )


class Validation(Model):
    status: Literal["validated", "needs_validation", "failed"] = "needs_validation"
    test_runs: int = 0
    success_rate: float | None = None
    last_validated: str | None = None
    issues: list[str] = []
