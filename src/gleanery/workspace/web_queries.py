"""What only the web app asks of a workspace."""

from gleanery.core.notices import as_notice
from gleanery.curate.review import entities as entity_review
from gleanery.curate.review import golden_edits
from gleanery.curate.review import pairs as pair_review
from gleanery.curate.similarity import links as link_store
from gleanery.datasets.schemas import DatasetInfo
from gleanery.jobs.store import UNFINISHED, JobInfo
from gleanery.scrape.recipes import service as recipe_service
from gleanery.workspace.methods import method
from gleanery.workspace.users import UserWorkspace

_RECENT_JOBS = 50


class TroubledDataset(DatasetInfo):
    was_repaired: bool


class WebWorkspace(UserWorkspace):
    run_under_way = method(recipe_service.find_unfinished_run)
    pairs_from = method(link_store.list_pairs_from)
    unpublished_merges = method(link_store.count_unpublished_merges)
    publish = method(golden_edits.publish_type)
    preview_joined = method(golden_edits.preview_join)
    join = method(golden_edits.join)

    # A page may be old by the time its form is sent. These act only on what it showed.
    review_shown = method(entity_review.review_entities)
    edit_shown = method(entity_review.edit_entity)
    approve_pending = method(entity_review.approve_pending)
    merge_pending = method(pair_review.merge_pending)

    def troubled_datasets(self) -> list[TroubledDataset]:
        """The latest runs of active recipes that are incomplete, or that needed a repair."""
        troubled: list[TroubledDataset] = []
        for recipe in self.recipes():
            last_run = recipe["datasets"]["last_run"]
            if last_run and recipe["status"] == "active":
                dataset = self.dataset(last_run["dataset_id"])
                was_repaired = any(
                    as_notice(warning).code == "recipe_repaired" for warning in dataset["warnings"]
                )
                if was_repaired or dataset["status"] == "failed":
                    troubled.append({**dataset, "was_repaired": was_repaired})
        return troubled

    def latest_jobs(self, *kinds: str) -> list[JobInfo]:
        """The recent jobs of these kinds that have not ended, oldest first, or else the newest."""
        recent = self.jobs(limit=_RECENT_JOBS)
        wanted = [job for job in recent if job["kind"] in kinds and not job["parent_id"]]
        unfinished = [job for job in reversed(wanted) if job["status"] in UNFINISHED]
        return unfinished or wanted[:1]
