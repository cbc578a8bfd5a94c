"""Merging, dismissing and reopening pairs. A merge only marks: a commit publishes it."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.records import iso
from gleanery.core.text import counted
from gleanery.curate.decisions.action import Action
from gleanery.curate.decisions.wording import named
from gleanery.curate.settling import ContradictionError, Row, ends
from gleanery.curate.similarity.links import Filter
from gleanery.matching.clustering import Pair, cluster
from gleanery.store.batches import rows_where_in
from gleanery.store.schema import entities, entity_links


def merge(
    action: Action, link_ids: Sequence[str], note: str | None, commit: bool
) -> dict[str, Any]:
    links = action.rows(entity_links, link_ids, "pair")
    count = mark_merged(action, links, note, commit=commit)
    return action.finish("merge", _merged(count, commit), count, note)


def mark_merged(
    action: Action, links: Sequence[Row], note: str | None, *, commit: bool, in_bulk: bool = False
) -> int:
    """Returns how many of the links this changes."""
    for link in links:
        if link.curator_decision == "dismissed":
            raise _already(link)
    require_approved(action, (e for k in links if k.curator_decision == "pending" for e in ends(k)))
    links = [link for link in links if _is_agreed(action, link, note)]
    for link in links:
        if link.curator_decision == "pending":
            decide(action, link, "merged", note, in_bulk=in_bulk)
        action.change(
            entity_links,
            link,
            committed=commit or link.committed,
            curator_notes=note or link.curator_notes,
        )
    return sum(k.curator_decision == "pending" or (commit and not k.committed) for k in links)


def _is_agreed(action: Action, link: Row, note: str | None) -> bool:
    """Counts the user's vote, where one curator's word is not enough."""
    if action.quorum == 1 or link.curator_decision != "pending":
        return True
    votes = list(dict.fromkeys([*(link.votes or ()), action.user]))
    action.change(entity_links, link, votes=votes, curator_notes=note or link.curator_notes)
    action.awaiting += len(votes) < action.quorum
    return len(votes) >= action.quorum


def merge_above(
    action: Action, score: float, narrowed: Filter, note: str | None, commit: bool
) -> dict[str, Any]:
    """Merge what clusters at this score. Closure alone would chain unlike entities together."""
    if not 0 < score <= 1:
        raise UsageError(f"A score is above 0 and at most 1, not {score}.")
    connection = action.connection
    is_scored = entity_links.c.similarity_score.is_not(None)
    waiting = connection.execute(narrowed.query(connection).where(is_scored)).all()
    decided = connection.execute(
        entity_links.select().where(entity_links.c.curator_decision != "pending")
    ).all()
    members = sorted({end for link in (*waiting, *decided) for end in ends(link)})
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
    count = mark_merged(action, joined, note, commit=commit, in_bulk=True)
    summary = f"{_merged(count, commit)[:-1]} with a score of {score:g} or more."
    return action.finish("merge", summary, count, note) | {"left": len(high) - len(joined)}


def dismiss(action: Action, link_ids: Sequence[str], note: str | None) -> dict[str, Any]:
    links = action.rows(entity_links, link_ids, "pair")
    for link in links:
        if link.curator_decision == "merged":
            raise _already(link)
        if link.curator_decision == "pending":
            decide(action, link, "dismissed", note)
        action.change(entity_links, link, curator_notes=note or link.curator_notes)
    count = sum(link.curator_decision == "pending" for link in links)
    try:
        return action.finish("dismiss", f"Dismissed {counted(count, 'pair')}.", count, note)
    except ContradictionError as error:
        raise ConflictError(
            f"Other merges join {error.pair}. Split their golden record, or reopen those pairs."
        ) from error


def reopen(action: Action, link_ids: Sequence[str]) -> dict[str, Any]:
    links = action.rows(entity_links, link_ids, "pair")
    decided = [link for link in links if link.curator_decision != "pending" or link.votes]
    for link in decided:
        decide(action, link, "pending", None)
        action.change(entity_links, link, committed=False, votes=None)
    return action.finish("reopen", f"Reopened {counted(len(decided), 'pair')}.", len(decided))


def decide(
    action: Action, link: Row, decision: str, note: str | None, *, in_bulk: bool = False
) -> None:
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


def require_approved(action: Action, entity_ids: Iterable[str]) -> None:
    query = sa.select(entities).where(entities.c.review_status != "approved")
    for row in rows_where_in(action.connection, query, entities.c.id, entity_ids):
        status = row.review_status.replace("_", " ")
        raise ConflictError(
            f"Only approved entities can be merged, and {named(action.connection, [row])} "
            f"({row.id}) is {status}."
        )


def _merged(count: int, commit: bool) -> str:
    pairs = counted(count, "pair")
    return f"Merged and published {pairs}." if commit else f"Marked as merged {pairs}."


def _already(link: Row) -> ConflictError:
    note = f" ({link.curator_notes!r})" if link.curator_notes else ""
    return ConflictError(
        f"The pair {link.link_id} was {link.curator_decision} by {link.decided_by} at "
        f"{iso(link.decided_at)}{note}. To decide otherwise, reopen it first."
    )
