"""Merging, dismissing and reopening pairs. A merge only marks: a commit publishes it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import sqlalchemy as sa

from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.records import iso
from gleanery.core.text import counted
from gleanery.curate.clusters import ContradictionError, Row, check_contradictions, link_ends
from gleanery.curate.entity_queries import describe_entities
from gleanery.curate.review.actions import BulkAction, ReviewAction, batch_links, find_rows
from gleanery.curate.schemas import ActionResult, MergeAboveResult
from gleanery.curate.similarity.links import PairFilter
from gleanery.matching.clustering import Pair, cluster
from gleanery.store.batches import rows_where_in
from gleanery.store.schema import entities, entity_links


def merge(bulk: BulkAction, link_ids: Sequence[str], commit: bool) -> ActionResult:
    with bulk.database.read() as connection:
        planned = plan_merges(connection, find_links(connection, link_ids))

    def mark(action: ReviewAction, batch: Sequence[str]) -> list[Row]:
        return mark_merged(action, find_links(action.connection, batch), bulk.note, commit=commit)

    return bulk.run("merge", planned, mark, lambda _: _summarise_merge(bulk.counts.total(), commit))


def merge_above(
    bulk: BulkAction, score: float, pair_filter: PairFilter, commit: bool
) -> MergeAboveResult:
    """Merge the pairs that clustering joins at this score.

    Merging every pair above the score would chain unlike entities together.
    """
    if not 0 < score <= 1:
        raise UsageError(f"A score is above 0 and at most 1, not {score}.")
    with bulk.database.read(snapshot=True) as connection:
        joined, left = _cluster_links(connection, score, pair_filter)
        planned = batch_links(connection, joined)

    def mark(action: ReviewAction, batch: Sequence[str]) -> list[Row]:
        links = find_links(action.connection, batch)
        unapproved = _find_unapproved(
            action.connection, (end for link in links for end in link_ends(link))
        )
        unapproved_ids = {row.id for row in unapproved}
        waiting = [
            link
            for link in links
            if link.curator_decision == "pending" and unapproved_ids.isdisjoint(link_ends(link))
        ]
        return mark_merged(action, waiting, bulk.note, commit=commit, in_bulk=True)

    def summarise(_: sa.Connection) -> str:
        summary = _summarise_merge(bulk.counts.total(), commit).removesuffix(".")
        return f"{summary} with a score of {score:g} or more."

    return {**bulk.run("merge", planned, mark, summarise), "left": left}


def dismiss(bulk: BulkAction, link_ids: Sequence[str]) -> ActionResult:
    with bulk.database.read() as connection, _explain_contradiction():
        links = find_links(connection, link_ids)
        planned = batch_links(connection, links)
        if len(planned) > 1:
            _refuse_decided(links, "merged")
            check_contradictions(connection, dict.fromkeys(link_ids, "dismissed"))

    def mark(action: ReviewAction, batch: Sequence[str]) -> list[Row]:
        links = find_links(action.connection, batch)
        _refuse_decided(links, "merged")
        for link in links:
            if link.curator_decision == "pending":
                set_decision(action, link, "dismissed", bulk.note)
            action.change(entity_links, link, curator_notes=bulk.note or link.curator_notes)
        with _explain_contradiction():
            action.apply()
        return [link for link in links if link.curator_decision == "pending"]

    return bulk.run("dismiss", planned, mark, lambda _: f"Dismissed {_count_pairs(bulk)}.")


def reopen(bulk: BulkAction, link_ids: Sequence[str]) -> ActionResult:
    with bulk.database.read() as connection:
        planned = batch_links(connection, find_links(connection, link_ids))

    def mark(action: ReviewAction, batch: Sequence[str]) -> list[Row]:
        links = find_links(action.connection, batch)
        decided = [link for link in links if link.curator_decision != "pending" or link.votes]
        for link in decided:
            set_decision(action, link, "pending", None)
            action.change(entity_links, link, committed=False, votes=None)
        return decided

    return bulk.run("reopen", planned, mark, lambda _: f"Reopened {_count_pairs(bulk)}.")


def find_links(connection: sa.Connection, link_ids: Sequence[str]) -> list[Row]:
    return find_rows(connection, entity_links.select(), link_ids, "pair")


def plan_merges(
    connection: sa.Connection, links: Sequence[Row], first: Iterable[str] = ()
) -> list[list[str]]:
    """The links' ids in batches. Anything that would stop a later batch is refused now."""
    planned = batch_links(connection, links, first)
    if len(planned) > 1:
        _refuse_unmergeable(connection, links)
        check_contradictions(connection, {link.link_id: "merged" for link in links})
    return planned


