"""The fetching phase of a crawl: keeps visits under way until the queue or the budget ends."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from gleanery.core.errors import FetchError, GleaneryError, StopRequested
from gleanery.core.limits import backoff_seconds
from gleanery.core.settings import Settings
from gleanery.crawl.addresses import page_key, tidied
from gleanery.crawl.failures import is_dead_link, is_refusal
from gleanery.crawl.frontier import FROM_SITEMAP, Entry
from gleanery.crawl.inspection import Inspection, judge_message
from gleanery.crawl.intake import Intake
from gleanery.crawl.page_reading import Link
from gleanery.crawl.page_store import Stored, find_stored
from gleanery.crawl.request import Checkpoint, CrawlRequest
from gleanery.crawl.scope import Scope
from gleanery.crawl.search_term import SearchTerm
from gleanery.crawl.sitemaps import MAX_SITEMAP_URLS, Sitemaps
from gleanery.crawl.visits import Visit, Visits
from gleanery.curate.extraction.stored_pages import DOUBTED
from gleanery.fetch.errors import BadPageError, HostPausedError, NotAPageError
from gleanery.fetch.fetcher import Fetcher
from gleanery.jobs.leases import Lease
from gleanery.store.pacing import SharedPacer

_STEP_SECONDS, _STEP_PAGES, _STEP_BYTES = 2.0, 100, 16 * 1024 * 1024
_REFUSALS_IN_A_ROW = 10


class Walk:
    def __init__(
        self, lease: Lease, request: CrawlRequest, state: Checkpoint, settings: Settings
    ) -> None:
        self._lease, self._request, self._state = lease, request, state
        self._scope = Scope(request)
        if state.home:
            self._scope.settle(state.home)
        with lease.database.read() as connection:
            self._intake = Intake(connection, lease.job.id, request.owner, self._scope, state)
        self._frontier = self._intake.frontier
        if not self._frontier.knows(key := page_key(request.url)):
            self._frontier.add(Entry(key, request.url, 0, 0))
        self._search = SearchTerm(request.search_term) if request.search_term else None
        options = request.execution.options(request.access, settings)
        fetcher = Fetcher(options, SharedPacer(lease.database), lease.stop)
        self._visits = Visits(fetcher, lease.database, request, settings, self._search)
        self._sitemaps = Sitemaps(fetcher, self._scope, state.sitemaps, request.max_pages)
        # A search is steered by each page, so it runs no further ahead than it must.
        self._window = options.concurrency * (1 if self._search else 2)
        self._attempts, self._backoff = options.attempts, options.backoff
        self._inspection = Inspection()
        self._retries: list[tuple[float, Visit]] = []
        """Visits that brought a bad page, each with the time of its next attempt."""
        self._distrusted: set[str] = set()
        """The keys whose stored copy has turned out to be a bad page."""
        self._stored: dict[str, Stored | None] = {}
        self._under_way = self._fetching = self._trusted_under_way = 0
        self._refusals_in_a_row = 0
        self._seed_failure: FetchError | None = None

    def advance(self, report: Callable[[], None]) -> str | None:
        """Work until a commit is due. Returns why fetching has ended, if it has."""
        try:
            return self._work(report)
        except HostPausedError as error:  # what was not fetched stays in the queue
            if not self._state.pages:
                raise
            self._state.pause = str(error)
            return "refused"

    def save(self, connection: sa.Connection) -> None:
        self._intake.save(connection)

    def close(self) -> None:
        self._visits.close()

    def _work(self, report: Callable[[], None]) -> str | None:
        deadline, received = time.monotonic() + _STEP_SECONDS, 0
        while received < _STEP_PAGES and self._intake.unsaved_bytes < _STEP_BYTES:
            if self._lease.stop.is_set():
                raise StopRequested
            if self._is_sitemap_due():
                self._read_sitemap()
                return None
            self._start_retries()
            is_spent = self._dispatch()
            if not self._under_way:
                return self._ending(is_spent)
            if visit := self._visits.next_finished(0.1):
                received += 1
                if self._receive(visit):
                    return "refused"
                report()
            if time.monotonic() > deadline:
                break
        return None

    def _dispatch(self) -> bool:
        """Start as many visits as may be under way. True if the budget holds the next one back."""
        request = self._request
        while self._under_way < self._window and (entry := self._frontier.peek()):
            if entry.priority >= FROM_SITEMAP and self._must_wait(entry):
                break
            if entry.is_suspect and (
                why := self._intake.traps.objection(entry.url, entry.found_on)
            ):
                self._frontier.close(entry, "skipped", why)
                continue
            stored = self._stored_for(entry)
            is_reused = bool(stored and not request.refresh and self._visits.can_reuse(stored))
            if not is_reused and self._state.fetches + self._fetching >= request.max_pages:
                return True
            self._frontier.take(entry)
            visit = Visit(entry, stored, not is_reused)
            self._count(visit, 1)
            self._start(visit)
        return False

    def _start(self, visit: Visit) -> None:
        follows = partial(self._intake.follows, visit)
        self._visits.start(visit, follows if visit.entry.depth else None)

    def _start_retries(self) -> None:
        now, waiting = time.monotonic(), self._retries
        self._retries = [(due, visit) for due, visit in waiting if due > now]
        for due, visit in waiting:
            if due <= now:
                self._start(visit)

    def _must_wait(self, entry: Entry) -> bool:
        """Whether a better link may yet come, from a page under way or from a sitemap."""
        if self._trusted_under_way:
            return True
        return entry.is_suspect and self._has_sitemaps_to_read()

    def _count(self, visit: Visit, step: int) -> None:
        self._under_way += step
        self._fetching += step * visit.is_fetch
        self._trusted_under_way += step * (visit.entry.priority < FROM_SITEMAP)

    def _stored_for(self, entry: Entry) -> Stored | None:
        if entry.url_hash not in self._stored:
            known, upcoming = self._stored, self._frontier.upcoming()
            keys = [key for key in upcoming if key not in known]
            with self._lease.database.read() as connection:
                known |= find_stored(connection, keys, self._request.owner)
            self._stored = {key: known.get(key) for key in upcoming}
        stored = self._stored[entry.url_hash]
        is_out_of_scope = stored and entry.depth and self._scope.objection(stored.url)
        if stored and entry.url_hash in self._distrusted:
            stored = replace(stored, headers=stored.headers | {DOUBTED: "true"})
        return None if is_out_of_scope else stored

    def _receive(self, visit: Visit) -> bool:
        """True if the site has started to refuse everything."""
        if isinstance(visit.error, HostPausedError):
            raise visit.error
        if fault := self._fault_of(visit):
            if self._tries_again(visit, fault):
                return False
            visit.page, visit.error = None, fault
        self._count(visit, -1)
        error = self._intake.receive(visit)
        if error and visit.entry.depth == 0:
            self._seed_failure = error
        if error and is_refusal(error):
            self._state.refusals += 1
            self._state.last_refusal = str(error)
            self._refusals_in_a_row += 1
        elif visit.is_fetch and visit.error is None:
            self._refusals_in_a_row = 0
        return self._refusals_in_a_row >= _REFUSALS_IN_A_ROW and self._is_shut_out()

    def _fault_of(self, visit: Visit) -> BadPageError | None:
        page, entry = visit.page, visit.entry
        if isinstance(visit.error, NotAPageError) and visit.error.message:
            judgement = judge_message(entry.url, visit.error.message)
            return None if judgement.is_ok else BadPageError(entry.url, judgement)
        if page is None or (page.moves_to and page_key(page.moves_to) != page.key):
            return None
        judgement = self._inspection.judge(page, entry)
        if judgement.is_ok:
            return None
        self._distrusted.update(self._intake.retract(judgement.look_alikes))
        return BadPageError(entry.url, judgement)

    def _tries_again(self, visit: Visit, fault: BadPageError) -> bool:
        entry = visit.entry
        if visit.page and visit.page.row is None:  # the stored copy is the bad page
            self._count(visit, -1)
            self._distrusted.add(entry.url_hash)
            self._frontier.put_back(entry)
            return True
        is_dead = is_dead_link(fault, entry.url, had_copy=visit.had_copy)
        if is_dead or visit.attempt >= self._attempts:
            return False
        due = time.monotonic() + backoff_seconds(self._backoff, visit.attempt)
        self._retries.append(
            (due, replace(visit, page=None, error=None, attempt=visit.attempt + 1))
        )
        return True

    def _is_shut_out(self) -> bool:
        """A closed section and a closed site look alike, until the first page is asked for."""
        self._refusals_in_a_row = 0
        try:
            home = self._visits.ask_again(self._state.home or self._request.url)
        except HostPausedError:
            raise
        except FetchError:
            return True
        return not self._inspection.is_still_home(home)

    def _ending(self, is_spent: bool) -> str | None:
        if not is_spent and (not self._frontier.is_empty or self._has_sitemaps_to_read()):
            return None
        if not self._state.pages:
            raise self._seed_failure or GleaneryError(f"{self._request.url} leads to no page.")
        if self._refusals_in_a_row >= 2 and self._is_shut_out():
            return "refused"
        return "max_pages" if is_spent else "end_of_site"

    def _has_sitemaps_to_read(self) -> bool:
        request, state = self._request, self._state
        is_of_use = state.pages > 0 and state.fetches < request.max_pages
        return request.sitemaps and is_of_use and self._sitemaps.has_more

    def _is_sitemap_due(self) -> bool:
        """Sitemaps come after all that links lead to, unless a search may find its pages there."""
        if not self._has_sitemaps_to_read():
            return False
        if self._search:
            return True
        following = self._frontier.peek()
        has_better = not following.is_suspect if following else not self._frontier.is_empty
        return not (has_better or self._under_way)

    def _read_sitemap(self) -> None:
        state = self._state.sitemaps
        sitemap, listed = self._sitemaps.read_next(self._state.home or self._request.url)
        links = [
            Link(page_key(url), url, self._search.score(url) if self._search else 0)
            for url in map(tidied, listed)
        ]
        if self._search and state.offered >= max(MAX_SITEMAP_URLS, self._request.max_pages):
            links = [link for link in links if link.score]
        state.offered += len(links)
        self._intake.queue_from_sitemap(sitemap, links)
