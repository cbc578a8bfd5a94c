"""The similarity job: embeds, matches and stores the links of one type after another.

Entities are marked as matched only once their links are stored, so a job that is cut short does
its current type again, with the vectors that it had already made.
"""

import hashlib
import json
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.ai.embedding import EmbedderError
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import SpendingCapError, StopRequested
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.curate.clusters import link_ends, lock_entities
from gleanery.curate.entity_queries import count_rows
from gleanery.curate.similarity.links import PairFilter, store_scores
from gleanery.curate.type_store import find_type
from gleanery.jobs.ai_models import Vectors, embed_for_job
from gleanery.jobs.kinds import Handler
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress, SimpleProgress
from gleanery.matching.matcher import Matcher
from gleanery.matching.scoring.scores import REFIT_GROWTH, is_outdated
from gleanery.matching.values.cells import embedding_texts
from gleanery.store.batches import changed_values, update_rows
from gleanery.store.database import save_row
from gleanery.store.schema import entities, entity_links, match_models

_LOWEST_STORED_SCORE = 0.1
_PAIRS_PER_WRITE = 5_000


class MatchInput:
    """A type's approved entities, and how many of them the matcher must look at again.

    `fresh` (the new or changed), `answers` (the curators' decisions) and `pending` (the undecided
    links) refer to `rows` by position.
    """

    def __init__(
        self, connection: sa.Connection, entity_type: EntityType, again: Collection[str] | bool
    ) -> None:
        """`again` is True to match everything anew, or the ids of entities to treat as new."""
        self.type = entity_type
        approved = sa.select(
            *entities.c["id", "fields", "origin_hash", "matched_with", "text_hash"]
        ).where(entities.c.entity_type == entity_type.name, entities.c.review_status == "approved")
        self.rows = sorted(connection.execute(approved), key=lambda row: row.id)
        self.digests = [_digest(entity_type.fingerprint, row.fields) for row in self.rows]
        own_model = match_models.c.entity_type == entity_type.name
        self._last = connection.scalar(sa.select(match_models.c.state).where(own_model)) or {}
        if "matcher" in self._last and is_outdated(self._last["matcher"]):
            again = True
        forced = set() if isinstance(again, bool) else set(again)
        self.fresh = [
            index
            for index, (row, digest) in enumerate(zip(self.rows, self.digests, strict=True))
            if again is True or row.matched_with != digest or row.id in forced
        ]
        self.answers: list[tuple[int, int, bool]] = []
        self.pending: list[tuple[int, int]] = []
        self._read_links(connection, entity_type.name)
        answers_by_id = [(self.rows[a].id, self.rows[b].id, same) for a, b, same in self.answers]
        self._answers_digest = _digest(answers_by_id)
        self.has_new_answers = self._answers_digest != self._last.get("lessons", _digest([]))
        outgrown = len(self.rows) >= REFIT_GROWTH * self._last.get("fitted_on", 0)
        self.needs_fitting = len(self.fresh) == len(self.rows) or (outgrown and bool(self.fresh))
        self.fitted_state = None if self.needs_fitting else self._last.get("matcher")

    @property
    def stale_pairs(self) -> list[tuple[int, int]]:
        """The stored pairs whose scores no longer hold."""
        if self.needs_fitting or self.has_new_answers:
            return self.pending
        fresh = set(self.fresh)
        return [(a, b) for a, b in self.pending if a in fresh or b in fresh]

    def state(self, fitted: dict[str, Any]) -> dict[str, Any]:
        size = len(self.rows) if self.needs_fitting else self._last.get("fitted_on", 0)
        return {"matcher": fitted, "fitted_on": size, "lessons": self._answers_digest}

    def _read_links(self, connection: sa.Connection, type_name: str) -> None:
        position = {row.id: index for index, row in enumerate(self.rows)}
        link = entity_links.c
        query = sa.select(*link["source_a_id", "source_b_id", "curator_decision", "in_bulk"])
        for row in connection.execute(query.where(link.entity_type == type_name)):
            a, b = map(position.get, link_ends(row))
            if a is None or b is None:
                continue
            if row.curator_decision == "pending":
                self.pending.append((a, b))
            elif not row.in_bulk:  # learning from its own scores would only harden them
                self.answers.append((a, b, row.curator_decision == "merged"))
        self.answers.sort()


