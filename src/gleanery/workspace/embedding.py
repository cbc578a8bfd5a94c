"""The verb that embeds a dataset, and the embedder that searches use."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from gleanery.core.settings import Settings
from gleanery.datasets.catalog import find_dataset
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import JobOutcome, OnProgress, make_outcome
from gleanery.jobs.runner import Handler
from gleanery.jobs.store import add_job_once, create_job, hand_to_workers
from gleanery.workspace.base import Json
from gleanery.workspace.browsing import Browsing
from gleanery.workspace.jobs import JobKind, Jobs

if TYPE_CHECKING:
    from gleanery.ai.embedding.embedder import Embedder

_KIND = "embed"


class Embedding(Browsing, Jobs):
    def embed(
        self, dataset: str, *, background: bool = False, on_progress: OnProgress | None = None
    ) -> JobOutcome:
        """Make and keep the vectors of a dataset's rows. A text that has one is passed over."""
        with self._database.read() as connection:
            found = find_dataset(connection, self._user, dataset)
        arguments = {"dataset_id": found["id"], "name": found["name"]}
        job_id = create_job(self._database, self._user, _KIND, arguments)
        outcome: JobOutcome = self._start(job_id, background, on_progress)
        return outcome

    def _embed_later(self, subject: Json) -> str:
        with self._database.write() as connection:
            job_id, is_new = add_job_once(connection, self._user, _KIND, subject)
            if is_new:
                hand_to_workers(connection, job_id, "Queued by a search.")
        return job_id

    @contextmanager
    def _embedder(self) -> Iterator["Embedder | None"]:
        """A local model stays loaded. A service is opened anew, since it bills the user."""
        from gleanery.ai.embedding.local import LocalEmbedder
        from gleanery.jobs.vectors import embedder_of_user

        kept = self._loaded.get("embedder")
        embedder = kept or embedder_of_user(self._database, self._user, self._settings)
        if embedder is None or isinstance(embedder, LocalEmbedder):
            yield self._loaded.setdefault("embedder", embedder)
        else:
            with closing(embedder):
                yield embedder

    def _job_kinds(self) -> dict[str, JobKind]:
        return super()._job_kinds() | {_KIND: JobKind(self._embedding_job, make_outcome)}

    def _embedding_job(self, lease: Lease, settings: Settings, report: OnProgress) -> Handler:
        from gleanery.datasets.frames import texts_to_embed
        from gleanery.jobs.embedding import EmbeddingJob

        asked = lease.job.arguments
        is_golden = "entity_type" in asked
        shelf = (
            self._golden_shelf(asked["entity_type"])
            if is_golden
            else self._dataset_shelf(asked["dataset_id"])
        )
        texts = texts_to_embed(shelf.frame)
        return EmbeddingJob(lease, settings, report, texts, len(shelf), shelf.note_embedded)
