"""Finds the data behind a page that needs the browser, so that runs can do without one.

The page's own requests and its embedded state only suggest where to look. A suggestion stands if
plain requests, with no token, give every row that the browser showed, exactly as it showed them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from gleanery.core.errors import FetchError, LimitError, NoListError
from gleanery.core.notices import Notice
from gleanery.extract.data.alignment import RecordIndex, keep_telling_cells, list_sortings
from gleanery.extract.data.answers import DataAnswer, find_signs, find_totals, speaks_of_more
from gleanery.extract.data.columns import name_path
from gleanery.extract.data.mapping import learn_mapping
from gleanery.extract.data.paging import find_next_request, learn_paging, step_back
from gleanery.extract.data.parsing import DataError, find_embedded_state, parse_json
from gleanery.extract.data.plan import ApiPlan, DataPaging
from gleanery.extract.data.records import find_record_lists, read_records
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.data.ties import find_broken_tie, pin_unseen_cases, pin_unseen_values
from gleanery.extract.listing.analysis import find_remaining_totals
from gleanery.extract.listing.extraction import heads_of_rows
from gleanery.extract.listing.plan import Cells
from gleanery.extract.pagination.tabs import find_tabs
from gleanery.html.document import Document
from gleanery.scrape.data.loading import DataLoader, first_request
from gleanery.scrape.data.repeatable import choose_headers, make_repeatable, will_go_stale
from gleanery.scrape.learning.analyser import analyse_listing
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.learning.signs import calendar_of
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.walk import read_snapshot
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Structure

_NAMELESS = re.compile(r"(?:text|number)(?:_\d+)?")
_MAX_PLANS = 3
_MAX_ANSWERS = 6
_FEWEST_ROWS = 3
"""Fewer rows could match a path by chance."""
_MAX_COMPARED_ROWS = 300


def may_read_own_api(request: ScrapeRequest) -> bool:
    """A page's data depends on its address, its form and who is signed in, and has no HTML."""
    wanted, access = request.extraction, request.access
    is_personal = access.has_credentials or access.login
    is_plain = not (wanted.fill or wanted.urls or wanted.include_raw_content or is_personal)
    return is_plain and request.overrides.engine is None


def describe_api_failure(reason: str) -> Notice:
    message = f"The site's own API did not give the listing ({reason}), so its page was read."
    return Notice(message, "api_stopped")


def discover_api(
    pages: Pages, request: ScrapeRequest, structure: Structure, found: Findings
) -> Structure:
    """The structure with its API, if there is one. `found` has its first pages in the browser."""
    if structure.engine != "browser" or structure.api or not may_read_own_api(request):
        return structure
    if found.is_divided and calendar_of(found.first):  # its data knows no horizon
        return structure
    screens = [found.first.document]
    if structure.strategy != "none":
        if found.second is None:  # which has to confirm the data
            return structure
        screens.append(found.second)
    return _Discovery(DataLoader(pages), request, structure, screens).run() or structure


def name_after_keys(structure: Structure) -> Structure:
    """Give a field for which the page has no name that of its key in the data."""
    if structure.is_data:
        return structure
    taken, fields = {field.name for field in structure.fields}, []
    for field in structure.fields:
        name = name_path(field.path or "") if _NAMELESS.fullmatch(field.name) else None
        fields.append(replace(field, name=name) if name and name not in taken else field)
        taken.add(fields[-1].name)
    return structure.with_fields(fields)


def rediscover_api(pages: Pages, request: ScrapeRequest, structure: Structure) -> Structure:
    """As `discover_api`, for selectors that are known already."""
    if structure.engine != "browser" or not may_read_own_api(request):
        return structure
    chosen = {"item_selector": structure.plan.item_selector, "engine": "browser"}
    try:
        with pages.browser.recorder.recording():
            found = analyse_listing(pages, request, request.overrides.model_copy(update=chosen))
    except (NoListError, FetchError):  # the walk through the page meets it again, and reports it
        return structure
    return discover_api(pages, request, structure, found)


class _Call(NamedTuple):
    request: DataRequest
    headers: dict[str, str]
    has_first_rows: bool


