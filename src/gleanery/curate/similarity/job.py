"""The similarity job: embeds, matches and stores the links of one type after another.

Entities are marked as matched only once their links are stored, so a job that is cut short does
its current type again, with the vectors that it had already made.
"""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import sqlalchemy as sa

from gleanery.ai.embedding import EmbedderError
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import SpendingCapError, StopRequested
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.curate.clusters import link_ends, lock_entities
from gleanery.curate.similarity.links import PairFilter, count_pairs, store_scores
from gleanery.curate.type_store import find_type
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress, Step
from gleanery.jobs.vectors import Vectors, vectors_for
from gleanery.matching.matcher import Matcher
from gleanery.matching.scores import REFIT_GROWTH, is_outdated
from gleanery.matching.texts import embedding_texts
from gleanery.store.batches import differing, update_rows
from gleanery.store.database import upsert
from gleanery.store.schema import entities, entity_links, match_models

T = TypeVar("T")

LEAST_STORED = 0.1
_BATCH = 5_000


class MatchInput:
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
            a, b = map(position.get, link_ends(row))
            if a is None or b is None:
                continue
            if row.curator_decision == "pending":
                self.linked.append((a, b))
            elif not row.in_bulk:  # learning from its own scores would only harden them
                self.answers.append((a, b, row.curator_decision == "merged"))
        self.answers.sort()


class SimilarityJob:
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress | None) -> None:
        self._lease, self._settings, self._report = lease, settings, report
        self._wanted = lease.job.arguments
        self._checkpoint: dict[str, Any] = lease.job.checkpoint or {"done": {}, "warnings": []}
        self._can_embed = True

    def advance(self) -> bool:
        done = self._checkpoint["done"]
        name = next((name for name in self._wanted["types"] if name not in done), None)
        if name is None:
            self._tell(f"Compared {sum(counts['compared'] for counts in done.values()):,}")
            self._end("completed", "finished")
            return True
        with self._lease.database.read() as connection:
            entity_type = find_type(connection, name)
            stock = MatchInput(connection, entity_type, self._wanted["again"])
        if stock.is_due and stock.rows:
            self._match(entity_type, stock)
        with self._lease.commit() as connection:
            waiting = PairFilter((name,))
            likely = count_pairs(connection, replace(waiting, lowest=self._wanted["threshold"]))
            done[name] = {
                "compared": len(stock.fresh),
                "pairs": likely,
                "uncertain_pairs": count_pairs(connection, waiting) - likely,
            }
            self._lease.save(connection, self._checkpoint)
        return False

    def abandon(self, reason: str, message: str) -> None:
        self._checkpoint["warnings"].insert(0, message)
        self._end("cancelled" if reason == "cancelled" else "failed", reason)

    def close(self) -> None:
        pass

    def _match(self, entity_type: EntityType, stock: MatchInput) -> None:
        records, many = [row.fields for row in stock.rows], entity_type.counted(len(stock.rows))
        self._tell(f"Embedding {many}")
        vectors = self._vectors(embedding_texts(records, entity_type))
        self._tell(f"Comparing {many}")
        stale = stock.stale_pairs
        matcher = Matcher(
            records,
            entity_type=entity_type,
            sources=[row.origin_hash for row in stock.rows],
            vectors=vectors.matrix if vectors else None,
            answers=stock.answers,
            fresh=None if stock.needs_fitting else stock.fresh,
            also=stale,
            state=stock.fitted,
            check=self._check,
        )
        self._store(entity_type, stock, matcher, set(stale))
        self._mark_matched(entity_type, stock, matcher, vectors)

    def _vectors(self, texts: list[str]) -> Vectors | None:
        try:
            return vectors_for(self._lease, self._settings, texts) if self._can_embed else None
        except (EmbedderError, SpendingCapError) as error:
            self._can_embed = False
            self._checkpoint["warnings"].append(f"Matching went on without embeddings. {error}")
            return None

    def _store(
        self,
        entity_type: EntityType,
        stock: MatchInput,
        matcher: Matcher,
        stale: set[tuple[int, int]],
    ) -> None:
        least, fresh = min(LEAST_STORED, self._wanted["threshold"]), set(stock.fresh)
        answered = {(a, b) for a, b, _ in stock.answers}  # they keep the score that was judged
        pairs = [
            (a, b, score)
            for a, b, score in matcher.pairs(0.0)
            if (a, b) in stale
            or (
                score >= least
                and (a, b) not in answered
                and (stock.needs_fitting or {a, b} & fresh)
            )
        ]
        for number, batch in enumerate(_batches(pairs)):
            self._check()
            self._tell(f"Storing pairs of {entity_type.name}", number * _BATCH / len(pairs))
            scored = [
                (stock.rows[a].id, stock.rows[b].id, round(score, 4), matcher.reasons(a, b))
                for a, b, score in batch
            ]
            with self._lease.commit() as connection:
                store_scores(connection, entity_type.name, scored)

    def _mark_matched(
        self, entity_type: EntityType, stock: MatchInput, matcher: Matcher, vectors: Vectors | None
    ) -> None:
        hashes: Sequence[str | None] = vectors.hashes if vectors else [None] * len(stock.rows)
        marks = {
            row.id: differing(row, {"matched_with": digest, "text_hash": text_hash})
            for row, digest, text_hash in zip(stock.rows, stock.digests, hashes, strict=True)
        }
        model = {"state": stock.state(matcher.state()), "updated_at": utc_now()}
        with self._lease.commit() as connection:
            lock_entities(connection)
            update_rows(connection, entities, marks)
            insert = upsert(connection, match_models).values(entity_type=entity_type.name, **model)
            connection.execute(
                insert.on_conflict_do_update(index_elements=["entity_type"], set_=model)
            )

    def _end(self, status: Any, reason: str) -> None:
        with self._lease.commit() as connection:
            self._lease.finish(
                connection,
                status,
                complete=status == "completed",
                stop_reason=reason,
                warnings=self._checkpoint["warnings"],
            )

    def _check(self) -> None:
        if self._lease.stop.is_set():
            raise StopRequested

    def _tell(self, summary: str, fraction: float | None = None) -> None:
        if self._report:
            self._report(Step(summary, fraction))


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
