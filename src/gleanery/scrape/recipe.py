"""What a user asks of a listing: its fields and limits, and how to fetch it."""

from collections.abc import Sequence
from typing import Literal

from gleanery.core.values.columns import FieldType, Value
from gleanery.core.values.context import DateOrder
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import Field
from gleanery.extract.listing.typed import cell_name
from gleanery.fetch.execution import Execution
from gleanery.fetch.options import Access
from gleanery.scrape.structure import Model, Overrides

KIND = "scrape"
"""Of the job that runs a `ScrapeRequest`."""


class FieldRule(Model):
    name: str
    type: FieldType | None = None
    """None leaves the type to the column's values."""
    required: bool = False
    default: Value = None


class DateRange(Model):
    start: str | None = None
    end: str | None = None
    date_field: str | None = None


class Extraction(Model):
    page_count: int | None = None
    item_count: int | None = None
    date_range: DateRange | None = None
    columns: list[str] | None = None
    """The fields to keep, in order. None keeps all."""
    renames: dict[str, str] = {}
    """By the name that analysis gives a field, the user's. All else here goes by the user's."""
    rules: list[FieldRule] = []
    date_order: DateOrder | None = None
    include_raw_content: bool = False
    check_total: bool = True
    deduplicate: bool = True
    deduplicate_field: str | None = None
    """One name, or several with commas."""
    details: bool = False
    detail_columns: list[str] | None = None
    """The fields to keep of the detail pages. None keeps all."""

    @property
    def key(self) -> list[str]:
        return self.deduplicate_field.split(",") if self.deduplicate_field else []

    @property
    def named_fields(self) -> list[str]:
        span = self.date_range
        others = (*self.key, span.date_field if span else None)
        return [*(self.columns or ()), *(rule.name for rule in self.rules), *filter(None, others)]

    def needed(self, fields: Sequence[Field]) -> set[str]:
        """The cells without which the rows would not be what was asked for."""
        named = {*self.named_fields, *[Roles.of(fields).link] * self.details}
        return {cell_name(f) for f in fields if self.columns is None or f.name in named}

    @property
    def limit_strategy(self) -> Literal["page_count", "item_count", "date_range"] | None:
        if self.page_count:
            return "page_count"
        return "item_count" if self.item_count else "date_range" if self.date_range else None


class Retention(Model):
    append: bool = False
    keep: int | None = None
    """How many datasets. None keeps all."""


class Output(Model):
    path: str
    format: str
    displayed: bool = False


class ScrapeRequest(Model):
    """The arguments of a scrape job."""

    recipe_id: str | None = None
    """The stored recipe to run again. With none, the job makes one."""
    url: str
    base_url: str | None = None
    """For a saved file, the address that it was saved from."""
    name: str | None = None
    description: str | None = None
    overrides: Overrides
    relearn: bool = False
    redefine: bool = False
    """Whether the recipe takes exactly these options, whatever it had."""
    trial_of: str | None = None
    """The name of the recipe that this scrape leaves alone."""
    extraction: Extraction
    execution: Execution
    access: Access
    output: Output | None = None
    append: bool | None = None
    """For this run alone. None leaves it to the recipe."""
    pace: Execution | None = None
    """For this run alone, in place of `execution`."""
    notices: list[str] = []
    """Warnings from before the job began."""

    @property
    def is_file(self) -> bool:
        return self.url.startswith("file:")
