"""Approving, rejecting and editing entities."""

from collections.abc import Mapping, Sequence
from typing import Any

from gleanery.core.entities.cleaning import cleaned_values
from gleanery.core.entities.found import Values, edited
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import UsageError
from gleanery.curate.decisions.action import Action
from gleanery.curate.decisions.wording import named
from gleanery.curate.entity_queries import Selection
from gleanery.curate.settling import Row
from gleanery.curate.type_store import find_type
from gleanery.store.schema import entities

_STATUS = {"approve": "approved", "reject": "rejected", "reopen": "pending_review"}
_SPANS = (("startDate", "endDate"), ("birthDate", "deathDate"))
_DONE = {"approve": "Approved", "reject": "Rejected", "reopen": "Reopened"}


def under_review(action: Action, ids: Sequence[str], selection: Selection | None) -> list[Row]:
    """The named entities, whatever their status, and those of the selection that are waiting."""
    rows = {row.id: row for row in action.rows(entities, ids, "entity")}
    if selection is not None:
        waiting = [] if selection.status else [entities.c.review_status == "pending_review"]
        query = entities.select().where(*selection.conditions(action.connection), *waiting)
        rows |= {row.id: row for row in action.connection.execute(query.order_by(entities.c.id))}
    return list(rows.values())


def review(action: Action, verb: str, rows: Sequence[Row], note: str | None) -> dict[str, Any]:
    status = _STATUS[verb]
    due = [row for row in rows if row.review_status != status or row.changed_since_review]
    is_open = status == "pending_review"
    for row in due:
        action.change(
            entities,
            row,
            review_status=status,
            reviewed_at=None if is_open else action.now,
            reviewed_by=None if is_open else action.user,
            auto_reviewed=action.automatic,
            changed_since_review=False,
        )
    summary = f"{_DONE[verb]} {named(action.connection, due)}."
    types = sorted({row.entity_type for row in rows})
    return action.finish(verb, summary, len(due), note) | {"entity_types": types}


def edit(
    action: Action, entity_id: str, given: Mapping[str, object], reset: Sequence[str]
) -> dict[str, Any]:
    """An empty value clears its field. `reset` names fields that follow the source again."""
    (row,) = action.rows(entities, [entity_id], "entity")
    entity_type = find_type(action.connection, row.entity_type)
    values = cleaned_values(entity_type, given)
    for name in reset:
        if name not in row.edits:
            entity_type.field(name)
    edits = {name: value for name, value in row.edits.items() if name not in reset}
    current = edited(row.extracted, edits)
    # A form sends every field back, and those left alone should go on following the source.
    edits |= {name: values.get(name) for name in given if values.get(name) != current.get(name)}
    fields = edited(row.extracted, edits)
    if lost := [name for name in entity_type.needed if name in given and name not in fields]:
        raise UsageError(f"Every {entity_type.noun} needs its {lost[0]}, so it cannot be cleared.")
    _refuse_reversed_spans(entity_type, current, fields)
    touched = [n for n in {**row.edits, **edits} if row.edits.get(n, ...) != edits.get(n, ...)]
    if touched:
        action.change(entities, row, edits=edits)
        action.derive(row, fields=fields, updated_at=action.now)
    what = f"{', '.join(touched)} of " if touched else "nothing in "
    return action.finish("edit", f"Edited {what}{named(action.connection, [row])}.", len(touched))


def _refuse_reversed_spans(entity_type: EntityType, before: Values, after: Values) -> None:
    single = ((name, field) for name, field in entity_type.fields.items() if not field.multiple)
    standing_for = {term: name for name, field in single for term in field.schema_org}
    for span in _SPANS:
        first, last = (standing_for.get(term, "") for term in span)
        start, end = after.get(first), after.get(last)
        if start and end and (start, end) != (before.get(first), before.get(last)):
            precision = min(len(str(start)), len(str(end)), len("2026-03-31"))  # zones may differ
            is_earlier = (
                end < start
                if isinstance(start, int) and isinstance(end, int)
                else (str(end)[:precision] < str(start)[:precision])
            )
            if is_earlier:
                raise UsageError(f"{last} ({end}) would be before {first} ({start}).")
