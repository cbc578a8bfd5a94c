"""Hands a run the sources or candidates that it takes next, and stores what came of each.

No two live jobs take the same row. A row, its links and their promotions are stored together.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.links import (
    LinkCounts,
    ScoredLink,
    forget_source,
    record_sightings,
    sync_links,
)
from gleanery.collect.reading_list import is_listed_in
from gleanery.collect.state import (
    BLOCKED,
    TABLES,
    CollectCounts,
    CollectRequest,
    Phase,
    awaits_score,
    timestamp,
)
from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_COUNT
from gleanery.core.text import clean
from gleanery.core.urls import origin
from gleanery.extract.links.hub import TokenStats
from gleanery.fetch.errors import (
    BadPageError,
    failure_reason,
    is_not_found,
    is_transient,
    page_status,
)
from gleanery.html.page_status import PageShape
from gleanery.jobs.liveness import running_jobs

_LOOKAHEAD = 500

_RESULT_COLUMNS = ("status", "data", "judged_for", "page_shape", "preprocessing_stats", "work_key")
_MAX_PROBLEMS_LISTED = 3
_STORED_TEXT_LENGTH = 1_200


class CollectTask(NamedTuple):
    """One source or candidate that a job has claimed."""

    phase: Phase
    row: sa.Row[Any]
    fetches: bool
    """If not, what is stored is judged again for another topic."""
    is_stale: bool
    """Whether what is stored was judged for another topic, or by a poorer judge."""
    is_trusted: bool
    """Whether the local user named it, or the source that it was found on."""


@dataclass
class TaskResult:
    """It is filled in step by step, so that a failure keeps what was learned before it."""

    shape: PageShape | None = None
    stats: TokenStats | None = None
    data: dict[str, Any] | None = None
    sighted: Sequence[ScoredLink] = ()
    work_key: str | None = None
    error: Exception | None = None


class Backlog:
    """The rows of one phase. Those of a phase that is not the run's are scored, never fetched."""

    def __init__(self, phase: Phase, request: CollectRequest, job_id: str) -> None:
        self._phase, self._request, self._job_id = phase, request, job_id
        self._table = TABLES[phase]
        self._topic = ""
        self._stamps: Collection[str] = ()
        self._waiting: dict[str, bool] = {}
        self._fetched: set[str] = set()
        self._rescored: set[str] = set()

    def begin(
        self, connection: sa.Connection, budget: int, topic: str, stamps: Collection[str]
    ) -> int:
        """Start, or start over for another topic, and return how many rows wait.

        A row of the run's own phase is stale unless it was judged under one of the `stamps`.
        """
        table = self._table
        mine = table.update().where(table.c.taken_by == self._job_id)
        connection.execute(mine.values(taken_by=None))
        self._topic, self._stamps, self._waiting, self._rescored = topic, stamps, {}, set()
        return len(self._list_waiting(connection, budget))

    def take(
        self, connection: sa.Connection, count: int, budget: int, busy: Sequence[CollectTask]
    ) -> list[CollectTask]:
        """Up to `count` tasks. `budget` is how many more fetches the run's limit allows."""
        tasks: list[CollectTask] = []
        is_free = self._is_free(connection)
        while len(tasks) < count:
            if (left := budget - sum(task.fetches for task in tasks)) <= 0:
                self._waiting = {url: False for url, fetch in self._waiting.items() if not fetch}
            if not self._waiting:  # a failed fetch leaves a row stale, and other runs change rows
                self._waiting = self._list_waiting(connection, left)
                if not self._waiting:
                    break
            url = self._pick_next([*busy, *tasks])
            fetches, table = self._waiting.pop(url), self._table
            is_due = _is_due_for(self._request) if fetches else self._is_stale()
            claim = table.update().where(table.c.url == url, is_due, is_free)
            row = connection.execute(claim.values(taken_by=self._job_id).returning(table)).first()
            if row:
                taken = self._fetched if fetches else self._rescored
                taken.add(url)
                is_stale = not fetches or row.judged_for not in self._stamps
                is_trusted = _is_trusted(connection, row)
                tasks.append(CollectTask(self._phase, row, fetches, is_stale, is_trusted))
        return tasks

    def release(self, connection: sa.Connection, task: CollectTask, values: dict[str, Any]) -> bool:
        """Write the task's result. False if its row has been removed or taken meanwhile."""
        table = self._table
        mine = table.update().where(table.c.url == task.row.url, table.c.taken_by == self._job_id)
        return bool(connection.execute(mine.values(taken_by=None, **values)).rowcount)

    def _pick_next(self, busy: Sequence[CollectTask]) -> str:
        """The first in line, preferring one whose host is not busy, so that no worker idles."""
        first = next(iter(self._waiting))
        if not self._request.execution.rate_limit.delay_ms:
            return first
        hosts = {origin(task.row.url).host for task in busy if task.fetches}
        ahead = islice(self._waiting.items(), _LOOKAHEAD)
        return next((u for u, fetch in ahead if not fetch or origin(u).host not in hosts), first)

    def _list_waiting(self, connection: sa.Connection, budget: int) -> dict[str, bool]:
        """The rows that wait, and whether each is to be fetched."""
        query = sa.select(self._table.c.url).where(self._is_stale(), self._is_free(connection))
        stale = [url for url in connection.scalars(query) if url not in self._rescored]
        return dict.fromkeys(stale, False) | dict.fromkeys(
            self._list_to_fetch(connection, budget), True
        )

    def _list_to_fetch(self, connection: sa.Connection, budget: int) -> list[str]:
        if budget <= 0 or self._phase != self._request.phase:
            return []
        columns = self._table.c
        # Pages that stay bad must not use up the limit, so those that were never tried go first.
        order: list[Any] = [sa.func.coalesce(columns.processed_at, "")]
        if self._request.phase == "classify":  # what the user chose comes before any score
            order += [columns.granted.is_(None), columns.collect_relevancy.desc().nulls_first()]
        query = sa.select(columns.url).where(_is_due_for(self._request), self._is_free(connection))
        query = query.order_by(*order, columns.added_at, columns.url)
        urls = connection.scalars(query.limit(min(budget + len(self._fetched), MAX_COUNT)))
        return list(islice((url for url in urls.all() if url not in self._fetched), budget))

    def _is_free(self, connection: sa.Connection) -> sa.ColumnElement[bool]:
        taken_by = self._table.c.taken_by
        return taken_by.is_(None) | taken_by.not_in(running_jobs(connection))

    def _is_stale(self) -> sa.ColumnElement[bool]:
        """A page that is off the list is scored for a new topic too, which may put it back."""
        columns, is_unscored = self._table.c, awaits_score(self._topic, self._table)
        if self._phase != self._request.phase:
            return is_unscored
        is_stale = (columns.status == "done") & columns.judged_for.not_in(self._stamps)
        return is_unscored | (is_stale & is_listed_in(self._phase))


