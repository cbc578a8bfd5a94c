"""Reads Firecrawl's answers: its own failures, the pages, and our script's reports in them."""

import json
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from pydantic import BaseModel, Field, ValidationError

from gleanery.core.errors import FetchError
from gleanery.core.text import storable
from gleanery.core.urls import is_web, resolve
from gleanery.fetch.errors import (
    ActionsRefusedError,
    FirecrawlAccountError,
    TransientError,
    error_for_status,
)
from gleanery.fetch.response import Response, parse_html
from gleanery.html.document import Document

_REPORT = re.compile(r'(<html\b(?:[^>"]|"[^"]*")*?) data-gleanery-report="([^"]*)"')
_ADVICE = {
    401: " Check the key in GLEANERY_FIRECRAWL_KEY or FIRECRAWL_API_KEY",
    402: " The account has too few credits",
}


class ScriptRequest(BaseModel):
    """A request that the page made. Its status is None if unanswered, and 0 if it broke."""

    url: str
    status: int | None
    action: Literal["open", "click", "scroll"]


class StepReport(BaseModel):
    """What one step of steps.js came to."""

    outcome: Literal["open", "click", "scroll", "wait", "end", "halt", "error"]
    clicked: bool = False
    """At the end, whether there still was a control, which brought nothing."""
    error: str = ""
    requests: list[ScriptRequest] = []


@dataclass(frozen=True)
class Capture:
    """A page at one moment. It has no report if it is plain, or was caught while loading."""

    url: str
    html: str
    report: StepReport | None = None

    def parse(self) -> Document:
        return parse_html(self.html, self.url)


class _ScrapeResult(BaseModel):
    url: str | None = None
    html: str


class _ActionResults(BaseModel):
    scrapes: list[_ScrapeResult] = []


class _ReplyMetadata(BaseModel):
    status: int = Field(alias="statusCode")
    url: object = None  # a page's meta tags share this namespace, and may put anything here
    content_type: object = Field(None, alias="contentType")


class _ReplyData(BaseModel):
    html: str | None = Field(None, alias="rawHtml")
    metadata: _ReplyMetadata
    actions: _ActionResults | None = None


def parse_captures(url: str, response: Response, key: str | None) -> list[Capture]:
    """The snapshots of the page at `url`, and last the page as it was left."""
    try:
        reply = json.loads(response.body)
    except (ValueError, RecursionError) as error:
        raise _service_error(url, response, {"error": "The answer is not JSON"}, key) from error
    if not isinstance(reply, dict) or response.status != 200 or reply.get("success") is not True:
        raise _service_error(url, response, reply if isinstance(reply, dict) else {}, key)
    try:
        data = _ReplyData.model_validate(reply.get("data"))
    except ValidationError as error:
        place = ".".join(map(str, ("data", *error.errors()[0]["loc"])))
        raise FetchError(url, f"Firecrawl's answer has no valid {place}") from None
    if failure := error_for_status(url, data.metadata.status, {}):
        raise failure
    kind = data.metadata.content_type
    if isinstance(kind, str) and kind and "html" not in kind.lower():
        raise FetchError(url, f"it is not a web page but {_printable(kind.partition(';')[0])}")
    if data.html is None:
        raise FetchError(url, "Firecrawl's answer has no valid data.rawHtml")
    scrapes = data.actions.scrapes if data.actions else []
    pages = [*((scrape.url, scrape.html) for scrape in scrapes), (data.metadata.url, data.html)]
    return [_split_report(_final_url(url, stated), html) for stated, html in pages]


def _service_error(
    url: str, response: Response, reply: dict[str, object], key: str | None
) -> FetchError:
    """Firecrawl's own failure. It carries no status, which would be taken for the page's."""
    message = str(reply.get("error") or "The answer is not one of Firecrawl's")
    message = _printable(message.replace(key, "[key]") if key else message).rstrip(".")
    failure = error_for_status(url, response.status, response.headers)
    reason = f"Firecrawl answered {failure.reason if failure else f'HTTP {response.status}'}"
    reason += f" ({message})"
    if response.status in _ADVICE:
        return FirecrawlAccountError(url, f"{reason}.{_ADVICE[response.status]}")
    if response.status == 400 and (
        reply.get("code") == "SCRAPE_ACTIONS_NOT_SUPPORTED"
        or re.search(r"actions.* not supported", message, re.IGNORECASE)
    ):
        return ActionsRefusedError(url, reason)
    if not isinstance(failure, TransientError):
        return FetchError(url, reason)
    transient = TransientError(url, reason)
    transient.retry_after = failure.retry_after
    return transient


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in storable(text[:300]))


def _final_url(asked: str, stated: object) -> str:
    url = resolve(asked, storable(stated)) if isinstance(stated, str) and stated else None
    return url if url and is_web(url) else asked


def _split_report(url: str, html: str) -> Capture:
    """Take the paging script's report, if any, out of the page's `<html>` tag."""
    start = html.find("<html")
    found = _REPORT.match(html, start) if start >= 0 else None
    if found is None:
        return Capture(url, html)
    try:
        report = StepReport.model_validate_json(unquote(found[2]))
    except ValidationError as error:
        raise FetchError(url, "the page garbled the paging script's report") from error
    return Capture(url, html[: found.end(1)] + html[found.end() :], report)
