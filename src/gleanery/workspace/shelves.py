"""A dataset, or a type's golden records, in memory: to be filtered, sorted and searched."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gleanery.core.entities.types import EntityType
from gleanery.curate.golden import records
from gleanery.datasets.catalog import update_dataset
from gleanery.datasets.filters import parse_conditions
from gleanery.datasets.frames import Frame, load_frame, texts_to_embed, texts_to_match
from gleanery.datasets.items import items_by_id
from gleanery.search.documents import Documents
from gleanery.store.database import Database

Json = dict[str, Any]


class Shelf(ABC):
    subject: Json
    """What it holds, as the arguments of a job that embeds it."""
    warnings: Sequence[str] = ()

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.documents = Documents(partial(texts_to_match, frame), partial(texts_to_embed, frame))

    def __len__(self) -> int:
        return len(self.frame)

    def places(self, where: Sequence[str], sort: str | None) -> NDArray[np.intp]:
        return self.frame.ordered(self.frame.matching(parse_conditions(where)), sort)

    @abstractmethod
    def records(self, places: Sequence[int]) -> list[Json]:
        """Items, or golden records. One that has been deleted since is left out."""

    @abstractmethod
    def hits(self, places: Sequence[int]) -> list[Json]: ...

    def note_embedded(self) -> None:  # noqa: B027  only a dataset says so
        pass


class DatasetShelf(Shelf):
    def __init__(self, database: Database, dataset: Json) -> None:
        self._database, self._dataset = database, dataset
        self._is_noted = dataset["storage"]["has_embeddings"]
        self.subject = {"dataset_id": dataset["id"], "name": dataset["name"]}
        if dataset["status"] != "complete":
            self.warnings = [f"The dataset {dataset['name']!r} is incomplete. Run it again."]
        with database.read() as connection:
            super().__init__(load_frame(connection, dataset))

    def records(self, places: Sequence[int]) -> list[Json]:
        with self._database.read() as connection:
            return items_by_id(connection, self._dataset, [self.frame.ids[at] for at in places])

    def hits(self, places: Sequence[int]) -> list[Json]:
        about = {"dataset_id": self._dataset["id"], "entity_type": None}
        names = ("id", "extracted_data", "source_url")
        return [{name: item[name] for name in names} | about for item in self.records(places)]

    def note_embedded(self) -> None:
        if not self._is_noted:
            id, revision = self._dataset["id"], self._dataset["revision"]
            with self._database.write() as connection:
                update_dataset(connection, id, embedded_revision=revision)
            self._is_noted = True


class GoldenShelf(Shelf):
    def __init__(self, database: Database, entity_type: EntityType) -> None:
        self._database, self._type = database, entity_type
        self.subject = {"entity_type": entity_type.name, "name": f"golden {entity_type.name}"}
        table = records.as_table(
            entity_type, partial(records.stream_records, database, entity_type)
        )
        rows = ((record["entity_id"], record) for record in table.rows())
        super().__init__(Frame(list(map(asdict, table.columns)), rows))

    def records(self, places: Sequence[int]) -> list[Json]:
        with self._database.read() as connection:
            ids = [self.frame.ids[place] for place in places]
            return records.records_by_id(connection, self._type, ids)

    def hits(self, places: Sequence[int]) -> list[Json]:
        found = self.records(places)
        with self._database.read() as connection:
            pages = records.find_first_pages(connection, [record["entity_id"] for record in found])
        return [
            {
                "id": record["entity_id"],
                "extracted_data": {name: record[name] for name in self._type.golden_fields},
                "source_url": pages.get(record["entity_id"]),
                "dataset_id": None,
                "entity_type": self._type.name,
            }
            for record in found
        ]
