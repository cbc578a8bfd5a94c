"""What is learned from a sample of item pages, and the reading of a page by it."""

from dataclasses import dataclass

from gleanery.core.values.columns import Format
from gleanery.extract.details.facts import as_text
from gleanery.extract.details.page import DetailPage
from gleanery.extract.listing.plan import Cells, Field

MARKDOWN = "detail_markdown"
ERROR = "detail_error"
MAX_DETAIL_FIELDS = 80


@dataclass(frozen=True, slots=True)
class DetailField:
    name: str
    sources: tuple[str, ...]
    """Where pages state it, as `KIND:KEY`. The first that has a value is read."""
    format: Format
    multiple: bool = False
    share: float = 0
    """The share of pages that had it."""

    def as_field(self) -> Field:
        """The form in which a listing's columns are typed."""
        field = Field(name=self.name, selector=self.sources[0], multiple=self.multiple)
        return field.with_format(self.format)


@dataclass(frozen=True, slots=True)
class DetailPlan:
    fields: tuple[DetailField, ...] = ()
    passed_over: tuple[str, ...] = ()
    """Sources that were seen and make no column: constants, and repeats of other columns."""
    boilerplate: tuple[str, ...] = ()
    """Digests of the texts that every page had."""


def read_fields(page: DetailPage, plan: DetailPlan) -> Cells:
    cells: Cells = {}
    for field in plan.fields:
        if value := next(filter(None, map(page.value, field.sources)), None):
            if field.multiple:
                cells[field.name] = [value] if isinstance(value, str) else value
            else:
                cells[field.name] = as_text(value)
    return cells


def read_markdown(page: DetailPage, plan: DetailPlan) -> str:
    return page.content.markdown(frozenset(plan.boilerplate))
