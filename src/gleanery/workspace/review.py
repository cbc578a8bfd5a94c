"""The verbs of review."""

from gleanery.curate.entity_queries import Selection, find_entity, list_entities
from gleanery.workspace.base import Base, Json, Names, several


class Review(Base):
    def entities(
        self,
        type: Names = None,
        *,
        job: str | None = None,
        page: Names = None,
        status: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Json]:
        """Extracted entities, page by page, each with its fields at the top level."""
        selection = Selection(several(type), job, several(page), status)
        with self._database.read() as connection:
            return list_entities(connection, selection, limit, offset)

    def entity(self, entity: str) -> Json:
        with self._database.read() as connection:
            return find_entity(connection, entity)
