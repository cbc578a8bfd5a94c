"""Decides what each visit means: a page to keep, a duplicate, a failure, and links to queue."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from gleanery.core.errors import FetchError, MissingPartError, WorkspaceError
from gleanery.core.limits import MAX_URL_LENGTH
from gleanery.crawl.addresses import page_key, tidied
from gleanery.crawl.failures import is_dead_link, is_gone
from gleanery.crawl.frontier import FROM_SITEMAP, MATCH, SUSPECT, Entry, Frontier
from gleanery.crawl.page_reading import Link
from gleanery.crawl.page_store import (
    PageRow,
    Stored,
    delete_pages,
    mark_doubted,
    mark_gone,
    save_pages,
    stored_key,
)
from gleanery.crawl.request import Checkpoint
from gleanery.crawl.sameness import Sameness
from gleanery.crawl.scope import OFF_SITE, Scope
from gleanery.crawl.traps import Traps, malformation
from gleanery.crawl.visits import Page, Visit
from gleanery.curate.observations import add_origin_to_job, origin_hash
from gleanery.fetch.errors import NotAPageError, RedirectDeclinedError, RobotsForbiddenError

_MOST_UNPROVEN = 5_000


class _Unproven(NamedTuple):
    entry: Entry
    is_kept: bool
    is_fetch: bool
    is_new: bool
    """Whether nothing was stored of it before."""


class Intake:
    def __init__(
        self,
        connection: sa.Connection,
        job_id: str,
        owner: str | None,
        scope: Scope,
        state: Checkpoint,
    ) -> None:
        self.frontier, self.traps = Frontier(connection, job_id, owner), Traps()
        self._owner = owner
        self._sameness = Sameness(connection, job_id)
        self._job_id, self._scope, self._state = job_id, scope, state
        self._rows: list[PageRow] = []
        self._reused: list[str] = []
        self._gone: list[Stored] = []
        self._doubted: set[str] = set()
        self._retracted: list[str] = []
        self._unproven: dict[str, _Unproven] = {}
        """By where they were found: short pages that a later one may show to be a notice."""
        self._logins: set[str] = set()
        self.unsaved_bytes = 0

    def receive(self, visit: Visit) -> FetchError | None:
        """Returns the error, if the page has failed and is not merely a dead link."""
        entry, error = visit.entry, visit.error
        if visit.is_fetch and not isinstance(error, RobotsForbiddenError):
            entry.fetch_attempts += 1
            self._state.fetches += 1
        if error is not None:
            return self._lose(visit, error)
        assert visit.page is not None
        self._state.unchanged += visit.is_fetch and visit.page.row is None
        self._arrive(visit, visit.page)
        return None

    def retract(self, addresses: Iterable[str]) -> list[str]:
        """Queue again the pages that passed as content and were notices. Returns their keys."""
        notices = [self._unproven.pop(url) for url in addresses if url in self._unproven]
        for found in notices:
            key = found.entry.url_hash
            self._state.fetches -= found.is_fetch
            self.frontier.put_back(found.entry)
            if found.is_kept:
                url_hash = stored_key(key, self._owner)
                self._state.pages -= 1
                self._sameness.forget(key)
                self._rows = [row for row in self._rows if row.url_hash != url_hash]
                (self._retracted.append if found.is_new else self._doubted.add)(url_hash)
        return [found.entry.url_hash for found in notices]

    def follows(self, visit: Visit, target: str) -> bool:
        """Whether a redirect is worth following. This runs on the fetch loop."""
        key = page_key(target)
        is_known = key != visit.entry.url_hash and self.frontier.holds(key)
        must_be_judged = visit.had_copy or key in self._logins
        return (must_be_judged or not is_known) and self._scope.objection(target) is None

    def queue_from_sitemap(self, sitemap: str, links: Iterable[Link]) -> None:
        for link in links:
            self._queue(link, 1, 3 if link.score else FROM_SITEMAP, sitemap, None)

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
        self._retracted, self._doubted = [], set()

    def _lose(self, visit: Visit, error: BaseException) -> FetchError | None:
        entry, own = visit.entry, visit.own_copy
        if isinstance(error, MissingPartError | WorkspaceError) or not isinstance(error, Exception):
            raise error  # no fault of this page's
        if isinstance(error, RedirectDeclinedError) and not (
            visit.had_copy and self._scope.objection(error.target) == OFF_SITE
        ):
            self._leave_for(entry, tidied(error.target), page_key(error.target))
            return None
        if not isinstance(error, FetchError):
            error = FetchError(entry.url, f"it could not be read ({type(error).__name__}: {error})")
        reason = f"{error.reason[0].upper()}{error.reason[1:]}.".replace("Robots.", "robots.")
        is_file = isinstance(error, NotAPageError) and not visit.had_copy
        if (is_file or isinstance(error, RobotsForbiddenError)) and entry.depth:
            self.frontier.close(entry, "skipped", reason)
            return None
        if own and is_gone(error):
            self._gone.append(own)
        elif own:
            self._doubted.add(own.url_hash)
        self.frontier.close(entry, "failed", reason, own.key if own and is_gone(error) else None)
        if entry.depth and is_dead_link(error, entry.url, had_copy=visit.had_copy):
            return None
        self._state.lost += 1
        self._state.last_loss = str(error)
        return error

    def _leave_for(self, entry: Entry, url: str, key: str) -> None:
        """Close an entry that only leads to another address."""
        is_held = self.frontier.holds(key)
        objection = None if is_held else self._scope.objection(url)
        reason = " ".join(filter(None, (f"It leads to {url}.", objection)))
        # A site sends visitors home or to its login for a while, so the next crawl asks again.
        may_pass = key in self._logins or self._is_home(key)
        is_twin = is_held and not (may_pass and entry.depth)
        self.frontier.close(entry, "skipped", reason, key if is_twin else None)

    def _is_home(self, key: str) -> bool:
        return self._state.home is not None and key == page_key(self._state.home)

    def _arrive(self, visit: Visit, page: Page) -> None:
        entry = visit.entry
        if page.shape.has_password:
            self._logins.add(page.key)
        if visit.own_copy and (page.moves_to or page.key != entry.url_hash):
            self._doubted.add(visit.own_copy.url_hash)  # it has moved, for now or for good
        if entry.depth == 0:
            self._state.home = page.moves_to or page.url
            self._scope.settle(self._state.home)
        if page.moves_to and (key := page_key(page.moves_to)) != page.key:
            link = Link(key, tidied(page.moves_to))
            self._queue(link, entry.depth, entry.priority, entry.url, entry.url)
            self._leave_for(entry, link.url, key)
        elif page.key == entry.url_hash:
            self._consider(visit, entry, page)
        else:
            if entry.depth == 0 or self._scope.objection(page.url) is None:
                self._consider(visit, replace(entry, url_hash=page.key, position=0), page)
            self._leave_for(entry, page.url, page.key)

    def _consider(self, visit: Visit, entry: Entry, page: Page) -> None:
        entry.url, is_fruitful = page.url, False
        if self.frontier.holds(page.key):
            self.frontier.close(entry, "fetched")
            return
        if copied := self._sameness.copy_of(page):
            # From another folder, its relative links lead elsewhere.
            if not entry.is_suspect and _folder(copied.url) != _folder(page.url):
                self._queue_links(entry, page, SUSPECT)
            twin: str | None = copied.key
            if _may_be_notice(entry, page) and not self._is_home(copied.key):
                self._doubted.add(stored_key(copied.key, self._owner))
                twin = None
            self.frontier.close(entry, "skipped", f"It is the same as {copied.url}.", twin)
        elif viewed := self._sameness.view_of(page):
            is_fruitful = self._queue_links(entry, page)
            twin = None if is_fruitful else viewed.key  # else a later crawl needs its links
            self.frontier.close(entry, "skipped", f"It is a view of {viewed.url}.", twin)
        else:
            self._keep(entry, page)
            is_fruitful = self._queue_links(entry, page)
        if _may_be_notice(entry, page):
            is_new = visit.own_copy is None and page.earlier is None and page.row is not None
            is_kept = entry.status == "fetched"
            self._unproven[page.shape.url] = _Unproven(entry, is_kept, visit.is_fetch, is_new)
            if len(self._unproven) > _MOST_UNPROVEN:
                del self._unproven[next(iter(self._unproven))]
        if entry.is_suspect:
            self.traps.note(page.url, page.markdown, page.language, has_new_links=is_fruitful)

    def _keep(self, entry: Entry, page: Page) -> None:
        self.frontier.close(entry, "fetched", None, page.key)
        self._sameness.note(page)
        self._state.pages += 1
        if page.row is None:
            self._reused.append(stored_key(page.key, self._owner))
        else:
            self._rows.append(page.row)
            self.unsaved_bytes += len(page.row.html) + len(page.row.md)
        if page.why_unfilled:
            self._state.unfilled += 1
            self._state.why_unfilled = self._state.why_unfilled or page.why_unfilled

    def _queue_links(self, entry: Entry, page: Page, penalty: float = 0) -> bool:
        """True if any link is new, and not suspect."""
        depth, trusted = entry.depth + 1, None if entry.is_suspect else page.url
        queued = [
            self._queue(link, depth, depth + penalty, page.url, trusted)
            for link in page.links.found
        ]
        return any(queued)

    def _queue(
        self, link: Link, depth: int, place: float, found_on: str, trusted: str | None
    ) -> bool:
        priority, is_new = place + MATCH * link.score, not self.frontier.knows(link.key)
        if not is_new:
            if self.frontier.would_hasten(link.key, priority):
                self.frontier.add(Entry(link.key, link.url, depth, priority, found_on))
            return False
        objection = (self._scope.objection(link.url) or malformation(link.url)) if depth else None
        if objection == OFF_SITE:
            return False
        entry = Entry(link.key, link.url, depth, priority, found_on)
        if objection:
            entry.url = link.url[:MAX_URL_LENGTH]
            self.frontier.close(entry, "skipped", objection)
            return False
        if self.traps.suspects(link.url, trusted) and depth and not entry.is_suspect:
            entry.priority += SUSPECT
        self.frontier.add(entry)
        return not entry.is_suspect


def _may_be_notice(entry: Entry, page: Page) -> bool:
    return entry.depth > 0 and page.shape.is_short and not page.shape.has_data


def _folder(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0]
