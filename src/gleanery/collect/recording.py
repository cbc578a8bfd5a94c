"""Stores the result of a task: a row's status, its links and their promotions, all together."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect import sightings
from gleanery.collect.backlog import Backlog, Task
from gleanery.collect.failures import count_failure, failed_row
from gleanery.collect.request import TABLES, Checkpoint, Request
from gleanery.collect.results import Result
from gleanery.collect.retrieval import shape_to_keep
from gleanery.collect.state import as_text, now
from gleanery.fetch.errors import BadPageError

_OF_A_READING = ("status", "data", "judged_for", "page_shape", "preprocessing_stats", "work_key")


class _Stored(NamedTuple):
    task: Task
    at: str
    gain: sightings.Gain


class Recorder:
    """A notice in unknown words can pass for a page until its site sends it a second time.

    What was stored of the first is then taken back.
    """

    def __init__(self, request: Request, run_id: str, counts: Checkpoint) -> None:
        self._request, self._run_id, self._counts = request, run_id, counts
        self._short_pages: dict[str, _Stored] = {}
        self._notices: dict[str, BadPageError] = {}

    def store(
        self, connection: sa.Connection, backlog: Backlog, task: Task, result: Result, stamp: str
    ) -> None:
        at, shape = as_text(now(connection)), result.shape
        values: dict[str, Any] = {"processed_at": at} if task.fetches else {}
        if error := result.error or (shape and self._notices.get(shape.url)):
            if backlog.release(connection, task, values | failed_row(task, error, result.stats)):
                count_failure(self._counts, task, error)
            if isinstance(error, BadPageError):
                self._take_back_look_alikes(connection, error)
            return
        values |= {"status": "done", "data": result.data, "judged_for": stamp}
        if shape:
            values |= {"error": None, "page_status": None, "page_shape": shape_to_keep(shape)}
            values |= {"preprocessing_stats": result.stats}
            values |= {"work_key": result.work_key} if task.phase == "classify" else {}
        if backlog.release(connection, task, values):
            gain = self._store_links(connection, task, result)
            self._count(task, gain, 1)
            if shape and shape.is_short and not shape.has_data:
                self._short_pages[shape.url] = _Stored(task, at, gain)

    def _store_links(self, connection: sa.Connection, task: Task, result: Result) -> sightings.Gain:
        threshold, is_rescored = (
            self._request.relevancy,
            task.is_stale and task.row.status == "done",
        )
        if task.phase == "classify":  # its new score may put it back on the list
            return sightings.settle(connection, [task.row.resource_key] * is_rescored, threshold)
        sightings.record(connection, task.row, self._run_id, result.sighted)
        keys = [link.key for link, _ in result.sighted]
        return sightings.settle(connection, keys, threshold, demote=is_rescored)

    def _count(self, task: Task, gain: sightings.Gain, sign: int) -> None:
        counts = self._counts
        counts.links += sign * gain.links
        counts.promoted += sign * gain.promoted
        counts.done += sign * task.fetches
        counts.rescored += not task.fetches and task.phase == self._request.phase

    def _take_back_look_alikes(self, connection: sa.Connection, error: BadPageError) -> None:
        for url in error.judgement.look_alikes:
            self._notices[url] = error
            if url not in self._short_pages:
                continue
            task, at, gain = self._short_pages.pop(url)
            table, before = TABLES[task.phase], task.row._asdict()
            values = {name: before[name] for name in _OF_A_READING if name in before}
            is_unchanged = (table.c.url == task.row.url) & (table.c.processed_at == at)
            update = table.update().where(is_unchanged)
            if connection.execute(update.values(values | failed_row(task, error, None))).rowcount:
                if task.phase == "collect":
                    sightings.forget_source(connection, task.row.url, since=at)
                self._count(task, gain, -1)
                count_failure(self._counts, task, error)
