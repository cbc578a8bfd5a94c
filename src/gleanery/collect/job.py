"""The job of `collect` and `classify`: workers take rows, and one thread stores their results."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from gleanery.ai.embedding.embedder import EmbedderError
from gleanery.ai.model import CircuitBreaker
from gleanery.collect.backlog import Backlog, CollectTask, TaskResult
from gleanery.collect.child_jobs import (
    are_others_running,
    count_taken_by_others,
    end_child_jobs,
    start_child_jobs,
)
from gleanery.collect.judge import RelevanceJudge
from gleanery.collect.links import promote_stored
from gleanery.collect.readers import CandidateReader, SourceReader
from gleanery.collect.reading_list import is_dataset_complete, mark_unfinished, publish
from gleanery.collect.recorder import Recorder
from gleanery.collect.request import TABLES, CollectCounts, CollectRequest, Phase
from gleanery.collect.state import acquire_write_lock, read_state
from gleanery.collect.status import (
    count_waiting,
    decide_completion,
    find_threshold_notices,
    find_topic_notices,
)
from gleanery.core.errors import (
    GleaneryError,
    MissingPartError,
    ModelCreditError,
    ModelError,
    WorkspaceError,
)
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.core.urls import Origin, origin
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.loader import Loader
from gleanery.fetch.options import Access
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import INTERRUPTED, OnProgress, SimpleProgress
from gleanery.store.pacing import SharedPacer

_WAIT_SECONDS, _CHILD_POLL_SECONDS = 0.2, 0.5


class CollectJob:
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress) -> None:
        self._lease, self._settings, self._report = lease, settings, report
        self._request = CollectRequest(**lease.job.arguments)
        self._state = CollectCounts(**lease.job.checkpoint or {})
        self._recorder = Recorder(self._request, lease.job.parent_id or lease.job.id, self._state)
        self._closers = ExitStack()
        self._under_way: dict[Future[TaskResult], CollectTask] = {}
        self._breaker = CircuitBreaker()
        self._halted_by: GleaneryError | None = None
        self._judge: RelevanceJudge | None = None
        self._has_begun = self._has_ended = False
        self._stored = self._expected = 0

    def advance(self) -> bool:
        if not self._has_begun:
            self._begin()
        if self._judge is None and not self._halted_by:
            self._start_topic()
        finished = wait(self._under_way, _WAIT_SECONDS, FIRST_COMPLETED).done
        if self._under_way and not finished:
            return False
        results = [(self._under_way.pop(future), future.result()) for future in finished]
        tasks, is_outdated = self._commit_step(results)
        for task in tasks:
            self._under_way[self._pool.submit(self._run_task, task)] = task
        if is_outdated and not self._under_way:
            self._judge = None
        elif not (self._under_way or self._has_ended):
            self._lease.stop.wait(_CHILD_POLL_SECONDS)
        return self._has_ended

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message)
            if not (job := self._lease.job).parent_id:
                end_child_jobs(connection, job, self._state)
                status: Any = "cancelled" if reason == "cancelled" else "failed"
                publish(connection, job.user_id, status, reason, [message])
        self._has_ended = True

    def close(self) -> None:
        was_stopped = self._lease.stop.is_set()
        self._lease.stop.set()  # which ends the workers' waits
        self._closers.close()
        if was_stopped and self._stored and not (self._has_ended or self._lease.job.background):
            with self._lease.database.write() as connection:
                user = self._lease.job.user_id
                publish(connection, user, "in_progress", "interrupted", [INTERRUPTED])

    def _begin(self) -> None:
        lease, request, enter = self._lease, self._request, self._closers.enter_context
        self._judge_closer = enter(ExitStack())
        self._loaders = {
            is_trusted: enter(closing(self._open_loader(is_trusted)))
            for is_trusted in (False, True)
        }
        self._pool = enter(ThreadPoolExecutor(request.workers, "gleanery-collect"))
        self._backlogs = {phase: Backlog(phase, request, lease.job.id) for phase in TABLES}
        self._has_begun = True

    def _open_loader(self, is_trusted: bool) -> Loader:
        """Only a trusted one may reach the private origins that the local user named."""
        lease, request = self._lease, self._request
        with lease.database.read() as connection:
            granted = _granted_origins(connection) if is_trusted else frozenset()
        options = request.execution.options(Access("", proxy=request.proxy), self._settings)
        options = replace(options, allow_origins=granted)
        return Loader(Fetcher(options, SharedPacer(lease.database), lease.stop))

    def _commit_step(
        self, results: list[tuple[CollectTask, TaskResult]]
    ) -> tuple[list[CollectTask], bool]:
        """Store the results and take new tasks. Also returns whether the topic has changed."""
        with self._lease.commit() as connection:
            current = acquire_write_lock(connection)
            for task, result in results:
                self._store(connection, task, result)
            # Another run may have changed the topic. What is under way then ends first.
            is_outdated = not (self._halted_by or (self._judge and self._judge.is_for(current)))
            tasks = [] if self._halted_by or is_outdated else self._take_tasks(connection)
            if tasks and not self._stored:
                mark_unfinished(connection)
            self._lease.save(connection, self._state.model_dump())
            self._report_progress()
            if not (tasks or self._under_way or is_outdated):
                self._finish(connection)
        return tasks, is_outdated

    def _start_topic(self) -> None:
        """Make a judge for the workspace's topic, and see what it has to do."""
        lease, request = self._lease, self._request
        self._judge_closer.close()
        with lease.database.read() as connection:
            state = read_state(connection)
        try:
            judge = RelevanceJudge(lease, self._settings, request, state)
        except ModelCreditError as error:
            self._halted_by = error
            return
        self._judge = self._judge_closer.enter_context(closing(judge))
        self._other_phase: Phase | None = "classify" if request.phase == "collect" else "collect"
        with lease.commit() as connection:
            acquire_write_lock(connection)
            budget = request.limit - self._state.tried
            waiting = sum(
                backlog.begin(connection, budget, judge.topic, judge.accepted_stamps)
                for backlog in self._backlogs.values()
            )
            start_child_jobs(connection, lease.job, request, waiting)
        self._expected = self._stored + waiting

    def _report_progress(self) -> None:
        what = "source" if self._request.phase == "collect" else "candidate"
        summary = counted(self._state.tried + self._state.rescored, what)
        self._report(SimpleProgress(summary, min(self._stored / max(self._expected, 1), 1)))

    def _take_tasks(self, connection: sa.Connection) -> list[CollectTask]:
        """The other phase's stale rows come first, since their scores decide what is listed."""
        busy = list(self._under_way.values())
        count = self._request.workers - len(busy)
        if self._other_phase:
            tasks = self._backlogs[self._other_phase].take(connection, count, 0, busy)
            if tasks or busy:
                return tasks
            self._other_phase = None
            if self._request.phase == "classify":  # a `collect` asked for first may not have run
                self._state.promoted += promote_stored(connection, self._request.relevancy)
        budget = self._request.limit - self._state.tried - sum(task.fetches for task in busy)
        budget -= count_taken_by_others(connection, self._lease.job, self._request)
        return self._backlogs[self._request.phase].take(connection, count, budget, busy)

    def _reader_for(self, task: CollectTask) -> SourceReader | CandidateReader:
        assert self._judge is not None
        loader = self._loaders[task.is_trusted]
        if task.phase == "classify":
            return CandidateReader(self._lease.database, loader, self._judge)
        return SourceReader(self._lease.database, self._request, loader, self._judge)

    def _run_task(self, task: CollectTask) -> TaskResult:
        result = TaskResult()
        try:
            self._reader_for(task).read(task, result)
        except (WorkspaceError, MissingPartError):
            raise
        except Exception as error:  # noqa: BLE001  it is stored as this row's failure
            result.error = error
        return result

    def _store(self, connection: sa.Connection, task: CollectTask, result: TaskResult) -> None:
        assert self._judge is not None
        backlog = self._backlogs[task.phase]
        self._stored += 1
        if self._halts_run(result.error):
            backlog.release(connection, task, {})
        else:
            self._recorder.store(connection, backlog, task, result, self._judge.stamp(task.phase))

    def _halts_run(self, error: Exception | None) -> bool:
        """Whether the model or embedder is at fault. The row is then left for a later run."""
        if error is None:
            self._breaker.record_success()
        elif isinstance(error, ModelError):
            self._breaker.record_error(error)
        if isinstance(error, EmbedderError) or (error and error is self._breaker.fatal_error):
            self._halted_by = error
            return True
        return False

    def _finish(self, connection: sa.Connection) -> None:
        """A child job only ends. Its parent waits for that, and reports on the whole run."""
        lease, request, state = self._lease, self._request, self._state
        if lease.job.parent_id:
            lease.finish(connection, "completed", complete=True, stop_reason="helped", warnings=[])
        elif are_others_running(connection, lease.job):
            return
        else:
            state = end_child_jobs(connection, lease.job, state)
            notices = list(self._judge.warnings) if self._judge else []
            notices += find_topic_notices(connection)
            if request.phase == "collect" and not self._halted_by:
                state.promoted += promote_stored(connection, request.relevancy)
                notices += find_threshold_notices(connection, request.relevancy)
            waiting = count_waiting(connection, request)
            completion = decide_completion(request, state, waiting, self._halted_by, notices)
            lease.save(connection, state.model_dump())
            lease.finish(connection, "completed", **completion._asdict())
            has_changes = self._stored or self._halted_by or state != CollectCounts()
            if has_changes or not is_dataset_complete(connection):
                status: Any = "complete" if completion.complete else "failed"
                user = lease.job.user_id
                publish(connection, user, status, completion.stop_reason, completion.warnings)
        self._has_ended = True


def _granted_origins(connection: sa.Connection) -> frozenset[Origin]:
    urls = (
        url
        for table in TABLES.values()
        for url in connection.scalars(sa.select(table.c.url).where(table.c.granted))
    )
    return frozenset(twin for site in set(map(origin, urls)) for twin in site.twins())
