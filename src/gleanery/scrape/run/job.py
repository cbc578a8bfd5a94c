"""The scrape job: its phases, and what leads from each to the next.

    Phase     Its work                                  Next
    PREPARE   choose the selectors, open the dataset    CHECK for a stored recipe, else LISTING
    CHECK     try the selectors on page one, repair     LISTING, or ENDED if they are past repair
    LISTING   walk the pages, store their items         DETAILS if wanted for any item, else ENDED
    DETAILS   follow each item's link                   ENDED

Each step commits its results with the checkpoint, so a job that is parked or killed resumes in the
phase that it was in. An error or a cancel ends the job from any phase, through `abandon`.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import cached_property

import sqlalchemy as sa

from gleanery.core.errors import StopRequested
from gleanery.core.settings import Settings
from gleanery.datasets import catalog
from gleanery.jobs.leases import Lease
from gleanery.scrape.ending import RunVerdict, judge_run
from gleanery.scrape.page_cache import PageCache
from gleanery.scrape.pages import open_pages
from gleanery.scrape.recipes import store
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import ScrapeCheckpoint
from gleanery.scrape.run.detail_phase import DetailPhase
from gleanery.scrape.run.finish import abandon_run, finish_run
from gleanery.scrape.run.listing_phase import ListingPhase
from gleanery.scrape.run.preparation import Preparation
from gleanery.scrape.run.result import ScrapeProgress


class ScrapePhase(Enum):
    PREPARE = auto()
    CHECK = auto()
    LISTING = auto()
    DETAILS = auto()
    ENDED = auto()

    @classmethod
    def of(cls, state: ScrapeCheckpoint) -> "ScrapePhase":
        """The phase in which an unfinished job goes on from that checkpoint."""
        if not state.setup.is_checked:
            return cls.CHECK
        return cls.DETAILS if state.details else cls.LISTING


class ScrapeJob:
    def __init__(
        self, lease: Lease, settings: Settings, report: Callable[[ScrapeProgress], None] | None
    ) -> None:
        self._lease = lease
        self._report = report
        self._request = ScrapeRequest(**lease.job.arguments)
        self._phase, recipe_id = ScrapePhase.PREPARE, self._request.recipe_id
        if lease.job.checkpoint is not None:
            self._state = ScrapeCheckpoint.load(lease.job.checkpoint)
            self._phase, recipe_id = ScrapePhase.of(self._state), self._state.setup.recipe_id
        self._pages = open_pages(self._request, settings, lease)
        self._pages.cache = self._cache = PageCache(lease.database, recipe_id)
        self._preparation = Preparation(lease, self._pages, self._request, settings)
        self._clock = time.monotonic()

    def advance(self) -> bool:
        steps = {
            ScrapePhase.PREPARE: self._prepare,
            ScrapePhase.CHECK: self._check,
            ScrapePhase.LISTING: self._walk_listing,
            ScrapePhase.DETAILS: self._follow_links,
        }
        self._phase = steps[self._phase]()
        return self._phase is ScrapePhase.ENDED

    def abandon(self, reason: str, message: str) -> None:
        state = None if self._phase is ScrapePhase.PREPARE else self._state
        abandon_run(self._lease, self._request, state, reason, message)

    def close(self) -> None:
        self._pages.close()

    def _prepare(self) -> ScrapePhase:
        self._state = self._preparation.prepare()
        return ScrapePhase.of(self._state)

    def _check(self) -> ScrapePhase:
        checked = self._preparation.check(self._state.setup)
        if isinstance(checked, RunVerdict):
            with self._commit() as connection:
                return self._end(connection, checked)
        self._state = checked
        with self._commit():
            return ScrapePhase.LISTING

    def _walk_listing(self) -> ScrapePhase:
        state = self._state
        with self._step(self._listing.advance, self._listing.store) as (connection, is_done):
            if not is_done:
                return ScrapePhase.LISTING
            if state.setup.extraction.details and state.tally.items:
                state.details = self._preparation.plan_details(connection, state)
                return ScrapePhase.DETAILS
            return self._end(connection, self._judge(connection))

    def _follow_links(self) -> ScrapePhase:
        with self._step(self._details.advance, self._store_details) as (connection, is_done):
            phase = ScrapePhase.DETAILS
            if is_done:
                phase = self._end(connection, self._judge(connection))
        if self._report:
            tally, (done, total) = self._state.tally, self._details.progress
            self._report(ScrapeProgress(tally.pages, tally.items, done / (total or 1), done))
        return phase

    def _judge(self, connection: sa.Connection) -> RunVerdict:
        baseline = store.get_baseline(connection, self._state.setup.recipe_id)
        return judge_run(self._state, baseline, is_rerun=self._request.recipe_id is not None)

    def _end(self, connection: sa.Connection, verdict: RunVerdict) -> ScrapePhase:
        setup = self._state.setup
        if verdict.complete and setup.started_at:
            self._cache.forget_unused(connection, setup.recipe_id, setup.started_at)
        finish_run(connection, self._lease, self._request, self._state, verdict)
        return ScrapePhase.ENDED

    @cached_property
    def _listing(self) -> ListingPhase:
        return ListingPhase(self._lease, self._pages, self._request, self._state, self._report)

    @cached_property
    def _details(self) -> DetailPhase:
        state = self._state
        assert state.details is not None
        return DetailPhase(self._pages, self._lease.database, state.setup.dataset_id, state.details)

    def _store_details(self, connection: sa.Connection) -> None:
        state, details = self._state, self._details
        details.store(connection)
        errors = len(state.position.failures) + details.state.failed
        fields = [*state.dataset_schema, *details.schema]
        catalog.update_dataset(connection, state.setup.dataset_id, fields=fields, errors=errors)

    @contextmanager
    def _step(
        self, advance: Callable[[], bool], store_results: Callable[[sa.Connection], None]
    ) -> Iterator[tuple[sa.Connection, bool]]:
        """Advance a phase and store what it got, even if the job is told to stop.

        Yields the transaction, and whether the phase is done: a transition commits with the step.
        """
        try:
            is_done = advance()
        except StopRequested:
            with self._commit() as connection:
                store_results(connection)
            raise
        with self._commit() as connection:
            store_results(connection)
            yield connection, is_done

    @contextmanager
    def _commit(self) -> Iterator[sa.Connection]:
        """A transaction that ends by saving the checkpoint."""
        state, now = self._state, time.monotonic()
        state.seconds += now - self._clock
        state.unchanged_pages += self._cache.unchanged
        self._clock, self._cache.unchanged = now, 0
        with self._lease.commit() as connection:
            store.lock_recipe(connection, state.setup.recipe_id)
            self._cache.store(connection, state.setup.recipe_id)
            duration = round(state.seconds * 1000)
            catalog.update_dataset(connection, state.setup.dataset_id, duration_ms=duration)
            yield connection
            self._lease.save(connection, state.dump())
