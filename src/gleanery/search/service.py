"""The workspace's operations of search: searching datasets and golden records, and embedding."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_QUERY_LENGTH
from gleanery.core.options import Names, as_names
from gleanery.core.records import check_window
from gleanery.core.settings import Settings
from gleanery.core.text import clean
from gleanery.curate.type_store import all_types
from gleanery.datasets.catalog import current_datasets
from gleanery.datasets.filters import parse_conditions
from gleanery.datasets.schemas import SearchResult
from gleanery.datasets.service import get_dataset
from gleanery.jobs.kinds import Handler, JobKind, JobKinds
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import JobOutcome, OnProgress, make_outcome

# numpy is slow to import, so the functions here import what needs it when they run.
if TYPE_CHECKING:
    from gleanery.ai.embedding.embedder import Embedder
    from gleanery.datasets.views import TableView

EMBED_KIND = "embed"
EVERY_TYPE = "all"


def search(
    context: WorkspaceContext,
    query: str,
    dataset: str | None = None,
    *,
    golden: str | None = None,
    where: Names = None,
    mode: str = "hybrid",
    limit: int | None = 10,
    offset: int = 0,
    on_progress: OnProgress | None = None,
) -> SearchResult:
    """The best rows of a dataset, of the `golden` records of a type or "all", or of everything.

    The hits are under `items`. Rows that have no embedding yet get one first.
    """
    from gleanery.search.searcher import Searcher, check_mode

    text, conditions = clean(str(query)), parse_conditions(as_names(where))
    if not 0 < len(text) <= MAX_QUERY_LENGTH:
        raise UsageError(f"Say what to search for, in at most {MAX_QUERY_LENGTH:,} characters.")
    known_mode = check_mode(mode)
    check_window(limit, offset)
    queue_embedding = None
    if not context.is_local:
        queue_embedding = partial(
            context.launcher.queue_once, EMBED_KIND, log_message="Queued by a search."
        )
    with _open_embedder(context) as embedder:
        searcher = Searcher(
            context.database, embedder, text, known_mode, queue_embedding, on_progress
        )
        return searcher.search(_views(context, dataset, golden), conditions, limit, offset)


def embed(
    context: WorkspaceContext,
    dataset: str,
    *,
    background: bool = False,
    on_progress: OnProgress | None = None,
) -> JobOutcome:
    """Make and keep the vectors of a dataset's rows. A text that already has one is skipped."""
    found = get_dataset(context, dataset)
    arguments = {"dataset_id": found["id"], "name": found["name"]}
    outcome: JobOutcome = context.launcher.submit(EMBED_KIND, arguments, background, on_progress)
    return outcome


def job_kinds(context: WorkspaceContext) -> JobKinds:
    return {EMBED_KIND: JobKind(partial(_make_handler, context), make_outcome)}


def _make_handler(
    context: WorkspaceContext, lease: Lease, settings: Settings, report: OnProgress
) -> Handler:
    from gleanery.curate.golden.view import golden_view
    from gleanery.datasets.views import dataset_view
    from gleanery.search.job import EmbedJob

    arguments = lease.job.arguments
    view: TableView[Any]
    if "entity_type" in arguments:
        view = golden_view(context, arguments["entity_type"])
    else:
        view = dataset_view(context, arguments["dataset_id"])
    return EmbedJob(lease, settings, report, view)


def _views(
    context: WorkspaceContext, dataset: str | None, golden: str | None
) -> list["TableView[Any]"]:
    """The tables to search."""
    from gleanery.curate.golden.view import golden_view
    from gleanery.datasets.views import dataset_view

    if dataset is not None and golden is not None:
        raise UsageError("Search a dataset, or golden records, or with neither, everything.")
    if dataset is not None:
        return [dataset_view(context, dataset)]
    if golden not in (None, EVERY_TYPE):
        return [golden_view(context, str(golden))]
    with context.database.read() as connection:
        type_names = list(all_types(connection))
        dataset_ids = [] if golden else current_datasets(connection, context.user)
    return [
        *(dataset_view(context, dataset_id) for dataset_id in dataset_ids),
        *(golden_view(context, name) for name in type_names),
    ]


@contextmanager
def _open_embedder(context: WorkspaceContext) -> Iterator["Embedder | None"]:
    """A local model stays loaded. A service is opened for each search, since it bills the user."""
    from gleanery.ai.embedding.local import LocalEmbedder
    from gleanery.jobs.vectors import open_user_embedder

    loaded = context.loaded_models.get("embedder")
    embedder = loaded or open_user_embedder(context.database, context.user, context.settings)
    if embedder is None or isinstance(embedder, LocalEmbedder):
        yield context.loaded_models.setdefault("embedder", embedder)
    else:
        with closing(embedder):
            yield embedder
