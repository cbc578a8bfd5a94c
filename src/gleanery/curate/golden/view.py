"""The golden records of a type in memory, to be filtered, sorted and searched."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from gleanery.context import WorkspaceContext
from gleanery.core.entities.types import EntityType
from gleanery.curate.golden.records import (
    as_table,
    find_first_pages,
    read_revision,
    records_by_id,
    stream_records,
)
from gleanery.curate.schemas import GoldenRecordInfo
from gleanery.curate.type_store import find_type
from gleanery.datasets.frames import Frame
from gleanery.datasets.schemas import SearchableRow
from gleanery.datasets.views import TableView
from gleanery.store.database import Database


class GoldenView(TableView[GoldenRecordInfo]):
    def __init__(self, database: Database, entity_type: EntityType) -> None:
        self._database, self._type = database, entity_type
        name = entity_type.name
        self.embed_arguments = {"entity_type": name, "name": f"golden {name}"}
        table = as_table(entity_type, partial(stream_records, database, entity_type))
        rows = ((record["entity_id"], record) for record in table.rows())
        super().__init__(Frame([asdict(column) for column in table.columns], rows))

    def records(self, positions: Sequence[int]) -> list[GoldenRecordInfo]:
        with self._database.read() as connection:
            return records_by_id(connection, self._type, self.ids(positions))

    def search_rows(self, positions: Sequence[int]) -> list[SearchableRow]:
        records = self.records(positions)
        with self._database.read() as connection:
            pages = find_first_pages(connection, [record["entity_id"] for record in records])
        return [
            SearchableRow(
                id=record["entity_id"],
                extracted_data={name: record.get(name) for name in self._type.golden_fields},
                source_url=pages.get(record["entity_id"]),
                dataset_id=None,
                entity_type=self._type.name,
            )
            for record in records
        ]


def golden_view(context: WorkspaceContext, type_name: str) -> GoldenView:
    """From the cache, unless the type or its records have changed."""
    with context.database.read() as connection:
        entity_type = find_type(connection, type_name)
        revision = read_revision(connection, entity_type)
    load = partial(GoldenView, context.database, entity_type)
    return context.row_cache.get(("golden", entity_type.name), revision, load)
