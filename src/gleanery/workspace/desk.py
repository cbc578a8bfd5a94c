"""What only the web app asks of a workspace."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from gleanery.core.records import ResultPage
from gleanery.curate.entity_queries import EntityFilter
from gleanery.curate.review import golden_edits, pairs
from gleanery.curate.review.entities import edit_entity, review_entities
from gleanery.curate.similarity.links import PairFilter, count_unpublished, list_pairs
from gleanery.jobs.store import UNFINISHED
from gleanery.scrape.recipes.lifecycle import find_unfinished_run
from gleanery.scrape.run.preparation import REPAIRED
from gleanery.workspace.base import Json, several
from gleanery.workspace.guest import Guest


class Desk(Guest):
    def troubled_datasets(self) -> list[Json]:
        """The latest runs of active recipes that are incomplete, or that `was_repaired`."""
        runs = (r["datasets"]["last_run"] for r in self.recipes() if r["status"] == "active")
        latest = (self.dataset(run["dataset_id"]) for run in runs if run)
        marked = (
            one | {"was_repaired": any(text.startswith(REPAIRED) for text in one["warnings"])}
            for one in latest
        )
        return [one for one in marked if one["was_repaired"] or one["status"] == "failed"]

    def run_under_way(self, recipe_id: str) -> Json | None:
        with self._database.read() as connection:
            job_id = find_unfinished_run(connection, recipe_id)
        return self.job(job_id) if job_id else None

    def latest_jobs(self, *kinds: str) -> list[Json]:
        """Those that have not ended, or else the last that has, if that is recent."""
        recent = [j for j in self.jobs(limit=50) if j["kind"] in kinds and not j["parent_id"]]
        return [job for job in recent if job["status"] in UNFINISHED][::-1] or recent[:1]

    def pairs_from(
        self,
        start: str | None,
        type: str | None,
        job: str | None,
        scores: tuple[float, float | None],
        limit: int,
    ) -> ResultPage[Json]:
        """The pairs that wait for this user, the likeliest first, from the link `start` on."""
        wanted = PairFilter(
            several(type or None), self._job_named(job), "pending", *scores, self._user, start
        )
        with self._database.read() as connection:
            return list_pairs(connection, wanted, False, limit, 0)

    def review_shown(self, verb: str, ids: Sequence[str], seen: Mapping[str, str]) -> Json:
        """`seen` has the status in which each entity was shown."""
        return review_entities(self._bulk_action(), verb, ids, None, seen=seen)

    def approve_pending(
        self, type: str | None, job: str | None, page: str | None, shown_at: datetime | None
    ) -> Json:
        selection = EntityFilter(
            several(type), self._job_named(job), several(page), "pending_review"
        )
        return review_entities(self._bulk_action(), "approve", (), selection, until=shown_at)

    def edit_shown(
        self, entity: str, values: Mapping[str, object], reset: Sequence[str], seen: Json | None
    ) -> Json:
        """`seen` holds the entity's edits as they were shown."""
        with self._action() as action:
            return edit_entity(action, entity, values, reset, seen)

    def merge_pending(
        self, score: float, type: str | None, job: str | None, shown_at: datetime | None
    ) -> Json:
        narrowed = PairFilter(several(type), self._job_named(job), until=shown_at)
        return pairs.merge_above(self._bulk_action(), score, narrowed, commit=True)

    def unpublished_merges(self, type_name: str | None = None) -> int:
        with self._database.read() as connection:
            return count_unpublished(connection, type_name)

    def publish(self, type_name: str | None) -> Json:
        return golden_edits.commit(self._bulk_action(), None, None, {}, type_name)

    def preview_joined(self, ids: Sequence[str], choices: Mapping[str, str]) -> Json:
        """The record that these entities or golden records would make. Nothing changes."""
        with self._action() as action:
            return golden_edits.preview_join(action, ids, choices)

    def join(self, ids: Sequence[str], choices: Mapping[str, str]) -> Json:
        with self._action() as action:
            return golden_edits.join(action, ids, choices)
