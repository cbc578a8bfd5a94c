"""Pages through a listing whose pages have addresses."""

import re
from collections.abc import Callable
from typing import NamedTuple

from gleanery.core.errors import FetchError
from gleanery.core.urls import canonical, is_web, without_fragment
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.reader import pager_of
from gleanery.extract.pagination.page_numbers import PLACEHOLDER, number_in
from gleanery.fetch.loader import BadPageError
from gleanery.html.document import Document
from gleanery.html.page_status import Judgement, is_same_address
from gleanery.scrape.identity import Identity
from gleanery.scrape.listing_status import ListingJudge
from gleanery.scrape.pages import Pages
from gleanery.scrape.structure import Structure
from gleanery.scrape.walk import Ending, Position, Visit, Walk, digest

_MAX_FAILURES_IN_A_ROW = 3
_MOST_PROMISES = 20


class _Page(NamedTuple):
    document: Document
    rows: list[Row]
    content: str
    """A digest of its items."""


class LinkWalk:
    """Takes an apparent end for the end only if nothing speaks of more pages."""

    def __init__(
        self,
        pages: Pages,
        structure: Structure,
        position: Position,
        load: Callable[[str], Document],
        *,
        trust_selector: bool,
        foresee: Callable[[str], None],
    ) -> None:
        """With `trust_selector`, the next selector is the user's and nothing else is tried.

        `foresee` is told of the next page before this one is handed on.
        """
        self._pages = pages
        self._foresee = foresee
        self._plan = structure.plan
        self._navigation = structure.navigation
        self._identity = Identity(self._plan.fields)
        self._position = position
        self._load = load
        self._trust_selector = trust_selector
        self._by_number = structure.pagination.strategy == "numbered_pages"
        self._judge = ListingJudge(is_rendered=structure.engine != "http")
        self._visited = set(position.visited)
        self._has_lost_pager = False
        self._unlinked: set[int] = set()
        """The pages that nothing linked to, and that proved to have new items."""
        self._repeats: list[str] = []
        """The contents of the pages just before this one that only repeated earlier ones."""

    def upcoming(self, count: int) -> list[str]:
        """Addresses of the next pages that are known to exist."""
        first = self._position.page + 1
        known = range(first, min(first + count, self._position.last_known_page + 1))
        on_course = known and self._position.next_url == self._url_of(first)
        return [self._url_of(page) for page in known] if on_course else []

    def visits(self) -> Walk:
        position, failed = self._position, 0
        ending = Ending("no_next_link")
        while url := position.next_url:
            try:
                page = self._pages.judged(url, lambda: self._read(url))
            except FetchError as error:
                failed += 1
                if stopped := self._note_failure(error, failed):
                    return stopped
                continue
            if isinstance(page, Ending):
                ending = page
                break
            failed, is_repeat = 0, page.content in self._visited
            self._note_visit(url, page)
            ending = self._find_next(page)
            if position.next_url:
                self._foresee(position.next_url)
            if not is_repeat:
                yield Visit(page.document, page.rows, is_last=position.next_url is None)
        return Ending("paging_lost", False, position.lost_link) if position.lost_link else ending

    def _read(self, url: str) -> _Page | Ending:
        """The next page, or the end that it shows. Raises `BadPageError` if it is neither."""
        page, number = self._page_at(url), self._position.page + 1
        document = page.document
        has_moved = number > 1 and not is_same_address(url, document.url)
        if has_moved and page.rows and self._is_visited(document.url):
            return self._end_at(url, "loop", "it redirects to an earlier page")
        if number > 1 or not page.rows:  # the first was judged with the recipe's selectors
            asked, is_last = url if number > 1 else document.url, self._may_be_last(document)
            self._judge.require_listing(document, page.rows, asked, is_last=is_last)
        else:
            self._judge.note(document, len(page.rows))
        if has_moved and not (page.rows and self._is_page(document.url, number)):
            raise BadPageError(url, Judgement("redirected", f"it redirects to {document.url}"))
        if not page.rows:
            has_placeholders = len(document.select(self._plan.item_selector)) > 2
            if has_placeholders and not self._judge.has_said_no_results:
                raise BadPageError(url, Judgement("blank", "its items are empty"))
            return self._end_at(url, "empty_page", "it has none of the listing's items")
        # New items can push a listing along by whole pages, but not by more than it has had.
        is_stuck = page.content in self._repeats or 2 * len(self._repeats) >= max(number - 1, 1)
        if page.content in self._visited and is_stuck:
            return self._end_at(url, "duplicate_items", "it repeats an earlier page")
        return page

    def _may_be_last(self, document: Document) -> bool:
        selector = self._navigation.next_selector
        return not (selector and link_at(document, selector))

    def _page_at(self, url: str) -> _Page:
        document = self._load(url)
        rows = extract(document, self._plan)
        return _Page(document, rows, digest(sorted(self._identity.keys(rows))))

    def _end_at(self, url: str, reason: str, finding: str) -> Ending:
        position = self._position
        number = position.page + 1
        if number == 1:
            return Ending(reason, message="The site says that there are no results.")
        if objection := self._sign_of_more(number):
            raise BadPageError(url, Judgement("error", f"{finding}, though {objection}"))
        if reason == "empty_page" and self._judge.has_said_no_results:
            return Ending(reason)
        return Ending(reason, message=f"Page {number} was taken for the end: {finding}.")

    def _sign_of_more(self, number: int) -> str | None:
        """What speaks against an end just before this page."""
        position = self._position
        was_full = not position.last_page_was_short
        is_shown = position.last_known_page > number or number in position.promised
        if (was_full or self._has_lost_pager) and is_shown and number + 1 not in self._unlinked:
            return f"the pager shows {position.last_known_page:,} pages"
        if self._has_new_items(number + 1):
            return f"page {number + 1} has more"
        if was_full and position.earlier_pages >= number - len(self._repeats):
            return f"the last run had {position.earlier_pages:,} pages (--relearn forgets that)"
        return None

    def _has_new_items(self, number: int) -> bool:
        """Look at a page that nothing links to, if its address can be worked out."""
        if not self._navigation.href_template or number in self._unlinked:
            return number in self._unlinked
        try:
            page = self._page_at(self._url_of(number))
        except FetchError:  # as is likely beyond the end
            return False
        is_new = page.rows and page.content not in self._visited
        if not is_new or not self._is_page(page.document.url, number):
            return False
        self._unlinked.add(number)
        self._position.last_known_page = max(self._position.last_known_page, number)
        return True

    def _note_failure(self, error: FetchError, in_a_row: int) -> Ending | None:
        """Move on to the page after a failed one, or end if that is not known to exist."""
        position = self._position
        if position.page == 0:
            raise error
        position.page += 1
        status = error.judgement.status if isinstance(error, BadPageError) else None
        is_missing = error.status in (404, 410) or status in ("blank", "redirected")
        is_last = position.page >= position.last_known_page
        if is_last and is_missing and position.last_page_was_short:
            is_last = not self._has_new_items(position.page + 1)
        position.next_url = None
        is_short = position.last_page_was_short and not self._has_lost_pager
        is_past_end = is_short or (self._repeats and error.status == 404)
        if is_missing and is_last and is_past_end and not position.failures:
            before = "repeated" if self._repeats else "short"
            note = f"Page {position.page} was taken for the end, after a {before} page: {error}."
            return Ending("empty_page", message=note)
        position.failures.append(f"Page {position.page} failed: {error}.")
        if is_last or in_a_row == _MAX_FAILURES_IN_A_ROW:
            return Ending("page_not_found" if is_missing else "page_failed")
        position.next_url = self._url_of(position.page + 1)
        return None

    def _note_visit(self, url: str, page: _Page) -> None:
        position = self._position
        if page.content in self._visited:
            self._repeats.append(page.content)
        else:
            self._repeats = []
            position.note_size(len(page.rows))
        marks = {page.content, *(digest(canonical(one)) for one in (url, page.document.url))}
        position.visited += sorted(marks - self._visited)
        self._visited |= marks
        position.page += 1

    def _find_next(self, page: _Page) -> Ending:
        """Set the next address. Returns how the listing ends if there is none."""
        position = self._position
        number = position.page + 1
        url = self._linked_next(page)
        loops = url is not None and self._is_visited(url)
        position.next_url = None if loops else url
        ending = Ending("loop" if loops else "no_next_link")
        if position.next_url or (self._trust_selector and not position.earlier_pages):
            return ending
        is_full = not position.last_page_was_short
        had_more = is_full and position.earlier_pages >= number
        lost = f"Page {position.page} has no link to a next page, though"
        is_promised = number in position.promised and (is_full or self._has_lost_pager)
        if is_promised or (position.last_known_page >= number and self._has_new_items(number)):
            position.next_url = self._url_of(number)
        elif had_more and self._has_new_items(number):
            position.next_url = self._url_of(number)
            position.lost_link = position.lost_link or f"{lost} page {number} has more items."
        elif is_full and position.earlier_pages > number > 2 and not self._navigation.href_template:
            had = f"{position.earlier_pages:,} pages"
            position.lost_link = f"{lost} it is full and the last run had {had}."
        return ending

    def _linked_next(self, page: _Page) -> str | None:
        position, navigation, document = self._position, self._navigation, page.document
        if navigation.href_template:
            linked = self._linked_pages(document)
            self._has_lost_pager = not linked and position.page + 1 in position.promised
            position.last_known_page = max([position.last_known_page, *linked])
            promised = {*position.promised, *(n for n in linked if n > position.page + 1)}
            position.promised = sorted(n for n in promised if n > position.page)[:_MOST_PROMISES]
            if self._by_number and max(linked, default=0) > position.page:
                return self._url_of(position.page + 1)
        url = navigation.next_selector and link_at(document, navigation.next_selector)
        if not url and not self._trust_selector:
            # A selector that stops matching must not pass for the end.
            url = pager_of(document, page.rows).next_url
        return without_fragment(url) if url and is_web(url) else None

    def _linked_pages(self, document: Document) -> list[int]:
        template = self._navigation.href_template or ""
        written = {a.attributes["href"] or "" for a in document.parser.css("a[href]")}
        links = map(document.link, filter(_may_lead_to(template), written))
        numbers = [n for link in links if link and (n := number_in(link, template)) is not None]
        return [number - self._navigation.start_page + 1 for number in numbers]

    def _url_of(self, page: int) -> str:
        return (self._navigation.href_template or "").replace(PLACEHOLDER, self._number_of(page))

    def _number_of(self, page: int) -> str:
        return str(self._navigation.start_page + page - 1)

    def _is_visited(self, url: str) -> bool:
        return digest(canonical(url)) in self._visited

    def _is_page(self, url: str, page: int) -> bool:
        """Whether an address that a redirect led to can be this page's: it keeps the number."""
        if not self._navigation.href_template:
            return True
        return self._number_of(page) in re.findall(r"\d+", url.split("/", 3)[-1])


def _may_lead_to(template: str) -> Callable[[str], object]:
    """Spares resolving the links that have no number, or that name another host."""
    host = re.escape(template.split("/")[2].partition(PLACEHOLDER)[0].partition(":")[0])
    return re.compile(rf"(?!#|https?://(?!{host}))\D*\d", re.IGNORECASE).match


def link_at(document: Document, selector: str) -> str | None:
    """The address of the first enabled link that the selector names, or that it holds."""
    here = without_fragment(document.url)
    for node in document.select(selector):
        link = node if "href" in node.attributes else node.css_first("a[href]") or node.parent
        url = link and document.link(link.attributes.get("href"))
        if link is None or not url or without_fragment(url) == here:
            continue
        states = (n.attributes.get("class") or "" for n in (link, link.parent) if n is not None)
        if (
            link.attributes.get("aria-disabled") != "true"
            and "disabled" not in " ".join(states).split()
        ):
            return url
    return None
