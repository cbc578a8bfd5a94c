"""The crawl job: fetches, then extracts, committing each step with a checkpoint."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, StopRequested, WorkspaceError
from gleanery.core.notices import Notice
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.crawl.queries import read_counts
from gleanery.crawl.request import CrawlCheckpoint, CrawlRequest
from gleanery.crawl.scheduler import CrawlScheduler
from gleanery.crawl.scope import NOT_INCLUDED
from gleanery.crawl.store import copy_status
from gleanery.curate.extraction.job import PageExtractor
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import Completion, OnProgress, SimpleProgress
from gleanery.store.schema import discovered_urls

_MIN_REFUSALS = 5


class CrawlJob:
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress | None) -> None:
        self._lease, self._settings, self._report = lease, settings, report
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
            self._lease.finish(connection, "completed", **completion._asdict())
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
            self._state.ending = self._scheduler.advance(self._report_progress)
        except WorkspaceError:
            raise
        except (StopRequested, GleaneryError) as error:
            interruption = error  # what was fetched is saved first
        with self._commit() as connection:
            self._scheduler.save(connection)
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

    def _report_progress(self) -> None:
        if self._report:
            share = self._state.fetches / self._request.max_pages
            self._report(SimpleProgress(counted(self._state.pages, "page"), share))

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
    warnings, shortfalls = [*request.notices, *state.sitemaps.problems], []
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
    reason = shortfalls[0] if shortfalls else str(state.ending)
    return Completion(not shortfalls, reason, warnings + extracted.warnings)


def _has_excluded_links(connection: sa.Connection, job_id: str) -> bool:
    known = discovered_urls.c
    left_out = sa.exists().where(known.job_id == job_id, known.error == NOT_INCLUDED)
    return bool(connection.scalar(sa.select(left_out)))
