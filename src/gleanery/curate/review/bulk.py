"""A decision on many rows: one entry of the audit log, written in short transactions.

Each batch commits its changes, their golden records and their part of the log together. A process
that is killed therefore leaves an entry that is not `complete`, and that undoes like any other.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa

from gleanery.core.errors import ConflictError, GleaneryError
from gleanery.curate.groups import Groups
from gleanery.curate.review.action import Action
from gleanery.curate.settling import Row, ends, groups_of
from gleanery.store import batches
from gleanery.store.database import Database
from gleanery.store.schema import audit_log

Batch = TypeVar("Batch")


class BulkAction:
    def __init__(
        self, database: Database, user: str, note: str | None = None, *, automatic: bool = False
    ) -> None:
        self.database, self.user, self.note, self._automatic = database, user, note, automatic
        self.entry_id: int | None = None
        self.undoes: int | None = None
        self.counts: Counter[str] = Counter()
        """The rows changed so far, by entity type."""
        self.last_changed: Row | None = None
        self._awaiting = 0

    def run(
        self,
        name: str,
        planned: Sequence[Batch],
        decide: Callable[[Action, Batch], Sequence[Row]],
        summarise: Callable[[sa.Connection], str],
    ) -> dict[str, Any]:
        """`decide` returns the rows that count. Others may have changed them since the plan."""
        outcome: dict[str, Any] = {}
        for number, batch in enumerate(planned):
            try:
                with batches.write_batch(self.database, number) as connection:
                    action = self._begin(connection)
                    action.is_last = number == len(planned) - 1
                    for row in decide(action, batch):
                        self.counts[row.entity_type] += 1
                        self.last_changed = row
                    summary = summarise(connection)
                    outcome = action.finish(name, summary, self.counts.total(), self.note)
            except GleaneryError as error:
                if outcome.get("action_id"):
                    kept = f"The part before that stays, as action {self.entry_id}"
                    error.args = (f"{error} {kept}: {outcome['summary']}",)
                raise
            self.entry_id, self._awaiting = action.entry_id, action.awaiting
        return outcome

    def _begin(self, connection: sa.Connection) -> Action:
        action = Action(connection, self.user, automatic=self._automatic)
        action.entry_id, action.undoes, action.awaiting = self.entry_id, self.undoes, self._awaiting
        if self.entry_id is not None:
            undoing = (audit_log.c.undoes == self.entry_id) & audit_log.c.undone_by.is_(None)
            if other := connection.scalar(sa.select(audit_log.c.id).where(undoing)):
                raise ConflictError(f"Action {other} undoes this one, so it has stopped.")
        return action


def batch_links(
    connection: sa.Connection, links: Sequence[Row], first: Iterable[str] = ()
) -> list[list[str]]:
    """The links' ids in batches that share no cluster. The entities `first` are in the first."""
    leaders = list(first)
    group_of = groups_of(connection, [*leaders, *(end for link in links for end in ends(link))])
    joined = Groups((group_of[a], group_of[b]) for a, b in map(ends, links))
    for entity_id in leaders:
        joined.join("", group_of.get(entity_id, ""))  # "" sorts before every id
    clusters = defaultdict(list)
    for link in links:
        clusters[joined.of(group_of[link.source_a_id])].append(link.link_id)
    planned: list[list[str]] = [[]]
    for _, link_ids in sorted(clusters.items()):
        if 2 * len(planned[-1]) >= batches.ROWS_PER_WRITE:  # each link touches two entities
            planned.append([])
        planned[-1] += link_ids
    return planned
