"""Pages through a listing whose pages have addresses: by a next link, or by their numbers."""

import re
from collections.abc import Callable

from gleanery.core import limits
from gleanery.core.errors import FetchError
from gleanery.core.options import Engine
from gleanery.core.urls import canonical_url, is_web, without_fragment
from gleanery.extract.listing.analysis import find_pager
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.pagination.page_urls import PLACEHOLDER, find_url_numbers, parse_page_number
from gleanery.fetch.errors import BadPageError, is_not_found, page_status
from gleanery.html.document import Document
from gleanery.html.page_status import Judgement, is_same_address, says_no_results
from gleanery.scrape.ending import NO_RESULTS, StopCode, StopReason, is_stuck, require_true_end
from gleanery.scrape.frames import find_items_in_frames
from gleanery.scrape.identity import digest
from gleanery.scrape.page_status import ListingJudge
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.listing_tab import Tab
from gleanery.scrape.paging.walk import ListingPage, ListSnapshot, Walk, WalkPosition, read_snapshot
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Structure

_MAX_FAILURES_IN_A_ROW = 3
_MAX_PROMISED_PAGES = 20


class LinkWalk:
    """Takes an apparent end for the end only if nothing speaks of more pages."""

    def __init__(
        self, pages: Pages, request: ScrapeRequest, structure: Structure, position: WalkPosition
    ) -> None:
        self._pages = pages
        self._request = request
        self._structure = structure
        self._position = position
        self._plan = structure.plan
        self._navigation = structure.navigation
        self._is_search = pages.has_form(request.url)
        if self._is_search:  # the stored template may be that of another search
            self._navigation = self._navigation.model_copy(update={"href_template": None})
        self._trust_selector = request.overrides.next_selector is not None
        """Whether the next selector is the user's, so that no other control is tried."""
        self._judge = ListingJudge(is_rendered=structure.engine != "http")
        self._visited = set(position.visited)
        self._has_lost_pager = False
        self._probed: set[int] = set()
        """The pages that nothing linked to, and that proved to have new items."""
        self._repeats: list[str] = []
        """The contents of the pages just before this one that only repeated earlier ones."""

    def walk(self) -> Walk:
        position, failures = self._position, 0
        if self._is_search and position.page and position.next_url:
            self._learn_template(position.next_url)
        if (position.had_cookies or (self._is_search and position.page)) and position.next_url:
            self._load(self._request.url)  # a resumed run needs the session that page one starts
        stop = StopReason("no_next_link")
        while url := position.next_url:
            try:
                page = self._pages.retry_until_ok(url, lambda: self._read_next(url))
            except FetchError as error:
                failures += 1
                if final := self._skip_failed_page(error, failures):
                    return final
                continue
            if isinstance(page, StopReason):
                stop = page
                break
            failures, is_repeat = 0, page.content in self._visited
            self._record_visit(url, page)
            stop = self._find_next(page)
            self._prefetch_next()
            if not is_repeat:
                yield ListingPage(page.document, page.rows, is_last=position.next_url is None)
        return StopReason("paging_lost", position.lost_link) if position.lost_link else stop

    def _load(self, url: str) -> Document:
        engine = self._structure.engine
        if engine == "browser" and self._navigation.scroll_target:
            tab = Tab(self._pages, self._plan)
            tab.open(url)
            return tab.load_rest().document
        self._prefetch_known_pages()
        document = load_listing_page(self._pages, url, engine, self._plan)
        if engine == "http":
            self._position.had_cookies = self._pages.fetcher.has_cookies
        return document

    def _prefetch_known_pages(self) -> None:
        """Start on as many of the pages that are known to exist as may be fetched at once."""
        position, ahead = self._position, self._pages.fetcher.options.concurrency
        last = min(position.page + ahead, position.last_known_page)
        last = min(last, self._request.extraction.page_count or last)
        urls = [self._url_of(page) for page in range(position.page + 1, last + 1)]
        if ahead > 1 and urls and urls[0] == position.next_url:
            self._pages.prefetch(urls, self._structure.engine)

    def _prefetch_next(self) -> None:
        """Unless this page's rows may end the run, the next is fetched while they are typed."""
        position, wanted = self._position, self._request.extraction
        has_room = position.page < (wanted.page_count or limits.SAFETY_CAP_PAGES)
        may_end = not has_room or wanted.item_count or wanted.date_range
        if position.next_url and self._structure.engine == "http" and not may_end:
            self._pages.prefetch([position.next_url])

    def _read_next(self, url: str) -> ListSnapshot | StopReason:
        """The next page, or the end that it shows. Raises `BadPageError` if it is neither."""
        page, number = read_snapshot(self._load(url), self._plan), self._position.page + 1
        document = page.document
        is_redirected = number > 1 and not is_same_address(url, document.url)
        if is_redirected and page.rows and self._is_visited(document.url):
            return self._accept_end(url, "loop", "it redirects to an earlier page")
        if number > 1 or not page.rows:
            selector = self._navigation.next_selector
            may_be_last = not (selector and find_link(document, selector))
            expected = url if number > 1 else document.url
            self._judge.require_listing(document, page.rows, expected, is_last=may_be_last)
        else:  # page one was judged when the run was prepared
            self._judge.add_good_page(document, len(page.rows))
        if is_redirected and not (page.rows and self._may_be_page(document.url, number)):
            raise BadPageError(url, Judgement("redirected", f"it redirects to {document.url}"))
        if not page.rows:
            is_announced = says_no_results(document)
            if len(document.select(self._plan.item_selector)) > 2 and not is_announced:
                raise BadPageError(url, Judgement("blank", "its items are empty"))
            stop = self._accept_end(url, "empty_page", "it has none of the listing's items")
            return StopReason("empty_page") if is_announced and number > 1 else stop
        pages_before = self._position.page - len(self._repeats)
        if page.content in self._visited and is_stuck(page.content, self._repeats, pages_before):
            return self._accept_end(url, "duplicate_items", "it repeats an earlier page")
        return page

    def _accept_end(self, url: str, reason: StopCode, finding: str) -> StopReason:
        """End just before the next page. Raises `BadPageError` if there is a sign of more."""
        position = self._position
        number = position.page + 1
        if number == 1:
            return StopReason(reason, NO_RESULTS)
        was_full = not position.last_page_was_short
        is_shown = position.last_known_page > number or number in position.promised
        if (was_full or self._has_lost_pager) and is_shown and number + 1 not in self._probed:
            require_true_end(url, finding, pager_shows=position.last_known_page)
        if self._probe(number + 1):
            require_true_end(url, finding, page_with_more=number + 1)
        if was_full and position.earlier_pages >= number - len(self._repeats):
            require_true_end(url, finding, last_run_had=position.earlier_pages)
        return StopReason(reason, f"Page {number} was taken for the end: {finding}.")

    def _probe(self, number: int) -> bool:
        """Whether a page that nothing links to has new items, if its address can be worked out."""
        if number in self._probed:
            return True
        if not self._navigation.href_template:
            return False
        try:
            page = read_snapshot(self._load(self._url_of(number)), self._plan)
        except FetchError:  # as is likely beyond the end
            return False
        is_new = page.rows and page.content not in self._visited
        if not is_new or not self._may_be_page(page.document.url, number):
            return False
        self._probed.add(number)
        self._position.last_known_page = max(self._position.last_known_page, number)
        return True

    def _skip_failed_page(self, error: FetchError, in_a_row: int) -> StopReason | None:
        """Move on to the page after a failed one, or stop if that is not known to exist."""
        position = self._position
        if position.page == 0:
            raise error
        position.page += 1
        is_missing = is_not_found(error) or page_status(error) in ("blank", "redirected")
        is_last = position.page >= position.last_known_page
        if is_last and is_missing and position.last_page_was_short:
            is_last = not self._probe(position.page + 1)
        position.next_url = None
        is_short = position.last_page_was_short and not self._has_lost_pager
        is_past_end = is_short or (self._repeats and error.status == 404)
        if is_missing and is_last and is_past_end and not position.failures:
            before = "repeated" if self._repeats else "short"
            note = f"Page {position.page} was taken for the end, after a {before} page: {error}."
            return StopReason("empty_page", note)
        position.add_failure(position.page, error)
        if is_last or in_a_row == _MAX_FAILURES_IN_A_ROW:
            return StopReason("page_not_found" if is_missing else "page_failed")
        position.next_url = self._url_of(position.page + 1)
        return None

    def _record_visit(self, url: str, page: ListSnapshot) -> None:
        position = self._position
        if page.content in self._visited:
            self._repeats.append(page.content)
        else:
            self._repeats = []
            position.add_size(len(page.rows))
        marks = {page.content, *(digest(canonical_url(one)) for one in (url, page.document.url))}
        position.visited += sorted(marks - self._visited)
        self._visited |= marks
        position.page += 1

    def _find_next(self, page: ListSnapshot) -> StopReason:
        """Set the next address. Returns how the listing ends if there is none."""
        position, url = self._position, self._read_pager(page)
        is_loop = url is not None and self._is_visited(url)
        position.next_url = None if is_loop else url
        if not position.next_url and (position.earlier_pages or not self._trust_selector):
            self._look_past_missing_link()
        return StopReason("loop" if is_loop else "no_next_link")

    def _look_past_missing_link(self) -> None:
        """Go on by number if an earlier pager or the last good run speaks of a next page."""
        position = self._position
        number, is_full = position.page + 1, not position.last_page_was_short
        lost = f"Page {position.page} has no link to a next page, though"
        is_promised = number in position.promised and (is_full or self._has_lost_pager)
        if is_promised or (position.last_known_page >= number and self._probe(number)):
            position.next_url = self._url_of(number)
        elif is_full and position.earlier_pages >= number and self._probe(number):
            position.next_url = self._url_of(number)
            position.lost_link = position.lost_link or f"{lost} page {number} has more items."
        elif is_full and position.earlier_pages > number > 2 and not self._navigation.href_template:
            had = f"{position.earlier_pages:,} pages"
            position.lost_link = f"{lost} it is full and the last run had {had}."

    def _read_pager(self, page: ListSnapshot) -> str | None:
        """Note the pages that this one links to, and return the address of the next."""
        position, navigation, document = self._position, self._navigation, page.document
        if self._is_search and position.page == 1:
            self._learn_template(find_pager(document, page.rows).next_url or "")
        if navigation.href_template:
            linked = self._linked_numbers(document, navigation.href_template)
            self._has_lost_pager = not linked and position.page + 1 in position.promised
            position.last_known_page = max([position.last_known_page, *linked])
            promised = {*position.promised, *(n for n in linked if n > position.page + 1)}
            ahead = sorted(n for n in promised if n > position.page)
            position.promised = ahead[:_MAX_PROMISED_PAGES]
            links_onward = max(linked, default=0) > position.page
            if self._structure.strategy == "numbered_pages" and links_onward:
                return self._url_of(position.page + 1)
        url = navigation.next_selector and find_link(document, navigation.next_selector)
        if not url and not self._trust_selector:
            # A selector that stops matching must not pass for the end.
            url = find_pager(document, page.rows).next_url
        return without_fragment(url) if url and is_web(url) else None

    def _learn_template(self, next_url: str) -> None:
        """Take the addresses of this search's pages from that of its next, numbered as learned."""
        learned, number = self._structure.navigation, self._number_of(self._position.page + 1)
        found = [
            part
            for part in find_url_numbers(next_url)
            if str(part.number) == number and part.parameter == learned.page_param
        ]
        if learned.href_template and found:
            self._navigation.href_template = max(found, key=lambda n: n.is_named_page).template

    def _linked_numbers(self, document: Document, template: str) -> list[int]:
        """The pages that the document links to, counted from 1."""
        hrefs = {a.attributes["href"] or "" for a in document.parser.css("a[href]")}
        links = map(document.link, filter(_may_lead_to(template), hrefs))
        numbers = (parse_page_number(link, template) for link in links if link)
        return [n - self._navigation.start_page + 1 for n in numbers if n is not None]

    def _url_of(self, page: int) -> str:
        return (self._navigation.href_template or "").replace(PLACEHOLDER, self._number_of(page))

    def _number_of(self, page: int) -> str:
        return str(self._navigation.start_page + page - 1)

    def _is_visited(self, url: str) -> bool:
        return digest(canonical_url(url)) in self._visited

    def _may_be_page(self, url: str, page: int) -> bool:
        """Whether an address that a redirect led to can be this page's: it keeps the number."""
        if not self._navigation.href_template:
            return True
        return self._number_of(page) in re.findall(r"\d+", url.split("/", 3)[-1])


