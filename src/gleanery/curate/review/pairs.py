"""Merging, dismissing and reopening pairs. A merge only marks: a commit publishes it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import iso
from gleanery.core.text import counted
from gleanery.curate.clusters import (
    DisjointSets,
    Row,
    all_ends,
    check_contradictions,
    find_group_ids,
    link_ends,
    reword_contradiction,
)
from gleanery.curate.entity_queries import describe_entity, resolve_job
from gleanery.curate.review.actions import VOTES_SETTING, ReviewAction, begin_action, read_votes
from gleanery.curate.schemas import ActionResult, MergeAboveResult
from gleanery.curate.similarity.links import PairFilter, find_links
from gleanery.matching.clustering import Pair, cluster
from gleanery.store import batches
from gleanery.store.batches import rows_where_in
from gleanery.store.database import upsert
from gleanery.store.schema import entities, entity_links, workspace_settings

_STILL_JOINED = "Other merges join {pair}. Split their golden record, or reopen those pairs."


def merge(
    context: WorkspaceContext, links: Names, *, note: str | None = None, commit: bool = False
) -> ActionResult:
    """Mark pairs as one thing. With `commit`, also publish them."""
    action = ReviewAction(context.user, note)
    with context.database.read() as connection:
        planned = plan_merges(connection, find_links(connection, as_names(links)))

    def mark(batch: Sequence[str]) -> list[Row]:
        return mark_merged(action, find_links(action.connection, batch), commit=commit)

    def summarise(count: int) -> str:
        return f"{_describe_merges(count, commit)}."

    return action.run(context.database, "merge", planned, mark, summarise)


def merge_above(
    context: WorkspaceContext,
    score: float,
    *,
    type: Names = None,
    job: str | None = None,
    note: str | None = None,
    commit: bool = False,
) -> MergeAboveResult:
    """Mark every pending pair from this score on, except those that other pairs contradict."""
    wanted = PairFilter(type, resolve_job(context, job))
    return _merge_clusters(context, score, wanted, note, commit)


def merge_pending(
    context: WorkspaceContext,
    score: float,
    type: str | None,
    job: str | None,
    shown_at: datetime | None,
) -> MergeAboveResult:
    """As `merge_above` with `commit`, but leaves the pairs that were found after `shown_at`."""
    wanted = PairFilter(type, resolve_job(context, job), until=shown_at)
    return _merge_clusters(context, score, wanted, None, commit=True)


def _merge_clusters(
    context: WorkspaceContext, score: float, wanted: PairFilter, note: str | None, commit: bool
) -> MergeAboveResult:
    """Merge the pairs that clustering joins at this score.

    Merging every pair above the score would chain unlike entities together.
    """
    if not 0 < score <= 1:
        raise UsageError(f"A score is above 0 and at most 1, not {score}.")
    action = ReviewAction(context.user, note)
    with context.database.read(snapshot=True) as connection:
        joined, left = _cluster_links(connection, score, wanted)
        planned = _batch_links(connection, joined)

    def mark(batch: Sequence[str]) -> list[Row]:
        links = _pending(find_links(action.connection, batch))
        unapproved = {row.id for row in _find_unapproved(action.connection, all_ends(links))}
        waiting = [link for link in links if unapproved.isdisjoint(link_ends(link))]
        return mark_merged(action, waiting, commit=commit, in_bulk=True)

    def summarise(count: int) -> str:
        return f"{_describe_merges(count, commit)} with a score of {score:g} or more."

    return {**action.run(context.database, "merge", planned, mark, summarise), "left": left}


def dismiss(context: WorkspaceContext, links: Names, *, note: str | None = None) -> ActionResult:
    """Mark pairs as different things, which no merge may then join."""
    action = ReviewAction(context.user, note)
    with context.database.read() as connection, reword_contradiction(_STILL_JOINED):
        named = find_links(connection, as_names(links))
        planned = _batch_links(connection, named)
        if len(planned) > 1:
            _refuse_decided(named, "merged")
            check_contradictions(connection, {link.link_id: "dismissed" for link in named})

    def mark(batch: Sequence[str]) -> list[Row]:
        found = find_links(action.connection, batch)
        _refuse_decided(found, "merged")
        for link in found:
            if link.curator_decision == "pending":
                set_decision(action, link, "dismissed", action.note)
            action.change(entity_links, link, curator_notes=action.note or link.curator_notes)
        with reword_contradiction(_STILL_JOINED):
            action.apply()
        return _pending(found)

    return action.run(context.database, "dismiss", planned, mark, partial(_summarise, "Dismissed"))


def reopen_pairs(context: WorkspaceContext, links: Names) -> ActionResult:
    """Put merged or dismissed pairs back to pending."""
    action = ReviewAction(context.user)
    with context.database.read() as connection:
        planned = _batch_links(connection, find_links(connection, as_names(links)))

    def mark(batch: Sequence[str]) -> list[Row]:
        found = find_links(action.connection, batch)
        decided = [link for link in found if link.curator_decision != "pending" or link.votes]
        for link in decided:
            set_decision(action, link, "pending", None)
            action.change(entity_links, link, committed=False, votes=None)
        return decided

    return action.run(context.database, "reopen", planned, mark, partial(_summarise, "Reopened"))


def get_votes_needed(context: WorkspaceContext) -> int:
    """How many curators must agree on a merge in this workspace."""
    with context.database.read() as connection:
        return read_votes(connection)


def set_votes_needed(context: WorkspaceContext, count: int) -> None:
    """Change that number for everyone who uses the workspace. The audit log records it."""
    count = context.settings.overridden(merge_votes=count).merge_votes
    if count < context.settings.merge_votes:
        raise UsageError(
            f"The setting merge_votes (GLEANERY_MERGE_VOTES) is {context.settings.merge_votes}, "
            "and would raise the number again. Remove it first."
        )
    with begin_action(context) as action:
        _store_votes(action, count)


def apply_votes_setting(context: WorkspaceContext) -> None:
    """Raise the stored number to that of the settings, which never lower it. Opening does this."""
    least = context.settings.merge_votes
    if least > 1 and least > get_votes_needed(context):
        with begin_action(context) as action:
            _store_votes(action, max(least, action.quorum))


def _store_votes(action: ReviewAction, count: int) -> None:
    if count != action.quorum:
        value = {"value": str(count)}
        insert = upsert(action.connection, workspace_settings).values(name=VOTES_SETTING, **value)
        action.connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=value))
        summary = f"A merge now needs {counted(count, 'vote')}, not {action.quorum}."
        action.add_entry("set_votes", summary)


def plan_merges(
    connection: sa.Connection, links: Sequence[Row], first: Sequence[str] = ()
) -> list[list[str]]:
    """The links' ids in batches. Anything that would stop a later batch is refused now."""
    planned = _batch_links(connection, links, first)
    if len(planned) > 1:
        _refuse_unmergeable(connection, links)
        check_contradictions(connection, {link.link_id: "merged" for link in links})
    return planned


