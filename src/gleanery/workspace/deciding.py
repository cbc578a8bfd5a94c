"""What the verbs of curation share: each decision is one entry of the audit log."""

from collections.abc import Iterator
from contextlib import contextmanager

from gleanery.core.settings import Settings
from gleanery.curate.entity_queries import find_job
from gleanery.curate.review.actions import BulkAction, ReviewAction, clean_note, require_votes
from gleanery.store.database import Database
from gleanery.workspace.base import Base


class Deciding(Base):
    def __init__(self, database: Database, settings: Settings) -> None:
        super().__init__(database, settings)
        if settings.merge_votes > 1:
            require_votes(database, self._user, settings.merge_votes)

    @contextmanager
    def _action(self) -> Iterator[ReviewAction]:
        with self._database.write() as connection:
            yield ReviewAction(connection, self._user)

    def _job_named(self, job: str | None) -> str | None:
        """The id of a crawl or an import. Only its id names another user's private crawl."""
        if job is None:
            return None
        with self._database.read() as connection:
            return find_job(connection, job, self._user, any_by_id=True)

    def _bulk_action(self, note: str | None = None) -> BulkAction:
        return BulkAction(self._database, self._user, clean_note(note))
