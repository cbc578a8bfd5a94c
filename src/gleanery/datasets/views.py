"""A whole table in memory, to be filtered, sorted and searched. Importing it loads numpy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from gleanery.context import WorkspaceContext
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage
from gleanery.core.schemas import JsonObject
from gleanery.datasets.catalog import find_dataset, update_dataset
from gleanery.datasets.filters import parse_conditions
from gleanery.datasets.frames import Frame, load_frame
from gleanery.datasets.items import items_by_id
from gleanery.datasets.schemas import DatasetInfo, ItemInfo, SearchableRow
from gleanery.store.database import Database

Record = TypeVar("Record")


class TableView(ABC, Generic[Record]):
    """A dataset, or the golden records of a type. A row is known by its position in `frame`."""

    embed_arguments: JsonObject
    """The arguments of a job that embeds its rows. They include its `name`."""
    warnings: Sequence[str] = ()

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    def __len__(self) -> int:
        return len(self.frame)

    def select(self, where: Names, sort: str | None) -> NDArray[np.intp]:
        """The positions of the rows that meet the conditions, in order."""
        return self.frame.ordered(self.frame.matching(parse_conditions(as_names(where))), sort)

    def page(
        self, where: Names, sort: str | None, limit: int | None, offset: int
    ) -> ResultPage[Record]:
        positions = self.select(where, sort)
        return ResultPage(self.records(positions[offset:][:limit].tolist()), len(positions))

    def ids(self, positions: Sequence[int]) -> list[str]:
        return [self.frame.ids[position] for position in positions]

    @abstractmethod
    def records(self, positions: Sequence[int]) -> list[Record]:
        """Those rows as they are stored. One that has been deleted since is left out."""

    @abstractmethod
    def search_rows(self, positions: Sequence[int]) -> list[SearchableRow]:
        """Those rows in the form in which a search gives them."""

    def mark_embedded(self) -> None:
        """Record that every row has a vector, if the table keeps such a mark."""


class DatasetView(TableView[ItemInfo]):
    def __init__(self, database: Database, dataset: DatasetInfo) -> None:
        self._database, self._dataset = database, dataset
        self._is_marked = dataset["storage"]["has_embeddings"]
        self.embed_arguments = {"dataset_id": dataset["id"], "name": dataset["name"]}
        if dataset["status"] != "complete":
            self.warnings = [f"The dataset {dataset['name']!r} is incomplete. Run it again."]
        with database.read() as connection:
            super().__init__(load_frame(connection, dataset))

    def records(self, positions: Sequence[int]) -> list[ItemInfo]:
        with self._database.read() as connection:
            return items_by_id(connection, self._dataset, self.ids(positions))

    def search_rows(self, positions: Sequence[int]) -> list[SearchableRow]:
        return [
            SearchableRow(
                id=item["id"],
                extracted_data=item["extracted_data"],
                source_url=item["source_url"],
                dataset_id=self._dataset["id"],
                entity_type=None,
            )
            for item in self.records(positions)
        ]

    def mark_embedded(self) -> None:
        if not self._is_marked:
            dataset_id, revision = self._dataset["id"], self._dataset["revision"]
            with self._database.write() as connection:
                update_dataset(connection, dataset_id, embedded_revision=revision)
            self._is_marked = True


def dataset_view(context: WorkspaceContext, dataset: str) -> DatasetView:
    """From the cache, unless the dataset has changed."""
    with context.database.read() as connection:
        found = find_dataset(connection, context.user, dataset)
    revision = (found["revision"], found["status"], found["schema"])
    load = partial(DatasetView, context.database, found)
    return context.row_cache.get(found["id"], revision, load)