def mark_merged(
    action: ReviewAction,
    links: Sequence[Row],
    note: str | None,
    *,
    commit: bool,
    in_bulk: bool = False,
) -> list[Row]:
    """Returns the links that this changes."""
    _refuse_unmergeable(action.connection, links)
    links = [link for link in links if _cast_vote(action, link, note)]
    for link in links:
        if link.curator_decision == "pending":
            set_decision(action, link, "merged", note, in_bulk=in_bulk)
        action.change(
            entity_links,
            link,
            committed=commit or link.committed,
            curator_notes=note or link.curator_notes,
        )
    return [
        link
        for link in links
        if link.curator_decision == "pending" or (commit and not link.committed)
    ]


def set_decision(
    action: ReviewAction, link: Row, decision: str, note: str | None, *, in_bulk: bool = False
) -> None:
    """`in_bulk` marks a decision that nobody made on this very pair, so the matcher ignores it."""
    is_open = decision == "pending"
    action.change(
        entity_links,
        link,
        curator_decision=decision,
        curator_notes=note,
        decided_by=None if is_open else action.user,
        decided_at=None if is_open else action.now,
        in_bulk=in_bulk,
    )


def require_approved(connection: sa.Connection, entity_ids: Iterable[str]) -> None:
    for row in _find_unapproved(connection, entity_ids):
        status = row.review_status.replace("_", " ")
        raise ConflictError(
            f"Only approved entities can be merged, and {describe_entities(connection, [row])} "
            f"({row.id}) is {status}."
        )


def _refuse_unmergeable(connection: sa.Connection, links: Sequence[Row]) -> None:
    _refuse_decided(links, "dismissed")
    pending = (link for link in links if link.curator_decision == "pending")
    require_approved(connection, (end for link in pending for end in link_ends(link)))


def _cast_vote(action: ReviewAction, link: Row, note: str | None) -> bool:
    """Add the user's vote for a merge, and return whether it now has enough."""
    if action.quorum == 1 or link.curator_decision != "pending":
        return True
    votes = list(dict.fromkeys([*(link.votes or ()), action.user]))
    action.change(entity_links, link, votes=votes, curator_notes=note or link.curator_notes)
    if len(votes) < action.quorum:
        action.awaiting_votes += 1
    return len(votes) >= action.quorum


def _cluster_links(
    connection: sa.Connection, score: float, pair_filter: PairFilter
) -> tuple[list[Row], int]:
    """Of the links from this score up: those that clustering joins, and the number of the rest."""
    is_scored = entity_links.c.similarity_score.is_not(None)
    waiting = connection.execute(pair_filter.query(connection).where(is_scored)).all()
    decided = connection.execute(
        entity_links.select().where(entity_links.c.curator_decision != "pending")
    ).all()
    members = sorted({end for link in (*waiting, *decided) for end in link_ends(link)})
    number = {entity_id: index for index, entity_id in enumerate(members)}

    def numbered(link: Row) -> tuple[int, int]:
        return number[link.source_a_id], number[link.source_b_id]

    labels = cluster(
        len(members),
        [Pair(*numbered(link), link.similarity_score) for link in waiting],
        together=[numbered(link) for link in decided if link.curator_decision == "merged"],
        apart=[numbered(link) for link in decided if link.curator_decision == "dismissed"],
        threshold=score,
    )
    high = [link for link in waiting if link.similarity_score >= score]
    joined = [link for link in high if len({labels[index] for index in numbered(link)}) == 1]
    return joined, len(high) - len(joined)


@contextmanager
def _explain_contradiction() -> Iterator[None]:
    try:
        yield
    except ContradictionError as error:
        raise ConflictError(
            f"Other merges join {error.pair}. Split their golden record, or reopen those pairs."
        ) from error


def _find_unapproved(connection: sa.Connection, entity_ids: Iterable[str]) -> Iterator[Row]:
    query = sa.select(entities).where(entities.c.review_status != "approved")
    return rows_where_in(connection, query, entities.c.id, entity_ids)


def _count_pairs(bulk: BulkAction) -> str:
    return counted(bulk.counts.total(), "pair")


def _summarise_merge(count: int, commit: bool) -> str:
    pairs = counted(count, "pair")
    return f"Merged and published {pairs}." if commit else f"Marked as merged {pairs}."


def _refuse_decided(links: Sequence[Row], decision: str) -> None:
    for link in links:
        if link.curator_decision == decision:
            note = f" ({link.curator_notes!r})" if link.curator_notes else ""
            raise ConflictError(
                f"The pair {link.link_id} was {decision} by {link.decided_by} at "
                f"{iso(link.decided_at)}{note}. To decide otherwise, reopen it first."
            )
