"""Which sources or candidates a run takes next. No two live jobs take the same one."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.listing import IS_LISTED
from gleanery.collect.request import TABLES, Request
from gleanery.core.limits import MAX_COUNT
from gleanery.core.urls import origin
from gleanery.jobs.leases import running_jobs

_LOOKAHEAD = 500


class Task(NamedTuple):
    row: sa.Row[Any]
    fetches: bool
    """If not, what is stored is judged again for another topic."""
    is_stale: bool
    is_trusted: bool
    """Whether the local user named it, or the source that it was found on."""


class Backlog:
    def __init__(self, request: Request, job_id: str, stamps: Collection[str]) -> None:
        """A row is stale unless it was judged under one of the `stamps`."""
        self._request, self._job_id, self._stamps = request, job_id, stamps
        self._table = TABLES[request.phase]
        self._waiting: dict[str, bool] = {}
        self._passed: set[str] = set()
        self.size = 0

    def begin(self, connection: sa.Connection, room: int) -> None:
        table = self._table
        mine = table.update().where(table.c.taken_by == self._job_id)
        connection.execute(mine.values(taken_by=None))
        fresh = self._fresh(connection, room)
        stale = connection.scalars(sa.select(table.c.url).where(self._is_stale()))
        self._waiting = dict.fromkeys(stale, False) | dict.fromkeys(fresh, True)
        self.size = len(self._waiting)

    def take(
        self, connection: sa.Connection, count: int, room: int, busy: Sequence[Task]
    ) -> list[Task]:
        """Up to `count` tasks. `room` is how many more fetches the run's limit allows."""
        tasks: list[Task] = []
        is_free = self._is_free(connection)
        while len(tasks) < count:
            if (left := room - sum(task.fetches for task in tasks)) <= 0:
                self._waiting = {url: False for url, fetch in self._waiting.items() if not fetch}
            if not self._waiting:  # others may have taken some of those listed at first
                self._waiting = dict.fromkeys(self._fresh(connection, left), True)
                if not self._waiting:
                    break
            url = self._next([*busy, *tasks])
            fetches, table = self._waiting.pop(url), self._table
            is_due = is_due_for(self._request) if fetches else self._is_stale()
            claim = table.update().where(table.c.url == url, is_due, is_free)
            if row := connection.execute(
                claim.values(taken_by=self._job_id).returning(table)
            ).first():
                self._passed.update([url] * fetches)
                is_stale = row.judged_for not in self._stamps
                tasks.append(Task(row, fetches, is_stale, _is_trusted(connection, row)))
        return tasks

    def release(self, connection: sa.Connection, task: Task, values: dict[str, Any]) -> bool:
        """Write the task's result. False if its row has been removed or taken meanwhile."""
        table = self._table
        mine = table.update().where(table.c.url == task.row.url, table.c.taken_by == self._job_id)
        return bool(connection.execute(mine.values(taken_by=None, **values)).rowcount)

    def _next(self, busy: Sequence[Task]) -> str:
        """The first in line, unless it would only wait for its host's turn and another need not."""
        first = next(iter(self._waiting))
        if not self._request.execution.rate_limit.delay_ms:
            return first
        hosts = {origin(task.row.url).host for task in busy if task.fetches}
        ahead = islice(self._waiting.items(), _LOOKAHEAD)
        return next((u for u, fetch in ahead if not fetch or origin(u).host not in hosts), first)

    def _fresh(self, connection: sa.Connection, room: int) -> list[str]:
        if room <= 0:
            return []
        columns = self._table.c
        order: list[Any] = [sa.func.coalesce(columns.processed_at, "")] * self._request.refresh
        if self._request.phase == "classify":  # what the user chose comes before any score
            order += [columns.granted.is_(None), columns.collect_relevancy.desc().nulls_first()]
        query = sa.select(columns.url).where(is_due_for(self._request), self._is_free(connection))
        query = query.order_by(*order, columns.added_at, columns.url)
        urls = connection.scalars(query.limit(min(room + len(self._passed), MAX_COUNT)))
        return list(islice((url for url in urls.all() if url not in self._passed), room))

    def _is_free(self, connection: sa.Connection) -> sa.ColumnElement[bool]:
        taken_by = self._table.c.taken_by
        return taken_by.is_(None) | taken_by.not_in(running_jobs(connection))

    def _is_stale(self) -> sa.ColumnElement[bool]:
        columns = self._table.c
        is_other = sa.func.coalesce(columns.judged_for, "").not_in(self._stamps)
        is_stale = (columns.status == "done") & is_other
        return is_stale & IS_LISTED if self._request.phase == "classify" else is_stale


def _is_trusted(connection: sa.Connection, row: sa.Row[Any]) -> bool:
    if row.granted or not (found_on := getattr(row, "source_url", None)):
        return bool(row.granted)
    sources = TABLES["collect"].c
    return bool(connection.scalar(sa.select(sources.granted).where(sources.url == found_on)))


def is_due_for(request: Request) -> sa.ColumnElement[bool]:
    """Whether the run is to fetch a row, its limit aside."""
    columns = TABLES[request.phase].c
    is_due: sa.ColumnElement[bool] = columns.status == "new"
    is_earlier = columns.processed_at < request.asked_at
    if request.retry_errors:
        is_due |= columns.error.is_not(None) & is_earlier
    if request.refresh:
        is_due |= (columns.status == "done") & is_earlier
    if request.label is not None:
        is_due &= columns.source == request.label
    return is_due & IS_LISTED if request.phase == "classify" else is_due
