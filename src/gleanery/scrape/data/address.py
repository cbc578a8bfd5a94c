"""Learns a listing whose address is itself data: JSON, a feed or a table."""

import re
from dataclasses import dataclass, replace

from gleanery.core.errors import FetchError, NoListError, UsageError
from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.notices import Notice
from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted
from gleanery.core.urls import is_web
from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.version import VERSION
from gleanery.extract.data.answers import DataAnswer, find_signs_of_last_page, speaks_of_more
from gleanery.extract.data.columns import find_fields
from gleanery.extract.data.examples import find_list_with
from gleanery.extract.data.keys import list_leaves
from gleanery.extract.data.parsing import DataError
from gleanery.extract.data.paths import check_path, read_rows
from gleanery.extract.data.plan import ApiPlan, DataFormat
from gleanery.extract.data.records import find_main_list, find_record_lists, read_records
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.listing.analysis import ListingAnalysis, find_pager
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.plan import Field
from gleanery.extract.listing.typed_rows import cell_name, decide_formats, gather_evidence
from gleanery.fetch.response import Response, is_page, parse_page
from gleanery.html.document import Document
from gleanery.scrape.data.loading import DataLoader, detect_format
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.pages import Pages
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import (
    AnalysisNotes,
    ContentStructure,
    Navigation,
    PagingPlan,
    Structure,
    strategy_of,
)

_NAMES = {"json": "JSON", "feed": "a feed", "csv": "a table"}
_WAYS = {
    "none": "The answer has all the records.",
    "next_url": "Each answer gives the address of the next.",
    "link_header": "Each answer's Link header gives the address of the next.",
    "cursor": "Each answer gives a cursor, which {parameter} takes.",
    "offset": "The records are counted by {parameter}.",
    "page": "The pages are counted by {parameter}.",
}
_SHOWN_JSON = re.compile(r'[\[{]\s*"[^"]+":')
_ROWS_FOR_TYPES = 1_000


@dataclass(kw_only=True)
class DataFindings(Findings):
    learned: Structure

    @property
    def structure(self) -> Structure:
        return self.learned


def analyse_data_address(pages: Pages, request: ScrapeRequest) -> DataFindings | None:
    """None if the address is a web page. Raises `NoListError` for data that has no records."""
    if not is_web(request.url) or request.overrides.engine not in (None, "http"):
        return None
    loader = DataLoader(pages)
    if (format := _find_format(loader, request)) is None:
        return None
    api = ApiPlan(format=format, records="entries" if format == "feed" else "@")
    answer = loader.load(DataRequest(request.url), api, keep=True)
    api = api.model_copy(update={"records": _choose_records(answer, request, api)})
    answer = replace(answer, records=read_records(answer.data, api.records))
    if not answer.records:
        raise NoListError(
            f"{request.url} has no records, so there is no list to learn from. "
            "Scrape it when it has some."
        )
    paging = loader.find_paging(answer, api, may_invent=True) or find_signs_of_last_page(answer)
    api = api.model_copy(update={"paging": paging})
    document = loader.make_document(answer, api)
    fields = find_fields(answer.records, is_plain=format != "json")
    if not fields:
        raise NoListError(Notice(f"The records of {request.url} have no values.", "no_records"))
    rows = read_rows(answer.records[:_ROWS_FOR_TYPES], fields, answer.url)
    fields = _assign_types(fields, rows, request, document)
    structure = _describe(api, fields, len(answer.records))
    first = ListingAnalysis(document, structure.plan, rows, find_pager(document, []))
    return DataFindings(
        first, structure.plan, "http", learned=structure, note=_find_doubts(answer, api, fields)
    )


