"""The workspace as a server offers it to one user, with the methods that only servers need."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from gleanery.collect import service as collect_service
from gleanery.core.records import LOCAL_USER
from gleanery.curate import type_changes, type_store
from gleanery.curate.review import entities as entity_review
from gleanery.curate.review import golden_edits
from gleanery.curate.review import pairs as pair_review
from gleanery.curate.similarity import links as link_store
from gleanery.jobs.store import UNFINISHED, JobInfo, JobWithResult
from gleanery.publishing import links as publication_store
from gleanery.scrape import service as scrape_service
from gleanery.scrape.options import ScrapeOptions
from gleanery.scrape.recipes import service as recipe_service
from gleanery.store.tokens import user_of
from gleanery.workspace import Workspace
from gleanery.workspace.methods import method, method_with_options

if TYPE_CHECKING:
    from gleanery.jobs.worker import OnDemandWorker

_RECENT_JOBS = 50


class UserWorkspace(Workspace):
    """Text that the user sends never names a file, and a URL grants no private address."""

    def __init__(self, host: Workspace, user: str = LOCAL_USER) -> None:
        """It shares the database and the caches of `host`, which also closes them."""
        super().__init__(replace(host._context, user=user, is_local=False))
        self.user = user

    analyse = method_with_options(scrape_service.analyse, ScrapeOptions)
    adopt = method(scrape_service.adopt)
    import_recipe_text = method(recipe_service.import_recipe_text)
    entity_type = method(type_store.get_type)
    define_type = method(type_changes.define_type)
    collect_rows = method(collect_service.list_queue)

    run_under_way = method(recipe_service.find_unfinished_run)
    pairs_from = method(link_store.list_pairs_from)
    unpublished_merges = method(link_store.count_unpublished_merges)
    publish = method(golden_edits.publish_type)
    preview_joined = method(golden_edits.preview_join)
    join = method(golden_edits.join)
    find_publication = method(publication_store.find_publication)
    write_publication = method(publication_store.write_publication)

    # A page may be old by the time its form is sent. These act only on what it showed.
    review_shown = method(entity_review.review_entities)
    edit_shown = method(entity_review.edit_entity)
    approve_pending = method(entity_review.approve_pending)
    merge_pending = method(pair_review.merge_pending)

    def holder_of(self, token: str) -> "UserWorkspace | None":
        """The workspace of the user who has this token, if it is valid."""
        user = user_of(self._database, token)
        return UserWorkspace(self, user) if user else None

    def job_with_result(self, job_id: str) -> JobWithResult:
        """`result` is what the verb that started it would return, as things stand."""
        return self._context.launcher.describe_with_result(job_id)

    def latest_jobs(self, *kinds: str) -> list[JobInfo]:
        """The recent jobs of these kinds that have not ended, oldest first, or else the newest."""
        recent = self.jobs(limit=_RECENT_JOBS)
        wanted = [job for job in recent if job["kind"] in kinds and not job["parent_id"]]
        unfinished = [job for job in reversed(wanted) if job["status"] in UNFINISHED]
        return unfinished or wanted[:1]

    def on_demand_worker(self) -> "OnDemandWorker":
        """A worker that runs only the jobs that it is asked to. The caller closes it."""
        from gleanery.jobs.worker import OnDemandWorker  # DBOS is slow to import

        context, start_due = self._context, partial(recipe_service.start_due_runs, self._context)
        return OnDemandWorker(self._database, context.settings, context.job_kinds_for, start_due)