def load_listing_page(
    pages: Pages, url: str, engine: Engine, plan: ListPlan, *, keep: bool = False
) -> Document:
    """A page of the listing, once its items have had time to show. `keep` is as in `Pages.get`."""
    if engine == "firecrawl":
        return pages.firecrawl.get_listing(url, plan, keep=keep)
    if engine == "browser":
        return Tab(pages, plan).open(url).document
    return find_items_in_frames(pages, pages.get(url, keep=keep), plan)


def find_link(document: Document, selector: str) -> str | None:
    """The address of the first enabled link that the selector names, or that it holds."""
    here = without_fragment(document.url)
    for node in document.select(selector):
        link = node if "href" in node.attributes else node.css_first("a[href]") or node.parent
        url = link and document.link(link.attributes.get("href"))
        if link is None or not url or without_fragment(url) == here:
            continue
        classes = (n.attributes.get("class") or "" for n in (link, link.parent) if n is not None)
        is_greyed_out = "disabled" in " ".join(classes).split()
        if not is_greyed_out and link.attributes.get("aria-disabled") != "true":
            return url
    return None


def _may_lead_to(template: str) -> Callable[[str], object]:
    """A quick test that spares resolving the links that have no number, or name another host."""
    host = re.escape(template.split("/")[2].partition(PLACEHOLDER)[0].partition(":")[0])
    return re.compile(rf"(?!#|https?://(?!{host}))\D*\d", re.IGNORECASE).match
