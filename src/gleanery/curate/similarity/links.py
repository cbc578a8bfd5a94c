"""Stores and lists links: the pairs of entities that may be the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.records import ResultPage, iso, new_id, utc_now
from gleanery.core.text import suggest
from gleanery.curate.clusters import Row, link_ends, lock_entities, mark_implied_links
from gleanery.curate.entity_queries import ENTITY_QUERY, entity_json, select_job_entities
from gleanery.curate.schemas import PairInfo
from gleanery.curate.type_store import all_types, find_type
from gleanery.store.batches import rows_where_in, select_page
from gleanery.store.database import upsert
from gleanery.store.schema import entities, entity_links

DECISIONS = ("pending", "merged", "dismissed")
LIKELY_SCORE = 0.85

_columns = entity_links.c


@dataclass(frozen=True)
class PairFilter:
    types: tuple[str, ...] = ()
    job: str | None = None
    """A crawl or import that at least one of the two entities belongs to."""
    decision: str = "pending"
    lowest: float | None = None
    highest: float | None = None
    not_voted_by: str | None = None
    start: str | None = None
    """A link: those that come before it, by score, are left out."""
    until: datetime | None = None
    """Links that were found later are left out."""

    def query(self, connection: sa.Connection) -> sa.Select[Any]:
        """Pending pairs are those still worth asking: not implied, and of approved entities."""
        if self.decision not in DECISIONS:
            hint = suggest(self.decision, DECISIONS)
            raise UsageError(f"There is no decision {self.decision!r}. {hint}")
        for score in (self.lowest, self.highest):
            if score is not None and not 0 <= score <= 1:
                raise UsageError(f"A score is from 0 to 1, not {score:g}.")
        query = entity_links.select().where(_columns.curator_decision == self.decision)
        is_proposed = _columns.votes.is_not(None) & (_columns.curator_decision == "pending")
        if self.decision == "pending":
            query = query.where(
                ~_columns.implied, _columns.similarity_score.is_not(None) | is_proposed
            )
            for end in (_columns.source_a_id, _columns.source_b_id):
                approved = (entities.c.id == end) & (entities.c.review_status == "approved")
                query = query.where(sa.exists().where(approved))
        if self.types:
            names = [find_type(connection, name).name for name in self.types]
            query = query.where(_columns.entity_type.in_(names))
        if self.job is not None:
            members = select_job_entities(connection, self.job)
            query = query.where(
                _columns.source_a_id.in_(members) | _columns.source_b_id.in_(members)
            )
        if self.lowest:
            query = query.where((_columns.similarity_score >= self.lowest) | is_proposed)
        if self.highest is not None:
            query = query.where(_columns.similarity_score <= self.highest)
        if self.until:
            query = query.where(_columns.created_at <= self.until)
        if self.start:
            rank = sa.func.coalesce(_columns.similarity_score, -1)
            first = connection.scalar(sa.select(rank).where(_columns.link_id == self.start))
            if first is not None:
                is_tied = (rank == first) & (_columns.link_id >= self.start)
                query = query.where((rank < first) | is_tied)
        if self.not_voted_by:
            votes = sa.func.coalesce(sa.cast(_columns.votes, sa.Text), "")
            query = query.where(~votes.contains(f'"{self.not_voted_by}"', autoescape=True))
        return query


def count_pairs(connection: sa.Connection, wanted: PairFilter) -> int:
    return _count(connection, wanted.query(connection))


def select_unpublished(type_name: str | None = None) -> sa.Select[Any]:
    query = entity_links.select().where(_columns.curator_decision == "merged", ~_columns.committed)
    return query.where(_columns.entity_type == type_name) if type_name else query


def count_unpublished(connection: sa.Connection, type_name: str | None = None) -> int:
    return _count(connection, select_unpublished(type_name))


def _count(connection: sa.Connection, query: sa.Select[Any]) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(query.subquery())).scalar_one()


def list_pairs(
    connection: sa.Connection, wanted: PairFilter, informative: bool, limit: int | None, offset: int
) -> ResultPage[PairInfo]:
    """Decided pairs by time, then by score. `informative` puts the least certain first."""
    score, query = _columns.similarity_score, wanted.query(connection)
    if wanted.decision != "pending":
        query = query.order_by(_columns.decided_at.desc().nulls_last())
    order = sa.func.abs(score - 0.5) if informative else score.desc()
    query = query.order_by(order.nulls_last(), _columns.link_id)
    links = select_page(connection, query, limit, offset)
    return ResultPage(_pairs_json(connection, links), links.total)


def find_pair(connection: sa.Connection, link_id: str) -> PairInfo:
    links = connection.execute(entity_links.select().where(_columns.link_id == link_id)).all()
    if not links:
        raise NotFoundError(f"There is no pair {link_id!r}.")
    return _pairs_json(connection, links)[0]


def _pairs_json(connection: sa.Connection, links: Sequence[Row]) -> list[PairInfo]:
    types = all_types(connection)
    rows = rows_where_in(
        connection, ENTITY_QUERY, entities.c.id, (e for k in links for e in link_ends(k))
    )
    sources = {row.id: entity_json(row, types[row.entity_type]) for row in rows}
    return [
        {
            "link_id": link.link_id,
            "entity_type": link.entity_type,
            "source_a_id": link.source_a_id,
            "source_b_id": link.source_b_id,
            "similarity_score": link.similarity_score,
            "reasons": link.reasons,
            "curator_decision": link.curator_decision,
            "curator_notes": link.curator_notes,
            "decided_by": link.decided_by,
            "decided_at": iso(link.decided_at),
            "committed": link.committed,
            "votes": link.votes or [],
            "source_a": sources[link.source_a_id],
            "source_b": sources[link.source_b_id],
        }
        for link in links
    ]


def store_scores(
    connection: sa.Connection, type_name: str, scored: Sequence[tuple[str, str, float, list[str]]]
) -> None:
    """Make or rescore links. A decision stays as it is."""
    lock_entities(connection)
    insert = upsert(connection, entity_links)
    scores = {name: insert.excluded[name] for name in ("similarity_score", "reasons")}
    rescore = insert.on_conflict_do_update(
        index_elements=["source_a_id", "source_b_id"], set_=scores
    )
    connection.execute(rescore, [_new_link(type_name, *pair) for pair in scored])
    mark_implied_links(connection, (min(a, b) for a, b, *_ in scored))


def ensure_links(
    connection: sa.Connection, type_name: str, pairs: Sequence[tuple[str, str]]
) -> list[Row]:
    """The link of each pair, made without a score if matching never proposed it."""
    if not pairs:
        return []
    insert = upsert(connection, entity_links).on_conflict_do_nothing()
    connection.execute(insert, [_new_link(type_name, a, b, None, []) for a, b in pairs])
    wanted = {(min(pair), max(pair)) for pair in pairs}
    rows = rows_where_in(connection, entity_links.select(), _columns.source_a_id, dict(wanted))
    return [link for link in rows if link_ends(link) in wanted]


def _new_link(
    type_name: str, a: str, b: str, score: float | None, reasons: list[str]
) -> dict[str, Any]:
    return {
        "link_id": new_id("link"),
        "entity_type": type_name,
        "source_a_id": min(a, b),
        "source_b_id": max(a, b),
        "similarity_score": score,
        "reasons": reasons,
        "curator_decision": "pending",
        "in_bulk": False,
        "committed": False,
        "implied": False,
        "created_at": utc_now(),
    }
