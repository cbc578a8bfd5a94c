"""Decides what each visit means: a page to keep, a duplicate, a failure, and links to queue."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from gleanery.core.errors import FetchError, MissingPartError, WorkspaceError
from gleanery.core.limits import MAX_URL_LENGTH
from gleanery.crawl.downloader import CrawledPage, PageVisit
from gleanery.crawl.frontier import FROM_SITEMAP, MATCH, SUSPECT, Frontier, FrontierEntry
from gleanery.crawl.page_checks import DuplicateFilter, is_dead_link
from gleanery.crawl.parser import FoundLink
from gleanery.crawl.request import CrawlCheckpoint
from gleanery.crawl.store import (
    PageRow,
    StoredPage,
    delete_pages,
    mark_doubted,
    mark_gone,
    save_pages,
    stored_key,
)
from gleanery.crawl.traps import TrapDetector, malformed_reason
from gleanery.crawl.urls import OFF_SITE, Scope, clean_url, hash_url
from gleanery.curate.observations import add_origin_to_job, origin_hash
from gleanery.extract.event_feeds.discovery import FeedLink
from gleanery.fetch.errors import (
    DENIED_STATUSES,
    NotAPageError,
    RedirectDeclinedError,
    RobotsForbiddenError,
    failure_reason,
    is_gone,
    page_status,
)

_MAX_UNPROVEN = 5_000
_SITEMAP_MATCH = 3
"""A link of a sitemap that matches the search term ranks as one found at this depth."""


class _UnprovenPage(NamedTuple):
    """A short page that passed as content. A later look-alike may show it to be a notice."""

    entry: FrontierEntry
    is_kept: bool
    is_fetch: bool
    is_new: bool
    """Whether nothing was stored of it before."""


class PagePipeline:
    """Its changes stay in memory until `save` writes them, in the job's transaction."""

    def __init__(
        self,
        connection: sa.Connection,
        job_id: str,
        owner: str | None,
        scope: Scope,
        state: CrawlCheckpoint,
        queue_feed: Callable[[FeedLink, int, str], None],
    ) -> None:
        """`queue_feed` takes a link to a feed, its depth and the page that it is on."""
        self._queue_feed = queue_feed
        self.frontier, self.traps = Frontier(connection, job_id, owner), TrapDetector()
        self._owner = owner
        self._duplicates = DuplicateFilter(connection, job_id)
        self._job_id, self._scope, self._state = job_id, scope, state
        self._rows: list[PageRow] = []
        self._reused: list[str] = []
        self._gone: list[StoredPage] = []
        self._doubted: set[str] = set()
        self._retracted: set[str] = set()
        self._unproven: dict[str, _UnprovenPage] = {}
        """By the URL at which each was found."""
        self._login_pages: set[str] = set()
        self.unsaved_bytes = 0

    def process(self, visit: PageVisit) -> FetchError | None:
        """Returns the error, if the page has failed and is not merely a dead link."""
        entry, error = visit.entry, visit.error
        if visit.is_fetch and not isinstance(error, RobotsForbiddenError):
            entry.fetch_attempts += 1
            self._state.fetches += 1
        if error is not None:
            return self._handle_error(visit, error)
        assert visit.page is not None
        self._handle_page(visit, visit.page)
        return None

    def retract(self, addresses: Iterable[str]) -> list[str]:
        """Queue again the pages that passed as content and were notices. Returns their keys."""
        notices = [self._unproven.pop(url) for url in addresses if url in self._unproven]
        for found in notices:
            key = found.entry.url_hash
            if found.is_fetch:
                self._state.fetches -= 1
            self.frontier.put_back(found.entry)
            if found.is_kept:
                url_hash = stored_key(key, self._owner)
                self._state.pages -= 1
                self._duplicates.remove(key)
                self._rows = [row for row in self._rows if row.url_hash != url_hash]
                outcome = self._retracted if found.is_new else self._doubted
                outcome.add(url_hash)
        return [found.entry.url_hash for found in notices]

    def should_follow(self, visit: PageVisit, target: str) -> bool:
        """Whether a redirect is worth following. This runs on the fetch loop."""
        key = hash_url(target)
        is_known = key != visit.entry.url_hash and self.frontier.holds(key)
        must_be_judged = visit.had_copy or key in self._login_pages
        return (must_be_judged or not is_known) and self._scope.skip_reason(target) is None

    def queue_from_sitemap(self, sitemap: str, links: Iterable[FoundLink]) -> None:
        for link in links:
            priority = _SITEMAP_MATCH if link.score else FROM_SITEMAP
            self._queue(link, 1, priority, sitemap, None)

    def queue_from_feed(self, feed: FrontierEntry, links: Iterable[FoundLink]) -> None:
        """Unless the crawl began at the feed, its pages wait for those that the site links to."""
        for link in links:
            self._queue(link, feed.depth + 1, FROM_SITEMAP if feed.depth else 1, feed.url, None)

    def keep_feed(self, entry: FrontierEntry, row: PageRow | None) -> None:
        """`row` is None if the stored feed is reused."""
        self.frontier.close(entry, "fetched", None, entry.url_hash)
        self._add_row(entry.url_hash, row)

    def lose_feed(self, entry: FrontierEntry, stored: StoredPage | None, error: FetchError) -> None:
        """Its stored copy stays with the crawl, or the pages would make its events again."""
        self.frontier.close(entry, "failed", _as_sentence(error), stored.key if stored else None)
        if stored and is_gone(error):
            self._gone.append(stored)
            return
        if stored:
            self._doubted.add(stored.url_hash)
        self._state.lost += 1
        self._state.last_loss = str(error)

    def save(self, connection: sa.Connection) -> None:
        delete_pages(connection, self._retracted)
        save_pages(connection, self._rows)
        for url_hash in sorted(self._doubted):
            mark_doubted(connection, url_hash)
        for page in self._gone:
            mark_gone(connection, page)
        for key in self._reused:
            add_origin_to_job(connection, self._job_id, origin_hash("page", key))
        self.frontier.save(connection)
        self._rows, self._reused, self._gone, self.unsaved_bytes = [], [], [], 0
        self._retracted, self._doubted = set(), set()

    def _handle_error(self, visit: PageVisit, error: BaseException) -> FetchError | None:
        entry, own = visit.entry, visit.own_copy
        if isinstance(error, MissingPartError | WorkspaceError) or not isinstance(error, Exception):
            raise error  # it is not this page's fault, so the crawl stops
        if isinstance(error, RedirectDeclinedError):
            has_left_site = visit.had_copy and self._scope.skip_reason(error.target) == OFF_SITE
            if not has_left_site:
                self._close_as_redirect(entry, clean_url(error.target), hash_url(error.target))
                return None
        if not isinstance(error, FetchError):
            error = FetchError(entry.url, failure_reason(error))
        reason = _as_sentence(error)
        if why := _why_closed(error):
            self._state.closed[why] = self._state.closed.get(why, 0) + 1
        is_file = isinstance(error, NotAPageError) and not visit.had_copy
        if (is_file or isinstance(error, RobotsForbiddenError)) and entry.depth:
            self.frontier.close(entry, "skipped", reason)
            return None
        if own and is_gone(error):
            self._gone.append(own)
        elif own:
            self._doubted.add(own.url_hash)
        self.frontier.close(entry, "failed", reason, own.key if own and is_gone(error) else None)
        if entry.depth and is_dead_link(error, visit):
            return None
        self._state.lost += 1
        self._state.last_loss = str(error)
        return error

    def _close_as_redirect(self, entry: FrontierEntry, url: str, key: str) -> None:
        """Close an entry that only leads to another address."""
        is_held = self.frontier.holds(key)
        skip_reason = None if is_held else self._scope.skip_reason(url)
        reason = " ".join(filter(None, (f"It leads to {url}.", skip_reason)))
        # A redirect to the home or login page is often temporary, so the next crawl asks again.
        may_be_temporary = key in self._login_pages or self._is_home(key)
        is_alias = is_held and not (may_be_temporary and entry.depth)
        self.frontier.close(entry, "skipped", reason, key if is_alias else None)

    def _is_home(self, key: str) -> bool:
        return self._state.home is not None and key == hash_url(self._state.home)

    def _handle_page(self, visit: PageVisit, page: CrawledPage) -> None:
        entry = visit.entry
        if page.parsed.shape.has_password:
            self._login_pages.add(page.key)
        if visit.own_copy and (page.parsed.moves_to or page.key != entry.url_hash):
            self._doubted.add(visit.own_copy.url_hash)  # it has moved, for now or for good
        if entry.depth == 0:
            self._state.home = page.parsed.moves_to or page.url
            self._scope.add_site(self._state.home)
        if page.parsed.moves_to and (key := hash_url(page.parsed.moves_to)) != page.key:
            link = FoundLink(key, clean_url(page.parsed.moves_to))
            self._queue(link, entry.depth, entry.priority, entry.url, entry.url)
            self._close_as_redirect(entry, link.url, key)
        elif page.key == entry.url_hash:
            self._keep_unless_duplicate(visit, entry, page)
        else:
            # It was redirected, so the page is kept under its own key.
            if entry.depth == 0 or self._scope.skip_reason(page.url) is None:
                target = replace(entry, url_hash=page.key, position=0)
                self._keep_unless_duplicate(visit, target, page)
            self._close_as_redirect(entry, page.url, page.key)

    def _keep_unless_duplicate(
        self, visit: PageVisit, entry: FrontierEntry, page: CrawledPage
    ) -> None:
        entry.url = page.url
        has_new_links = False
        if self.frontier.holds(page.key):
            self.frontier.close(entry, "fetched")
            return
        if original := self._duplicates.find_copy(page):
            # From another folder, its relative links lead elsewhere.
            if not entry.is_suspect and _folder(original.url) != _folder(page.url):
                self._queue_links(entry, page, SUSPECT)
            same_as: str | None = original.key
            if _may_be_notice(entry, page) and not self._is_home(original.key):
                self._doubted.add(stored_key(original.key, self._owner))
                same_as = None
            self.frontier.close(entry, "skipped", f"It is the same as {original.url}.", same_as)
        elif canonical := self._duplicates.find_canonical(page):
            has_new_links = self._queue_links(entry, page)
            same_as = None if has_new_links else canonical.key  # else a later crawl needs its links
            self.frontier.close(entry, "skipped", f"It is a view of {canonical.url}.", same_as)
        else:
            self._keep(entry, page)
            has_new_links = self._queue_links(entry, page)
        if _may_be_notice(entry, page):
            is_new = visit.own_copy is None and page.earlier is None and page.row is not None
            unproven = _UnprovenPage(entry, entry.status == "fetched", visit.is_fetch, is_new)
            self._unproven[page.parsed.shape.url] = unproven
            if len(self._unproven) > _MAX_UNPROVEN:
                del self._unproven[next(iter(self._unproven))]
        if entry.is_suspect:
            self.traps.learn(page.url, page.parsed, has_new_links=has_new_links)

    def _keep(self, entry: FrontierEntry, page: CrawledPage) -> None:
        self.frontier.close(entry, "fetched", None, page.key)
        self._duplicates.add(page)
        self._add_row(page.key, page.row)
        if page.why_unfilled:
            self._state.unfilled += 1
            self._state.why_unfilled = self._state.why_unfilled or page.why_unfilled

    def _add_row(self, key: str, row: PageRow | None) -> None:
        self._state.pages += 1
        if row is None:
            self._reused.append(stored_key(key, self._owner))
        else:
            self._rows.append(row)
            self.unsaved_bytes += len(row.html) + len(row.md)

    def _queue_links(self, entry: FrontierEntry, page: CrawledPage, penalty: float = 0) -> bool:
        """True if any link is new, and not suspect."""
        depth = entry.depth + 1
        trusted_source = None if entry.is_suspect else page.url
        for feed in page.parsed.links.feeds:  # first, so that they are not queued as pages
            self._queue_feed(feed, depth, page.url)
        queued = [
            self._queue(link, depth, depth + penalty, page.url, trusted_source)
            for link in page.parsed.links.found
        ]
        return any(queued)

    def _queue(
        self,
        link: FoundLink,
        depth: int,
        base_priority: float,
        found_on: str,
        trusted_source: str | None,
    ) -> bool:
        """Returns whether the link was queued as new, and not as a suspected trap."""
        priority = base_priority + MATCH * link.score
        if self.frontier.knows(link.key):
            is_feed = link.key in self._state.feeds.forms
            if not is_feed and self.frontier.would_move_up(link.key, priority):
                self.frontier.add(FrontierEntry(link.key, link.url, depth, priority, found_on))
            return False
        skip_reason = None
        if depth:  # the first page is always fetched
            skip_reason = self._scope.skip_reason(link.url) or malformed_reason(link.url)
        if skip_reason == OFF_SITE:
            return False
        entry = FrontierEntry(link.key, link.url, depth, priority, found_on)
        if skip_reason:
            entry.url = link.url[:MAX_URL_LENGTH]
            self.frontier.close(entry, "skipped", skip_reason)
            return False
        if self.traps.is_suspect(link.url, trusted_source) and depth and not entry.is_suspect:
            entry.priority += SUSPECT
        self.frontier.add(entry)
        return not entry.is_suspect


def _as_sentence(error: FetchError) -> str:
    return f"{error.reason[0].upper()}{error.reason[1:]}.".replace("Robots.", "robots.")


def _why_closed(error: FetchError) -> str | None:
    if isinstance(error, RobotsForbiddenError):
        return "Forbidden by robots.txt"
    if page_status(error) == "login" or error.status == 401:
        return "Behind a login"
    is_blocked = (
        page_status(error) in ("blocked", "rate_limited") or error.status in DENIED_STATUSES
    )
    return "Blocked by the site" if is_blocked else None


def _may_be_notice(entry: FrontierEntry, page: CrawledPage) -> bool:
    return entry.depth > 0 and page.parsed.shape.is_short and not page.parsed.shape.has_data


def _folder(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0]
