"""Decides which of a site's feeds a crawl reads, and fetches each with all of its pages.

A feed is an entry of the frontier, and is stored as one page. Sites link to a calendar file for
each event and to a feed for each view of a list, so links of one form are dropped once that form
has proved to bring nothing.
"""

import hashlib
import re
from collections import Counter
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import parse_qsl

from gleanery.core.errors import FetchError
from gleanery.core.records import utc_now
from gleanery.core.text import counted
from gleanery.core.urls import same_site
from gleanery.crawl.frontier import FEED, Frontier, FrontierEntry
from gleanery.crawl.parser import FoundLink
from gleanery.crawl.pipeline import PagePipeline
from gleanery.crawl.request import CrawlCheckpoint, CrawlRequest, hash_credentials
from gleanery.crawl.store import PageRow, StoredPage, read_page, stored_key
from gleanery.crawl.urls import OFF_SITE, Scope, clean_url, hash_url, path_and_query
from gleanery.curate.extraction.stored_pages import (
    CREDENTIALS,
    FEED_ENGINE,
    GONE,
    PARTIAL,
    pack_feed,
    unpack_feed,
)
from gleanery.extract.event_feeds.discovery import FeedLink, looks_like_feed
from gleanery.extract.event_feeds.events import EventFeed, FeedError, FeedPage, NotAFeedError
from gleanery.extract.event_feeds.formats import unfold
from gleanery.fetch.errors import (
    HostPausedError,
    NotAPageError,
    RedirectDeclinedError,
    RobotsForbiddenError,
    is_client_error,
)
from gleanery.fetch.fetcher import Fetcher, RequestFilter
from gleanery.html.document import decode
from gleanery.store.database import Database

if TYPE_CHECKING:
    from gleanery.crawl.downloader import PageVisit

MAX_FEEDS, MAX_FEED_PAGES = 20, 40
_PRIORITIES = {"platform": FEED, "calendar": FEED + 1, "events": FEED + 2}
"""A feed of another rank waits until the pages of its depth have been fetched."""
_FUTILE_TRIES = {"file": 1, "news": 1}
_USUAL_FUTILE_TRIES = 2
_FEED_TYPE = re.compile(r"calendar|[/+](?:xml|json)$")
_VAGUE_TYPES = ("text/plain", "application/octet-stream")
_ONE_EVENT = "It is one more calendar file for a single event or a part of the calendar."
_NOTHING_NEW = "Feeds like it have brought no new events."


class _Download(NamedTuple):
    pages: list[FeedPage]
    feed: EventFeed


class _NoFeedThereError(FetchError):
    def __init__(self, url: str, reason: str, *, is_page: bool) -> None:
        super().__init__(url, reason)
        self.is_page = is_page


