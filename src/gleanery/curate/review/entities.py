"""Approving, rejecting and editing entities."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

import sqlalchemy as sa

from gleanery.core.entities.cleaning import clean_values
from gleanery.core.entities.events import find_reversed_span
from gleanery.core.entities.found import Values, apply_edits
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import ConflictError, UsageError
from gleanery.curate.clusters import Row
from gleanery.curate.entity_queries import EntityFilter, describe_counts, describe_entities
from gleanery.curate.review.actions import BulkAction, ReviewAction, find_rows
from gleanery.curate.schemas import ActionResult, ReviewResult
from gleanery.curate.type_store import find_type
from gleanery.store.batches import split_batches
from gleanery.store.schema import entities

_STATUS = {"approve": "approved", "reject": "rejected", "reopen": "pending_review"}
_PAST_TENSE = {"approve": "Approved", "reject": "Rejected", "reopen": "Reopened"}


def review_entities(
    bulk: BulkAction,
    verb: str,
    ids: Sequence[str],
    selection: EntityFilter | None,
    *,
    seen: Mapping[str, str] | None = None,
    until: datetime | None = None,
) -> ReviewResult:
    """Approve, reject or reopen the named entities, and those of the selection that are pending.

    `seen` has the status in which each named entity was shown to the curator. One whose status has
    changed since is left alone. With `until`, the selection leaves out entities that arrived later.
    """
    query = sa.select(*entities.c["id", "entity_type", "review_status", "changed_since_review"])
    with bulk.database.read() as connection:
        rows = find_rows(connection, query, ids, "entity")
        selected: Sequence[Row] = []
        if selection is not None:
            query = query.where(*selection.conditions(connection))
            if not selection.status:
                query = query.where(entities.c.review_status == "pending_review")
            if until:
                query = query.where(entities.c.created_at <= until)
            selected = connection.execute(query.order_by(entities.c.id)).all()
    expected = {row.id: row.review_status for row in selected} | dict(seen or {})
    to_change = {row.id: None for row in (*rows, *selected) if _would_change(row, verb)}

    def find_undecided(action: ReviewAction, batch: Sequence[str]) -> list[Row]:
        present = action.rows(entities, batch, "entity")
        return [r for r in present if expected.get(r.id, r.review_status) == r.review_status]

    outcome = review_batches(bulk, verb, list(to_change), find_undecided)
    if left := len(to_change) - outcome["count"]:
        outcome["summary"] += f" Left {left:,} that another curator has decided meanwhile."
    return {**outcome, "entity_types": sorted({row.entity_type for row in (*rows, *selected)})}


def review_batches(
    bulk: BulkAction,
    verb: str,
    ids: Sequence[str],
    find_undecided: Callable[[ReviewAction, Sequence[str]], list[Row]],
) -> ActionResult:
    """`find_undecided` gives those of a batch that may still be decided when its turn comes."""

    def summarise(connection: sa.Connection) -> str:
        if bulk.last_changed is not None and bulk.counts.total() == 1:
            return f"{_PAST_TENSE[verb]} {describe_entities(connection, [bulk.last_changed])}."
        return f"{_PAST_TENSE[verb]} {describe_counts(connection, bulk.counts)}."

    def decide(action: ReviewAction, batch: Sequence[str]) -> list[Row]:
        return set_status(action, verb, find_undecided(action, batch))

    return bulk.run(verb, split_batches(ids), decide, summarise)


def set_status(action: ReviewAction, verb: str, rows: Sequence[Row]) -> list[Row]:
    """Returns the entities that this changes."""
    to_change = [row for row in rows if _would_change(row, verb)]
    is_open = verb == "reopen"
    for row in to_change:
        action.change(
            entities,
            row,
            review_status=_STATUS[verb],
            reviewed_at=None if is_open else action.now,
            reviewed_by=None if is_open else action.user,
            auto_reviewed=action.automatic,
            changed_since_review=False,
        )
    return to_change


def _would_change(row: Row, verb: str) -> bool:
    return bool(row.review_status != _STATUS[verb] or row.changed_since_review)


def edit_entity(
    action: ReviewAction,
    entity_id: str,
    given: Mapping[str, object],
    reset: Sequence[str],
    seen: Values | None = None,
) -> ActionResult:
    """An empty value clears its field. `reset` names fields that follow the source again.

    `seen` holds the edits that the curator was shown. One made since then is not overwritten.
    """
    (row,) = action.rows(entities, [entity_id], "entity")
    entity_type = find_type(action.connection, row.entity_type)
    values = clean_values(entity_type, given)
    for name in reset:
        if name not in row.edits:
            entity_type.field(name)  # raises for an unknown field
    edits = {name: value for name, value in row.edits.items() if name not in reset}
    current = apply_edits(row.extracted, edits)
    # A value that is given as it stands goes on following the source.
    edits |= {name: values.get(name) for name in given if values.get(name) != current.get(name)}
    fields = apply_edits(row.extracted, edits)
    if lost := [name for name in entity_type.needed if name in given and name not in fields]:
        raise UsageError(f"Every {entity_type.noun} needs its {lost[0]}, so it cannot be cleared.")
    _refuse_reversed_span(entity_type, current, fields)
    touched = [name for name in row.edits | edits if _edits_differ(name, row.edits, edits)]
    for name in touched:
        if seen is not None and _edits_differ(name, row.edits, seen):
            raise ConflictError(
                f"Nothing was saved: another curator has meanwhile changed {name} to "
                f"{row.fields.get(name, 'nothing')!r}. Open the entity again to change that."
            )
    if touched:
        action.change(entities, row, edits=edits)
        action.derive(row, fields=fields, updated_at=action.now)
    what = f"{', '.join(touched)} of " if touched else "nothing in "
    return action.finish(
        "edit", f"Edited {what}{describe_entities(action.connection, [row])}.", len(touched)
    )


def _edits_differ(name: str, a: Values, b: Values) -> bool:
    """An edit to None clears the field, and so differs from no edit."""
    return (name in a) != (name in b) or a.get(name) != b.get(name)


def _refuse_reversed_span(entity_type: EntityType, before: Values, after: Values) -> None:
    """Refuse an edit that puts an end before its start, unless the source had them so."""
    span = find_reversed_span(entity_type, after)
    if span and any(before.get(name) != after[name] for name in span):
        first, last = span
        raise UsageError(f"{last} ({after[last]}) would be before {first} ({after[first]}).")
