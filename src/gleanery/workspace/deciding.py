"""What the verbs of curation share: each decision is one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from gleanery.core.errors import UsageError
from gleanery.curate.decisions.action import Action
from gleanery.workspace.base import Base


class Deciding(Base):
    @contextmanager
    def _action(self) -> Iterator[Action]:
        with self._database.write() as connection:
            yield Action(connection, self._user)


def checked_window(limit: int | None, offset: int) -> tuple[int | None, int]:
    for name, number in (("limit", limit or 0), ("offset", offset)):
        if not isinstance(number, int) or not 0 <= number < 2**63:
            raise UsageError(f"The {name} must be a whole number, 0 or more, not {number!r}.")
    return limit, offset