class _Discovery:
    def __init__(
        self,
        loader: DataLoader,
        request: ScrapeRequest,
        structure: Structure,
        screens: Sequence[Document],
    ) -> None:
        self._loader, self._request, self._structure = loader, request, structure
        self._screens = screens
        first = read_snapshot(screens[0], structure.plan)
        later = (read_snapshot(one, structure.plan, first.keys, first.rows) for one in screens[1:])
        self._rows = [row.cells for view in (first, *later) for row in view.fresh]
        heads = heads_of_rows(screens[0], first.rows)
        self._tabs = [tab.label for tab in find_tabs(screens[0], heads)]
        self._stated_total = find_remaining_totals(screens[0], first.rows).items
        self._names = keep_telling_cells(self._rows)

    def run(self) -> Structure | None:
        if len(self._rows) < _FEWEST_ROWS:
            return None
        for api, following in islice(self._suggest_plans(), _MAX_PLANS):
            try:
                if confirmed := self._confirm(api, following):
                    return confirmed
            except (FetchError, DataError):  # it needs what only the browser has, such as a token
                continue
        return None

    def _suggest_plans(self) -> Iterator[tuple[ApiPlan, DataRequest | None]]:
        """Each with the request that the page made for more, if it made one."""
        first, last = self._screens[0], self._screens[-1]
        for (_, path), calls in self._group_calls().items():
            # Analysis may have opened the page more than once.
            start = next((call.request for call in calls if call.has_first_rows), None)
            following = next((call.request for call in calls if call.request != start), None)
            start = start or (following and step_back(following))
            if start and not will_go_stale(start, self._request.url):
                request = {"url": start.url, "body": start.body, "headers": calls[0].headers}
                yield (
                    ApiPlan(records=path, culture=first.culture).model_copy(update=request),
                    following,
                )
        following = DataRequest(last.url) if last.url != first.url else None
        for path, _ in self._find_lists_on_screen(find_embedded_state(first)):
            yield ApiPlan(format="embedded", records=path, culture=first.culture), following

    def _group_calls(self) -> dict[tuple[str, str], list[_Call]]:
        """The repeatable requests that brought rows, by their endpoint and their records' path."""
        groups = defaultdict(list)
        for exchange in self._loader.pages.browser.recorder.exchanges:
            if (request := make_repeatable(exchange)) is None:
                continue
            try:
                data = parse_json(exchange.answer)
            except (DataError, LimitError):  # it only starts like JSON
                continue
            endpoint = re.sub(r"\d+", "", exchange.url.partition("?")[0])
            for path, index in self._find_lists_on_screen(data):
                has_first_rows = _shows(index, self._names[:_FEWEST_ROWS])
                groups[endpoint, path].append(
                    _Call(request, choose_headers(exchange), has_first_rows)
                )
        return groups

    def _find_lists_on_screen(self, data: Any) -> Iterator[tuple[str, RecordIndex]]:
        for found in find_record_lists(data):
            if _shows(index := RecordIndex(found.records), self._names):
                yield found.path, index

    def _confirm(self, api: ApiPlan, following: DataRequest | None) -> Structure | None:
        loader, url = self._loader, self._request.url
        loader.visit(url, api)
        first = loader.load_records(first_request(api, url), api, keep=True, attempts=1)
        paging = self._find_paging(first, api, following)
        if paging is None:
            return None
        api = api.model_copy(update={"paging": paging})
        total = len(first.records) if paging.kind == "none" else find_totals(first, paging).items
        stated = None if self._tabs else self._stated_total
        if stated and total and stated != total:
            return None
        is_counted = bool(stated and total)
        records, places = self._load_until_aligned(first, api)
        if places is None or not (
            path := self._find_listed(first, records, places, api, is_counted)
        ):
            return None
        document, step = loader.make_document(first, api), max(1, len(places) // _MAX_COMPARED_ROWS)
        context = self._request.extraction.context_for(document)
        rows, shown = self._rows[::step], [records[place] for place in places[::step]]
        mapping = learn_mapping(self._structure.fields, rows, shown, document.url, context)
        if mapping is None:
            return None
        has_prices = any(field.money for field in mapping.fields)
        pins = pin_unseen_cases(shown, records, has_prices=has_prices, may_hide=not is_counted)
        paths = [field.path for field in mapping.fields if field.path]
        ties = mapping.ties + pins + pin_unseen_values(paths, shown, records)
        if find_broken_tie(ties, records):
            return None
        confirmed = self._structure.with_fields(mapping.fields)
        confirmed.api = api.model_copy(update={"records": path, "ties": ties})
        source = "data within the page" if api.format == "embedded" else "site's own API"
        notes = confirmed.pagination.ai_analysis
        notes.pagination_type_reasoning += f" The {source} gives the same rows, with no browser."
        return confirmed

    def _find_paging(
        self, first: DataAnswer, api: ApiPlan, following: DataRequest | None
    ) -> DataPaging | None:
        """None if there are more records, and no way to them."""
        if following and (learned := learn_paging(first, following)):
            return learned
        if self._structure.strategy == "none":  # a visitor gets no more than this answer
            return DataPaging()
        if api.url and (guessed := self._loader.find_paging(first, api, may_invent=False)):
            return guessed
        return None if speaks_of_more(first) else find_signs(first)

    def _load_until_aligned(
        self, first: DataAnswer, api: ApiPlan
    ) -> tuple[list[Any], list[int] | None]:
        """The first records, and the place of each row's among them."""
        answer, records = first, list(first.records)
        for _ in range(_MAX_ANSWERS):
            places = RecordIndex(records).align(self._names)
            request = find_next_request(answer, api.paging)
            if places is not None or request is None:
                break
            answer = self._loader.load_records(request, api, keep=True, attempts=1)
            records += answer.records
        return records, places

    def _find_listed(
        self,
        first: DataAnswer,
        records: list[Any],
        places: list[int],
        api: ApiPlan,
        is_counted: bool,
    ) -> str | None:
        """The path of the listing's records in a visitor's order. None if the page picks its own.

        `is_counted` says that the page states the same total as the data.
        """
        is_whole, start = api.paging.kind == "none", list(range(len(places)))
        if self._tabs:  # which may each ask for data of their own, and so must all be in this
            is_divided = is_whole and RecordIndex(records).is_divided_by_tabs(places, self._tabs)
            return api.records if is_divided else None
        if len(places) < len(records) and self._structure.strategy == "none":
            return None
        # Each page of a virtual grid draws only its first rows, which leaves a gap between two.
        if places == start or (is_counted and places == sorted(places) and places[0] == 0):
            return api.records
        shown = [records[place] for place in places]
        for path in list_sortings(api.records, records) if is_whole else ():
            if _starts_with(first.data, path, shown):
                return path
        return api.records if sorted(places) == start else None


def _shows(index: RecordIndex, rows: Sequence[Cells]) -> bool:
    return index.count_shown(rows) >= max(1, min(_FEWEST_ROWS, len(index.records), len(rows)))


def _starts_with(data: Any, path: str, records: list[Any]) -> bool:
    try:
        return read_records(data, path)[: len(records)] == records
    except DataError:  # some records lack the key
        return False
