"""The crawl job: fetches, then extracts, committing each step with a checkpoint."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from gleanery.core.errors import FetchError, GleaneryError, StopRequested, WorkspaceError
from gleanery.core.limits import backoff_seconds
from gleanery.core.notices import Notice
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.crawl.downloader import Downloader, PageVisit
from gleanery.crawl.feeds import FeedFollower
from gleanery.crawl.frontier import FROM_SITEMAP, FrontierEntry
from gleanery.crawl.page_checks import PageChecker, is_dead_link
from gleanery.crawl.parser import FoundLink
from gleanery.crawl.pipeline import PagePipeline
from gleanery.crawl.request import CrawlCheckpoint, CrawlRequest
from gleanery.crawl.search_term import SearchTerm
from gleanery.crawl.sitemaps import MAX_SITEMAP_URLS, SitemapReader
from gleanery.crawl.store import StoredPage, copy_status, find_stored, read_counts
from gleanery.crawl.survey import describe_empty_crawl
from gleanery.crawl.urls import NOT_INCLUDED, Scope, clean_url, hash_url
from gleanery.curate.extraction.job import PageExtractor
from gleanery.curate.extraction.stored_pages import DOUBTED, FEED_ENGINE
from gleanery.extract.event_feeds.discovery import FeedLink
from gleanery.fetch.errors import BadPageError, HostPausedError, is_refusal
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.loader import Loader
from gleanery.fetch.options import find_endpoint
from gleanery.jobs.kinds import Handler
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import Completion, OnProgress, SimpleProgress
from gleanery.store.pacing import SharedPacer
from gleanery.store.schema import discovered_urls

_MIN_REFUSALS = 5

# A commit is due after this long, this many pages, or this many bytes.
_STEP_SECONDS, _STEP_PAGES, _STEP_BYTES = 2.0, 100, 16 * 1024 * 1024
_MAX_REFUSALS_IN_A_ROW = 10


class CrawlJob(Handler):
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress) -> None:
        super().__init__(lease, settings, report)
        self._request = CrawlRequest(**lease.job.arguments)
        self._state = CrawlCheckpoint(**lease.job.checkpoint or {})
        self._scheduler: CrawlScheduler | None = None
        self._extractor: PageExtractor | None = None
        self._phase = ExitStack()
        with lease.commit() as connection:
            copy_status(connection, lease.job.id)

    def advance(self) -> bool:
        if self._state.ending is None:
            self._fetch()
            return False
        if self._request.extraction and not self._extract():
            return False
        with self._commit() as connection:
            completion = _decide_completion(
                connection, self._lease.job.id, self._request, self._state
            )
            self._lease.finish(connection, **completion._asdict())
            copy_status(connection, self._lease.job.id)
        return True

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message)
            copy_status(connection, self._lease.job.id)

    def close(self) -> None:
        self._lease.stop.set()  # which ends the waits of the phase's threads
        self._phase.close()
        with self._lease.database.write() as connection:  # the job may have been parked
            copy_status(connection, self._lease.job.id)

    def _fetch(self) -> None:
        if self._scheduler is None:
            self._scheduler = CrawlScheduler(
                self._lease, self._request, self._state, self._settings
            )
            self._phase.enter_context(closing(self._scheduler))
        interruption: BaseException | None = None
        try:
            self._state.ending = self._scheduler.advance(self._report)
        except WorkspaceError:
            raise
        except (StopRequested, GleaneryError) as error:
            interruption = error  # what was fetched is saved first
        with self._commit() as connection:
            self._scheduler.pipeline.save(connection)
        if interruption:
            raise interruption
        if self._state.ending:
            self._phase.close()
            self._scheduler = None

    def _extract(self) -> bool:
        if self._extractor is None:
            plan, state = self._request.extraction, self._state.extraction
            assert plan is not None
            self._extractor = PageExtractor(
                self._lease, self._settings, self._lease.job.id, plan, state
            )
            self._phase.enter_context(closing(self._extractor))
        is_done = self._extractor.advance(self._report)
        with self._commit() as connection:
            self._extractor.save(connection)
        return is_done

    @contextmanager
    def _commit(self) -> Iterator[sa.Connection]:
        with self._lease.commit() as connection:
            yield connection
            self._lease.save(connection, self._state.model_dump(mode="json"))


def _decide_completion(
    connection: sa.Connection, job_id: str, request: CrawlRequest, state: CrawlCheckpoint
) -> Completion:
    """Whether a crawl that has run its course is complete, and its warnings."""
    counts = read_counts(connection, job_id)
    warnings, shortfalls = [*request.notices, *state.sitemaps.problems, *state.feeds.cut_short], []
    is_mostly_refused = state.refusals >= max(_MIN_REFUSALS, (state.fetches + 1) / 2)
    if state.pause:
        shortfalls.append("refused")
        warnings.append(Notice(f"{state.pause}.", "crawl_paused", crawl=job_id))
    elif state.ending == "refused" or is_mostly_refused:
        shortfalls.append("refused")
        refused = f"{state.refusals:,} of {counted(state.fetches, 'request')}"
        message = f"The site refused {refused}, the last being {state.last_refusal}."
        warnings.append(Notice(message, "crawl_refused", crawl=job_id))
    elif counts["failed"]:
        message = f"{counted(counts['failed'], 'page')} failed."
        if state.lost:  # dead links alone leave the crawl complete
            shortfalls.append("pages_failed")
            message += f" The last was {state.last_loss}."
        warnings.append(Notice(message, "pages_failed", crawl=job_id))
    if state.sitemaps.has_lost_pages:
        shortfalls.append("sitemap_failed")
    if state.unfilled:
        if counts["pages"] == 1:
            shortfalls.append("needs_browser")
        warnings.append(
            f"Scripts may fill in {counted(state.unfilled, 'page')}, which the browser could not "
            f"load. {state.why_unfilled}"
        )
    if counts["pages"] == 1 and _has_excluded_links(connection, job_id):
        warnings.append(
            Notice("No link on the first page matches an include pattern.", "nothing_included")
        )
    extracted = state.extraction.verdict(job_id)
    if not extracted.complete:
        shortfalls.append(extracted.stop_reason)
    if request.extraction and not counts["entities"] and extracted.complete:
        warnings.append(describe_empty_crawl(connection, job_id, state))
    reason = shortfalls[0] if shortfalls else str(state.ending)
    return Completion(not shortfalls, reason, warnings + extracted.warnings)


def _has_excluded_links(connection: sa.Connection, job_id: str) -> bool:
    known = discovered_urls.c
    left_out = sa.exists().where(known.job_id == job_id, known.error == NOT_INCLUDED)
    return bool(connection.scalar(sa.select(left_out)))


class CrawlScheduler:
    """The fetching phase: keeps visits under way until the queue or the budget ends."""

    def __init__(
        self, lease: Lease, request: CrawlRequest, state: CrawlCheckpoint, settings: Settings
    ) -> None:
        self._lease, self._request, self._state = lease, request, state
        self._scope = Scope(request)
        if state.home:
            self._scope.add_site(state.home)
        with lease.database.read() as connection:
            self.pipeline = PagePipeline(
                connection, lease.job.id, request.owner, self._scope, state, self._queue_feed
            )
        self._frontier = self.pipeline.frontier
        self._search = SearchTerm(request.search_term) if request.search_term else None
        options = request.execution.options(request.access, settings)
        fetcher = Fetcher(options, SharedPacer(lease.database), lease.stop)
        is_remote = request.execution.engine == "firecrawl"
        loader = Loader(fetcher, Firecrawl(fetcher, find_endpoint(settings)) if is_remote else None)
        self._downloader = Downloader(loader, lease.database, request, self._search)
        self._feeds = FeedFollower(
            self.pipeline, fetcher, lease.database, request, self._scope, state
        )
        if not self._frontier.knows(key := hash_url(request.url)):
            self._frontier.add(FrontierEntry(key, request.url, 0, 0))
            self._feeds.add_start(key, request.url)
        self._sitemaps = SitemapReader(fetcher, self._scope, state.sitemaps, request.max_pages)
        # A search is steered by each page, so it runs no further ahead than it must.
        self._max_under_way = options.concurrency * (1 if self._search else 2)
        self._attempts, self._backoff = options.attempts, options.backoff
        self._checker = PageChecker(loader)
        self._retries: list[tuple[float, PageVisit]] = []
        """Visits that brought a bad page, each with the time of its next attempt."""
        self._distrusted: set[str] = set()
        """The keys whose stored copy has turned out to be a bad page."""
        self._stored: dict[str, StoredPage | None] = {}
        self._under_way: dict[int, PageVisit] = {}
        """The visits that were started or wait for a retry, by the `id` of their entry."""
        self._refusals_in_a_row = 0
        self._seed_failure: FetchError | None = None

    def advance(self, report: OnProgress) -> str | None:
        """Work until a commit is due. Returns why fetching has ended, if it has."""
        try:
            return self._work(report)
        except HostPausedError as error:  # what was not fetched stays in the queue
            if not self._state.pages:
                raise
            self._state.pause = str(error)
            return "refused"

    def close(self) -> None:
        self._downloader.close()

    def _work(self, report: OnProgress) -> str | None:
        deadline, received = time.monotonic() + _STEP_SECONDS, 0
        while received < _STEP_PAGES and self.pipeline.unsaved_bytes < _STEP_BYTES:
            if self._lease.stop.is_set():
                raise StopRequested
            if self._is_sitemap_due():
                self._read_sitemap()
                return None
            self._start_retries()
            is_budget_spent = self._start_visits()
            if not self._under_way:
                return self._stop_reason(is_budget_spent)
            if visit := self._downloader.next_finished(0.1):
                received += 1
                if self._receive(visit):
                    return "refused"
                share = self._state.fetches / self._request.max_pages
                report(SimpleProgress(counted(self._state.pages, "page"), share))
            if time.monotonic() > deadline:
                break
        return None

    def _start_visits(self) -> bool:
        """Start as many visits as may be under way. True if `max_pages` holds one back."""
        request, traps = self._request, self.pipeline.traps
        while len(self._under_way) < self._max_under_way and (entry := self._frontier.peek()):
            if entry.priority >= FROM_SITEMAP and self._must_wait(entry):
                break
            if entry.is_suspect and (reason := traps.skip_reason(entry.url, entry.found_on)):
                self._frontier.close(entry, "skipped", reason)
                continue
            stored = self._find_stored(entry)
            is_feed = self._feeds.is_feed(entry, stored)
            if is_feed and (reason := self._feeds.skip_reason(entry, stored)):
                self._frontier.close(entry, "skipped", reason)
                continue
            reader = self._feeds if is_feed else self._downloader
            is_reused = bool(stored and not request.refresh and reader.can_reuse(stored))
            fetching = sum(visit.is_fetch for visit in self._under_way.values())
            budget = request.max_pages - self._state.fetches - fetching
            if not is_reused and budget <= 0:
                return True
            if is_feed:
                if entry.priority > 0 and self._is_shallower_under_way(entry):
                    break
                if stored and is_reused:
                    self._feeds.reuse(entry, stored)
                else:
                    self._feeds.fetch(entry, stored, budget)
                return False
            self._frontier.take(entry)
            visit = self._under_way[id(entry)] = PageVisit(entry, stored, not is_reused)
            self._start(visit)
        return False

    def _is_shallower_under_way(self, entry: FrontierEntry) -> bool:
        """Their links may show that a calendar file is one of many, each for a single event."""
        return any(visit.entry.depth < entry.depth for visit in self._under_way.values())

    def _queue_feed(self, link: FeedLink, depth: int, found_on: str) -> None:
        self._feeds.queue(link, depth, found_on)

    def _start(self, visit: PageVisit) -> None:
        follows = partial(self.pipeline.should_follow, visit)
        self._downloader.start(visit, follows if visit.entry.depth else None)

    def _start_retries(self) -> None:
        now, waiting = time.monotonic(), self._retries
        self._retries = [(due, visit) for due, visit in waiting if due > now]
        for due, visit in waiting:
            if due <= now:
                self._start(visit)

    def _must_wait(self, entry: FrontierEntry) -> bool:
        """Whether a better link may yet come, from a page under way or from a sitemap."""
        if any(visit.entry.priority < FROM_SITEMAP for visit in self._under_way.values()):
            return True
        return entry.is_suspect and self._has_sitemaps_to_read()

    def _find_stored(self, entry: FrontierEntry) -> StoredPage | None:
        """The entry's stored page. Those of the upcoming entries are read in the same query."""
        if entry.url_hash not in self._stored:
            known, upcoming = self._stored, self._frontier.upcoming()
            keys = [key for key in upcoming if key not in known]
            with self._lease.database.read() as connection:
                known |= find_stored(connection, keys, self._request.owner)
            self._stored = {key: known.get(key) for key in upcoming}
        stored = self._stored[entry.url_hash]
        is_page = stored and stored.engine != FEED_ENGINE
        is_out_of_scope = stored and is_page and entry.depth and self._scope.skip_reason(stored.url)
        if stored and entry.url_hash in self._distrusted:
            stored = replace(stored, headers=stored.headers | {DOUBTED: "true"})
        return None if is_out_of_scope else stored

    def _receive(self, visit: PageVisit) -> bool:
        """Process a finished visit. Returns True if the site has started to refuse everything."""
        if isinstance(visit.error, HostPausedError):
            raise visit.error
        if self._feeds.take_over(visit):
            del self._under_way[id(visit.entry)]
            return False
        if bad_page := self._checker.check(visit):
            self._distrusted.update(self.pipeline.retract(bad_page.judgement.look_alikes))
            if self._schedule_retry(visit, bad_page):
                return False
            visit.page, visit.error = None, bad_page
        del self._under_way[id(visit.entry)]
        error = self.pipeline.process(visit)
        if error and visit.entry.depth == 0:
            self._seed_failure = error
        if error and is_refusal(error):
            self._state.refusals += 1
            self._state.last_refusal = str(error)
            self._refusals_in_a_row += 1
        elif visit.is_fetch and visit.error is None:
            self._refusals_in_a_row = 0
        return self._refusals_in_a_row >= _MAX_REFUSALS_IN_A_ROW and self._is_shut_out()

    def _schedule_retry(self, visit: PageVisit, bad_page: BadPageError) -> bool:
        """Returns False if the page is not to be tried again."""
        entry = visit.entry
        if visit.page and visit.page.row is None:  # the stored copy is the bad page
            del self._under_way[id(entry)]
            self._distrusted.add(entry.url_hash)
            self._frontier.put_back(entry)
            return True
        if is_dead_link(bad_page, visit) or visit.attempt >= self._attempts:
            return False
        due = time.monotonic() + backoff_seconds(self._backoff, visit.attempt)
        again = replace(visit, page=None, error=None, attempt=visit.attempt + 1)
        self._retries.append((due, again))
        return True

    def _is_shut_out(self) -> bool:
        """Whether the first page is refused too, so that more than one section is closed."""
        self._refusals_in_a_row = 0
        try:
            home = self._downloader.fetch_now(self._state.home or self._request.url)
        except HostPausedError:
            raise
        except FetchError:
            return True
        return not self._checker.is_still_home(home)

    def _stop_reason(self, is_budget_spent: bool) -> str | None:
        if not is_budget_spent and (not self._frontier.is_empty or self._has_sitemaps_to_read()):
            return None
        if not self._state.pages:
            raise self._seed_failure or GleaneryError(f"{self._request.url} leads to no page.")
        if self._refusals_in_a_row >= 2 and self._is_shut_out():
            return "refused"
        return "max_pages" if is_budget_spent else "end_of_site"

    def _has_sitemaps_to_read(self) -> bool:
        request, state = self._request, self._state
        are_needed = state.pages > 0 and state.fetches < request.max_pages
        are_needed &= not state.feeds.is_start
        return request.sitemaps and are_needed and self._sitemaps.has_more

    def _is_sitemap_due(self) -> bool:
        """Sitemaps come after all that links lead to, unless a search may find its pages there."""
        if not self._has_sitemaps_to_read():
            return False
        if self._search:
            return True
        next_entry = self._frontier.peek()
        has_better = not next_entry.is_suspect if next_entry else not self._frontier.is_empty
        return not (has_better or self._under_way)

    def _read_sitemap(self) -> None:
        state = self._state.sitemaps
        sitemap, listed = self._sitemaps.read_next(self._state.home or self._request.url)
        links = [
            FoundLink(hash_url(url), url, self._search.score(url) if self._search else 0)
            for url in map(clean_url, listed)
        ]
        if self._search and state.offered >= max(MAX_SITEMAP_URLS, self._request.max_pages):
            links = [link for link in links if link.score]
        state.offered += len(links)
        self.pipeline.queue_from_sitemap(sitemap, links)
