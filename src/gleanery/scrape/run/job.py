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
from pydantic import TypeAdapter

from gleanery.core.errors import StopRequested
from gleanery.core.notices import Notice
from gleanery.core.settings import Settings
from gleanery.datasets import catalog, history
from gleanery.datasets.renames import find_renames, rename_fields
from gleanery.extract.details.plan import DetailPlan
from gleanery.jobs.kinds import Handler
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress
from gleanery.scrape.data.loading import read_detail_page
from gleanery.scrape.ending import RunVerdict, judge_run
from gleanery.scrape.page_cache import PageCache
from gleanery.scrape.pages import open_pages
from gleanery.scrape.recipes import sources, store
from gleanery.scrape.recipes.store import Baseline, Retention
from gleanery.scrape.recipes.webhooks import announce_changes, announce_failure
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import ScrapeCheckpoint
from gleanery.scrape.run.detail_phase import DetailPhase
from gleanery.scrape.run.listing_phase import ListingPhase
from gleanery.scrape.run.preparation import Preparation
from gleanery.scrape.run.result import ScrapeProgress

STEP_SECONDS = 2.0
STEP_PAGES = 100
_MAX_SUPERSEDED = 50


class ScrapePhase(Enum):
    PREPARE = auto()
    CHECK = auto()
    LISTING = auto()
    DETAILS = auto()
    ENDED = auto()

    @classmethod
    def of(cls, state: ScrapeCheckpoint) -> "ScrapePhase":
        """The phase in which an unfinished job goes on from that checkpoint."""
        if not state.check.is_checked:
            return cls.CHECK
        return cls.DETAILS if state.details else cls.LISTING