def _is_trusted(connection: sa.Connection, row: sa.Row[Any]) -> bool:
    if row.granted or not (found_on := getattr(row, "source_url", None)):
        return bool(row.granted)
    sources = TABLES["collect"].c
    return bool(connection.scalar(sa.select(sources.granted).where(sources.url == found_on)))


def _is_due_for(request: CollectRequest) -> sa.ColumnElement[bool]:
    """Whether the run is to fetch a row, its limit aside."""
    columns = TABLES[request.phase].c
    is_earlier = columns.processed_at < request.asked_at
    is_due = (columns.status == "new") | (columns.page_status.is_not(None) & is_earlier)
    if request.retry_errors:
        is_due |= columns.error.is_not(None) & is_earlier
    if request.refresh:
        is_due |= (columns.status == "done") & is_earlier
    if request.label is not None:
        is_due &= columns.source == request.label
    return is_due & is_listed_in(request.phase)


def count_waiting(connection: sa.Connection, request: CollectRequest) -> int:
    query = sa.select(sa.func.count()).select_from(TABLES[request.phase])
    return connection.execute(query.where(_is_due_for(request))).scalar_one()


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
            values |= {"error": None, "page_status": None, "page_shape": _dump_shape(shape)}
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


def _dump_shape(shape: PageShape) -> dict[str, Any]:
    """The `page_shape` to store, with which the next copy of the page is compared."""
    names = ("title", "headings", "has_end_tag", "has_data")
    text = shape.text[:_STORED_TEXT_LENGTH]
    return {name: getattr(shape, name) for name in names} | {"text": text}


def load_shape(row: sa.Row[Any]) -> PageShape | None:
    if row.status != "done":
        return None
    if kept := row.page_shape:
        return PageShape(row.url, **kept | {"headings": tuple(kept["headings"])})
    # It was read before shapes were kept.
    return PageShape(
        row.url, row.data["title"], text=row.data.get("summary", ""), has_end_tag=False
    )
