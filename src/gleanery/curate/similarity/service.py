"""Starts the search for duplicates and gives its result. The job itself is slow to import."""

from dataclasses import dataclass

from gleanery.context import WorkspaceContext
from gleanery.core.options import Names, as_names
from gleanery.curate.entity_queries import ENTITY_QUERY, find_rows
from gleanery.curate.similarity.links import LIKELY_SCORE, check_scores
from gleanery.curate.type_store import select_types
from gleanery.jobs.kinds import JobKind, JobKinds, lazy_handler
from gleanery.jobs.outcomes import BaseOutcome, OnProgress
from gleanery.jobs.store import Job

_KIND = "similarity"
_COUNTS = ("compared", "pairs", "uncertain_pairs")


@dataclass(frozen=True)
class Comparison(BaseOutcome):
    """The outcome of one search for duplicates."""

    compared: int
    """How many entities were new or changed, and so were compared with all."""
    threshold: float
    pairs: int
    """How many pending pairs score at least the threshold."""
    uncertain_pairs: int
    """How many score less."""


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
    check_scores(threshold)
    ids = as_names(entities)
    with context.database.read() as connection:
        named = find_rows(connection, ENTITY_QUERY, ids, "entity")
        types = select_types(connection, as_names(type) or [row.entity_type for row in named])
    arguments = {
        "types": [entity_type.name for entity_type in types],
        "again": again or list(ids),
        "threshold": threshold,
    }
    comparison: Comparison = context.launcher.submit(_KIND, arguments, background, on_progress)
    return comparison


def job_kinds(context: WorkspaceContext) -> JobKinds:
    handler = lazy_handler("gleanery.curate.similarity.job:SimilarityJob")
    return {_KIND: JobKind(handler, _summarise_job, is_shared=True)}


def _summarise_job(job: Job) -> Comparison:
    done = (job.checkpoint or {}).get("done", {}).values()
    totals = {name: sum(counts[name] for counts in done) for name in _COUNTS}
    return Comparison.of(job, threshold=job.arguments["threshold"], **totals)
