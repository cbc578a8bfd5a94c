"""What analysis learns about a listing. Each version of a Source is one Structure."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from gleanery.core.options import Engine
from gleanery.extract.data.plan import ApiPlan, DataPaging
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.scrape.identity import digest

Strategy = Literal[
    "next_link", "numbered_pages", "load_more_button", "infinite_scroll", "spa", "none"
]
Confidence = Literal["high", "medium", "low"]

BY_ACTION = ("load_more_button", "infinite_scroll", "spa")
"""The strategies that click or scroll, and whose pages have no addresses."""


def strategy_of(paging: DataPaging) -> Strategy:
    """The nearest strategy for an address that is itself data."""
    if paging.kind in ("offset", "page"):
        return "numbered_pages"
    return "none" if paging.kind == "none" else "next_link"


class StoredModel(BaseModel):
    """Kept in the database as JSON, so its fields cannot be renamed."""

    model_config = ConfigDict(extra="forbid")


class Overrides(StoredModel):
    """The user's own choices, which outrank analysis."""

    item_selector: str | None = None
    next_selector: str | None = None
    engine: Engine | None = None
    model: str | None = None
    prompt: str | None = None

    def without_model(self) -> "Overrides":
        return self.model_copy(update={"model": None, "prompt": None})


class Navigation(StoredModel):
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


class AnalysisNotes(StoredModel):
    description: str
    pagination_type_reasoning: str
    special_notes: str | None = None
    analyzed_at: str | None
    """None if a user wrote or renamed the fields. Such a version is not reused by other scrapes."""
    analyzer_version: str
    model_used: str | None = None


class PagingPlan(StoredModel):
    strategy: Strategy
    confidence: Confidence
    limit_strategy: Literal["page_count", "item_count", "end_condition"] = "end_condition"
    navigation_schema: Navigation
    ai_analysis: AnalysisNotes


class ContentStructure(StoredModel):
    typical_fields: list[Field]
    items_per_page: int
    ai_detected: bool = False


class Structure(StoredModel):
    engine: Engine
    pagination: PagingPlan
    content_structure: ContentStructure
    api: ApiPlan | None = None
    """How to get the rows as data. `engine` and the selectors are then what a run falls back on."""

    @property
    def is_data(self) -> bool:
        """Whether the address is itself data, so that there is no page to fall back on."""
        return self.api is not None and self.api.culture is None

    @property
    def strategy(self) -> Strategy:
        return self.pagination.strategy

    @property
    def navigation(self) -> Navigation:
        return self.pagination.navigation_schema

    @property
    def fields(self) -> list[Field]:
        return self.content_structure.typical_fields

    @property
    def plan(self) -> ListPlan:
        navigation = self.navigation
        return ListPlan(
            navigation.item_selector,
            tuple(self.fields),
            navigation.item_span,
            hidden=navigation.hidden_selector,
        )

    def with_fields(self, fields: list[Field]) -> "Structure":
        changed = self.model_copy(deep=True)
        changed.content_structure.typical_fields = fields
        if not all(field.path or field.type == "currency" for field in fields):
            changed.api = None  # its records are not known to have the new field
        return changed

    def selectors_digest(self) -> str:
        """Equal for two structures that read a listing in the same way."""
        fields = [
            [field.name, field.selector, field.attribute, field.pattern, field.multiple]
            for field in sorted(self.fields, key=lambda field: field.name)
            if field.type != "currency"
        ]
        navigation = self.navigation.model_dump(exclude={"end_condition", "page_param"})
        parts: list[object] = [self.engine, self.strategy, navigation, fields]
        if self.api:
            paths = {field.name: field.path for field in self.fields if field.type != "currency"}
            parts += [self.api.model_dump(exclude={"ties"}), paths]
        return digest(parts)
