"""The `embed` job, which embeds a dataset's rows, a type's golden records or a crawl's pages.

It needs no checkpoint: vectors are stored by their text, so a second try makes only the rest.
"""

from itertools import islice
from typing import Any

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.crawl.content import crawl_view
from gleanery.curate.golden.view import golden_view
from gleanery.datasets.views import TableView, dataset_view, texts_to_embed
from gleanery.jobs.ai_models import embed_and_store, open_job_embedder
from gleanery.jobs.kinds import Handler
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress, SimpleProgress

_BATCH = 2_000


class EmbedJob(Handler):
    def __init__(
        self, context: WorkspaceContext, lease: Lease, settings: Settings, report: OnProgress
    ) -> None:
        super().__init__(lease, settings, report)
        view: TableView[Any]
        if "entity_type" in lease.job.arguments:
            view = golden_view(context, lease.job.arguments["entity_type"])
        elif "crawl_id" in lease.job.arguments:
            view = crawl_view(context, lease.job.arguments["crawl_id"])
        else:
            view = dataset_view(context, lease.job.arguments["dataset_id"])
        embedder = open_job_embedder(lease, settings)
        if embedder is None:
            raise UsageError("The embedder setting is none, so nothing can be embedded.")
        self._embedder = embedder
        self._view = view
        self._texts = texts_to_embed(view.frame)
        self._done = 0

    def advance(self) -> bool:
        batch = list(islice(self._texts, _BATCH))
        embed_and_store(self._lease.database, self._embedder, [text for text in batch if text])
        self._done += len(batch)
        fraction = self._done / max(len(self._view), 1)
        self._report(SimpleProgress(counted(self._done, "row"), min(fraction, 1)))
        if batch:
            return False
        self._view.mark_embedded()
        with self._lease.commit() as connection:
            self._lease.finish(connection, "finished")
        return True

    def close(self) -> None:
        self._embedder.close()
