"""Adds an entity that a curator has typed, and that no page or file holds."""

from collections.abc import Mapping

from gleanery.context import WorkspaceContext
from gleanery.core.entities.cleaning import clean_values
from gleanery.core.entities.found import Values
from gleanery.core.entities.status import SCHEDULED
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import UsageError
from gleanery.core.records import new_id
from gleanery.curate.entity_queries import describe_entity
from gleanery.curate.identity import KEY_VERSION, identity_key
from gleanery.curate.review.actions import ReviewAction, begin_action
from gleanery.curate.review.entities import refuse_reversed_span
from gleanery.curate.schemas import ActionResult
from gleanery.curate.type_store import ensure_version, find_type
from gleanery.store.schema import entities, observations

MANUAL = "manual"
"""The method of such an entity. Its `page_url` is `manual:` and the curator's name."""


class AddEntityResult(ActionResult):
    entity_id: str
    golden_id: str


def add_entity(
    context: WorkspaceContext, type: str, values: Mapping[str, object], *, note: str | None = None
) -> AddEntityResult:
    """Add an approved entity, with values as for `edit`. Undoing this leaves it rejected."""
    with begin_action(context, note) as action:
        entity_type = find_type(action.connection, type)
        entity_id = _insert_rejected(action, entity_type, _check_values(entity_type, values))
        (row,) = action.rows(entities, [entity_id], "entity")
        # The log holds changes to rows and no row is ever deleted, so this is what undo takes back.
        action.change(entities, row, review_status="approved")
        summary = f"Added {describe_entity(action.connection, row)} by hand."
        outcome = action.finish("add_entity", summary, 1)
        (row,) = action.rows(entities, [entity_id], "entity")
    return {**outcome, "entity_id": entity_id, "golden_id": row.golden_id}


def _check_values(entity_type: EntityType, given: Mapping[str, object]) -> Values:
    values = clean_values(entity_type, given)
    if status := entity_type.status_field:
        values.setdefault(status, SCHEDULED)
    if missing := [name for name in entity_type.needed if name not in values]:
        raise UsageError(f"Every {entity_type.noun} needs its {missing[0]}.")
    refuse_reversed_span(entity_type, values, {})
    return values


def _insert_rejected(action: ReviewAction, entity_type: EntityType, values: Values) -> str:
    """It belongs to no job. It is its own origin, so that it is matched with any other entity."""
    connection, entity_id, observation_id = action.connection, new_id("ent"), new_id("obs")
    version = ensure_version(connection, entity_type)
    shared = {"page_url": f"{MANUAL}:{action.user}", "extracted": values}
    entity = entities.insert().values(
        **shared,
        id=entity_id,
        entity_type=entity_type.name,
        origin_hash=entity_id,
        identity_key=identity_key(entity_type, values),
        key_version=f"{KEY_VERSION}.{version}",
        observation_id=observation_id,
        edits={},
        fields=values,
        review_status="rejected",
        reviewed_at=action.now,
        reviewed_by=action.user,
        auto_reviewed=False,
        changed_since_review=False,
        group_id=entity_id,
        created_at=action.now,
        updated_at=action.now,
    )
    observation = observations.insert().values(
        **shared,
        id=observation_id,
        entity_id=entity_id,
        job_id="",
        place={"added_by": action.user},
        type_version=version,
        method=MANUAL,
        confidence=1.0,
        source_text=action.note or "",
        flags=[],
        observed_at=action.now,
    )
    connection.execute(entity)
    connection.execute(observation)
    return entity_id
