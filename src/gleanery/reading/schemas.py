"""A page that has been read, as the REST API returns it."""

from dataclasses import asdict
from typing import TYPE_CHECKING, cast

from gleanery.core.notices import NoticeJson, describe_notices
from gleanery.core.schemas import Schema

if TYPE_CHECKING:
    from gleanery.extract.content.reader import Page


class PageInfo(Schema):
    url: str
    title: str | None
    authors: list[str] | None
    date: str | None
    markdown: str
    warnings: list[str]
    notices: list[NoticeJson]


def describe_page(page: "Page") -> PageInfo:
    return cast(PageInfo, asdict(page) | {"notices": describe_notices(page.warnings)})