class ScrapeJob(Handler):
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress) -> None:
        super().__init__(lease, settings, report)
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
        status: catalog.Status = "cancelled" if reason == "cancelled" else "failed"
        lease, recipe_id, dataset_id = self._lease, self._request.recipe_id, None
        with lease.commit() as connection:
            if self._phase is not ScrapePhase.PREPARE:  # until then there is no dataset
                recipe_id, dataset_id = self._state.setup.recipe_id, self._state.setup.dataset_id
                store.lock_recipe(connection, recipe_id)
                catalog.end_dataset(connection, dataset_id, status, reason, [message])
                self._clean_up(connection)
                lease.save(connection, self._state.dump())
            if recipe_id and status == "failed":
                announce_failure(connection, lease.job, recipe_id, dataset_id, reason, [message])
            lease.give_up(connection, reason, message)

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
        tally, (done, total) = self._state.tally, self._details.progress
        self._report(ScrapeProgress(tally.pages, tally.items, done / (total or 1), done))
        return phase

    def _judge(self, connection: sa.Connection) -> RunVerdict:
        baseline = store.get_baseline(connection, self._state.setup.recipe_id)
        return judge_run(self._state, baseline, is_rerun=self._request.recipe_id is not None)

    @cached_property
    def _listing(self) -> ListingPhase:
        database = self._lease.database
        return ListingPhase(database, self._pages, self._request, self._state, self._report)

    @cached_property
    def _details(self) -> DetailPhase:
        state = self._state
        assert state.details is not None
        if state.setup.structure.is_data:
            self._pages.read_page = read_detail_page
        return DetailPhase(self._pages, self._lease.database, state.setup.dataset_id, state.details)

    def _store_details(self, connection: sa.Connection) -> None:
        state, details = self._state, self._details
        details.store(connection)
        errors = state.errors + details.state.failed
        fields = [*state.dataset_schema, *details.schema]
        catalog.update_dataset(connection, state.setup.dataset_id, fields=fields, errors=errors)

    @contextmanager
    def _step(
        self, advance: Callable[[], bool], store_results: Callable[[sa.Connection], None]
    ) -> Iterator[tuple[sa.Connection, bool]]:
        """Advance a phase for a while and store what it got, even if the job is told to stop.

        Yields the transaction, and whether the phase is done: a transition commits with the step.
        """
        deadline = time.monotonic() + STEP_SECONDS
        try:
            for _ in range(STEP_PAGES):
                is_done = advance()
                if is_done or time.monotonic() > deadline or self._lease.stop.is_set():
                    break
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

    def _end(self, connection: sa.Connection, verdict: RunVerdict) -> ScrapePhase:
        """Record the end in the Source, the dataset, the recipe and the job."""
        state, setup, job = self._state, self._state.setup, self._lease.job
        recipe = store.get_row(connection, job.user_id, setup.recipe_id)
        active_id, appends = recipe.active_dataset_id, self._request.append
        if appends is None:
            appends = Retention(**recipe.retention or {}).append
        if verdict.complete and setup.started_at:
            self._cache.forget_unused(connection, recipe.id, setup.started_at)
        self._record_in_source(connection, verdict)
        if verdict.complete and appends and active_id:
            if problem := self._append_earlier_rows(connection, active_id):
                verdict = RunVerdict("append_failed", [problem], verdict.doubts)
        reason, complete = verdict.stop_reason, verdict.complete
        warnings = verdict.problems + setup.warnings + state.listing.page_repairs + verdict.doubts
        warnings += filter(None, [state.position.api_failure, *state.listing.data_warnings])
        if reason in ("column_lost", "items_lost", "paging_lost"):
            kept = " The last good dataset is still the active one." if active_id else ""
            warnings.append(Notice(f"The recipe no longer fits the site.{kept}", "recipe_broken"))
        status: catalog.Status = "complete" if complete else "failed"
        catalog.end_dataset(connection, setup.dataset_id, status, reason, warnings)
        if complete:
            announce_changes(connection, job, recipe, setup.dataset_id)
            self._activate(connection, Baseline(**recipe.memory or {}))
        else:
            announce_failure(connection, job, recipe.id, setup.dataset_id, reason, warnings)
        self._clean_up(connection)
        self._lease.finish(connection, reason, warnings, complete=complete)
        return ScrapePhase.ENDED

    def _record_in_source(self, connection: sa.Connection, verdict: RunVerdict) -> None:
        setup, tally = self._state.setup, self._state.tally
        # A Source is shared, so the types that this user declared stay out of it.
        declared = setup.extraction.declared_types
        learned = {field.name: field for field in setup.structure.fields if field.name in declared}
        structure = setup.structure.with_fields([learned.get(f.name, f) for f in tally.fields])
        if self._state.position.api_failure:
            structure.api = None
        sources.record_use(connection, setup.source_id, tally.pages, tally.distinct_rows)
        sources.record_validation(
            connection, setup.source_id, setup.source_version, verdict.problems, structure
        )

    def _append_earlier_rows(self, connection: sa.Connection, earlier_id: str) -> str | None:
        """Carry the earlier dataset's rows over into the run's, or say why that cannot be done."""
        user_id = self._lease.job.user_id
        old = catalog.find_dataset(connection, user_id, earlier_id)
        new = catalog.find_dataset(connection, user_id, self._state.setup.dataset_id)
        earlier = rename_fields(old["schema"]["fields"], find_renames(old, new))
        if names := history.find_type_clashes(earlier, new["schema"]["fields"]):
            clash = f"the type of {', '.join(names)} is not that of the earlier rows"
            return Notice(f"The rows cannot be appended: {clash}.", "cannot_append")
        self._state.carried = history.carry_over(connection, old, new)
        return None

    def _activate(self, connection: sa.Connection, baseline: Baseline) -> None:
        """Make the run's dataset the recipe's, and the run the baseline for later ones."""
        state, setup, memory = self._state, self._state.setup, self._state.listing.memory
        if memory.total:  # a run with no results says nothing of what the rows are like
            memory.inherit(baseline.memory, [field.name for field in state.tally.fields])
            baseline = Baseline(
                memory=memory,
                gappy=list(state.tally.blank_pages),
                superseded=[*baseline.superseded, *state.check.superseded][-_MAX_SUPERSEDED:],
            )
        versions = (state.check.repaired_version or setup.source_version, setup.source_version)
        store.activate_dataset(connection, setup.recipe_id, setup.dataset_id, versions, baseline)
        if state.details:
            plan = state.details.final_plan()
            stored = plan and TypeAdapter(DetailPlan).dump_python(plan, mode="json")
            store.set_columns(connection, setup.recipe_id, detail_plan=stored)

    def _clean_up(self, connection: sa.Connection) -> None:
        self._state.trim()
        store.prune_datasets(connection, self._state.setup.recipe_id)
