"""Runs one search: embeds the rows that lack a vector, scores all rows, and picks the best."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Literal, NamedTuple, cast, get_args
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gleanery.ai.embedding import Embedder, EmbedderError, LocalEmbedder, Matrix, open_embedder
from gleanery.context import WorkspaceContext
from gleanery.core.errors import ModelError, UsageError
from gleanery.core.notices import describe_notices, restate
from gleanery.core.text import counted
from gleanery.crawl.content import CrawlView, crawl_view
from gleanery.curate.golden.view import golden_view
from gleanery.curate.type_store import all_types
from gleanery.datasets.catalog import current_datasets
from gleanery.datasets.filters import Condition
from gleanery.datasets.schemas import SearchableRow, SearchHit, SearchResult
from gleanery.datasets.views import TableView, dataset_view
from gleanery.jobs.ai_models import embed_and_store, open_accounting
from gleanery.jobs.outcomes import OnProgress, SimpleProgress
from gleanery.search.indexes import Scores, TableIndexes
from gleanery.search.service import KIND

EMBED_AT_ONCE = 1_000
"""The size of a batch, and the most texts that a server embeds while its caller waits."""
EVERY_TYPE = "all"

_KEYWORD_WEIGHT = np.float32(0.95)

Mode = Literal["hybrid", "meaning", "keywords"]
View = TableView[Any]

# A view's indexes live for as long as the view stays in the workspace's cache.
_indexes: WeakKeyDictionary[View, TableIndexes] = WeakKeyDictionary()


class _ScoredRow(NamedTuple):
    score: float
    view: View
    position: int


class Searcher:
    def __init__(
        self,
        context: WorkspaceContext,
        embedder: Embedder | None,
        query: str,
        mode: Mode,
        on_progress: OnProgress | None,
    ) -> None:
        if embedder is None and mode == "meaning":
            raise UsageError("The embedder setting is none, so only keywords can be searched.")
        self._context, self._embedder, self._query = context, embedder, query
        self._mode: Mode = mode if embedder else "keywords"
        self._on_progress = on_progress
        self._embedding_budget = EMBED_AT_ONCE
        self._query_vector: Matrix | None = None
        self._warnings: list[str] = []
        self._job_ids: list[str] = []

    def search(
        self, views: list[View], conditions: Sequence[Condition], limit: int | None, offset: int
    ) -> SearchResult:
        views = _with_fields(views, conditions)
        masks = [view.frame.matching(conditions) for view in views]
        self._embed_all([view for view in views if len(view)])

        candidates, total = [], 0
        for view, mask in zip(views, masks, strict=True):
            scores = self._score(view)
            matches = mask & (scores > 0) if self._mode == "keywords" else mask
            if isinstance(view, CrawlView):
                matches = view.best_of_each_page(scores, matches)
            total += int(matches.sum())
            count = len(view) if limit is None else offset + limit
            for position in _find_top(scores, matches, count).tolist():
                candidates.append(_ScoredRow(float(scores[position]), view, position))
        candidates.sort(key=lambda candidate: -candidate.score)

        warnings = [*self._warnings, *(warning for view in views for warning in view.warnings)]
        return {
            "items": _load_hits(candidates[offset:][:limit]),
            "total": total,
            "mode": self._mode,
            "complete": not warnings,
            "warnings": warnings,
            "notices": describe_notices(warnings),
            "job_ids": self._job_ids,
        }

    def _embed_all(self, views: list[View]) -> None:
        """Embed the query and the rows. If that fails, a hybrid search goes on with keywords."""
        if self._embedder is None or self._mode == "keywords" or not views:
            return
        try:
            self._query_vector = self._embedder.embed([self._query])[0]
            for view in views:
                self._embed_rows(view, self._embedder)
        except (EmbedderError, ModelError) as error:
            if self._mode == "meaning":
                raise
            self._mode, self._query_vector = "keywords", None
            self._warnings.append(restate(f"{error} Only keywords were searched.", error))

    def _embed_rows(self, view: View, embedder: Embedder) -> None:
        index = _get_indexes(view).vectors(embedder.name)

        def find_missing() -> list[str]:
            if index.missing_texts:
                with self._context.database.read() as connection:
                    index.load(connection)
            return index.missing_texts

        texts = find_missing()
        rows = counted(len(texts), "row")
        if not self._context.is_local and len(texts) > self._embedding_budget:
            queue_once = self._context.launcher.queue_once
            self._job_ids.append(queue_once(KIND, view.embed_arguments, "Queued by a search."))
            self._warnings.append(
                f"{rows} of {view.embed_arguments['name']!r} are being embedded. "
                "Until then, they are found by their words alone."
            )
            return
        self._embedding_budget -= len(texts)
        for start in range(0, len(texts), EMBED_AT_ONCE):
            if self._on_progress:
                self._on_progress(SimpleProgress(f"Embedding {rows}", start / len(texts)))
            embed_and_store(self._context.database, embedder, texts[start : start + EMBED_AT_ONCE])
        if not find_missing():
            view.mark_embedded()

    def _score(self, view: View) -> Scores:
        indexes = _get_indexes(view)
        by_meaning = None
        if self._embedder and self._query_vector is not None:
            by_meaning = indexes.vectors(self._embedder.name).score(self._query_vector)
            if self._mode == "meaning":
                return by_meaning
        keywords = indexes.keywords()
        scores = keywords.score(self._query)
        if by_meaning is not None:
            scores = _combine_scores(by_meaning, scores)
        scores *= keywords.code_factors(self._query)
        return scores


def find_views(
    context: WorkspaceContext, dataset: str | None, golden: str | None, crawl: str | None
) -> list[View]:
    """The tables to search. With none named, all datasets and golden records."""
    if sum(name is not None for name in (dataset, golden, crawl)) > 1:
        raise UsageError("Search a dataset, or golden records, or a crawl: name only one.")
    if crawl is not None:
        return [crawl_view(context, crawl)]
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
def open_search_embedder(context: WorkspaceContext) -> Iterator[Embedder | None]:
    """A local model stays loaded. A service is opened for each search, since it bills the user."""
    loaded = context.loaded_models.get("embedder")
    accounting = open_accounting(context.database, context.settings, context.user, None)
    embedder = loaded or open_embedder(context.settings, accounting=accounting)
    if embedder is None or isinstance(embedder, LocalEmbedder):
        yield context.loaded_models.setdefault("embedder", embedder)
    else:
        with closing(embedder):
            yield embedder


def check_mode(mode: object) -> Mode:
    if mode in get_args(Mode):
        return cast(Mode, mode)
    raise UsageError(f"There is no search mode {mode!r}. Use {', '.join(get_args(Mode))}.")


def _combine_scores(by_meaning: Scores, by_keywords: Scores) -> Scores:
    """Either is enough for a high score. The square makes one keyword of several count little.

    Rank fusion is not used, since the near misses of a model number would then outrank it.
    """
    boost = (1 - by_meaning) * _KEYWORD_WEIGHT * by_keywords * by_keywords
    return np.asarray(by_meaning + boost, np.float32)


def _find_top(scores: Scores, mask: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
    """The positions of the highest scores, best first. Of equals, the earlier comes first."""
    positions = np.flatnonzero(mask)
    kept = scores[positions]
    if 0 < count < len(positions):  # cut before sorting
        is_high = kept >= np.partition(kept, -count)[-count]
        positions, kept = positions[is_high], kept[is_high]
    return positions[np.argsort(-kept, kind="stable")[:count]]


def _get_indexes(view: View) -> TableIndexes:
    return _indexes.setdefault(view, TableIndexes(view.frame))


def _with_fields(views: list[View], conditions: Sequence[Condition]) -> list[View]:
    """The views that have every field of the filter. A single view reports its own lack."""
    names = list(dict.fromkeys(condition.field for condition in conditions))
    fitting = [view for view in views if all(name in view.frame.cells for name in names)]
    if len(views) > 1 and not fitting:
        raise UsageError(f"Nothing that is searched has a field named {' and '.join(names)}.")
    return fitting or views


def _load_hits(ranked: list[_ScoredRow]) -> list[SearchHit]:
    """Read those rows from the database. One that has been deleted meanwhile is left out."""
    rows: dict[str, SearchableRow] = {}
    for view in dict.fromkeys(entry.view for entry in ranked):
        positions = [entry.position for entry in ranked if entry.view is view]
        rows |= {row["id"]: row for row in view.search_rows(positions)}
    hits: list[SearchHit] = []
    for score, view, position in ranked:
        if row := rows.get(view.frame.ids[position]):
            hits.append({**row, "similarity": round(score, 4)})
    return hits