class FeedFollower:
    """Works on the job's own thread. Its changes are saved with those of the pipeline."""

    def __init__(
        self,
        pipeline: PagePipeline,
        fetcher: Fetcher,
        database: Database,
        request: CrawlRequest,
        scope: Scope,
        state: CrawlCheckpoint,
    ) -> None:
        self._pipeline, self._fetcher, self._database = pipeline, fetcher, database
        self._request, self._scope, self._state = request, scope, state
        self._frontier: Frontier = pipeline.frontier
        self._feeds, self._credentials = state.feeds, hash_credentials(request.url, request.access)
        self._taken_over: set[str] = set()
        self._seen: set[tuple[str, str]] = set()
        self._links_by_form = Counter(self._feeds.forms.values())

    def add_start(self, key: str, url: str) -> None:
        if looks_like_feed(url):
            self._register(key, url, "calendar")

    def queue(self, link: FeedLink, depth: int, found_on: str) -> None:
        url = clean_url(link.url)
        if self._frontier.knows(key := hash_url(url)):
            return
        entry = FrontierEntry(key, url, depth, _PRIORITIES.get(link.rank, depth + 0.5), found_on)
        reason = self._scope.feed_skip_reason(url, anywhere=link.is_announced)
        if reason is None:
            self._register(key, url, link.rank)
            self._frontier.add(entry)
        elif reason != OFF_SITE:
            self._frontier.close(entry, "skipped", reason)

    def is_feed(self, entry: FrontierEntry, stored: StoredPage | None) -> bool:
        """What is stored of an address counts for more than how it looks."""
        key, feeds = entry.url_hash, self._feeds
        if stored and _is_live_feed(stored):
            feeds.forms.setdefault(key, _form_of(entry.url, "calendar"))
        elif key in feeds.forms and key not in self._taken_over:
            if (stored and stored.engine != FEED_ENGINE) or feeds.forms[key] in feeds.page_forms:
                if self._scope.skip_reason(entry.url) is None:
                    del feeds.forms[key]
        return key in feeds.forms

    def take_over(self, visit: "PageVisit") -> bool:
        """Queue again as a feed what was asked for as a page, if the answer suggests one."""
        entry, error = visit.entry, visit.error
        if not isinstance(error, NotAPageError) or visit.had_copy:
            return False
        kind = error.reason.rpartition(" ")[2]
        is_start = entry.depth == 0 and (_FEED_TYPE.search(kind) or kind in _VAGUE_TYPES)
        if entry.url_hash in self._taken_over or not (is_start or kind == "text/calendar"):
            return False
        if error.message and not re.match(
            r"\W*(?:BEGIN:VCAL|\?xml|rss)|.*\"events\"", error.message
        ):
            return False
        self._state.fetches += entry.depth > 0  # the first address counts once
        self._taken_over.add(entry.url_hash)
        self._register(entry.url_hash, entry.url, "file")
        self._frontier.put_back(entry)
        return True

    def skip_reason(self, entry: FrontierEntry, stored: StoredPage | None) -> str | None:
        """A feed that an earlier crawl has stored is always read, or its events would go stale."""
        form = self._feeds.forms[entry.url_hash]
        rank = form.partition(" ")[0]
        if not entry.depth or _is_live_feed(stored):
            return None
        if self._feeds.futile.get(form, 0) >= _FUTILE_TRIES.get(rank, _USUAL_FUTILE_TRIES):
            return _ONE_EVENT if rank == "file" else _NOTHING_NEW
        if self._feeds.tried >= MAX_FEEDS:
            return f"The limit of {MAX_FEEDS} feeds has been reached."
        return None

    def can_reuse(self, stored: StoredPage | None) -> bool:
        is_whole = stored and stored.engine == FEED_ENGINE and PARTIAL not in stored.headers
        return bool(stored and is_whole and stored.is_reusable(None, self._credentials))

    def reuse(self, entry: FrontierEntry, stored: StoredPage) -> None:
        from gleanery.extract.event_feeds.reader import read_whole_feed

        with self._database.read() as connection:
            row = read_page(connection, stored.url_hash)
        if row is None:
            self._fail(entry, None, FetchError(entry.url, "its stored copy has been deleted"))
            return
        try:
            feed = read_whole_feed(unpack_feed(row.html), utc_now().date())
        except FeedError as error:
            self._fail(entry, stored, FetchError(entry.url, str(error)))
            return
        self._is_futile(entry, feed)
        self._keep(entry, stored.url, feed, None)

    def fetch(self, entry: FrontierEntry, stored: StoredPage | None, budget: int) -> None:
        """`budget` is how many requests the crawl has left. Raises if the first address fails."""
        stored = stored if stored and stored.engine == FEED_ENGINE else None
        self._feeds.tried += 1
        try:
            pages, feed = self._download(entry, min(budget, MAX_FEED_PAGES))
        except HostPausedError:
            raise
        except FetchError as error:
            self._fail(entry, stored, error)
            return
        has_siblings = self._links_by_form[self._feeds.forms[entry.url_hash]] > 1
        if self._is_futile(entry, feed) and has_siblings and entry.depth and not stored:
            if len(feed.events) == 1 and self._feeds.forms[entry.url_hash].startswith("file"):
                self._frontier.close(entry, "skipped", _ONE_EVENT)  # its page has the event
                return
        if feed.next_url:
            read = counted(len(pages), "page")
            self._feeds.cut_short.append(f"The feed {entry.url} goes on after the {read} read.")
        self._keep(entry, pages[0].url, feed, self._build_row(entry, pages, feed))

    def _register(self, key: str, url: str, rank: str) -> None:
        form = self._feeds.forms[key] = _form_of(url, rank)
        self._links_by_form[form] += 1

    def _download(self, entry: FrontierEntry, max_pages: int) -> _Download:
        # The readers are slow to import, and most sites have no feed.
        from gleanery.extract.event_feeds.reader import join_feed_pages, read_feed_page

        pages: list[FeedPage] = []
        parts: list[EventFeed] = []
        url: str | None = entry.url
        try:
            while url and len(pages) < max_pages:
                pages.append(self._get(entry, url))
                parts.append(part := read_feed_page(pages[-1], utc_now().date()))
                url = part.next_url
                if url and (not same_site(url, pages[0].url) or url in (p.url for p in pages)):
                    raise FeedError(
                        f"its next page is {url}, which is not a further one of its own"
                    )
            return _Download(pages, join_feed_pages(parts))
        except NotAFeedError as error:
            if parts:
                raise FetchError(entry.url, f"its page {len(pages)} is no feed") from error
            is_page = re.search(r"<(?:!doctype html|html|body)\b", pages[0].text[:4096], re.I)
            raise _NoFeedThereError(entry.url, str(error), is_page=bool(is_page)) from error
        except FeedError as error:
            raise FetchError(entry.url, f"the feed cannot be read: {error}") from error
        except HostPausedError:
            raise
        except FetchError as error:
            if not parts:
                raise
            # It has no status, or a later page that is missing would pass for a feed that is gone.
            reason = f"its page {len(parts) + 1} failed: {error.reason}"
            raise FetchError(entry.url, reason) from error

    def _get(self, entry: FrontierEntry, url: str) -> FeedPage:
        def follows(target: str) -> bool:
            is_own = same_site(target, entry.url)
            return not entry.depth or not self._scope.feed_skip_reason(target, anywhere=is_own)

        is_forbidden = False
        try:
            response = self._fetcher.wait(
                self._fetcher.submit(url, None, RequestFilter(False, follows))
            )
        except RobotsForbiddenError:
            is_forbidden = True
            raise
        finally:
            entry.fetch_attempts += not is_forbidden
            self._state.fetches += not is_forbidden
        body = unfold(response.body)
        is_unlabelled = not response.charset and not body.lstrip().startswith(b"<")
        charset = "utf-8" if is_unlabelled and _is_utf_8(body) else response.charset
        return FeedPage(response.url, decode(body, charset, response.url))

    def _is_futile(self, entry: FrontierEntry, feed: EventFeed) -> bool:
        """Whether it has at most one event, or none that is new. Its form is marked if so."""
        events = {(event.title, event.start_text[:16]) for event in feed.events}
        is_single = len({event.number for event in feed.events}) < 2
        is_futile = is_single or events <= self._seen
        self._seen |= events
        if is_futile:
            self._mark_futile(entry)
        return is_futile

    def _mark_futile(self, entry: FrontierEntry) -> None:
        form = self._feeds.forms[entry.url_hash]
        self._feeds.futile[form] = self._feeds.futile.get(form, 0) + 1

    def _build_row(self, entry: FrontierEntry, pages: list[FeedPage], feed: EventFeed) -> PageRow:
        headers = {PARTIAL: "true"} if feed.next_url else {}
        if self._credentials:
            headers[CREDENTIALS] = self._credentials
        packed, owner = pack_feed(pages), self._request.owner
        return PageRow(
            url_hash=stored_key(entry.url_hash, owner),
            owner=owner,
            url=entry.url,
            title=None,
            md=f"A feed with {counted(len(feed.events), 'event')}.",
            html=packed,
            content_hash=hashlib.sha256(packed).hexdigest()[:32],
            engine=FEED_ENGINE,
            headers=headers,
            fetched_at=utc_now(),
        )

    def _keep(self, entry: FrontierEntry, url: str, feed: EventFeed, row: PageRow | None) -> None:
        self._pipeline.keep_feed(entry, row)
        if not entry.depth:
            self._feeds.is_start = True
            self._scope.add_site(url)
        links = (FoundLink(hash_url(link), link) for link in map(clean_url, feed.links))
        self._pipeline.queue_from_feed(entry, links)

    def _fail(self, entry: FrontierEntry, stored: StoredPage | None, error: FetchError) -> None:
        had_copy, is_absent = _is_live_feed(stored), isinstance(error, _NoFeedThereError)
        if isinstance(error, _NoFeedThereError) and error.is_page and not had_copy:
            if self._scope.skip_reason(entry.url) is None:  # such as a page about the calendar
                self._state.fetches -= 1
                self._feeds.tried -= 1
                self._feeds.page_forms.append(self._feeds.forms.pop(entry.url_hash))
                self._frontier.put_back(entry)
                return
        if not entry.depth:
            raise error
        self._mark_futile(entry)
        is_absent |= isinstance(error, RedirectDeclinedError) or is_client_error(error)
        # The site's pages are whole without its news, or without what another host keeps for it.
        is_extra = self._feeds.forms[entry.url_hash].startswith("news")
        is_extra |= not had_copy and not self._scope.has_host(entry.url)
        if is_extra or isinstance(error, RobotsForbiddenError) or (is_absent and not had_copy):
            self._frontier.close(entry, "skipped", f"This feed was not read: {error.reason}.")
        else:
            self._pipeline.lose_feed(entry, stored, error)


def _is_live_feed(stored: StoredPage | None) -> bool:
    return stored is not None and stored.engine == FEED_ENGINE and GONE not in stored.headers


def _is_utf_8(body: bytes) -> bool:
    return body.decode(errors="ignore").encode() == body


def _form_of(url: str, rank: str) -> str:
    """The same for the calendar files of a site's events, whatever each is called."""
    if rank == "news":
        return rank
    path, _, query = path_and_query(url).partition("?")
    folders = path.strip("/").split("/")[:-1]
    top = "" if not folders or re.search(r"\d", folders[0]) else folders[0]
    names = sorted(name for name, _ in parse_qsl(query))
    return f"{rank} {top} {len(folders)} {names} {PurePosixPath(path).suffix.lower() == '.ics'}"
