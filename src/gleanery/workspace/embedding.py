"""The verb that embeds a dataset."""

from gleanery.core.settings import Settings
from gleanery.datasets.catalog import find_dataset
from gleanery.datasets.items import stream_rows
from gleanery.datasets.texts import row_text, worded_columns
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import JobOutcome, OnProgress, outcome_of
from gleanery.jobs.records import create_job
from gleanery.jobs.runner import Handler
from gleanery.workspace.jobs import JobKind, Jobs

_KIND = "embed"


class Embedding(Jobs):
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

    def _job_kinds(self) -> dict[str, JobKind]:
        return super()._job_kinds() | {_KIND: JobKind(self._embedding_job, outcome_of)}

    def _embedding_job(self, lease: Lease, settings: Settings, report: OnProgress) -> Handler:
        from gleanery.jobs.embedding import EmbeddingJob

        with self._database.read() as connection:
            found = find_dataset(connection, self._user, lease.job.arguments["dataset_id"])
        rows = stream_rows(self._database, found["id"], worded_columns(found["schema"]["fields"]))
        total = found["stats"]["total_items"]
        return EmbeddingJob(lease, settings, report, map(row_text, rows), total)
