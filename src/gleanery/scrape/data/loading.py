"""Asks for a listing's data, under the same policy as for a page, and parses the answer."""

import re
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from gleanery.core.errors import FetchError, LimitError
from gleanery.core.values.context import Culture
from gleanery.extract.data.answers import DataAnswer, speaks_of_more
from gleanery.extract.data.document import DataDocument, make_record_page
from gleanery.extract.data.feeds import parse_feed
from gleanery.extract.data.paging import find_next_request, guess_paging
from gleanery.extract.data.parsing import (
    DataError,
    find_embedded_state,
    looks_like_json,
    parse_json,
)
from gleanery.extract.data.plan import ApiPlan, DataFormat, DataPaging
from gleanery.extract.data.records import read_records
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.links.feeds import is_feed
from gleanery.fetch.errors import DENIED_STATUSES, BadPageError, HostPausedError, is_transient
from gleanery.fetch.fetcher import Payload
from gleanery.fetch.response import Response, is_page, parse_page
from gleanery.files.readers.layout import find_units_rows
from gleanery.files.readers.sheet import UnreadableError, as_text
from gleanery.files.readers.tables import read_table_bytes
from gleanery.html.document import Document, decode
from gleanery.html.page_status import Judgement, judge, measure_page
from gleanery.scrape.identity import digest
from gleanery.scrape.page_status import judge_json
from gleanery.scrape.pages import Pages

_ACCEPT: dict[DataFormat, str] = {
    "json": "application/json, */*;q=0.5",
    "feed": "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.5",
    "csv": "text/csv, */*;q=0.5",
    "embedded": "text/html, */*;q=0.5",
}
_TABLE_TYPE = re.compile(r"csv|separated-values|excel|spreadsheet")
_TABLE_NAME = re.compile(r"\b(?:csv|tsv|xlsx?|ods)\b", re.IGNORECASE)
_TWO_SEPARATED_LINES = re.compile(rb"[^\n]*([,;\t])[^\n]*\n[^\n]*\1")
_WRONG_REQUEST = re.compile(
    r"invalid|unknown|unexpected|unrecogni|param|range|no more|web page", re.I
)
_MOST_KEYS_OF_AN_ERROR = 4
_EXPORT_SIZE = 1_000
_MOST_OVERLAP = 0.5
"""A next page may repeat some records of the first, but an ignored parameter repeats most."""


def detect_format(response: Response) -> DataFormat | None:
    """None for a web page, and for a file that is no listing. Servers name types loosely."""
    start = decode_json_text(replace(response, body=response.body[:1024]))
    if looks_like_json(start) and (
        "json" in response.content_type or start.rstrip()[1:].lstrip()[:1] in '"{[]}'
    ):
        return "json"
    if is_feed(response.body):
        return "feed"
    if start.lstrip().startswith("<") or "html" in response.content_type:
        return None
    address = urlsplit(response.url)
    names = f"{address.path} {address.query} {response.headers.get('content-disposition', '')}"
    is_named = _TABLE_TYPE.search(response.content_type) or _TABLE_NAME.search(names)
    is_separated = response.content_type == "text/plain" and _TWO_SEPARATED_LINES.match(
        response.body
    )
    return "csv" if is_named or is_separated else None


def decode_json_text(response: Response) -> str:
    return decode(response.body, response.charset or "utf-8")


