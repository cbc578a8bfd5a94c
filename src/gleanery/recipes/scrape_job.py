"""The scrape job: prepares a recipe, walks its listing, and commits items with a checkpoint."""

import time
from collections.abc import Callable
from typing import Literal

import sqlalchemy as sa

from gleanery.core import limits
from gleanery.core.errors import StopRequested
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.datasets import catalog
from gleanery.datasets.items import Item, retype_items, store_items, stored_keys
from gleanery.jobs.leases import Lease
from gleanery.reading.listing import remaining_totals
from gleanery.recipes.checkpoint import Checkpoint
from gleanery.recipes.conclusion import Conclusion
from gleanery.recipes.gathering import Gatherer
from gleanery.recipes.outcome import Progress
from gleanery.recipes.page_access import open_pages
from gleanery.recipes.page_copies import PageCopies
from gleanery.recipes.paging import visits
from gleanery.recipes.preparation import Preparation
from gleanery.recipes.recipe import ScrapeRequest
from gleanery.recipes.structure import BY_ACTION
from gleanery.recipes.verdict import Verdict
from gleanery.recipes.walk import Ending, Visit

KIND = "scrape"
COMMIT_SECONDS = 2.0
COMMIT_PAGES = 100
_MAX_PAGES_OF_REPEATS = 3


