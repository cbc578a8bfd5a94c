"""How a run of `collect` or `classify` came out."""

from dataclasses import dataclass

import sqlalchemy as sa

from gleanery.collect.backlog import is_due_for
from gleanery.collect.request import TABLES, USUAL_RELEVANCY, Checkpoint, Request
from gleanery.collect.sightings import scores_enough
from gleanery.collect.state import read_state
from gleanery.core.errors import GleaneryError, SpendingCapError
from gleanery.core.notices import Notice, restate
from gleanery.core.text import counted
from gleanery.jobs.outcomes import Completion, describe_ending
from gleanery.jobs.store import Job
from gleanery.store.schema import collect_links as links

_TOO_MANY_TO_BE_DEAD = 5


@dataclass(frozen=True)
class Collection:
    """What one run did. docs/collect.md describes each attribute."""

    job_id: str
    phase: str
    dataset_id: str | None
    topic: str
    status: str
    complete: bool
    stop_reason: str
    warnings: list[str]
    done: int
    errors: int
    rescored: int
    links: int
    promoted: int
    waiting: int


def collection_of(connection: sa.Connection, job: Job) -> Collection:
    request, counts = Request(**job.arguments), Checkpoint(**job.checkpoint or {})
    state, (stop_reason, warnings) = read_state(connection), describe_ending(job)
    return Collection(
        job_id=job.id,
        phase=request.phase,
        dataset_id=state.dataset_id,
        topic=state.topic,
        status=job.status,
        complete=bool(job.complete),
        stop_reason=stop_reason,
        warnings=warnings,
        done=counts.done,
        errors=counts.unfetched + counts.unread,
        rescored=counts.rescored,
        links=counts.links,
        promoted=counts.promoted,
        waiting=count_waiting(connection, request),
    )


def count_waiting(connection: sa.Connection, request: Request) -> int:
    query = sa.select(sa.func.count()).select_from(TABLES[request.phase])
    return connection.execute(query.where(is_due_for(request))).scalar_one()


def notices_of_threshold(connection: sa.Connection, threshold: float) -> list[str]:
    is_lower = links.c.promoted_to_classify & ~scores_enough(connection, threshold)
    lower = sa.select(sa.func.count()).select_from(links).where(is_lower)
    if threshold <= USUAL_RELEVANCY or not (count := connection.scalar(lower)):
        return []
    return [
        Notice(
            f"The list keeps {counted(count, 'link')} promoted earlier with a score under "
            f"{threshold:g}.",
            "promoted_earlier",
        )
    ]


def verdict_of(
    request: Request,
    counts: Checkpoint,
    waiting: int,
    halted_by: GleaneryError | None,
    doubts: list[str],
) -> Completion:
    """Dead links leave a run complete. A bad page, or one that could not be read, does not."""
    what = "source" if request.phase == "collect" else "candidate"
    warnings = [*request.notices, *doubts, *counts.problems]
    if failed := counts.unfetched + counts.unread:
        warnings.append(
            Notice(f"{counted(failed, what)} failed.", "collect_errors", phase=request.phase)
        )
    if halted_by:
        reason = "spending_cap" if isinstance(halted_by, SpendingCapError) else "model_failed"
        halt = restate(f"{halted_by} The rest waits for the next run.", halted_by)
        return Completion(False, reason, [halt, *warnings])
    if counts.unanswered == counts.tried >= _TOO_MANY_TO_BE_DEAD:
        return Completion(False, "no_answer", ["No server answered. Check the network.", *warnings])
    if counts.problems:
        return Completion(False, "unread", warnings)
    is_limited = waiting and counts.tried >= request.limit
    return Completion(True, "limit" if is_limited else "none_left", warnings)