class SimilarityJob(Handler):
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress) -> None:
        super().__init__(lease, settings, report)
        self._arguments = lease.job.arguments
        self._checkpoint: dict[str, Any] = lease.job.checkpoint or {"done": {}, "warnings": []}
        self._can_embed = True

    def advance(self) -> bool:
        done = self._checkpoint["done"]
        name = next((name for name in self._arguments["types"] if name not in done), None)
        if name is None:
            compared = sum(counts["compared"] for counts in done.values())
            self._report(SimpleProgress(f"Compared {compared:,}"))
            with self._lease.commit() as connection:
                self._lease.finish(connection, "finished", self._checkpoint["warnings"])
            return True
        with self._lease.database.read() as connection:
            inputs = MatchInput(connection, find_type(connection, name), self._arguments["again"])
        if inputs.rows and (inputs.fresh or inputs.has_new_answers):
            self._match(inputs)
        with self._lease.commit() as connection:
            likely = PairFilter(name, lowest=self._arguments["threshold"])
            pairs = count_rows(connection, likely.query(connection))
            others = count_rows(connection, PairFilter(name).query(connection)) - pairs
            done[name] = {"compared": len(inputs.fresh), "pairs": pairs, "uncertain_pairs": others}
            self._lease.save(connection, self._checkpoint)
        return False

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message, *self._checkpoint["warnings"])

    def _match(self, inputs: MatchInput) -> None:
        records = [row.fields for row in inputs.rows]
        how_many = inputs.type.counted(len(records))
        self._report(SimpleProgress(f"Embedding {how_many}"))
        vectors = self._embed(embedding_texts(records, inputs.type))
        self._report(SimpleProgress(f"Comparing {how_many}"))
        matcher = Matcher(
            records,
            entity_type=inputs.type,
            sources=[row.origin_hash for row in inputs.rows],
            vectors=vectors.matrix if vectors else None,
            answers=inputs.answers,
            fresh=None if inputs.needs_fitting else inputs.fresh,
            also=inputs.stale_pairs,
            state=inputs.fitted_state,
            check=self._raise_if_stopped,
        )
        self._store_pairs(inputs, matcher)
        self._mark_matched(inputs, matcher, vectors)

    def _embed(self, texts: list[str]) -> Vectors | None:
        try:
            return embed_for_job(self._lease, self._settings, texts) if self._can_embed else None
        except (EmbedderError, SpendingCapError) as error:
            self._can_embed = False
            self._checkpoint["warnings"].append(f"Matching went on without embeddings. {error}")
            return None

    def _store_pairs(self, inputs: MatchInput, matcher: Matcher) -> None:
        least = min(_LOWEST_STORED_SCORE, self._arguments["threshold"])
        fresh, stale = set(inputs.fresh), set(inputs.stale_pairs)
        answered = {(a, b) for a, b, _ in inputs.answers}  # they keep the score that was judged
        pairs = []
        for a, b, score in matcher.pairs(0.0):
            is_new = (a, b) not in answered and (inputs.needs_fitting or a in fresh or b in fresh)
            if (a, b) in stale or (is_new and score >= least):
                pairs.append((a, b, score))
        for start in range(0, len(pairs), _PAIRS_PER_WRITE):
            self._raise_if_stopped()
            self._report(SimpleProgress(f"Storing pairs of {inputs.type.name}", start / len(pairs)))
            scored = [
                (inputs.rows[a].id, inputs.rows[b].id, round(score, 4), matcher.reasons(a, b))
                for a, b, score in pairs[start : start + _PAIRS_PER_WRITE]
            ]
            with self._lease.commit() as connection:
                store_scores(connection, inputs.type.name, scored)

    def _mark_matched(self, inputs: MatchInput, matcher: Matcher, vectors: Vectors | None) -> None:
        hashes: Sequence[str | None] = vectors.hashes if vectors else [None] * len(inputs.rows)
        marks = {
            row.id: changed_values(row, {"matched_with": digest, "text_hash": text_hash})
            for row, digest, text_hash in zip(inputs.rows, inputs.digests, hashes, strict=True)
        }
        model = {"state": inputs.state(matcher.state()), "updated_at": utc_now()}
        with self._lease.commit() as connection:
            lock_entities(connection)
            update_rows(connection, entities, marks)
            save_row(connection, match_models, entity_type=inputs.type.name, **model)

    def _raise_if_stopped(self) -> None:
        if self._lease.stop.is_set():
            raise StopRequested


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
