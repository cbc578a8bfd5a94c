"""What the verbs of curation share: each decision is one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from gleanery.curate.decisions.action import Action
from gleanery.workspace.base import Base


class Deciding(Base):
    @contextmanager
    def _action(self) -> Iterator[Action]:
        with self._database.write() as connection:
            yield Action(connection, self._user, quorum=self._settings.merge_votes)
