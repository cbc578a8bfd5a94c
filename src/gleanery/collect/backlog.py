"""Which sources or candidates a run takes next. No two live jobs take the same one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.links import ScoredLink
from gleanery.collect.reading_list import is_listed_in
from gleanery.collect.request import TABLES, CollectRequest, Phase
from gleanery.collect.state import awaits_score
from gleanery.core.limits import MAX_COUNT
from gleanery.core.urls import origin
from gleanery.extract.links.preprocessing import TokenStats
from gleanery.html.page_status import PageShape
from gleanery.jobs.liveness import running_jobs

_LOOKAHEAD = 500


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
            is_due = is_due_for(self._request) if fetches else self._is_stale()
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
        query = sa.select(columns.url).where(is_due_for(self._request), self._is_free(connection))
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


def is_due_for(request: CollectRequest) -> sa.ColumnElement[bool]:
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