class ScrapeJob:
    def __init__(
        self, lease: Lease, settings: Settings, report: Callable[[Progress], None] | None = None
    ) -> None:
        self._lease = lease
        self._report = report
        self._request = request = ScrapeRequest(**lease.job.arguments)
        self._pages = open_pages(request, settings, lease)
        recipe_id = (lease.job.checkpoint or {}).get("recipe_id", request.recipe_id)
        self._pages.copies = PageCopies(lease.database, recipe_id)
        self._preparation = Preparation(lease, self._pages, request, settings)
        self._unsaved: list[Item] = []
        self._pages_of_repeats = 0
        self._clock = time.monotonic()
        self._is_prepared = lease.job.checkpoint is not None
        if lease.job.checkpoint is not None:
            self._start(Checkpoint(**lease.job.checkpoint))

    def advance(self) -> bool:
        if not self._is_prepared:
            self._prepare()
            return False
        if not self._state.is_checked:
            return self._check()
        try:
            ending = self._walk_on()
        except StopRequested:
            self._commit(None)
            raise
        self._commit(ending)
        return ending is not None

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            status: Literal["cancelled", "failed"] = (
                "cancelled" if reason == "cancelled" else "failed"
            )
            if self._is_prepared:
                catalog.end_dataset(connection, self._state.dataset_id, status, reason, [message])
            self._lease.finish(
                connection, status, complete=False, stop_reason=reason, warnings=[message]
            )

    def close(self) -> None:
        self._pages.close()

    def _prepare(self) -> None:
        is_rerun = self._request.recipe_id is not None
        self._start(self._preparation.of_rerun() if is_rerun else self._preparation.of_scrape())
        self._is_prepared = True

    def _check(self) -> bool:
        """True if the recipe is broken past repair, which ends the job."""
        state = self._state
        checkup = self._preparation.check(state)
        with self._lease.commit() as connection:
            self._lease.save(connection, state.model_dump(mode="json"))
            if checkup.problems:
                verdict = Verdict(False, checkup.reason, checkup.problems, [])
                Conclusion(connection, self._lease, self._request, state).record(verdict)
        self._start(state)
        return bool(checkup.problems)

    def _start(self, state: Checkpoint) -> None:
        self._state = state
        with self._lease.database.read() as connection:
            keys = stored_keys(connection, state.dataset_id)
        self._gatherer = Gatherer(state.extraction, state.structure.plan.fields, state.tally, keys)
        self._stored_as = self._gatherer.columns
        self._is_mixed = False
        overrides = state.overrides or self._request.overrides
        request = self._request.model_copy(update={"overrides": overrides})
        self._walk = visits(
            self._pages, request, state.structure, state.position, self._gatherer.replay
        )

    def _walk_on(self) -> Ending | None:
        deadline = time.monotonic() + COMMIT_SECONDS
        for _ in range(COMMIT_PAGES):
            try:
                visit = next(self._walk)
            except StopIteration as stop:
                ending: Ending = stop.value
                return ending
            self._gather(visit)
            if limit := self._limit_reached(visit):
                return limit
            if time.monotonic() > deadline or self._lease.stop.is_set():
                break
        return None

    def _gather(self, visit: Visit) -> None:
        state, document = self._state, visit.document
        if state.tally.pages == 0:
            state.tally.culture = document.culture
            if state.extraction.check_total and not self._request.is_file:
                state.stated = remaining_totals(document, visit.rows)
        by_action = state.structure.pagination.strategy in BY_ACTION
        page = (
            state.tally.pages + 1 if by_action else max(state.position.page, state.tally.pages + 1)
        )
        had_items, had_pages = state.tally.items > 0, state.tally.pages
        self._unsaved += self._gatherer.add(visit.rows, page, document.url, utc_now())
        if state.tally.pages > had_pages:  # and so is no replay
            state.memory.observe(document, visit.rows)
        if self._gatherer.columns != self._stored_as:
            self._stored_as, self._is_mixed = self._gatherer.columns, self._is_mixed or had_items
        self._pages_of_repeats = (self._pages_of_repeats + 1) * self._gatherer.page_was_all_known
        if self._report:
            self._report(Progress(state.tally.pages, state.tally.items, self._fraction()))

    def _fraction(self) -> float | None:
        state, tally = self._state, self._state.tally
        goals = [
            (tally.distinct_rows, state.stated.items),
            (tally.pages, state.stated.pages),
            (tally.pages, state.extraction.page_count),
            (tally.items, state.extraction.item_count),
        ]
        return max((min(1.0, done / goal) for done, goal in goals if goal), default=None)

    def _limit_reached(self, visit: Visit) -> Ending | None:
        extraction, state = self._state.extraction, self._state
        pages = state.tally.pages + len(state.position.failures)
        if self._gatherer.is_full:
            return Ending("item_limit")
        if extraction.page_count and pages >= extraction.page_count:
            return Ending("page_limit")
        if visit.is_last:
            return None
        if self._gatherer.past_date_range:
            return Ending("date_range")
        if self._pages_of_repeats >= _MAX_PAGES_OF_REPEATS:
            return Ending("duplicate_items", message="The last pages had only items seen before.")
        if (
            not (extraction.page_count or extraction.item_count)
            and pages >= limits.SAFETY_CAP_PAGES
        ):
            cap = f"Stopped at the safety cap of {pages:,} pages. --pages N goes further."
            return Ending("safety_cap", complete=False, message=cap)
        return None

    def _commit(self, ending: Ending | None) -> None:
        state, now = self._state, time.monotonic()
        state.seconds, self._clock = state.seconds + now - self._clock, now
        self._gatherer.checkpoint()
        with self._lease.commit() as connection:
            store_items(connection, state.dataset_id, self._unsaved)
            if self._is_mixed:  # a later page changed how a column reads
                state.tally.unread.clear()
                retype_items(connection, state.dataset_id, self._gatherer.retyped)
            catalog.update_dataset(
                connection,
                state.dataset_id,
                fields=self._gatherer.schema,
                total_items=state.tally.items,
                pages_scraped=state.tally.pages,
                last_page_scraped=min(
                    state.position.page, state.tally.pages + len(state.position.failures)
                ),
                errors=len(state.position.failures),
                duration_ms=round(state.seconds * 1000),
            )
            self._store_copies(connection)
            self._lease.save(connection, state.model_dump(mode="json"))
            if ending is not None:
                self._conclude(connection, ending)
        self._unsaved, self._is_mixed = [], False

    def _store_copies(self, connection: sa.Connection) -> None:
        if copies := self._pages.copies:
            copies.store(connection, self._state.recipe_id)
            self._state.unchanged_pages, copies.unchanged = (
                self._state.unchanged_pages + copies.unchanged,
                0,
            )

    def _conclude(self, connection: sa.Connection, ending: Ending) -> None:
        state = self._state
        conclusion = Conclusion(connection, self._lease, self._request, state)
        verdict = conclusion.verdict(ending, self._gatherer.columns)
        if verdict.complete and self._pages.copies and state.started_at:
            self._pages.copies.forget_unused(connection, state.recipe_id, state.started_at)
        conclusion.record(verdict)
