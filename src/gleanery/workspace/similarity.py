"""The verbs of finding duplicates."""

from gleanery.core.errors import UsageError
from gleanery.core.records import ResultPage, check_window
from gleanery.core.settings import Settings
from gleanery.curate.entity_queries import find_entity
from gleanery.curate.review import pairs
from gleanery.curate.review.actions import read_votes, store_votes
from gleanery.curate.similarity.links import LIKELY_SCORE, PairFilter, find_pair, list_pairs
from gleanery.curate.similarity.outcome import KIND, Comparison, comparison_of
from gleanery.curate.type_store import select_types
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress
from gleanery.jobs.runner import Handler
from gleanery.jobs.store import create_job
from gleanery.workspace.base import Json, Names, several
from gleanery.workspace.deciding import Deciding
from gleanery.workspace.jobs import JobKind, Jobs


class Similarity(Deciding, Jobs):
    def find_duplicates(
        self,
        type: Names = None,
        *,
        entities: Names = None,
        again: bool = False,
        threshold: float = LIKELY_SCORE,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Comparison:
        """Compare new and changed approved entities with all, and learn from new decisions.

        `entities` are compared even if they are not new, and with `again`, all are.
        """
        if not 0 <= threshold <= 1:
            raise UsageError(f"A score is from 0 to 1, not {threshold:g}.")
        with self._database.read() as connection:
            of_entities = [find_entity(connection, id)["entity_type"] for id in several(entities)]
            types = select_types(connection, several(type) or of_entities)
        arguments = {
            "types": [entity_type.name for entity_type in types],
            "again": again or list(several(entities)),
            "threshold": threshold,
        }
        job_id = create_job(self._database, self._user, KIND, arguments)
        comparison: Comparison = self._start(job_id, background, on_progress)
        return comparison

    def pairs(
        self,
        type: Names = None,
        *,
        job: str | None = None,
        decision: str = "pending",
        min_similarity: float | None = None,
        max_similarity: float | None = None,
        informative: bool = False,
        unvoted: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> ResultPage[Json]:
        """Pairs, the likeliest first, or with `informative`, those that would teach most.

        Of the likeliest pending pairs, only those from 0.85 are given unless a score is named.
        `unvoted` leaves out those that wait for other curators to agree with you.
        """
        is_plain = decision == "pending" and not informative and max_similarity is None
        lowest = LIKELY_SCORE if min_similarity is None and is_plain else min_similarity
        voter = self._user if unvoted else None
        wanted = PairFilter(
            several(type), self._job_named(job), decision, lowest, max_similarity, voter
        )
        with self._database.read() as connection:
            return list_pairs(connection, wanted, informative, *check_window(limit, offset))

    def pair(self, link: str) -> Json:
        with self._database.read() as connection:
            return find_pair(connection, link)

    def merge(self, links: Names, *, note: str | None = None, commit: bool = False) -> Json:
        """Mark pairs as one thing. With `commit`, also publish them."""
        return pairs.merge(self._bulk_action(note), several(links), commit)

    def merge_above(
        self,
        score: float,
        *,
        type: Names = None,
        job: str | None = None,
        note: str | None = None,
        commit: bool = False,
    ) -> Json:
        """Mark every pending pair from this score on, but for those that others speak against."""
        narrowed = PairFilter(several(type), self._job_named(job))
        return pairs.merge_above(self._bulk_action(note), score, narrowed, commit)

    def dismiss(self, links: Names, *, note: str | None = None) -> Json:
        """Mark pairs as different things, which no merge may then join."""
        return pairs.dismiss(self._bulk_action(note), several(links))

    def reopen_pairs(self, links: Names) -> Json:
        """Put merged or dismissed pairs back to pending."""
        return pairs.reopen(self._bulk_action(), several(links))

    def votes_needed(self) -> int:
        """How many curators must agree on a merge in this workspace."""
        with self._database.read() as connection:
            return read_votes(connection)

    def set_votes_needed(self, count: int) -> None:
        """Change that number for everyone who uses the workspace. The audit log records it."""
        count = self._settings.overridden(merge_votes=count).merge_votes
        if count < self._settings.merge_votes:
            raise UsageError(
                f"The setting merge_votes (GLEANERY_MERGE_VOTES) is {self._settings.merge_votes}, "
                "and would raise the number again. Remove it first."
            )
        with self._database.write() as connection:
            store_votes(connection, self._user, count)

    def _job_kinds(self) -> dict[str, JobKind]:
        return super()._job_kinds() | {KIND: JobKind(_similarity_job, comparison_of)}


def _similarity_job(lease: Lease, settings: Settings, report: OnProgress) -> Handler:
    from gleanery.curate.similarity.job import SimilarityJob  # numpy is slow to import

    return SimilarityJob(lease, settings, report)
