"""The golden records of a type in memory, to be filtered, sorted and searched."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.entities.types import EntityType
from gleanery.curate.entity_queries import find_rows
from gleanery.curate.golden.records import as_table, record_json, stream_records
from gleanery.curate.schemas import GoldenRecordInfo
from gleanery.curate.type_store import find_type
from gleanery.datasets.schemas import SearchableRow
from gleanery.datasets.views import Frame, TableView
from gleanery.store.batches import rows_where_in
from gleanery.store.database import Database
from gleanery.store.schema import entities, golden_records


class GoldenView(TableView[GoldenRecordInfo]):
    def __init__(self, database: Database, entity_type: EntityType) -> None:
        self._database, self._type = database, entity_type
        name = entity_type.name
        self.embed_arguments = {"entity_type": name, "name": f"golden {name}"}
        table = as_table(entity_type, partial(stream_records, database, entity_type))
        rows = ((record["entity_id"], record) for record in table.rows())
        self.frame = Frame([asdict(column) for column in table.columns], rows)

    def records(self, positions: Sequence[int]) -> list[GoldenRecordInfo]:
        with self._database.read() as connection:
            rows = find_rows(connection, golden_records.select(), self.ids(positions), "record")
        return [record_json(row, self._type) for row in rows]

    def search_rows(self, positions: Sequence[int]) -> list[SearchableRow]:
        query = sa.select(*entities.c["golden_id", "page_url"]).order_by(entities.c.id.desc())
        query = query.where(entities.c.review_status == "approved")
        with self._database.read() as connection:
            sources = rows_where_in(connection, query, entities.c.golden_id, self.ids(positions))
            pages = {row.golden_id: row.page_url for row in sources}  # the oldest comes last
        return [
            SearchableRow(
                id=record["entity_id"],
                extracted_data={name: record.get(name) for name in self._type.golden_fields},
                source_url=pages.get(record["entity_id"]),
                dataset_id=None,
                entity_type=self._type.name,
            )
            for record in self.records(positions)
        ]


def golden_view(context: WorkspaceContext, type_name: str) -> GoldenView:
    """From the cache, unless the type or its records have changed."""
    facts = sa.select(sa.func.count(), sa.func.max(golden_records.c.updated_at))
    with context.database.read() as connection:
        entity_type = find_type(connection, type_name)
        facts = facts.where(golden_records.c.entity_type == entity_type.name)
        revision = (entity_type.fingerprint, *connection.execute(facts).one())
    load = partial(GoldenView, context.database, entity_type)
    return context.row_cache.get(("golden", entity_type.name), revision, load)
