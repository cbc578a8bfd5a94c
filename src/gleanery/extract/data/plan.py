"""How to ask for a listing's data, and where its records are. It is stored with the Source."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

DataFormat = Literal["json", "feed", "csv", "embedded"]
PagingKind = Literal["none", "next_url", "link_header", "cursor", "offset", "page"]


class DataPaging(BaseModel):
    """All but `parameter` and `start` are paths into an answer."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: PagingKind = "none"
    parameter: str | None = None
    """What carries the cursor, offset or page in a request: see `requests.DataRequest`."""
    start: int = 0
    """The offset or the number of the first page."""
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
    ties: dict[str, list[str]] = {}
    """By a field's path, the others that gave the same on screen. They must go on agreeing."""