def _find_doubts(answer: DataAnswer, api: ApiPlan, fields: list[Field]) -> str | None:
    doubts = []
    if api.paging.kind == "none" and speaks_of_more(answer):
        doubts.append(
            "No way to the API's next page was found. Put its paging parameter in the address, "
            "with the first page's value, as in ?offset=0."
        )
    elif api.paging.kind == "none" and _has_unlinked_pages(answer, api):
        doubts.append(
            f"The feed has the site's {len(answer.records)} latest entries. "
            "For the older ones too, add ?paged=1 to its address."
        )
    if len(fields) >= MAX_TABLE_FIELDS:
        doubts.append(f"Of the records' keys, only the {MAX_TABLE_FIELDS} least nested are kept.")
    return " ".join(doubts) or None


def _has_unlinked_pages(answer: DataAnswer, api: ApiPlan) -> bool:
    """WordPress pages its feeds, and says so nowhere in them."""
    generator = answer.data["generator"] if api.format == "feed" else None
    return "wordpress" in str(generator).lower() and "paged" not in answer.request.parameters


def _find_format(loader: DataLoader, request: ScrapeRequest) -> DataFormat | None:
    try:
        response = loader.pages.peek(request.url)
    except FetchError as error:  # the analysis of a page meets it again, and reports it
        return "json" if error.status == 406 else None
    format = detect_format(response)
    if format is None and _is_browsable_api(loader, request.url, response):
        return "json"
    return format


def _is_browsable_api(loader: DataLoader, url: str, response: Response) -> bool:
    """Whether the page only shows the JSON that the address gives to those who ask for it."""
    if not is_page(response) or b"<pre" not in response.body:
        return False
    shown = " ".join(node.text() for node in parse_page(response).select("pre"))
    if not _SHOWN_JSON.search(shown):
        return False
    try:
        data = loader.load(DataRequest(url), ApiPlan(), keep=True, attempts=1).data
    except FetchError:  # an article about JSON has none to give
        return False
    keys = {key for leaf in list_leaves(data) for key in leaf.keys if not key.startswith("column ")}
    return bool(keys) and all(f'"{key}"' in shown for key in keys)


def _choose_records(answer: DataAnswer, request: ScrapeRequest, api: ApiPlan) -> str:
    """The user's path, the list that has the user's examples, or the likeliest list."""
    if chosen := request.overrides.item_selector:
        try:
            read_records(answer.data, check_path(chosen))
        except DataError as error:
            known = ", ".join(found.path for found in find_record_lists(answer.data)[:10])
            raise UsageError(
                f"{request.url}: {error}. Its lists are: {known or 'none'}."
            ) from error
        return chosen
    if api.format != "json":
        return api.records
    if request.examples and (found := find_list_with(request.examples, answer.data, answer.url)):
        return found.path
    if (main := find_main_list(answer.data)) is None:
        raise NoListError(Notice(f"{request.url} is JSON with no list of records.", "no_records"))
    return main.path


def _assign_types(
    fields: list[Field], rows: list[Row], request: ScrapeRequest, document: Document
) -> list[Field]:
    cells, context = [row.cells for row in rows], request.extraction.context_for(document)
    fields = [
        replace(field, usual=sum(cell_name(field) in row for row in cells) > len(cells) / 2)
        for field in fields
    ]
    evidence: dict[str, ColumnEvidence] = {}
    gather_evidence(evidence, fields, cells, context)
    return decide_formats(fields, evidence, context)


def _describe(api: ApiPlan, fields: list[Field], size: int) -> Structure:
    return Structure(
        engine="http",
        api=api,
        pagination=PagingPlan(
            strategy=strategy_of(api.paging),
            confidence="high",
            navigation_schema=Navigation(item_selector=api.records),
            ai_analysis=AnalysisNotes(
                description=f"It is {_NAMES[api.format]}, with {counted(size, 'record')}.",
                pagination_type_reasoning=_WAYS[api.paging.kind].format(
                    parameter=api.paging.parameter
                ),
                analyzed_at=iso(utc_now()),
                analyzer_version=VERSION,
            ),
        ),
        content_structure=ContentStructure(typical_fields=fields, items_per_page=size),
    )
