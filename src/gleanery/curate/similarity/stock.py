"""What is known of one type before matching, and so how much of it must be matched."""

import hashlib
import json
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.curate.settling import ends
from gleanery.matching.scores import REFIT_GROWTH, is_outdated
from gleanery.store.schema import entities, entity_links, match_models


class Stock:
    """The approved entities of a type. All else refers to them by position."""

    def __init__(
        self, connection: sa.Connection, entity_type: EntityType, again: Collection[str] | bool
    ) -> None:
        """`again` is True to match everything anew, or the ids of entities to treat as new."""
        approved = sa.select(
            *entities.c["id", "fields", "origin_hash", "matched_with", "text_hash"]
        ).where(entities.c.entity_type == entity_type.name, entities.c.review_status == "approved")
        self.rows = sorted(connection.execute(approved), key=lambda row: row.id)
        self.digests = [_digest(entity_type.fingerprint, row.fields) for row in self.rows]
        stored = sa.select(match_models.c.state).where(
            match_models.c.entity_type == entity_type.name
        )
        self._last: dict[str, Any] = connection.scalar(stored) or {}
        if "matcher" in self._last and is_outdated(self._last["matcher"]):
            again = True
        forced = set() if isinstance(again, bool) else set(again)
        self.fresh = [
            index
            for index, (row, digest) in enumerate(zip(self.rows, self.digests, strict=True))
            if again is True or row.matched_with != digest or row.id in forced
        ]
        self.answers: list[tuple[int, int, bool]] = []
        self.linked: list[tuple[int, int]] = []
        self._read_links(connection, entity_type.name)
        self._lessons = _digest([(self.rows[a].id, self.rows[b].id, s) for a, b, s in self.answers])
        self.has_new_answers = self._lessons != self._last.get("lessons", _digest([]))
        outgrown = len(self.rows) >= REFIT_GROWTH * self._last.get("fitted_on", 0)
        self.needs_fitting = len(self.fresh) == len(self.rows) or (outgrown and bool(self.fresh))

    @property
    def is_due(self) -> bool:
        return bool(self.fresh) or self.has_new_answers

    @property
    def fitted(self) -> dict[str, Any] | None:
        return None if self.needs_fitting else self._last.get("matcher")

    @property
    def stale_pairs(self) -> list[tuple[int, int]]:
        """The stored pairs whose scores no longer hold."""
        if self.needs_fitting or self.has_new_answers:
            return self.linked
        fresh = set(self.fresh)
        return [(a, b) for a, b in self.linked if a in fresh or b in fresh]

    def state(self, fitted: dict[str, Any]) -> dict[str, Any]:
        size = len(self.rows) if self.needs_fitting else self._last.get("fitted_on", 0)
        return {"matcher": fitted, "fitted_on": size, "lessons": self._lessons}

    def _read_links(self, connection: sa.Connection, type_name: str) -> None:
        position = {row.id: index for index, row in enumerate(self.rows)}
        link = entity_links.c
        query = sa.select(*link["source_a_id", "source_b_id", "curator_decision", "in_bulk"])
        for row in connection.execute(query.where(link.entity_type == type_name)):
            a, b = map(position.get, ends(row))
            if a is None or b is None:
                continue
            if row.curator_decision == "pending":
                self.linked.append((a, b))
            elif not row.in_bulk:  # learning from its own scores would only harden them
                self.answers.append((a, b, row.curator_decision == "merged"))
        self.answers.sort()


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
