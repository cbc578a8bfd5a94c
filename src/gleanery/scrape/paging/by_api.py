"""Pages through a listing's data with plain requests."""

from dataclasses import replace

from gleanery.core.errors import FetchError
from gleanery.extract.data.answers import DataAnswer, find_totals, says_more
from gleanery.extract.data.paging import find_next_request
from gleanery.extract.data.parsing import DataError
from gleanery.extract.data.paths import read_rows
from gleanery.extract.data.plan import ApiPlan
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.data.ties import find_broken_tie
from gleanery.extract.pagination.totals import StatedTotals
from gleanery.fetch.errors import BadPageError, is_not_found
from gleanery.scrape.data.loading import DataLoader, first_request
from gleanery.scrape.ending import NO_RESULTS, StopReason
from gleanery.scrape.identity import digest
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.walk import ListingPage, Walk, WalkPosition
from gleanery.scrape.structure import Structure

_OUT_OF_RANGE = 416
_REJECTED = (400, 422)
_MAX_EMPTY_PAGES = 20
"""A filtered API may give empty pages before its next record."""


class ApiWalk:
    """Takes an answer for the last only if nothing in it speaks of more."""

    def __init__(
        self, pages: Pages, url: str, structure: Structure, position: WalkPosition
    ) -> None:
        """`url` is the listing's."""
        assert structure.api is not None
        self._loader, self._url, self._position = DataLoader(pages), url, position
        self._structure = structure
        self._api: ApiPlan = structure.api
        self._first = first_request(self._api, url)
        self._visited = set(position.visited)
        self._empty_pages = 0

    def walk(self) -> Walk:
        position, api = self._position, self._api
        if position.page == 0:
            position.next_url, position.next_body = self._first
        self._loader.visit(self._url, api)
        stop = StopReason("no_next_link")
        while position.next_url:
            request = DataRequest(position.next_url, position.next_body)
            try:
                answer = self._loader.load_records(request, api)
                page = self._read(answer)
            except (FetchError, DataError) as error:
                return self._end_at_failure(request, error)
            content = digest(answer.records)
            if answer.records and content in self._visited:
                return self._end(answer, StopReason("duplicate_items"), "repeats an earlier one")
            stop = self._move_on(answer, content)
            if page.rows:
                yield replace(page, is_last=position.next_url is None)
        return stop

    def _read(self, answer: DataAnswer) -> ListingPage:
        api, is_first = self._api, self._position.records == 0
        if problem := find_broken_tie(api.ties, answer.records):
            raise DataError(problem)
        document = self._loader.make_document(answer, api)
        rows = read_rows(answer.records, self._structure.fields, document.url)
        stated = find_totals(answer, api.paging) if is_first else StatedTotals()
        return ListingPage(document, rows, stated=stated, warnings=answer.warnings)

    def _move_on(self, answer: DataAnswer, content: str) -> StopReason:
        """Set the next request. Returns how the listing ends if there is none."""
        position, paging = self._position, self._api.paging
        marks = {content, digest(answer.request)} - self._visited
        position.visited += sorted(marks)
        self._visited |= marks
        position.page += 1
        position.records += len(answer.records)
        position.add_size(len(answer.records))
        self._empty_pages = 0 if answer.records else self._empty_pages + 1
        # The latest totals count, since the listing may have grown while it was read.
        stated = find_totals(replace(answer, request=self._first), paging)
        is_short = position.records < (stated.items or 0) or position.page < (stated.pages or 0)
        position.is_promised = is_short or bool(says_more(answer, paging))
        is_counted = paging.kind in ("offset", "page")
        is_whole = is_counted and bool(stated.items) and not position.is_promised
        following = None if is_whole else find_next_request(answer, paging)
        is_loop = following is not None and digest(following) in self._visited
        if following and not is_loop and self._empty_pages <= _MAX_EMPTY_PAGES:
            position.next_url, position.next_body = following
            return StopReason("no_next_link")
        position.next_url = None
        if not position.records:
            return self._end(answer, StopReason("no_results", NO_RESULTS), "is empty")
        if is_loop:
            return self._end(answer, StopReason("loop"), "leads back to an earlier one")
        if is_whole:
            return StopReason("total_reached")
        stop = StopReason("no_next_link" if answer.records else "empty_page")
        return self._end(answer, stop, "gives no way on")

    def _end(self, answer: DataAnswer, stop: StopReason, finding: str) -> StopReason:
        if says_more(answer, self._api.paging) or self._empty_pages > _MAX_EMPTY_PAGES:
            message = f"The answer from {answer.url} says that there are more, but {finding}."
            return StopReason("paging_lost", message)
        return stop

    def _end_at_failure(self, request: DataRequest, cause: FetchError | DataError) -> StopReason:
        """An API that counts its pages may refuse the one after its last."""
        position = self._position
        error = cause if isinstance(cause, FetchError) else FetchError(request.url, str(cause))
        if position.page == 0:
            raise error
        is_missing = is_not_found(error) or error.status == _OUT_OF_RANGE
        is_rejected = isinstance(cause, DataError | BadPageError) or error.status in _REJECTED
        was_short = position.last_page_was_short
        may_be_end = self._api.paging.kind in ("offset", "page") and not position.is_promised
        had_more = position.earlier_pages > position.page and not was_short
        position.page += 1
        if may_be_end and not had_more and (is_missing or (is_rejected and was_short)):
            return StopReason("empty_page", f"Page {position.page} was taken for the end: {error}.")
        position.add_failure(position.page, error)
        return StopReason("page_not_found" if is_missing else "page_failed")


def split_into_screens(walk: Walk, size: int) -> Walk:
    """The same rows in pages of a visitor's size, which is what a limit of pages counts."""
    rows, page = [], None
    while True:
        try:
            arrived = next(walk)
        except StopIteration as end:
            stop: StopReason = end.value
            if page and rows:
                yield replace(page, rows=rows, is_last=True)
            return stop
        page = arrived if page is None else replace(arrived, stated=page.stated)
        rows += arrived.rows
        while len(rows) >= size:
            screen, rows = rows[:size], rows[size:]
            yield replace(page, rows=screen, is_last=arrived.is_last and not rows)
