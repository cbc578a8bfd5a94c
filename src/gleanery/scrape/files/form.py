"""The keys of a recipe file, and the values that each may have."""

import re
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from gleanery.core.limits import MAX_COUNT, MAX_TABLE_FIELDS
from gleanery.core.text import storable
from gleanery.core.values.columns import FieldType
from gleanery.core.values.context import DateOrder
from gleanery.fetch.execution import Engine
from gleanery.html.css import check_selector
from gleanery.scrape.request import checked_name
from gleanery.scrape.structure import Strategy

FORMAT = 1


def _text(text: str) -> str:
    if storable(text) != text:
        raise ValueError("It holds an invisible character.")
    return text


def _selector(selector: str) -> str:
    if not selector.strip():
        raise ValueError("It is empty.")
    check_selector(selector)
    return selector


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"It is not a regular expression: {error}.") from error
    return pattern


def _field_name(name: str) -> str:
    if not (name.strip() == name != "" and name.isprintable() and len(name) <= 100):
        raise ValueError("A name is 1 to 100 printable characters, with no space at its ends.")
    return name


Text = Annotated[str, AfterValidator(_text)]
Selector = Annotated[Text, AfterValidator(_selector)]
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Items(Table):
    selector: Selector
    span: Annotated[int, Field(ge=1, le=100)] = 1
    hidden: Selector | None = None
    strict: bool = False


class Paging(Table):
    strategy: Strategy = "none"
    next_selector: Selector | None = None
    strict: bool = False
    url_template: Text | None = None
    start_page: Annotated[int, Field(ge=0, le=MAX_COUNT)] = 1
    confirmed: bool = True
    scroll: bool = False


class Limits(Table):
    pages: Count | None = None
    items: Count | None = None
    since: datetime | date | Text | None = None
    until: datetime | date | Text | None = None
    date_field: Text | None = None
    ignore_total: bool = False


class Rows(Table):
    key: Text | list[Text] | None = None
    keep_duplicates: bool = False
    date_order: DateOrder | None = None
    raw: bool = False
    details: bool = False
    detail_fields: Annotated[list[Text], Field(min_length=1)] | None = None


class Datasets(Table):
    append: bool = False
    keep: Count | None = None


class Fetching(Table):
    engine: Engine = "http"
    strict: bool = False
    delay: int | None = None
    concurrency: int | None = None
    attempts: int | None = None
    backoff: int | None = None
    timeout: int | None = None
    ignore_robots: bool = False


class Column(Table):
    name: Annotated[str, AfterValidator(_field_name)]
    role: Literal["title", "link"] | None = None
    selector: Selector | None = None
    attribute: Text | None = None
    pattern: Annotated[Text, AfterValidator(_pattern)] | None = None
    type: FieldType | Literal["price", "age"] | None = None
    multiple: bool = False
    optional: bool = False
    shared: bool = False
    required: bool = False
    default: Text | int | Annotated[float, Field(allow_inf_nan=False)] | None = None
    hidden: bool = False


class RecipeFile(Table):
    format: int = FORMAT
    name: Annotated[str | None, AfterValidator(checked_name)] = None
    description: Text | None = None
    url: Text
    base_url: Text | None = None
    items: Items
    paging: Paging = Paging()
    limits: Limits = Limits()
    rows: Rows = Rows()
    datasets: Datasets = Datasets()
    fetching: Fetching = Fetching()
    fields: Annotated[list[Column], Field(min_length=1, max_length=2 * MAX_TABLE_FIELDS)]
