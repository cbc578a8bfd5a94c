"""How collecting stands, and how a run came out: counts, errors and warnings."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, cast

import sqlalchemy as sa

from gleanery.collect.backlog import is_due_for
from gleanery.collect.links import meets_threshold
from gleanery.collect.options import DEFAULT_RELEVANCY
from gleanery.collect.reading_list import count_unscored, is_listed_in
from gleanery.collect.request import BLOCKED, TABLES, CollectCounts, CollectRequest, Phase
from gleanery.collect.schemas import CollectProgress, QueuedUrlInfo
from gleanery.collect.state import read_state
from gleanery.core.errors import GleaneryError, SpendingCapError, UsageError
from gleanery.core.notices import Notice, describe_notices, restate
from gleanery.core.records import ResultPage
from gleanery.core.text import counted, suggest
from gleanery.jobs.liveness import running_jobs
from gleanery.jobs.outcomes import Completion, describe_ending
from gleanery.jobs.store import Job
from gleanery.store.batches import select_page
from gleanery.store.schema import collect_links as links

_MIN_UNANSWERED_FOR_OUTAGE = 5

_STATUSES: dict[Phase, tuple[str, ...]] = {
    "collect": ("new", "scraping", "done", "scrape_error", "extract_error"),
    "classify": ("new", "scraping", "done", "scrape_error", "classify_error"),
}


@dataclass(frozen=True)
class Collection:
    """What one run did. docs/reference/python.md describes each attribute."""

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


def read_collection(connection: sa.Connection, job: Job) -> Collection:
    request, counts = CollectRequest(**job.arguments), CollectCounts(**job.checkpoint or {})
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


def count_waiting(connection: sa.Connection, request: CollectRequest) -> int:
    query = sa.select(sa.func.count()).select_from(TABLES[request.phase])
    return connection.execute(query.where(is_due_for(request))).scalar_one()


def find_threshold_notices(connection: sa.Connection, threshold: float) -> list[str]:
    is_lower = links.c.promoted_to_classify & ~meets_threshold(connection, threshold)
    lower = sa.select(sa.func.count()).select_from(links).where(is_lower)
    if threshold <= DEFAULT_RELEVANCY or not (count := connection.scalar(lower)):
        return []
    return [
        Notice(
            f"The list keeps {counted(count, 'link')} promoted earlier with a score under "
            f"{threshold:g}.",
            "promoted_earlier",
        )
    ]


def decide_completion(
    request: CollectRequest,
    counts: CollectCounts,
    waiting: int,
    halted_by: GleaneryError | None,
    notices: list[str],
) -> Completion:
    """Dead links leave a run complete. A bad page, or one that could not be read, does not."""
    what = "source" if request.phase == "collect" else "candidate"
    warnings = [*request.notices, *notices, *counts.problems]
    if failed := counts.unfetched + counts.unread:
        warnings.append(
            Notice(f"{counted(failed, what)} failed.", "collect_errors", phase=request.phase)
        )
    if halted_by:
        reason = "spending_cap" if isinstance(halted_by, SpendingCapError) else "model_failed"
        halt = restate(f"{halted_by} The rest waits for the next run.", halted_by)
        return Completion(False, reason, [halt, *warnings])
    if counts.unanswered == counts.tried >= _MIN_UNANSWERED_FOR_OUTAGE:
        return Completion(False, "no_answer", ["No server answered. Check the network.", *warnings])
    if counts.problems:
        return Completion(False, "unread", warnings)
    is_limited = waiting and counts.tried >= request.limit
    return Completion(True, "limit" if is_limited else "none_left", warnings)


def read_status(connection: sa.Connection) -> CollectProgress:
    state = read_state(connection)
    all_links = sa.select(sa.func.count()).select_from(links)
    promoted = all_links.where(links.c.promoted_to_classify)
    warnings = find_topic_notices(connection)
    return {
        "topic": state.topic,
        "categories": [category.name for category in state.taxonomy],
        "dataset_id": state.dataset_id,
        "warnings": warnings,
        "notices": describe_notices(warnings),
        "sources": _summarise_phase(connection, "collect"),
        "links": {
            "total": connection.execute(all_links).scalar_one(),
            "promoted": connection.execute(promoted).scalar_one(),
        },
        "candidates": _summarise_phase(connection, "classify"),
    }


def find_topic_notices(connection: sa.Connection) -> list[str]:
    if not (count := count_unscored(connection, read_state(connection).topic)):
        return []
    message = (
        f"The scores of {counted(count, 'page')} are for an earlier topic, and are left blank."
    )
    return [Notice(message, "scores_outdated")]


def _summarise_phase(connection: sa.Connection, phase: Phase) -> dict[str, Any]:
    columns, statuses = TABLES[phase].c, _STATUSES[phase]
    is_listed = is_listed_in(phase)
    groups = (columns.source, columns.status, columns.taken_by)
    query = sa.select(*groups, sa.func.count()).where(is_listed).group_by(*groups)
    running = running_jobs(connection)
    by_label: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for label, status, taken_by, count in connection.execute(query):
        by_label[label]["scraping" if taken_by in running else status] += count
    total = sum(by_label.values(), Counter[str]())

    def listed(where: sa.ColumnElement[bool], *names: str) -> list[dict[str, Any]]:
        rows = sa.select(*columns[names]).where(where, is_listed).order_by(columns.added_at)
        return [dict(row) for row in connection.execute(rows).mappings()]

    is_blocked = columns.page_status.in_(BLOCKED)
    return {
        "total": total.total(),
        "by_status": {status: total[status] for status in statuses},
        "by_label": [
            {"label": label} | {status: by_label[label][status] for status in statuses}
            for label in sorted(by_label, key=lambda label: (label is None, label))
        ],
        "errors": listed(columns.error.is_not(None), "url", "status", "source", "error"),
        "blocked": [row["url"] for row in listed(is_blocked, "url")],
    }


def list_rows(
    connection: sa.Connection, phase: Phase, status: str | None, limit: int | None, offset: int
) -> ResultPage[QueuedUrlInfo]:
    """The sources, or the candidates, in the order added."""
    columns = TABLES[phase].c
    shown = sa.case(
        (columns.taken_by.in_(running_jobs(connection)), "scraping"), else_=columns.status
    )
    names = "url source added_at processed_at data error preprocessing_stats".split()
    if phase == "classify":
        names += ["source_url", "collect_relevancy"]
    query = sa.select(*columns[tuple(names)], shown.label("status"))
    query = query.where(is_listed_in(phase))
    if status is not None:
        if status not in _STATUSES[phase]:
            raise UsageError(f"There is no status {status!r}. {suggest(status, _STATUSES[phase])}")
        query = query.where(shown == status)
    query = query.order_by(columns.added_at, columns.url)
    rows = select_page(connection, query, limit, offset)
    return rows.each(lambda row: cast(QueuedUrlInfo, row._asdict()))
