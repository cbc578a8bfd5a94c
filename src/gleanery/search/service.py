"""The workspace's operations of search: searching datasets, records and crawls, and embedding.

numpy is slow to import, so the functions here import what needs it when they run.
"""

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_QUERY_LENGTH
from gleanery.core.options import Names, as_names
from gleanery.core.records import check_window
from gleanery.core.text import clean
from gleanery.datasets.filters import parse_conditions
from gleanery.datasets.schemas import SearchResult
from gleanery.datasets.service import get_dataset
from gleanery.jobs.kinds import JobKind, JobKinds, lazy_handler
from gleanery.jobs.outcomes import JobOutcome, OnProgress, make_outcome

KIND = "embed"


def search(
    context: WorkspaceContext,
    query: str,
    dataset: str | None = None,
    *,
    golden: str | None = None,
    crawl: str | None = None,
    where: Names = None,
    mode: str = "hybrid",
    limit: int | None = 10,
    offset: int = 0,
    on_progress: OnProgress | None = None,
) -> SearchResult:
    """The best rows of a dataset, of the `golden` records of a type or "all", or of everything.

    The hits are under `items`. Rows that have no embedding yet get one first. With `crawl`,
    they are that crawl's pages, each with its best `passage`.
    """
    from gleanery.search.searcher import Searcher, check_mode, find_views, open_search_embedder

    text, conditions = clean(str(query)), parse_conditions(as_names(where))
    if not 0 < len(text) <= MAX_QUERY_LENGTH:
        raise UsageError(f"Say what to search for, in at most {MAX_QUERY_LENGTH:,} characters.")
    known_mode = check_mode(mode)
    check_window(limit, offset)
    with open_search_embedder(context) as embedder:
        searcher = Searcher(context, embedder, text, known_mode, on_progress)
        return searcher.search(
            find_views(context, dataset, golden, crawl), conditions, limit, offset
        )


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
    outcome: JobOutcome = context.launcher.submit(KIND, arguments, background, on_progress)
    return outcome


def job_kinds(context: WorkspaceContext) -> JobKinds:
    return {KIND: JobKind(lazy_handler("gleanery.search.job:EmbedJob", context), make_outcome)}