class DataLoader:
    def __init__(self, pages: Pages) -> None:
        self.pages = pages

    def visit(self, url: str, api: ApiPlan) -> None:
        """Ask once for the page that an API belongs to, which may set cookies that it needs."""
        if api.url and api.culture and self.pages.landing is None:
            self.pages.landing = self.pages.visit(url).url

    def load(
        self, request: DataRequest, api: ApiPlan, *, keep: bool = False, attempts: int | None = None
    ) -> DataAnswer:
        """The answer with no records read yet. A notice in its place is asked for again."""
        kept = self.pages.answers
        if request not in kept:
            fetch = partial(self._fetch, request, api)
            kept[request] = self.pages.retry_until_ok(request.url, fetch, attempts)
        return kept[request] if keep else kept.pop(request)

    def load_records(
        self, request: DataRequest, api: ApiPlan, *, keep: bool = False, attempts: int | None = None
    ) -> DataAnswer:
        """Raises `DataError` if the answer has no list where the plan says."""
        answer = self.load(request, api, keep=keep, attempts=attempts)
        return replace(answer, records=read_records(answer.data, api.records))

    def make_document(self, answer: DataAnswer, api: ApiPlan) -> DataDocument:
        """The records, with the address and the culture by which their values are read."""
        document = DataDocument(answer.records, (api.url and self.pages.landing) or answer.url)
        if api.culture or api.format != "csv":  # JSON writes its numbers alike in every country
            document.culture = api.culture or Culture()
        return document

    def find_paging(
        self, first: DataAnswer, api: ApiPlan, *, may_invent: bool
    ) -> DataPaging | None:
        """The first guess that brings new records.

        With `may_invent`, it also tries parameters that the request lacks.
        """
        # A file has no pages, unless it says so or has the size of an export's page.
        may_be_paged = (
            api.format == "json" or speaks_of_more(first) or len(first.records) == _EXPORT_SIZE
        )
        unanswered = None
        for paging in guess_paging(first):
            if paging.parameter is None:  # the answer gives the address itself
                return paging
            is_invented = not (
                _is_given_cursor(paging) or paging.parameter in first.request.parameters
            )
            if is_invented and not (may_invent and may_be_paged):
                continue
            outcome = self._try_paging(first, api, paging)
            if outcome:
                return paging
            unanswered = unanswered or (paging if outcome is None else None)
        return unanswered  # the walk meets that failure again, and reports it

    def leads_on(self, first: DataAnswer, api: ApiPlan, paging: DataPaging) -> bool:
        """False only if page two is known to have nothing new."""
        return self._try_paging(first, api, paging) is not False

    def _try_paging(self, first: DataAnswer, api: ApiPlan, paging: DataPaging) -> bool | None:
        """Whether it brings new records. None if the site failed for a reason of its own."""
        try:
            if (request := find_next_request(first, paging)) is None:
                return False
            records = self.load_records(request, api, keep=True, attempts=1).records
        except DataError:  # the API does not know this parameter
            return False
        except FetchError as error:
            return False if _rejects_parameter(error, first.url) else None
        if _is_given_cursor(paging) and not records:  # a parameter that is ignored gives page one
            return True
        known = set(map(digest, first.records))
        return sum(digest(record) in known for record in records) < _MOST_OVERLAP * len(records)

    def _fetch(self, request: DataRequest, api: ApiPlan) -> DataAnswer:
        headers = {"Accept": _ACCEPT[api.format]} | api.headers
        body = None if request.body is None else request.body.encode()
        response = self.pages.send(request.url, Payload(headers, body))
        try:
            data, warnings = self._parse(response, api.format)
        except LimitError as error:
            raise FetchError(request.url, str(error)) from error
        except UnreadableError as error:
            raise FetchError(request.url, str(error).rstrip(".")) from error
        except DataError as error:
            raise BadPageError(request.url, Judgement("cut_off", str(error))) from error
        if (verdict := judge_json(data)) and not _has_records(data, api):
            raise BadPageError(request.url, verdict)
        names = {name.lower(): value for name, value in response.headers.items()}
        return DataAnswer(request, response.url, data, names, warnings=warnings)

    def _parse(self, response: Response, format: DataFormat) -> tuple[Any, list[str]]:
        """The values, and what reading them was unsure of."""
        if format == "embedded":
            return find_embedded_state(parse_page(response)), []
        if not response.body.strip():
            raise BadPageError(response.url, Judgement("blank", "it is blank"))
        found = detect_format(response)
        if found is None and is_page(response):
            verdict = judge(measure_page(parse_page(response)))
            other = Judgement("error", "it is a web page, and not the listing's data")
            raise BadPageError(response.url, other if verdict.is_ok else verdict)
        if format == "feed" and found == "feed":
            return parse_feed(response.body, response.url, response.charset), []
        if format != "csv" or found == "json":
            return parse_json(decode_json_text(response)), []
        sheet = read_table_bytes(response.body, response.charset)
        if sheet.overlong:
            sheet.warnings.append(
                f"Row {min(sheet.overlong):,} has more cells than the header has."
            )
        units = find_units_rows(sheet)
        sheet.warnings += ["The row of units under the header is left out."] if units else []
        cells = (map(as_text, row) for place, row in enumerate(sheet.rows) if place not in units)
        rows = [dict(zip(sheet.columns, row, strict=True)) for row in cells]
        # Without their codes, whose hints name the flags of an import.
        return rows, [str(warning) for warning in sheet.warnings]


def read_detail_page(response: Response) -> Document:
    """The link of an API's record often leads to more JSON."""
    if detect_format(response) != "json":
        return parse_page(response)
    try:
        data = parse_json(decode_json_text(response))
    except (DataError, LimitError) as error:
        raise FetchError(response.url, str(error)) from error
    if (verdict := judge_json(data)) and len(data) <= _MOST_KEYS_OF_AN_ERROR:
        raise BadPageError(response.url, verdict)
    return make_record_page(data, response.url)


def first_request(api: ApiPlan, url: str) -> DataRequest:
    """`url` is the listing's."""
    return DataRequest(api.url or url, api.body)


def _is_given_cursor(paging: DataPaging) -> bool:
    """Whether the answer hands out the cursor. The last record's id is only a guess at one."""
    return paging.kind == "cursor" and "[-1]" not in str(paging.next)


def _rejects_parameter(error: FetchError, url: str) -> bool:
    """Whether the failure is the answer to a wrong guess, and no outage or limit of the site's."""
    if isinstance(error, BadPageError):
        return bool(_WRONG_REQUEST.search(error.reason))
    if error.status in DENIED_STATUSES:  # as a signed address is, once anything is added to it
        return "signature" in url.lower() or "sig=" in url
    return not (is_transient(error) or isinstance(error, HostPausedError))


def _has_records(data: Any, api: ApiPlan) -> bool:
    """Before the list is known, any object of some size may hold it."""
    if api.records == "@" and isinstance(data, dict):
        return any(
            isinstance(held, list | dict) and len(held) > 1
            for key, held in data.items()
            if "error" not in key
        )
    try:
        return bool(read_records(data, api.records))
    except DataError:
        return False
