"""The scrape job: prepares a recipe, then commits each step of its phases with a checkpoint."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import sqlalchemy as sa

from gleanery.core.errors import StopRequested
from gleanery.core.settings import Settings
from gleanery.datasets import catalog
from gleanery.datasets.items import stored_keys
from gleanery.extract.listing.field_roles import Roles
from gleanery.fetch.loader import BadPageError
from gleanery.jobs.leases import Lease
from gleanery.scrape import recipe_book, webhooks
from gleanery.scrape.baseline import baseline_of, last_landing
from gleanery.scrape.checkpoint import Checkpoint
from gleanery.scrape.conclusion import Conclusion
from gleanery.scrape.details.phase import DetailPass
from gleanery.scrape.gathering import Gatherer
from gleanery.scrape.listing_pass import ListingPass
from gleanery.scrape.outcome import Progress
from gleanery.scrape.page_access import open_pages
from gleanery.scrape.page_copies import PageCopies
from gleanery.scrape.preparation import Preparation
from gleanery.scrape.recipe import ScrapeRequest
from gleanery.scrape.verdict import Verdict


class ScrapeJob:
    def __init__(
        self, lease: Lease, settings: Settings, report: Callable[[Progress], None] | None = None
    ) -> None:
        self._lease = lease
        self._report = report
        self._request = request = ScrapeRequest(**lease.job.arguments)
        recipe_id = (lease.job.checkpoint or {}).get("recipe_id", request.recipe_id)
        self._pages = open_pages(request, settings, lease)
        self._pages.copies = self._copies = PageCopies(lease.database, recipe_id)
        self._preparation = Preparation(lease, self._pages, request, settings)
        self._details: DetailPass | None = None
        self._clock = time.monotonic()
        self._is_prepared = lease.job.checkpoint is not None
        if lease.job.checkpoint is not None:
            self._start(Checkpoint(**lease.job.checkpoint))

    def advance(self) -> bool:
        if not self._is_prepared:
            is_rerun = self._request.recipe_id is not None
            self._start(self._preparation.of_rerun() if is_rerun else self._preparation.of_scrape())
            self._is_prepared = True
            return False
        if not self._state.is_checked:
            return self._check()
        return self._follow_links() if self._state.details else self._walk_on()

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            status: Literal["cancelled", "failed"] = (
                "cancelled" if reason == "cancelled" else "failed"
            )
            if self._is_prepared:
                recipe_book.lock(connection, self._state.recipe_id)
                catalog.end_dataset(connection, self._state.dataset_id, status, reason, [message])
                self._conclusion(connection).tidy()
                self._lease.save(connection, self._state.model_dump(mode="json"))
            recipe_id = self._state.recipe_id if self._is_prepared else self._request.recipe_id
            if recipe_id and status == "failed":
                dataset_id = self._state.dataset_id if self._is_prepared else None
                run = self._lease.job
                webhooks.announce_failure(connection, run, recipe_id, dataset_id, reason, [message])
            self._lease.give_up(connection, reason, message)

    def close(self) -> None:
        self._pages.close()

    def _start(self, state: Checkpoint) -> None:
        self._state = state
        with self._lease.database.read() as connection:
            keys = stored_keys(connection, state.dataset_id)
            earlier = baseline_of(connection, state.recipe_id).memory
            self._pages.last_landing = last_landing(connection, state.recipe_id)
        state.position.earlier_pages = 0 if self._request.relearn else earlier.pages
        if state.position.earlier_pages > 1 and not state.position.sizes:
            state.position.sizes = [earlier.page_one] * 2  # so that a short page one shows as such
        self._gatherer = Gatherer(state.extraction, state.structure.plan.fields, state.tally, keys)
        self._listing = ListingPass(
            self._pages,
            self._request,
            state,
            self._gatherer,
            self._lease.stop,
            self._report,
            earlier,
        )

    def _check(self) -> bool:
        """True if page one is bad or the recipe is broken past repair, which ends the job."""
        try:
            checkup = self._preparation.check(self._state)
            reason, problems = checkup.reason, checkup.problems
        except BadPageError as error:
            reason, problems = "page_failed", [f"Page 1 failed: {error}."]
        with self._commit() as connection:
            if problems:
                self._conclusion(connection).record(Verdict(False, reason, problems, []))
        self._start(self._state)
        return bool(problems)

    def _walk_on(self) -> bool:
        state = self._state
        try:
            state.ending = state.ending or self._listing.advance()
        except StopRequested:
            with self._commit() as connection:
                self._listing.store(connection)
            raise
        with self._commit() as connection:
            self._listing.store(connection)
            if state.ending and state.extraction.details and state.tally.items:
                columns = [field["name"] for field in self._gatherer.schema]
                state.details = self._preparation.for_details(connection, state, columns)
                state.details.title_field = Roles.of(state.tally.fields).title
            elif state.ending:
                self._conclude(connection)
        return state.ending is not None and state.details is None

    def _follow_links(self) -> bool:
        state = self._state
        assert state.details is not None
        if self._details is None:
            database = self._lease.database
            self._details = DetailPass(self._pages, database, state.dataset_id, state.details)
        details = self._details
        try:
            is_done = details.advance()
        except StopRequested:
            with self._commit() as connection:
                self._store_details(connection, details)
            raise
        with self._commit() as connection:
            self._store_details(connection, details)
            if is_done:
                self._conclude(connection)
        if self._report:
            done, total = details.progress
            self._report(Progress(state.tally.pages, state.tally.items, done / (total or 1), done))
        return is_done

    def _store_details(self, connection: sa.Connection, details: DetailPass) -> None:
        details.store(connection)
        catalog.update_dataset(
            connection,
            self._state.dataset_id,
            fields=[*self._gatherer.schema, *details.schema],
            errors=len(self._state.position.failures) + details.failures,
        )

    @contextmanager
    def _commit(self) -> Iterator[sa.Connection]:
        """A transaction that ends by saving the checkpoint."""
        state, now = self._state, time.monotonic()
        state.seconds, self._clock = state.seconds + now - self._clock, now
        state.unchanged_pages += self._copies.unchanged
        self._copies.unchanged = 0
        with self._lease.commit() as connection:
            recipe_book.lock(connection, state.recipe_id)
            self._copies.store(connection, state.recipe_id)
            duration = round(state.seconds * 1000)
            catalog.update_dataset(connection, state.dataset_id, duration_ms=duration)
            yield connection
            self._lease.save(connection, state.model_dump(mode="json"))

    def _conclusion(self, connection: sa.Connection) -> Conclusion:
        return Conclusion(connection, self._lease, self._request, self._state)

    def _conclude(self, connection: sa.Connection) -> None:
        state, conclusion = self._state, self._conclusion(connection)
        verdict = conclusion.verdict(self._gatherer.columns, self._details)
        if verdict.complete and state.started_at:
            self._copies.forget_unused(connection, state.recipe_id, state.started_at)
        conclusion.record(verdict)
