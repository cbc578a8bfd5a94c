"""Stores and lists links: the pairs of entities that may be the same thing."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple, get_args

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage, check_window, iso, new_id, utc_now
from gleanery.core.text import suggest
from gleanery.curate.clusters import Row, all_ends, link_ends, lock_entities, mark_implied_links
from gleanery.curate.entity_queries import (
    ENTITY_QUERY,
    count_rows,
    entity_json,
    find_rows,
    resolve_job,
    select_job_entities,
)
from gleanery.curate.schemas import PairDecision, PairInfo
from gleanery.curate.type_store import all_types, find_type
from gleanery.store.batches import rows_where_in, select_page
from gleanery.store.database import upsert
from gleanery.store.schema import entities, entity_links

LIKELY_SCORE = 0.85

_columns = entity_links.c


class PairFilter(NamedTuple):
    types: Names = None
    job_id: str | None = None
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
        if self.decision not in get_args(PairDecision):
            hint = suggest(self.decision, get_args(PairDecision))
            raise UsageError(f"There is no decision {self.decision!r}. {hint}")
        check_scores(self.lowest, self.highest)
        score = _columns.similarity_score
        query = entity_links.select().where(_columns.curator_decision == self.decision)
        is_proposed = _columns.votes.is_not(None) & (_columns.curator_decision == "pending")
        if self.decision == "pending":
            query = query.where(~_columns.implied, score.is_not(None) | is_proposed)
            for end in (_columns.source_a_id, _columns.source_b_id):
                approved = (entities.c.id == end) & (entities.c.review_status == "approved")
                query = query.where(sa.exists().where(approved))
        if names := [find_type(connection, name).name for name in as_names(self.types)]:
            query = query.where(_columns.entity_type.in_(names))
        if self.job_id:
            ids = select_job_entities(self.job_id)
            query = query.where(_columns.source_a_id.in_(ids) | _columns.source_b_id.in_(ids))
        if self.lowest:
            query = query.where((score >= self.lowest) | is_proposed)
        if self.highest is not None:
            query = query.where(score <= self.highest)
        if self.until:
            query = query.where(_columns.created_at <= self.until)
        if self.start:
            rank = sa.func.coalesce(score, -1)
            first = connection.scalar(sa.select(rank).where(_columns.link_id == self.start))
            if first is not None:
                is_tied = (rank == first) & (_columns.link_id >= self.start)
                query = query.where((rank < first) | is_tied)
        if self.not_voted_by:
            votes = sa.func.coalesce(sa.cast(_columns.votes, sa.Text), "")
            query = query.where(~votes.contains(f'"{self.not_voted_by}"', autoescape=True))
        return query


def list_pairs(
    context: WorkspaceContext,
    type: Names = None,
    *,
    job: str | None = None,
    decision: str = "pending",
    min_similarity: float | None = None,
    max_similarity: float | None = None,
    informative: bool = False,
    unvoted: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[PairInfo]:
    """Pairs, the likeliest first, or with `informative`, those that would teach most.

    Of the likeliest pending pairs, only those from 0.85 are given unless a score is named.
    `unvoted` leaves out those that wait for other curators to agree with you.
    """
    has_bound = min_similarity is not None or max_similarity is not None
    if decision == "pending" and not informative and not has_bound:
        min_similarity = LIKELY_SCORE
    job_id = resolve_job(context, job)
    voter = context.user if unvoted else None
    wanted = PairFilter(type, job_id, decision, min_similarity, max_similarity, voter)
    return _select_pairs(context, wanted, informative, *check_window(limit, offset))


def list_pairs_from(
    context: WorkspaceContext,
    start: str | None,
    type: str | None,
    job: str | None,
    scores: tuple[float, float | None],
    limit: int,
) -> ResultPage[PairInfo]:
    """The pairs that wait for this user, the likeliest first, from the link `start` on."""
    job_id = resolve_job(context, job)
    wanted = PairFilter(type or None, job_id, "pending", *scores, context.user, start)
    return _select_pairs(context, wanted, False, limit, 0)


def get_pair(context: WorkspaceContext, link: str) -> PairInfo:
    with context.database.read() as connection:
        return _pairs_json(connection, find_links(connection, [link]))[0]


def find_links(connection: sa.Connection, link_ids: Sequence[str]) -> list[Row]:
    return find_rows(connection, entity_links.select(), link_ids, "pair")


def select_unpublished(type_name: str | None = None) -> sa.Select[Any]:
    query = entity_links.select().where(_columns.curator_decision == "merged", ~_columns.committed)
    return query.where(_columns.entity_type == type_name) if type_name else query


def count_unpublished_merges(context: WorkspaceContext, type_name: str | None = None) -> int:
    with context.database.read() as connection:
        return count_rows(connection, select_unpublished(type_name))


def check_scores(*scores: float | None) -> None:
    for score in scores:
        if score is not None and not 0 <= score <= 1:
            raise UsageError(f"A score is from 0 to 1, not {score:g}.")


def _select_pairs(
    context: WorkspaceContext, wanted: PairFilter, informative: bool, limit: int | None, offset: int
) -> ResultPage[PairInfo]:
    """Decided pairs by time, then by score. `informative` puts the least certain first."""
    score = _columns.similarity_score
    by_score = sa.func.abs(score - 0.5) if informative else score.desc()
    with context.database.read() as connection:
        query = wanted.query(connection)
        if wanted.decision != "pending":
            query = query.order_by(_columns.decided_at.desc().nulls_last())
        query = query.order_by(by_score.nulls_last(), _columns.link_id)
        links = select_page(connection, query, limit, offset)
        return ResultPage(_pairs_json(connection, links), links.total)


def _pairs_json(connection: sa.Connection, links: Sequence[Row]) -> list[PairInfo]:
    types = all_types(connection)
    rows = rows_where_in(connection, ENTITY_QUERY, entities.c.id, all_ends(links))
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