def _batch_links(
    connection: sa.Connection, links: Sequence[Row], first: Sequence[str] = ()
) -> list[list[str]]:
    """The links' ids, in batches that share no group. Entities in `first` are in the first."""
    group_of = find_group_ids(connection, [*first, *all_ends(links)])
    joined = DisjointSets((group_of[a], group_of[b]) for a, b in map(link_ends, links))
    for entity_id in first:
        joined.join("", group_of.get(entity_id, ""))  # "" sorts before every id
    clusters = defaultdict(list)
    for link in links:
        clusters[joined.find(group_of[link.source_a_id])].append(link.link_id)
    plan: list[list[str]] = [[]]
    for _, link_ids in sorted(clusters.items()):
        if 2 * len(plan[-1]) >= batches.ROWS_PER_WRITE:  # each link touches two entities
            plan.append([])
        plan[-1] += link_ids
    return plan


def mark_merged(
    action: ReviewAction, links: Sequence[Row], *, commit: bool, in_bulk: bool = False
) -> list[Row]:
    """Returns the links that this changes."""
    _refuse_unmergeable(action.connection, links)
    changed = []
    for link in links:
        action.change(entity_links, link, curator_notes=action.note or link.curator_notes)
        if link.curator_decision == "pending":
            if not _cast_vote(action, link):
                continue
            set_decision(action, link, "merged", action.note or link.curator_notes, in_bulk=in_bulk)
        action.change(entity_links, link, committed=commit or link.committed)
        if link.curator_decision == "pending" or (commit and not link.committed):
            changed.append(link)
    return changed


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
            f"Only approved entities can be merged, and {describe_entity(connection, row)} "
            f"({row.id}) is {status}."
        )


def _refuse_unmergeable(connection: sa.Connection, links: Sequence[Row]) -> None:
    _refuse_decided(links, "dismissed")
    require_approved(connection, all_ends(_pending(links)))


def _cast_vote(action: ReviewAction, link: Row) -> bool:
    """Add the user's vote for a merge, and return whether it now has enough."""
    if action.quorum == 1:
        return True
    votes = list(dict.fromkeys([*(link.votes or ()), action.user]))
    action.change(entity_links, link, votes=votes)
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
    members = sorted(all_ends([*waiting, *decided]))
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


def _find_unapproved(connection: sa.Connection, entity_ids: Iterable[str]) -> Iterator[Row]:
    query = sa.select(entities).where(entities.c.review_status != "approved")
    return rows_where_in(connection, query, entities.c.id, entity_ids)


def _pending(links: Sequence[Row]) -> list[Row]:
    return [link for link in links if link.curator_decision == "pending"]


def _summarise(done: str, count: int) -> str:
    return f"{done} {counted(count, 'pair')}."


def _describe_merges(count: int, commit: bool) -> str:
    return f"{'Merged and published' if commit else 'Marked as merged'} {counted(count, 'pair')}"


def _refuse_decided(links: Sequence[Row], decision: str) -> None:
    for link in links:
        if link.curator_decision == decision:
            note = f" ({link.curator_notes!r})" if link.curator_notes else ""
            raise ConflictError(
                f"The pair {link.link_id} was {decision} by {link.decided_by} at "
                f"{iso(link.decided_at)}{note}. To decide otherwise, reopen it first."
            )
