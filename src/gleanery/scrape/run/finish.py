"""Records the end of a run: in its dataset, its recipe, its Source and its job."""

from typing import Literal

import sqlalchemy as sa

from gleanery.core.notices import Notice
from gleanery.datasets import catalog, history
from gleanery.jobs.leases import Lease
from gleanery.jobs.store import Job
from gleanery.scrape.ending import RunVerdict
from gleanery.scrape.recipes import sources, store, webhooks
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import ScrapeCheckpoint

_MAX_SUPERSEDED = 50


def finish_run(
    connection: sa.Connection,
    lease: Lease,
    request: ScrapeRequest,
    state: ScrapeCheckpoint,
    verdict: RunVerdict,
) -> None:
    """Only a complete run's dataset becomes the recipe's active one."""
    setup, job = state.setup, lease.job
    active_id = store.get_active_dataset_id(connection, setup.recipe_id)
    _record_in_source(connection, state, verdict)
    appends = request.append
    if appends is None:
        appends = store.get_retention(connection, setup.recipe_id).append
    if verdict.complete and appends and active_id:
        if problem := _append_earlier_rows(connection, job, state, active_id):
            verdict = RunVerdict("append_failed", [problem], verdict.doubts)
    reason, complete = verdict.stop_reason, verdict.complete
    warnings = [*verdict.problems, *setup.warnings, *state.listing.page_repairs, *verdict.doubts]
    if reason in ("column_lost", "items_lost", "paging_lost"):
        kept = " The last good dataset is still the active one." if active_id else ""
        warnings.append(Notice(f"The recipe no longer fits the site.{kept}", "recipe_broken"))
    status: catalog.Status = "complete" if complete else "failed"
    catalog.end_dataset(connection, setup.dataset_id, status, reason, warnings)
    if complete:
        webhooks.announce_changes(connection, job, setup.recipe_id, active_id, setup.dataset_id)
        _activate(connection, state)
    else:
        webhooks.announce_failure(
            connection, job, setup.recipe_id, setup.dataset_id, reason, warnings
        )
    _clean_up(connection, state)
    lease.finish(connection, "completed", complete=complete, stop_reason=reason, warnings=warnings)


def abandon_run(
    lease: Lease, request: ScrapeRequest, state: ScrapeCheckpoint | None, reason: str, message: str
) -> None:
    """End a run that was cancelled or has failed. With no `state`, it has no dataset yet."""
    status: Literal["cancelled", "failed"] = "cancelled" if reason == "cancelled" else "failed"
    recipe_id, dataset_id = request.recipe_id, None
    with lease.commit() as connection:
        if state is not None:
            recipe_id, dataset_id = state.setup.recipe_id, state.setup.dataset_id
            store.lock_recipe(connection, recipe_id)
            catalog.end_dataset(connection, dataset_id, status, reason, [message])
            _clean_up(connection, state)
            lease.save(connection, state.dump())
        if recipe_id and status == "failed":
            job = lease.job
            webhooks.announce_failure(connection, job, recipe_id, dataset_id, reason, [message])
        lease.give_up(connection, reason, message)


def _record_in_source(
    connection: sa.Connection, state: ScrapeCheckpoint, verdict: RunVerdict
) -> None:
    setup, tally = state.setup, state.tally
    # A Source is shared, so the types that this user declared stay out of it.
    declared = setup.extraction.declared_types
    learned = {field.name: field for field in setup.structure.fields if field.name in declared}
    structure = setup.structure.with_fields([learned.get(f.name, f) for f in tally.fields])
    sources.record_use(connection, setup.source_id, tally.pages, tally.distinct_rows)
    sources.record_validation(
        connection, setup.source_id, setup.source_version, verdict.problems, structure
    )


def _append_earlier_rows(
    connection: sa.Connection, job: Job, state: ScrapeCheckpoint, earlier_id: str
) -> str | None:
    """Carry the earlier dataset's rows over into the run's, or say why that cannot be done."""
    earlier = catalog.find_dataset(connection, job.user_id, earlier_id)
    dataset = catalog.find_dataset(connection, job.user_id, state.setup.dataset_id)
    if names := history.find_type_clashes(earlier["schema"]["fields"], dataset["schema"]["fields"]):
        return Notice(
            f"The rows cannot be appended: the type of {', '.join(names)} is not that of the "
            "earlier rows.",
            "cannot_append",
        )
    state.carried = history.carry_over(connection, earlier, dataset)
    return None


def _activate(connection: sa.Connection, state: ScrapeCheckpoint) -> None:
    """Make the run's dataset the recipe's, and the run the baseline for later ones."""
    setup, memory = state.setup, state.listing.memory
    baseline = store.get_baseline(connection, setup.recipe_id)
    if memory.total:  # a run with no results says nothing of what the rows are like
        memory.inherit(baseline.memory, [field.name for field in state.tally.fields])
        baseline = store.Baseline(
            memory=memory,
            gappy=list(state.tally.blank_pages),
            superseded=[*baseline.superseded, *setup.superseded][-_MAX_SUPERSEDED:],
        )
    versions = (setup.repaired_version or setup.source_version, setup.source_version)
    store.activate_dataset(connection, setup.recipe_id, setup.dataset_id, versions, baseline)
    if state.details:
        store.save_detail_plan(connection, setup.recipe_id, state.details.final_plan())


def _clean_up(connection: sa.Connection, state: ScrapeCheckpoint) -> None:
    state.trim()
    if keep := store.get_retention(connection, state.setup.recipe_id).keep:
        history.prune(connection, state.setup.recipe_id, keep)
