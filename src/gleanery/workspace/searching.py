"""The verb that searches datasets and golden records."""

from typing import TYPE_CHECKING

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_QUERY_LENGTH
from gleanery.core.records import check_window
from gleanery.core.text import clean
from gleanery.curate.type_store import all_types
from gleanery.datasets.catalog import current_datasets
from gleanery.datasets.filters import parse_conditions
from gleanery.jobs.outcomes import OnProgress
from gleanery.workspace.base import Json, Names, several
from gleanery.workspace.embedding import Embedding

if TYPE_CHECKING:
    from gleanery.workspace.shelves import Shelf

EVERY_TYPE = "all"


class Searching(Embedding):
    def search(
        self,
        query: str,
        dataset: str | None = None,
        *,
        golden: str | None = None,
        where: Names = None,
        mode: str = "hybrid",
        limit: int | None = 10,
        offset: int = 0,
        on_progress: OnProgress | None = None,
    ) -> Json:
        """The best rows of a dataset, of the `golden` records of a type or "all", or of everything.

        The hits are under `items`. Rows that have no embedding yet get one first.
        """
        from gleanery.search.ranking import checked_mode
        from gleanery.workspace.search_run import SearchRun

        text, conditions = clean(str(query)), parse_conditions(several(where))
        if not 0 < len(text) <= MAX_QUERY_LENGTH:
            raise UsageError(f"Say what to search for, in at most {MAX_QUERY_LENGTH:,} characters.")
        known, window = checked_mode(mode), check_window(limit, offset)
        later = None if self._is_local else self._embed_later
        with self._embedder() as embedder:
            run = SearchRun(self._database, embedder, text, known, later, on_progress)
            return run.over(self._shelves(dataset, golden), conditions, *window)

    def _shelves(self, dataset: str | None, golden: str | None) -> list["Shelf"]:
        if dataset is not None and golden is not None:
            raise UsageError("Search a dataset, or golden records, or with neither, everything.")
        if dataset is not None:
            return [self._dataset_shelf(dataset)]
        if golden not in (None, EVERY_TYPE):
            return [self._golden_shelf(str(golden))]
        with self._database.read() as connection:
            types = list(all_types(connection))
            ids = [] if golden else current_datasets(connection, self._user)
        return [*map(self._dataset_shelf, ids), *map(self._golden_shelf, types)]
