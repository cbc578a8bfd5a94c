"""Stores a task's result or failure: its row, its links and their promotions, all together."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.backlog import Backlog, CollectTask, TaskResult
from gleanery.collect.links import LinkCounts, forget_source, record_sightings, sync_links
from gleanery.collect.readers import dump_shape
from gleanery.collect.request import BLOCKED, TABLES, CollectCounts, CollectRequest
from gleanery.collect.state import timestamp
from gleanery.core.errors import FetchError
from gleanery.core.text import clean
from gleanery.extract.links.preprocessing import TokenStats
from gleanery.fetch.errors import (
    BadPageError,
    failure_reason,
    is_not_found,
    is_transient,
    page_status,
)

_RESULT_COLUMNS = ("status", "data", "judged_for", "page_shape", "preprocessing_stats", "work_key")
_MAX_PROBLEMS_LISTED = 3


class _StoredResult(NamedTuple):
    task: CollectTask
    at: str
    link_counts: LinkCounts


class Recorder:
    """Stores results, and undoes those that turn out to be of a notice.

    A notice in unknown words passes for a page until its site sends it for a second URL.
    """

    def __init__(self, request: CollectRequest, run_id: str, counts: CollectCounts) -> None:
        self._request, self._run_id, self._counts = request, run_id, counts
        self._short_pages: dict[str, _StoredResult] = {}
        self._notices: dict[str, BadPageError] = {}

    def store(
        self,
        connection: sa.Connection,
        backlog: Backlog,
        task: CollectTask,
        result: TaskResult,
        stamp: str,
    ) -> None:
        at, shape = timestamp(connection), result.shape
        values: dict[str, Any] = {"processed_at": at} if task.fetches else {}
        if error := result.error or (shape and self._notices.get(shape.url)):
            values |= _failure_values(task, error, result.stats)
            if backlog.release(connection, task, values):
                _count_failure(self._counts, task, error)
            if isinstance(error, BadPageError):
                self._undo_look_alikes(connection, error)
            return
        values |= {"status": "done", "data": result.data, "judged_for": stamp}
        if shape:
            values |= {"error": None, "page_status": None, "page_shape": dump_shape(shape)}
            values["preprocessing_stats"] = result.stats
            if task.phase == "classify":
                values["work_key"] = result.work_key
        if backlog.release(connection, task, values):
            link_counts = self._store_links(connection, task, result)
            self._count(task, link_counts, 1)
            if shape and shape.is_short and not shape.has_data:
                self._short_pages[shape.url] = _StoredResult(task, at, link_counts)

    def _store_links(
        self, connection: sa.Connection, task: CollectTask, result: TaskResult
    ) -> LinkCounts:
        threshold = self._request.relevancy
        is_rescored = task.is_stale and task.row.status == "done"
        if task.phase == "classify":  # its new score may put it back on the list
            return sync_links(connection, [task.row.resource_key] if is_rescored else [], threshold)
        record_sightings(connection, task.row, self._run_id, result.sighted)
        keys = [link.key for link, _ in result.sighted]
        return sync_links(connection, keys, threshold, demote=is_rescored)

    def _count(self, task: CollectTask, link_counts: LinkCounts, sign: int) -> None:
        counts = self._counts
        counts.links += sign * link_counts.links
        counts.promoted += sign * link_counts.promoted
        if task.fetches:
            counts.done += sign
        elif task.phase == self._request.phase:
            counts.rescored += 1

    def _undo_look_alikes(self, connection: sa.Connection, error: BadPageError) -> None:
        for url in error.judgement.look_alikes:
            self._notices[url] = error
            if url not in self._short_pages:
                continue
            task, at, link_counts = self._short_pages.pop(url)
            table, before = TABLES[task.phase], task.row._asdict()
            values = {name: before[name] for name in _RESULT_COLUMNS if name in before}
            is_unchanged = (table.c.url == task.row.url) & (table.c.processed_at == at)
            values |= _failure_values(task, error, None)
            if connection.execute(table.update().where(is_unchanged).values(values)).rowcount:
                if task.phase == "collect":
                    forget_source(connection, task.row.url, since=at)
                self._count(task, link_counts, -1)
                _count_failure(self._counts, task, error)


def _failure_values(
    task: CollectTask, error: Exception, stats: TokenStats | None
) -> dict[str, Any]:
    """The columns to write. A row with a `page_status` is fetched again by the next run."""
    if not task.fetches:
        return {}
    status, cause = page_status(error), clean(failure_reason(error))
    if task.row.status == "done":  # what an earlier run got stays
        return {"error": f"It could not be refreshed: {cause}", "page_status": status}
    unread = "extract_error" if task.phase == "collect" else "classify_error"
    is_blocked_hub = task.phase == "collect" and status in BLOCKED
    return {
        "status": "scrape_error" if isinstance(error, FetchError) else unread,
        "error": cause,
        "page_status": status,
        "preprocessing_stats": stats,
        "data": _blocked_hub_data(task.row.url, cause) if is_blocked_hub else None,
    }


def _count_failure(counts: CollectCounts, task: CollectTask, error: Exception) -> None:
    """A run with `problems` is incomplete."""
    if isinstance(error, FetchError):
        counts.unfetched += 1
        if is_transient(error) and page_status(error) is None:
            counts.unanswered += 1
    elif task.fetches:
        counts.unread += 1
    if not _is_dead_link(task, error) and len(counts.problems) < _MAX_PROBLEMS_LISTED:
        counts.problems.append(f"{task.row.url}: {clean(failure_reason(error))}")


def _is_dead_link(task: CollectTask, error: Exception) -> bool:
    """Whether the page is gone, or was never to be had, so that no later run would do better."""
    if not isinstance(error, FetchError):
        return False
    if is_not_found(error) or task.row.status == "done":
        return is_not_found(error)
    status = page_status(error)
    return status is None or (status == "login" and task.phase == "classify")


def _blocked_hub_data(url: str, cause: str) -> dict[str, Any]:
    return {
        "title": url,
        "kind": "blocked_content",
        "collection_quality_score": 0.0,
        "comments": f"No links were taken: {cause}.",
    }
