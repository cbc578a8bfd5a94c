"""The job that embeds texts. A vector is kept by its text, so a second try makes only the rest."""

from collections.abc import Callable, Iterator
from itertools import islice

from gleanery.core.errors import UsageError
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress, SimpleProgress
from gleanery.jobs.vectors import embed_and_store, open_job_embedder

_BATCH = 2_000


class EmbeddingJob:
    def __init__(
        self,
        lease: Lease,
        settings: Settings,
        report: OnProgress,
        texts: Iterator[str],
        total: int,
        on_end: Callable[[], None],
    ) -> None:
        self._lease, self._report, self._texts, self._total = lease, report, texts, total
        embedder = open_job_embedder(lease, settings)
        if embedder is None:
            raise UsageError("The embedder setting is none, so nothing can be embedded.")
        self._embedder, self._done, self._on_end = embedder, 0, on_end

    def advance(self) -> bool:
        batch = list(islice(self._texts, _BATCH))
        embed_and_store(self._lease.database, self._embedder, list(filter(None, batch)))
        self._done += len(batch)
        self._report(
            SimpleProgress(counted(self._done, "row"), min(self._done / max(self._total, 1), 1))
        )
        if not batch:
            self._on_end()
            with self._lease.commit() as connection:
                self._lease.finish(
                    connection, "completed", complete=True, stop_reason="finished", warnings=[]
                )
        return not batch

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message)

    def close(self) -> None:
        self._embedder.close()
