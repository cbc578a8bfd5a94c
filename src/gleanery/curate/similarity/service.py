"""The workspace's operations on duplicates: finding pairs, and deciding on them."""

from datetime import datetime

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage, check_window
from gleanery.core.settings import Settings
from gleanery.curate.entity_queries import find_entity
from gleanery.curate.review import pairs
from gleanery.curate.review.actions import read_votes, require_votes, store_votes
from gleanery.curate.review.service import bulk_action, resolve_job
from gleanery.curate.schemas import ActionResult, MergeAboveResult, PairInfo
from gleanery.curate.similarity import links as link_store
from gleanery.curate.similarity.links import LIKELY_SCORE, PairFilter
from gleanery.curate.similarity.outcome import KIND, Comparison, comparison_of
from gleanery.curate.type_store import select_types
from gleanery.jobs.kinds import Handler, JobKind, JobKinds
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress


def find_duplicates(
    context: WorkspaceContext,
    type: Names = None,
    *,
    entities: Names = None,
    again: bool = False,
    threshold: float = LIKELY_SCORE,
    background: bool = False,
    on_progress: OnProgress | None = None,
) -> Comparison:
    """Compare new and changed approved entities with all, and learn from new decisions.

    `entities` are compared even if they are not new, and with `again`, all are.
    """
    if not 0 <= threshold <= 1:
        raise UsageError(f"A score is from 0 to 1, not {threshold:g}.")
    ids = as_names(entities)
    with context.database.read() as connection:
        their_types = [find_entity(connection, id)["entity_type"] for id in ids]
        types = select_types(connection, as_names(type) or their_types)
    arguments = {
        "types": [entity_type.name for entity_type in types],
        "again": again or list(ids),
        "threshold": threshold,
    }
    comparison: Comparison = context.launcher.submit(KIND, arguments, background, on_progress)
    return comparison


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
    wanted = PairFilter(as_names(type), job_id, decision, min_similarity, max_similarity, voter)
    with context.database.read() as connection:
        return link_store.list_pairs(connection, wanted, informative, *check_window(limit, offset))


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
    wanted = PairFilter(as_names(type or None), job_id, "pending", *scores, context.user, start)
    with context.database.read() as connection:
        return link_store.list_pairs(connection, wanted, False, limit, 0)


def get_pair(context: WorkspaceContext, link: str) -> PairInfo:
    with context.database.read() as connection:
        return link_store.find_pair(connection, link)


def merge(
    context: WorkspaceContext, links: Names, *, note: str | None = None, commit: bool = False
) -> ActionResult:
    """Mark pairs as one thing. With `commit`, also publish them."""
    return pairs.merge(bulk_action(context, note), as_names(links), commit)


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
    wanted = PairFilter(as_names(type), resolve_job(context, job))
    return pairs.merge_above(bulk_action(context, note), score, wanted, commit)


def merge_pending(
    context: WorkspaceContext,
    score: float,
    type: str | None,
    job: str | None,
    shown_at: datetime | None,
) -> MergeAboveResult:
    """As `merge_above` with `commit`, but leaves the pairs that were found after `shown_at`."""
    wanted = PairFilter(as_names(type), resolve_job(context, job), until=shown_at)
    return pairs.merge_above(bulk_action(context), score, wanted, commit=True)


def dismiss(context: WorkspaceContext, links: Names, *, note: str | None = None) -> ActionResult:
    """Mark pairs as different things, which no merge may then join."""
    return pairs.dismiss(bulk_action(context, note), as_names(links))


def reopen_pairs(context: WorkspaceContext, links: Names) -> ActionResult:
    """Put merged or dismissed pairs back to pending."""
    return pairs.reopen(bulk_action(context), as_names(links))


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
    with context.database.write() as connection:
        store_votes(connection, context.user, count)


def apply_votes_setting(context: WorkspaceContext) -> None:
    """Raise the stored number to that of the settings. Opening a workspace does this."""
    if context.settings.merge_votes > 1:
        require_votes(context.database, context.user, context.settings.merge_votes)


def job_kinds(context: WorkspaceContext) -> JobKinds:
    return {KIND: JobKind(_make_handler, comparison_of)}


def _make_handler(lease: Lease, settings: Settings, report: OnProgress) -> Handler:
    from gleanery.curate.similarity.job import SimilarityJob  # numpy is slow to import

    return SimilarityJob(lease, settings, report)
