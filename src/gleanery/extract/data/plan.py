"""How to ask for a listing's data, and where its records are. It is stored with the Source."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from gleanery.core.values.context import Culture

DataFormat = Literal["json", "feed", "csv", "embedded"]
PagingKind = Literal["none", "next_url", "link_header", "cursor", "offset", "page"]


class DataPaging(BaseModel):
    """All but `parameter` and `start` are paths into an answer."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: PagingKind = "none"
    parameter: str | None = None
    """What carries the cursor, offset or page in a request: see `requests.DataRequest`."""
    start: int = 0
    """The first page's offset or number, where its request does not give one."""
    next: str | None = None
    """The next URL, or the cursor."""
    has_more: str | None = None
    total: str | None = None
    total_pages: str | None = None


class ApiPlan(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: DataFormat = "json"
    url: str | None = None
    """None for the listing's own address."""
    body: str | None = None
    """With one, the request is a POST."""
    headers: dict[str, str] = {}
    records: str = "@"
    """The path of the records in an answer."""
    paging: DataPaging = DataPaging()
    culture: Culture | None = None
    """For a site's own API, that of its page, in whose words the cells are written."""
    ties: list[list[str]] = []
    """Sets of paths that the screen did not tell apart. Where they differ, only the page knows."""
