"""How collecting stands: counts by status and label, and the errors."""

from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa

from gleanery.collect.listing import IS_LISTED, count_unscored
from gleanery.collect.request import BLOCKED, TABLES, Phase
from gleanery.collect.state import read_state
from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.records import ResultPage
from gleanery.core.text import counted, suggest
from gleanery.jobs.liveness import running_jobs
from gleanery.store.batches import select_page
from gleanery.store.schema import collect_links as links

_STATUSES: dict[Phase, tuple[str, ...]] = {
    "collect": ("new", "scraping", "done", "scrape_error", "extract_error"),
    "classify": ("new", "scraping", "done", "scrape_error", "classify_error"),
}


def status_of(connection: sa.Connection) -> dict[str, Any]:
    state = read_state(connection)
    all_links = sa.select(sa.func.count()).select_from(links)
    return {
        "topic": state.topic,
        "categories": [category.name for category in state.taxonomy],
        "dataset_id": state.dataset_id,
        "warnings": notices_of_topic(connection),
        "sources": _of_phase(connection, "collect"),
        "links": {
            "total": connection.scalar(all_links),
            "promoted": connection.scalar(all_links.where(links.c.promoted_to_classify)),
        },
        "candidates": _of_phase(connection, "classify"),
    }


def notices_of_topic(connection: sa.Connection) -> list[str]:
    if not (count := count_unscored(connection, read_state(connection).topic)):
        return []
    message = (
        f"The scores of {counted(count, 'page')} are for an earlier topic, and are left blank."
    )
    return [Notice(message, "scores_outdated")]


def _of_phase(connection: sa.Connection, phase: Phase) -> dict[str, Any]:
    columns, statuses = TABLES[phase].c, _STATUSES[phase]
    counts_here = IS_LISTED if phase == "classify" else sa.true()
    groups = (columns.source, columns.status, columns.taken_by)
    query = sa.select(*groups, sa.func.count()).where(counts_here).group_by(*groups)
    running = running_jobs(connection)
    by_label: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for label, status, taken_by, count in connection.execute(query):
        by_label[label]["scraping" if taken_by in running else status] += count
    total = sum(by_label.values(), Counter[str]())

    def listed(where: sa.ColumnElement[bool], *names: str) -> list[dict[str, Any]]:
        rows = sa.select(*columns[names]).where(where, counts_here).order_by(columns.added_at)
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
) -> ResultPage[dict[str, Any]]:
    """The sources, or the candidates, in the order added."""
    columns = TABLES[phase].c
    shown = sa.case(
        (columns.taken_by.in_(running_jobs(connection)), "scraping"), else_=columns.status
    )
    names = "url source added_at processed_at data error preprocessing_stats".split()
    names += ["source_url", "collect_relevancy"] * (phase == "classify")
    query = sa.select(*columns[tuple(names)], shown.label("status"))
    query = query.where(IS_LISTED if phase == "classify" else sa.true())
    if status is not None:
        if status not in _STATUSES[phase]:
            raise UsageError(f"There is no status {status!r}. {suggest(status, _STATUSES[phase])}")
        query = query.where(shown == status)
    query = query.order_by(columns.added_at, columns.url)
    return select_page(connection, query, limit, offset).each(lambda row: row._asdict())
